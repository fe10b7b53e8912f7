//! The commands that people run on a library: beside the vendor's disassembly, and on two threads.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::Bench;
use crate::corpus::Package;
use crate::tools;

/// Each with the arguments before the library. `OLDER` stands for an earlier build of that.
const COMMANDS: [&str; 10] = [
    "disasm --style vendor",
    "disasm",
    "live",
    "waits",
    "memory",
    "cycles",
    "stats",
    "explain",
    "diff OLDER",
    "report -o page.html",
];

pub fn run(bench: &Bench) -> Result<()> {
    let libraries = Package::NewerBitsandbytes.libraries()?;
    let mut peer = tools::cuda13()?.command("cuobjdump");
    peer.arg("-sass").arg(&libraries[1]);
    let ours = COMMANDS.map(|line| command(bench, line, 1, &libraries[0], &libraries[1]));
    bench.compare(
        &super::name(&libraries[1]),
        [("cuobjdump -sass".to_owned(), peer)].into_iter().chain(ours),
    )?;

    let amd = Package::Bitsandbytes.amd_libraries()?;
    for pair in [&libraries[..], &amd[amd.len() - 2..]] {
        for line in COMMANDS {
            let threads = [1, 2].map(|threads| command(bench, line, threads, &pair[0], &pair[1]));
            bench.compare(&super::name(&pair[1]), threads)?;
        }
    }
    Ok(())
}

fn command(
    bench: &Bench,
    line: &str,
    threads: u8,
    older: &Path,
    library: &Path,
) -> (String, Command) {
    let mut command = bench.isascope();
    command.args(line.split(' ').map(|word| if word == "OLDER" { older } else { word.as_ref() }));
    command.arg(library).arg(format!("-j{threads}"));
    (format!("isascope {line} -j{threads}"), command)
}
