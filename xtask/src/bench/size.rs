//! The account of a library's bytes, beside `cubloaty`.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::Bench;
use crate::corpus::Package;
use crate::tools;

pub fn run(bench: &Bench) -> Result<()> {
    let mut libraries = Vec::from_iter(Package::Bitsandbytes.libraries()?.pop());
    if bench.large {
        libraries.extend(Package::SglKernel.libraries()?.pop());
    }
    let cubloaty = tools::cubloaty()?;
    for library in &libraries {
        let mut theirs = Command::new(cubloaty.join("bin/cubloaty"));
        theirs.env("PYTHONPATH", &cubloaty).args(["--format", "json"]).arg(library);
        // `cubloaty` always opens the inputs of a device link.
        let lines = ["size --all --format json -j1", "size --all --format json", "size"];
        compare(bench, library, Some(("cubloaty --format json".to_owned(), theirs)), &lines)?;
    }
    // It does not read AMD's code.
    let amd = Package::Bitsandbytes.amd_libraries()?.pop().context("it has no library")?;
    compare(bench, &amd, None, &["size"])
}

fn compare(
    bench: &Bench,
    input: &Path,
    peer: Option<(String, Command)>,
    lines: &[&str],
) -> Result<()> {
    let name = super::name(input);
    let ours = lines.iter().map(|line| bench.ours(line, input));
    bench.compare(&name, peer.into_iter().chain(ours))
}
