//! A Triton cache of `matmul.py`, with only the files that isascope reads.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::corpus::Package;
use crate::{kernels, process, workspace};

pub fn write(folder: &Path) -> Result<()> {
    let (cache, triton) = (folder.join("cache"), Package::Triton.folder()?);
    if cache.exists() {
        fs::remove_dir_all(&cache)?;
    }
    let mut python = kernels::triton_python(&cache)?;
    python.env("TRITON_STORE_BINARY_ONLY", "1");
    // Run as a script, it would be recorded by its absolute path.
    let script = "import runpy; runpy.run_path('samples/triton/matmul.py', run_name='__main__')";
    process::run(python.args(["-c", script]).current_dir(workspace::root()))?;
    for variant in fs::read_dir(&cache)? {
        // Both files of JSON name absolute paths too.
        let variant = variant?.path();
        fs::remove_file(variant.join("__grp__matmul.json"))?;
        let metadata = variant.join("matmul.json");
        let absolute = format!("{}/", triton.display());
        fs::write(&metadata, fs::read_to_string(&metadata)?.replace(&absolute, ""))?;
    }
    Ok(())
}
