//! Opening a wheel, beside its floor: inflating the libraries in it, and nothing else.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::Bench;
use crate::corpus::Package;

pub fn run(bench: &Bench) -> Result<()> {
    let packages =
        [Package::Bitsandbytes].into_iter().chain(bench.large.then_some(Package::SglKernel));
    for package in packages {
        let (wheel, mut floor) = (package.wheel()?, Command::new(std::env::current_exe()?));
        floor.arg("inflate").arg(&wheel);
        let ours =
            ["ls -j1", "ls -j2", "size -j1", "size -j2"].map(|line| bench.ours(line, &wheel));
        let floor = ("inflating alone, on one thread".to_owned(), floor);
        bench.compare(&super::name(&wheel), [floor].into_iter().chain(ours))?;
    }
    Ok(())
}

/// Inflates each member with the program's own inflater, and keeps nothing.
pub fn inflate(wheel: &Path) -> Result<()> {
    let mut archive = zip::ZipArchive::new(BufReader::new(File::open(wheel)?))?;
    for index in 0..archive.len() {
        let mut member = BufReader::with_capacity(1 << 20, archive.by_index(index)?);
        while let len @ 1.. = member.fill_buf()?.len() {
            member.consume(len);
        }
    }
    Ok(())
}
