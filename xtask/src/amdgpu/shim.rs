//! Builds and loads the bridge to LLVM's disassembler. It needs LLVM 22 and a C++ compiler.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use isascope_amdgpu_learn::llvm::{Llvm, SHIM};

use crate::{install, process};

/// What `llvm-config` prints for an option.
pub fn config(option: &str) -> Result<String> {
    let answer = process::stdout(Command::new("llvm-config-22").arg(option));
    Ok(answer.context("LLVM 22 is needed: install llvm-22")?.trim().to_owned())
}

/// The folder of LLVM's headers. If they are not installed, their package is unpacked beside the tools.
fn headers() -> Result<PathBuf> {
    let installed = PathBuf::from(config("--includedir")?);
    if installed.join("llvm/MC/MCContext.h").exists() {
        return Ok(installed);
    }
    let version = process::stdout(Command::new("dpkg-query").args([
        "--showformat=${Version}",
        "--show",
        "llvm-22",
    ]));
    let version = version.context("LLVM 22's headers are not installed")?;
    Ok(install::debian("llvm-headers", &format!("llvm-22-dev={version}"))?
        .join(installed.strip_prefix("/")?))
}

pub fn load() -> Result<Llvm> {
    let pin =
        format!("{:016x}", std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, SHIM));
    let folder = install::once("llvm-shim", &[&config("--version")?, &pin], |folder| {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("shim.cpp"), SHIM)?;
        let mut compile = Command::new("c++");
        compile.args("-std=c++17 -O2 -fno-rtti -shared -fPIC shim.cpp -o shim.so".split(' '));
        compile.arg("-I").arg(headers()?).args(["-L", &config("--libdir")?, "-lLLVM-22"]);
        process::run(compile.current_dir(folder))
    })?;
    Llvm::load(&folder.join("shim.so"))
}
