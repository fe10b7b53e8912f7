//! AMD's occupancy on random kernels, against clang's remarks.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use isascope_amdgpu::CodeObject;
use isascope_amdgpu::assembly::{Assembly, Settings};
use isascope_analysis::occupancy::{GivenLaunch, nominal_waves, occupancy};
use isascope_model::{Gfx, Kernel};
use rayon::prelude::*;

use super::Outcome;
use crate::process;
use crate::tools::{self, Llvm22};

/// LLVM 22 no longer has these. They have gfx942's limits.
const DROPPED: [&str; 2] = ["gfx940", "gfx941"];

/// A kernel in LLVM's IR whose empty assembly claims registers and LDS.
fn kernel(index: usize, gfx: Gfx, mode: &str, rng: &mut Rng) -> String {
    let name = gfx.processor();
    let threads = if rng.bool() { 32 << rng.u32(..6) } else { rng.u32(1..=1024) };
    // No more than lets a block of this size run at all.
    let budget = (64 * 1024 / threads.next_multiple_of(256)) & !7;
    let vgprs = |rng: &mut Rng| {
        let most = budget >> rng.u8(..3);
        rng.u32(..most)
    };
    let mut claims = format!("~{{v{}}},~{{s{}}}", vgprs(rng), rng.u32(..96) + rng.u32(..=6));
    if matches!(name, "gfx802" | "gfx805") {
        claims = format!("~{{v{}}},~{{s{}}}", vgprs(rng), rng.u32(..80));
    }
    if (name == "gfx908" || gfx.has_unified_registers()) && rng.bool() {
        claims += &format!(",~{{a{}}}", vgprs(rng));
    }
    if rng.bool() {
        claims += ",~{vcc}";
    }
    let most_lds: u32 = match name {
        "gfx950" => 160 << 10,
        _ if name.starts_with("gfx125") => 320 << 10,
        _ if name.starts_with("gfx6") => 32 << 10,
        _ => 64 << 10,
    } >> rng.u8(..7);
    let lds = if rng.u8(..3) == 0 { 0 } else { rng.u32(1..=most_lds) };
    let (global, claim_lds) = match lds {
        0 => Default::default(),
        _ => (
            format!("@lds{index} = internal addrspace(3) global [{lds} x i8] poison\n"),
            format!("call void asm sideeffect \"\", \"v\"(ptr addrspace(3) @lds{index})"),
        ),
    };
    let (least, required) = match rng.bool() {
        true => (threads, format!("!reqd_work_group_size !{{i32 {threads}, i32 1, i32 1}}")),
        false => (1, String::new()),
    };
    let mut attributes = format!("\"amdgpu-flat-work-group-size\"=\"{least},{threads}\"");
    if threads <= 256 && rng.u8(..4) == 0 {
        attributes += &format!(" \"amdgpu-waves-per-eu\"=\"1,{}\"", rng.u32(4..=8));
    }
    if gfx.has_wgp_mode() && rng.bool() {
        attributes += &format!(" \"target-features\"=\"+cumode,{mode}\"");
    }
    format!(
        "{global}define amdgpu_kernel void @k{index}() {attributes} {required} {{\n{claim_lds}\n\
         call void asm sideeffect \"\", \"{claims}\"()\nret void\n}}\n"
    )
}

/// On gfx6 an assembler adds SGPRs for flat scratch that clang's text has no way to decline, so
/// that text does not assemble to clang's object, if at all.
fn has_faithful_assembly(gfx: Gfx) -> bool {
    gfx.generation() > Some(6)
}

/// Compiles `k.ll` to `k.o`, by way of `k.s` where that is faithful. Returns each kernel's remark.
fn compile(llvm: Llvm22, folder: &Path, gfx: Gfx, mode: &str) -> Result<Vec<u32>> {
    let mut clang = llvm.command("clang");
    clang.args(["--target=amdgcn-amd-amdhsa", "-nogpulib", "-O1", "k.ll"]);
    clang.args(["-Xclang", "-disable-llvm-passes", "-Rpass-analysis=kernel-resource-usage"]);
    clang.arg(format!("-mcpu={gfx}")).args(["-Xclang", "-target-feature", "-Xclang", mode]);
    clang.arg(if has_faithful_assembly(gfx) { "-S" } else { "-c" });
    let output = clang.current_dir(folder).output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    let errors = Vec::from_iter(log.lines().filter(|line| line.contains("error")));
    ensure!(output.status.success(), "{clang:?} failed: {errors:?}");
    if has_faithful_assembly(gfx) {
        let mut assemble = llvm.command("llvm-mc");
        assemble.args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "k.s", "-o", "k.o"]);
        assemble.args([format!("-mcpu={gfx}"), format!("-mattr={mode}")]);
        process::stdout(assemble.current_dir(folder))?;
    }
    let remarks = log.split("Occupancy [waves/SIMD]: ").skip(1);
    remarks.map(|rest| Ok(rest.split(' ').next().unwrap_or_default().parse()?)).collect()
}

/// The differences on one target.
fn compare(llvm: Llvm22, gfx: Gfx, wave_size: u8, count: usize, seed: u64) -> Result<Vec<String>> {
    let mut rng = Rng::with_seed(seed);
    let mode = format!("+wavefrontsize{wave_size}");
    let sources = Vec::from_iter((0..count).map(|index| kernel(index, gfx, &mode, &mut rng)));
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("k.ll"), sources.concat())?;
    let remarks = compile(llvm, folder.path(), gfx, &mode)?;
    let (_, objects) = CodeObject::parse(&fs::read(folder.path().join("k.o"))?)?;
    ensure!([remarks.len(), objects.len()] == [count; 2], "kernels are missing");

    let ours = |kernel: &Kernel| occupancy(kernel, &GivenLaunch::default());
    let label =
        |index: usize| format!("{gfx} wave{wave_size}: {}", sources[index].replace('\n', " "));
    let mut differences = Vec::new();
    for (index, (object, remark)) in objects.iter().zip(remarks).enumerate() {
        // The hardware holds no more than the remark says, and sometimes fewer.
        let is_nominal = nominal_waves(object, &GivenLaunch::default()) == Some(remark);
        if !is_nominal || ours(object).is_none_or(|own| own.waves > remark) {
            differences.push(format!("{}: {:?} against {remark}", label(index), ours(object)));
        }
    }
    if has_faithful_assembly(gfx) {
        let mut texts =
            Assembly::read(&fs::read(folder.path().join("k.s"))?, &Settings::default())?;
        let (_, mut texts) = texts.pop().context("the assembly is empty")?;
        ensure!(texts.len() == count, "kernels are missing from the assembly");
        for (index, (object, text)) in objects.iter().zip(&mut texts).enumerate() {
            text.arch = object.arch;
            if text.descriptor != object.descriptor || ours(text) != ours(object) {
                differences
                    .push(format!("{}: {text:?} against its object's {object:?}", label(index)));
            }
        }
    }
    Ok(differences)
}

pub(super) fn check(count: usize, seed: u64) -> Result<Outcome> {
    let llvm = tools::llvm22()?;
    let targets = Vec::from_iter(Gfx::all().filter(|gfx| !DROPPED.contains(&gfx.processor())));
    let builds = Vec::from_iter(targets.iter().flat_map(|&gfx| {
        let sizes = gfx.fixed_wave_size().map_or(vec![32, 64], |size| vec![size]);
        sizes.into_iter().map(move |size| (gfx, size))
    }));
    let compared = builds.par_iter().enumerate().map(|(index, &(gfx, size))| {
        compare(llvm, gfx, size, count, (seed << 8).wrapping_add(index as u64))
            .with_context(|| format!("{gfx} wave{size}"))
    });
    Ok(Outcome {
        differences: compared.collect::<Result<Vec<_>>>()?.concat(),
        compared: format!(
            "{} kernels for {} targets, as objects and from gfx7 as assembly, against clang's remarks",
            builds.len() * count,
            targets.len()
        ),
    })
}
