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
const AMD_TARGETS: [(&str, u8); 15] = [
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

fn fresh_folder(name: &str) -> Result<PathBuf> {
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
        nvcc.args(["-ptx", &arch, "-o"]).arg(&ptx);
        process::run(nvcc.arg(workspace::root().join("xtask/kernels/features.cu")))?;
        process::run(ptxas.args(["-suppress-stack-size-warning", &arch, "-o"]).args([cubin, ptx]))
    })?;
    Ok(folder)
}

/// A Triton cache with the kernels of `triton_kernels.py`.
pub fn triton() -> Result<PathBuf> {
    let folder = fresh_folder("triton")?;
    fill_triton_cache(&folder, "cuda")?;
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
            clang.arg(format!("-mcpu={target}")).args(flags);
            if wave_size == 64 {
                clang.args(["-mwavefrontsize64", "-DWAVE64"]);
            }
            clang.arg("-o").arg(folder.join(format!("{target}-wave{wave_size}.{extension}")));
            process::run(clang.arg(workspace::root().join("xtask/kernels/features.cl")))
        })
    };
    let (triton, clang) = rayon::join(
        || fill_triton_cache(&folder.join("triton"), "hip"),
        || AMD_TARGETS.par_iter().try_for_each(compile),
    );
    triton.and(clang).map(|()| folder)
}

fn fill_triton_cache(folder: &Path, backend: &str) -> Result<()> {
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", Package::Triton.folder()?).env("TRITON_CACHE_DIR", folder);
    python.env("TRITON_DEFAULT_FP_FUSION", "1");
    process::run(python.arg(workspace::root().join("xtask/kernels/triton_kernels.py")).arg(backend))
}
