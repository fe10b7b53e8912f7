//! The costs of accesses beside cuxray's, and what they add to `explain`.

use anyhow::Result;

use super::Bench;
use crate::corpus::Package;
use crate::{tools, workspace};

pub fn run(bench: &Bench) -> Result<()> {
    let samples = workspace::root().join("samples");
    for (input, threads) in [
        (samples.join("transpose.cubin"), "32,8"),
        (bench.small_cubin()?, "16,16"),
        (samples.join("filters.cubin"), "256"),
    ] {
        let mut peer = tools::cuxray("cuxray")?;
        peer.args(["report", "--fast", "--no-cache", "--threads", threads]).arg(&input);
        let commands = [
            ("cuxray report --fast".to_owned(), peer),
            bench.ours(&format!("memory --threads {threads}"), &input),
        ];
        bench.compare(&input.file_name().unwrap_or_default().to_string_lossy(), commands)?;
    }
    for library in ["libbitsandbytes_cuda130.so", "libbitsandbytes_rocm715.so"] {
        let input = Package::Bitsandbytes.folder()?.join("bitsandbytes").join(library);
        bench.compare(library, ["explain", "memory"].map(|it| bench.ours(it, &input)))?;
    }
    Ok(())
}
