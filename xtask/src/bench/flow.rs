//! Liveness beside `nvdisasm -plr`, and `explain` beside `cuxray`.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::Bench;
use crate::corpus::Package;
use crate::{cubins, kernels, tools};

pub fn run(bench: &Bench) -> Result<()> {
    library(bench)?;
    spills(bench)
}

/// `nvdisasm` takes one cubin at a time, and is given them unpacked.
fn library(bench: &Bench) -> Result<()> {
    let name = "libbitsandbytes_cuda132.so";
    let library = Package::Bitsandbytes.folder()?.join("bitsandbytes").join(name);
    fs::create_dir(bench.scratch().join("cubins"))?;
    for (number, found) in cubins::walk(&library).enumerate() {
        fs::write(bench.scratch().join(format!("cubins/{number}.cubin")), &*found?.image)?;
    }
    let mut theirs = Command::new("sh");
    theirs.args(["-ec", r#"for cubin in cubins/*; do "$0" -c -plr "$cubin"; done"#]);
    theirs.arg(tools::cuda13()?.path("nvdisasm"));
    let commands =
        ["live --format csv", "live", "live --format json", "disasm --live", "waits", "explain"];
    let commands = commands.map(|command| bench.ours(&format!("{command} -j1"), &library));
    bench.compare(name, [("nvdisasm -c -plr".to_owned(), theirs)].into_iter().chain(commands))
}

/// `cuxray` reads only the kernel for sm_90. We read that for gfx942 too.
fn spills(bench: &Bench) -> Result<()> {
    let (cache, mut theirs) = (kernels::spilling_triton()?, tools::cuxray("cuxray")?);
    theirs.args(["triton", "--no-cache"]).arg(&cache);
    let commands =
        [("cuxray triton --no-cache".to_owned(), theirs), bench.ours("explain -j1", &cache)];
    bench.compare("triton_spills.py's cache", commands)
}
