//! Compiles the kernels in `xtask/kernels`, which use what the corpus lacks. No table is learned
//! from them, so they test the decoder on code that it has not seen.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use rayon::prelude::*;

use crate::corpus::Package;
use crate::{process, tools, workspace};

const CUDA_ARCHS: [&str; 14] = [
    "75", "80", "86", "87", "88", "89", "90a", "100a", "100f", "103a", "107a", "110a", "120a",
    "121a",
];

/// Each with its wave size.
pub const AMD_TARGETS: [(&str, u8); 15] = [
    ("gfx803", 64),
    ("gfx900", 64),
    ("gfx906", 64),
    ("gfx908", 64),
    ("gfx90a", 64),
    ("gfx942", 64),
    ("gfx950", 64),
    ("gfx1010", 32),
    ("gfx1030", 32),
    ("gfx1030", 64),
    ("gfx1100", 32),
    ("gfx1151", 64),
    ("gfx1200", 64),
    ("gfx1201", 32),
    ("gfx1250", 32),
];

pub fn fresh_folder(name: &str) -> Result<PathBuf> {
    let folder = workspace::target().join("kernels").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// A folder with the PTX and the cubin of `features.cu` for each architecture.
pub fn cuda() -> Result<PathBuf> {
    let (folder, toolkit) = (fresh_folder("cuda")?, tools::cuda13()?);
    CUDA_ARCHS.par_iter().try_for_each(|arch| {
        let [ptx, cubin] = ["ptx", "cubin"].map(|kind| folder.join(format!("sm_{arch}.{kind}")));
        let (mut nvcc, mut ptxas) = (toolkit.command("nvcc"), toolkit.command("ptxas"));
        let arch = format!("-arch=sm_{arch}");
        nvcc.args(["-ptx", "-lineinfo", &arch, "-o"]).arg(&ptx);
        process::run(nvcc.arg(workspace::root().join("xtask/kernels/features.cu")))?;
        ptxas.args(["-suppress-stack-size-warning", "-lineinfo", &arch, "-o"]);
        process::run(ptxas.args([cubin, ptx]))
    })?;
    Ok(folder)
}

/// A folder with our kernels in the forms of debug information that [`cuda`] and [`amd`] lack.
pub fn debug_builds() -> Result<PathBuf> {
    let (folder, toolkit, llvm) = (fresh_folder("debug")?, tools::cuda13()?, tools::llvm22()?);
    let old_toolkit = tools::cuda12_ptxas()?;
    let run = |mut command: Command, arguments: &str| {
        process::stdout(command.args(arguments.split(' ')).current_dir(&folder))
    };
    let with_source = |mut command: Command, path: &str| {
        command.arg(workspace::root().join(path));
        command
    };
    let nvcc = |arguments: &str| {
        run(with_source(toolkit.command("nvcc"), "xtask/kernels/features.cu"), arguments)
    };
    ["80", "90a", "120a"].par_iter().try_for_each(|arch| {
        let (gpu, out) = (format!("-arch=sm_{arch}"), format!("-o sm_{arch}"));
        nvcc(&format!("{gpu} -cubin -G {out}-G.cubin"))?;
        nvcc(&format!("{gpu} -cubin -lineinfo -rdc=true {out}-rdc.cubin"))?;
        // Linking joins the line tables of two sources.
        let second = "crates/isascope/tests/fixtures/sources/lines/divide.cu";
        let arguments = format!("{gpu} -cubin -lineinfo -rdc=true {out}-second.cubin");
        run(with_source(toolkit.command("nvcc"), second), &arguments)?;
        let parts = format!("sm_{arch}-rdc.cubin sm_{arch}-second.cubin");
        run(toolkit.command("nvlink"), &format!("{gpu} {out}-linked.cubin {parts}")).map(drop)
    })?;
    ["75", "86"].par_iter().try_for_each(|arch| {
        let ptx = nvcc(&format!("-arch=sm_{arch} -ptx -lineinfo -o -"))?;
        let name = format!("sm_{arch}-12.6");
        // All else in it is known to CUDA 12.6.
        let ptx = ptx.replace(".version 9.5", ".version 8.5").replace(".volatile.local", ".local");
        fs::write(folder.join(format!("{name}.ptx")), ptx)?;
        let arguments = format!("-arch=sm_{arch} -lineinfo -o {name}.cubin {name}.ptx");
        run(old_toolkit.command("ptxas"), &arguments).map(drop)
    })?;
    let amd_builds = [
        "-O0 -g -o unoptimised.hsaco",
        "-O2 -gdwarf-4 -o dwarf4.hsaco",
        "-O2 -gdwarf-5 -gz=zstd -o zstd.hsaco",
        "-O2 -gdwarf-4 -gz=zlib -c -o zlib.o",
        "-O2 -gdwarf-5 -ffunction-sections -c -o sections.o",
    ];
    amd_builds.par_iter().try_for_each(|flags| {
        let common = "--target=amdgcn-amd-amdhsa -nogpulib -cl-std=CL2.0 -w -mcpu=gfx1100";
        let clang = with_source(llvm.command("clang"), "xtask/kernels/features.cl");
        run(clang, &format!("{common} {flags}")).map(drop)
    })?;
    Ok(folder)
}

/// A Triton cache with the kernels of `triton_kernels.py`.
pub fn triton() -> Result<PathBuf> {
    let folder = fresh_folder("triton")?;
    fill_triton_cache(&folder, "triton_kernels.py", "cuda")?;
    Ok(folder)
}

/// A Triton cache with a kernel that spills, for sm_90 and for gfx942.
pub fn spilling_triton() -> Result<PathBuf> {
    let folder = fresh_folder("triton-spills")?;
    fill_triton_cache(&folder, "triton_spills.py", "tight")?;
    Ok(folder)
}

/// A folder with `TARGET-waveN.s` and `.hsaco` of `features.cl` for each target, and in `triton/`
/// a Triton cache, whose pairs are `NAME.amdgcn` and `NAME.hsaco`.
pub fn amd() -> Result<PathBuf> {
    let (folder, llvm) = (fresh_folder("amd")?, tools::llvm22()?);
    let compile = |&(target, wave_size): &(&str, u8)| {
        [("s", &["-S"][..]), ("hsaco", &[])].into_iter().try_for_each(|(extension, flags)| {
            let mut clang = llvm.command("clang");
            clang.args(["--target=amdgcn-amd-amdhsa", "-nogpulib", "-cl-std=CL2.0", "-O2", "-w"]);
            clang.arg(format!("-mcpu={target}")).arg("-gline-tables-only").args(flags);
            if wave_size == 64 {
                clang.args(["-mwavefrontsize64", "-DWAVE64"]);
            }
            clang.arg("-o").arg(folder.join(format!("{target}-wave{wave_size}.{extension}")));
            process::run(clang.arg(workspace::root().join("xtask/kernels/features.cl")))
        })
    };
    let (triton, clang) = rayon::join(
        || fill_triton_cache(&folder.join("triton"), "triton_kernels.py", "hip"),
        || AMD_TARGETS.par_iter().try_for_each(compile),
    );
    triton.and(clang).map(|()| folder)
}

/// A Python that has Triton, and fills this cache.
pub fn triton_python(cache: &Path) -> Result<Command> {
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", Package::Triton.folder()?).env("TRITON_CACHE_DIR", cache);
    python.env("TRITON_DEFAULT_FP_FUSION", "1");
    Ok(python)
}

pub fn fill_triton_cache(folder: &Path, script: &str, argument: &str) -> Result<()> {
    let mut python = triton_python(folder)?;
    process::run(python.arg(workspace::root().join("xtask/kernels").join(script)).arg(argument))
}
