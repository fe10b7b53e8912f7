//! Disassembling AMD's code, beside `llvm-objdump`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::Bench;
use crate::corpus::Package;
use crate::{process, tools, workspace};

pub fn run(bench: &Bench) -> Result<()> {
    let library = |package: Package| package.amd_libraries()?.pop().context("it has no library");
    let vendor = ["disasm --style vendor -j1", "disasm --style vendor -j2", "disasm -j1"];
    compare(bench, &library(Package::Rocrand)?, &[], &vendor)?;
    compare(bench, &library(Package::Bitsandbytes)?, &[], &vendor[..2])?;
    let sample = workspace::root().join("samples/saxpy.hipfb");
    let (_folder, small) = extract(bench, &sample, &["--arch", "gfx942"])?;
    compare(bench, small.first().context("it has no such code")?, &[], &["disasm --style vendor"])?;
    if bench.large {
        let library = library(Package::Rocsparse)?;
        compare(bench, &library, &["--arch", "gfx90a:xnack-"], &vendor[..2])?;
        let whole =
            ["disasm --style vendor -j2", "ls"].map(|line| ours(bench, &library, &[], line));
        bench.compare("librocsparse, all targets", whole)?;
    }
    Ok(())
}

fn ours(bench: &Bench, input: &Path, filter: &[&str], line: &str) -> (String, Command) {
    let mut command = bench.isascope();
    command.args(line.split(' ')).args(filter).arg(input);
    (format!("isascope {line}"), command)
}

/// The code objects of `input`, which last as long as their folder.
fn extract(bench: &Bench, input: &Path, filter: &[&str]) -> Result<(TempDir, Vec<PathBuf>)> {
    let folder = tempfile::tempdir_in(bench.scratch())?;
    process::stdout(
        bench.isascope().args(["extract", "-o"]).arg(folder.path()).args(filter).arg(input),
    )?;
    let files = fs::read_dir(&folder)?.map(|file| Ok(file?.path())).collect::<Result<_>>()?;
    Ok((folder, files))
}

/// `llvm-objdump` cannot read the code in a library, so it gets the code objects ready extracted.
fn compare(bench: &Bench, input: &Path, filter: &[&str], lines: &[&str]) -> Result<()> {
    let (_folder, files) = extract(bench, input, filter)?;
    let mut objdump = tools::llvm22()?.command("llvm-objdump");
    objdump.arg("-d").args(files);
    let commands = lines.iter().map(|line| ours(bench, input, filter, line));
    let name = format!("{} {}", super::name(input), filter.last().unwrap_or(&""));
    bench.compare(
        name.trim_end(),
        [("llvm-objdump -d".to_owned(), objdump)].into_iter().chain(commands),
    )
}
