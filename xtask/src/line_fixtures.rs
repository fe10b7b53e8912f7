//! The fixtures of `cargo xtask fixtures` that have source lines.
//!
//! Compilers record where their sources are, so that folder is replaced with [`RECORDED_FOLDER`].

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::{process, tools, workspace};

const RECORDED_FOLDER: &str = "/isascope/lines";

pub fn run() -> Result<()> {
    let (cuda, llvm) = (tools::cuda13()?, tools::llvm22()?);
    let fixtures = workspace::root().join("crates/isascope/tests/fixtures").canonicalize()?;
    let (sources, built) = (fixtures.join("sources/lines"), fixtures.join("built/lines"));
    fs::create_dir_all(&built)?;
    let run = |mut command: Command, arguments: &str| {
        process::stdout(command.args(arguments.split_whitespace()).current_dir(&built))
    };

    for name in ["wave", "divide"] {
        let mut nvcc = cuda.command("nvcc");
        nvcc.arg(sources.join(format!("{name}.cu")));
        let ptx = run(nvcc, "-arch=sm_75 -lineinfo -ptx -o -")?;
        // These kernels need nothing newer, and CUDA 12.6 reads nothing newer.
        let ptx = ptx.replace(".version 9.5", ".version 8.5");
        let ptx = ptx.replace(&*sources.to_string_lossy(), RECORDED_FOLDER);
        fs::write(built.join(format!("{name}.ptx")), ptx)?;
    }
    run(cuda.command("ptxas"), "-lineinfo -arch=sm_90 -o wave.cubin wave.ptx")?;
    run(cuda.command("ptxas"), "-lineinfo -arch=sm_120 -o divide.cubin divide.ptx")?;
    run(
        tools::cuda12_ptxas()?.command("ptxas"),
        "-lineinfo -arch=sm_80 -c -o divide-rdc.cubin divide.ptx",
    )?;
    fs::write(built.join("wave.sass"), run(cuda.command("nvdisasm"), "-c -gi wave.cubin")?)?;

    for (name, flags) in [
        ("wave.s", "-gline-tables-only -S"),
        ("wave.hsaco", "-gline-tables-only"),
        ("wave-dwarf4.o", "-gdwarf-4 -gz=zlib -ffunction-sections -c"),
    ] {
        let mut clang = llvm.command("clang");
        clang.args(["--target=amdgcn-amd-amdhsa", "-nogpulib", "-mcpu=gfx942", "-O2", "wave.cl"]);
        clang.args(flags.split(' ')).arg(format!("-fdebug-compilation-dir={RECORDED_FOLDER}"));
        process::run(clang.arg("-o").arg(built.join(name)).current_dir(&sources))?;
    }
    Ok(())
}
