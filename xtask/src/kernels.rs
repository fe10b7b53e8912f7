//! Compiles the kernels in `xtask/kernels`, which use what the corpus lacks. No table is learned
//! from them, so they test the decoder on code that it has not seen.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use rayon::prelude::*;

use crate::corpus::Package;
use crate::{process, tools, workspace};

const CUDA_ARCHS: [&str; 14] = [
    "75", "80", "86", "87", "88", "89", "90a", "100a", "100f", "103a", "107a", "110a", "120a",
    "121a",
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
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", Package::Triton.folder()?).env("TRITON_CACHE_DIR", &folder);
    python.env("TRITON_DEFAULT_FP_FUSION", "1");
    process::run(python.arg(workspace::root().join("xtask/kernels/triton_kernels.py")))?;
    Ok(folder)
}
