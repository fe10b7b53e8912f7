//! The costs of accesses beside cuxray's, and what they add to `explain`.

use std::fs;

use anyhow::{Context, Result};

use super::Bench;
use crate::corpus::Package;
use crate::{cubins, tools, workspace};

const LIBRARIES: [&str; 2] = ["libbitsandbytes_cuda130.so", "libbitsandbytes_rocm715.so"];

pub fn run(bench: &Bench) -> Result<()> {
    let (samples, libraries) =
        (workspace::root().join("samples"), Package::Bitsandbytes.folder()?.join("bitsandbytes"));
    let large = bench.scratch().join("bitsandbytes.cubin");
    let all: Vec<_> = cubins::walk(&libraries.join(LIBRARIES[0])).collect::<Result<_>>()?;
    let largest = all.iter().max_by_key(|it| it.image.len()).context("the library has no cubin")?;
    fs::write(&large, &*largest.image)?;
    for (input, threads) in [
        (samples.join("transpose.cubin"), "32,8"),
        (bench.small_cubin()?, "16,16"),
        (samples.join("filters.cubin"), "256"),
        (large, "256"),
    ] {
        let mut peer = tools::cuxray("cuxray")?;
        peer.args(["report", "--fast", "--no-cache", "--threads", threads]).arg(&input);
        let commands = [
            ("cuxray report --fast".to_owned(), peer),
            bench.ours(&format!("memory --threads {threads}"), &input),
        ];
        bench.compare(&super::name(&input), commands)?;
    }
    for library in LIBRARIES {
        let input = libraries.join(library);
        bench.compare(library, ["explain", "memory"].map(|it| bench.ours(it, &input)))?;
    }
    Ok(())
}
