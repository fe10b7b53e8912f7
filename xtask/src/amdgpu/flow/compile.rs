//! Compiles our own kernels to text, an object and the final MIR, all from one run of `llc`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use regex::{Captures, Regex};

use super::tally::Tally;
use crate::kernels::{self, AMD_TARGETS};
use crate::{process, tools, workspace};

const QUICK_TARGETS: [&str; 6] = ["gfx803", "gfx908", "gfx942", "gfx1030", "gfx1100", "gfx1250"];

/// A source, a name for the way in which it is compiled, and `llc`'s flags for that.
const VARIANTS: [(&str, &str, &[&str]); 3] = [
    ("features", "plain", &[]),
    ("flow", "plain", &[]),
    ("flow", "far", &["-amdgpu-s-branch-bits=5", "-amdgpu-atomic-optimizer-strategy=DPP"]),
];

/// The default allocator splits a value's life into AGPRs, and never calls that a spill.
const SPILLING_TO_AGPRS: (&str, &str, &[&str]) = ("flow", "basic", &["-vgpr-regalloc=basic"]);

pub struct Build {
    pub text: PathBuf,
    pub object: PathBuf,
    pub mir: String,
}

pub fn all(is_quick: bool, tally: &mut Tally) -> Result<Vec<Build>> {
    let (folder, llvm) = (kernels::fresh_folder("amd-flow")?, tools::llvm22()?);
    let targets = AMD_TARGETS.iter().filter(|(it, _)| !is_quick || QUICK_TARGETS.contains(it));
    let mut jobs =
        Vec::from_iter(targets.flat_map(|target| VARIANTS.map(|variant| (*target, variant))));
    jobs.push((("gfx908", 64), SPILLING_TO_AGPRS));
    let builds = jobs.into_par_iter().map(|((target, wave_size), (source, variant, flags))| {
        let module = folder.join(format!("{source}-{variant}-{target}-wave{wave_size}.ll"));
        let mut clang = llvm.command("clang");
        clang.args(["--target=amdgcn-amd-amdhsa", "-nogpulib", "-cl-std=CL2.0", "-O2", "-w"]);
        clang.arg(format!("-mcpu={target}")).args(["-S", "-emit-llvm", "-o"]).arg(&module);
        if wave_size == 64 {
            clang.args(["-mwavefrontsize64", "-DWAVE64"]);
        }
        process::run(clang.arg(workspace::root().join(format!("xtask/kernels/{source}.cl"))))?;
        build(&module, target, wave_size, flags)
    });
    let mut builds = builds.collect::<Result<Vec<_>>>()?;
    if !is_quick {
        builds.extend(triton(&folder, tally)?);
    }
    Ok(builds)
}

/// Triton has a newer LLVM, so `llc` may refuse what it writes.
fn triton(folder: &Path, tally: &mut Tally) -> Result<Vec<Build>> {
    let cache = folder.join("triton");
    kernels::fill_triton_cache(&cache, "triton_kernels.py", "hip")?;
    let mut builds = Vec::new();
    for entry in fs::read_dir(&cache)? {
        for file in fs::read_dir(entry?.path())? {
            let path = file?.path();
            if path.extension().is_none_or(|extension| extension != "llir") {
                continue;
            }
            let text = fs::read_to_string(path.with_extension("amdgcn"))?;
            let named = text.lines().find(|line| line.contains(".amdgcn_target")).unwrap_or("");
            let target = named.rsplit('-').next().unwrap_or("").trim_end_matches('"');
            let wave_size = if text.contains(".wavefront_size: 32") { 32 } else { 64 };
            let kernel = path.file_stem().unwrap_or_default().to_string_lossy();
            let module = folder.join(format!("{kernel}-{target}.ll"));
            fs::write(&module, for_llvm22(&fs::read_to_string(&path)?)?)?;
            match build(&module, target, wave_size, &[]) {
                Ok(build) => builds.push(build),
                Err(error) => {
                    tally.note("Code", Ok("modules of Triton's that llc refuses"), || {
                        format!("{error:#}")
                    })
                }
            }
        }
    }
    Ok(builds)
}

/// Leaves the triple to the command line, and respells what LLVM 22 cannot parse.
fn for_llvm22(module: &str) -> Result<String> {
    let floats = Regex::new(r" (-inf|\+inf|-?[0-9]\.[0-9]{6,}e[-+][0-9]+)")?;
    let module = floats.replace_all(module, |found: &Captures<'_>| {
        format!(" 0x{:016X}", f64::from(found[1].parse::<f32>().unwrap_or(0.0)).to_bits())
    });
    let module = module.replace("bfloat +nan(0x3F)", "bfloat 0xR7FFF");
    let lines = module.lines().filter(|line| !line.starts_with("target triple"));
    let lines = lines.map(|line| match line.split_once("denormal_fpenv(") {
        Some((before, rest)) => [before, rest.split_once(')').map_or("", |it| it.1), "\n"].concat(),
        None => [line, "\n"].concat(),
    });
    Ok(lines.collect())
}

fn build(module: &Path, target: &str, wave_size: u8, flags: &[&str]) -> Result<Build> {
    let llvm = tools::llvm22()?;
    let [text, unlinked, object] = ["s", "o", "hsaco"].map(|it| module.with_extension(it));
    let machine = [format!("-mcpu={target}"), format!("-mattr=+wavefrontsize{wave_size}")];
    let mut llc = llvm.command("llc");
    llc.args(["-mtriple=amdgcn-amd-amdhsa", "-print-after=stack-frame-layout"]).args(&machine);
    let output = llc.args(flags).arg(module).arg("-o").arg(&text).output()?;
    let mir = String::from_utf8_lossy(&output.stderr).into_owned();
    let error = mir.lines().find(|line| line.contains("error:")).unwrap_or("");
    ensure!(output.status.success(), "llc failed on {}: {error}", module.display());
    let mut assemble = llvm.command("llvm-mc");
    assemble.args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj"]).args(&machine);
    process::stdout(assemble.arg(&text).arg("-o").arg(&unlinked))?;
    process::stdout(llvm.command("ld.lld").arg("-shared").arg(&unlinked).arg("-o").arg(&object))?;
    Ok(Build { text, object, mir })
}
