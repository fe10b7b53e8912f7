//! Listing and disassembling NVIDIA code, beside the vendor's tools.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use anyhow::Result;

use super::Bench;
use crate::corpus::Package;
use crate::tools;

const DISASM: &str = "disasm --decoder own --style vendor";

pub fn run(bench: &Bench) -> Result<()> {
    let library = Package::Bitsandbytes.folder()?.join("bitsandbytes/libbitsandbytes_cuda132.so");
    let small = bench.small_cubin()?;
    let large = bench.large.then(|| Package::SglKernel.folder()).transpose()?;

    let threads = [format!("{DISASM} -j1"), format!("{DISASM} -j2")];
    compare(
        bench,
        &library,
        &["cuobjdump -sass"],
        &[&threads[0], &threads[1], "disasm --decoder own -j1"],
    )?;
    compare(bench, &small, &["cuobjdump -sass", "nvdisasm -c"], &[DISASM])?;
    triton(bench, &small)?;
    compare(bench, &library, &["cuobjdump -res-usage"], &["ls", "ls --format json"])?;
    if let Some(folder) = large {
        let library = folder.join("sgl_kernel/flash_ops.abi3.so");
        compare(bench, &library, &["cuobjdump -res-usage"], &["ls", "ls -j1", "ls --format json"])?;
        compare(bench, &library, &[], &[&threads[0], &threads[1]])?;
        compare(bench, &Package::SglKernel.wheel()?, &[], &[DISASM])?;
    }
    Ok(())
}

/// Importing the script alone, and not all of Triton, is in its favour.
fn triton(bench: &Bench, cubin: &Path) -> Result<()> {
    const SCRIPT: &str = "import disasm, sys
disasm.path_to_cuobjdump = lambda: sys.argv[1]
print(disasm.extract(sys.argv[2], None))";
    let (cuda, mut theirs) = (tools::cuda13()?, Command::new("python3"));
    let path = cuda.command("cuobjdump");
    theirs.envs(path.get_envs().filter_map(|(name, value)| Some((name, value?))));
    theirs.env("PYTHONPATH", Package::Triton.folder()?.join("triton/tools"));
    theirs.args(["-c", SCRIPT]).arg(cuda.path("cuobjdump")).arg(cubin);
    let ours = bench.ours("compat triton-disasm", cubin);
    bench.compare("matmul.cubin", [("disasm.py".to_owned(), theirs), ours])
}

/// Prints a row for each of the peers' command lines, then for each of ours.
fn compare(bench: &Bench, input: &Path, peers: &[&str], ours: &[&str]) -> Result<()> {
    // No command should be the one that reads the file from disk.
    io::copy(&mut fs::File::open(input)?, &mut io::sink())?;
    let cuda = tools::cuda13()?;
    let ours = ours.iter().map(|arguments| format!("isascope {arguments}"));
    let lines = peers.iter().map(|&line| line.to_owned()).chain(ours);
    let commands = lines.map(|line| {
        let (program, arguments) = line.split_once(' ').unwrap_or((&line, ""));
        let mut command =
            if program == "isascope" { bench.isascope() } else { cuda.command(program) };
        command.args(arguments.split(' ')).arg(input);
        (line, command)
    });
    bench.compare(&super::name(input), commands)
}
