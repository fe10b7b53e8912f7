//! Two releases of a library compared, beside `cuobjdump` printing one of them.

use anyhow::Result;

use super::Bench;
use crate::corpus::Package;
use crate::tools;

pub fn run(bench: &Bench) -> Result<()> {
    let (nvidia, amd) =
        (Package::Bitsandbytes.libraries()?, Package::Bitsandbytes.amd_libraries()?);
    let ours = |line: &str, libraries: &[std::path::PathBuf]| {
        let mut command = bench.isascope();
        command.args(line.split(' ')).args(&libraries[libraries.len() - 2..]);
        (format!("isascope {line}"), command)
    };
    let mut theirs = tools::cuda13()?.command("cuobjdump");
    theirs.arg("-sass").args(nvidia.last());
    let lines = ["diff", "diff -j1", "diff --format unified", "diff --format json"];
    let commands = [("cuobjdump -sass, of one".to_owned(), theirs)].into_iter();
    bench.compare(
        "bitsandbytes, CUDA 13.0 and 13.2",
        commands.chain(lines.map(|it| ours(it, &nvidia))),
    )?;
    bench.compare("bitsandbytes, ROCm 7.14 and 7.15", [ours("diff", &amd)])
}
