//! Builds and loads the bridge to LLVM's disassembler. It needs `llvm-22-dev` and a C++ compiler.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use isascope_amdgpu_learn::llvm::{Llvm, SHIM};

use crate::{install, process};

/// What `llvm-config` prints for an option.
pub fn config(option: &str) -> Result<String> {
    let answer = process::stdout(Command::new("llvm-config-22").arg(option));
    Ok(answer.context("LLVM 22 is needed: install llvm-22-dev")?.trim().to_owned())
}

pub fn load() -> Result<Llvm> {
    let pin =
        format!("{:016x}", std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, SHIM));
    let folder = install::once("llvm-shim", &[&config("--version")?, &pin], |folder| {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("shim.cpp"), SHIM)?;
        let mut compile = Command::new("c++");
        compile.args("-std=c++17 -O2 -fno-rtti -shared -fPIC shim.cpp -o shim.so".split(' '));
        compile.args(["-I", &config("--includedir")?, "-L", &config("--libdir")?, "-lLLVM-22"]);
        process::run(compile.current_dir(folder))
    })?;
    Llvm::load(&folder.join("shim.so"))
}
