//! The report: making it, opening and scrolling it in Chromium, and serving a large library.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{Bench, growth};
use crate::corpus::Package;
use crate::{page, process};

const SIZES: [usize; 2] = [1_000, 100_000];

pub fn run(bench: &Bench) -> Result<()> {
    page::install()?;
    for size in SIZES {
        let [object, _] = growth::generate(bench, size)?;
        bench.compare(&object, [bench.ours("report -o page.html", &object)])?;
        let path = bench.scratch().join("page.html");
        let label = format!("{object}: {} KB of page", fs::metadata(&path)?.len() / 1000);
        process::run(browser("saved", &label).arg(path))?;
    }
    let mut libraries =
        vec![Package::Bitsandbytes.folder()?.join("bitsandbytes/libbitsandbytes_cuda132.so")];
    if bench.large {
        libraries.push(Package::SglKernel.folder()?.join("sgl_kernel/flash_ops.abi3.so"));
    }
    libraries.iter().try_for_each(|library| served(bench, library))
}

fn served(bench: &Bench, library: &Path) -> Result<()> {
    let name = super::name(library);
    process::run(browser("served", &name).arg(&bench.program).arg(library))
}

fn browser(mode: &str, label: &str) -> Command {
    let mut command = Command::new("node");
    command.arg(page::folder().join("test/bench.js")).args([mode, label]);
    command
}
