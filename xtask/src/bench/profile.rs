//! Answering a report, beside `cuobjdump -sass` of one small cubin.

use std::fs;

use anyhow::Result;

use super::Bench;
use crate::{reports, tools};

pub fn run(bench: &Bench) -> Result<()> {
    let small = bench.small_cubin()?;
    let mut inputs = Vec::from_iter(bench.report.clone());
    // The second shows what memory follows.
    for launches in [100, 10_000] {
        let path = bench.scratch().join(format!("{launches}-launches.ncu-rep"));
        fs::write(&path, reports::made_up("matmul.fatbin", launches, reports::ALL_METRICS)?)?;
        inputs.push(path);
    }
    for input in inputs {
        let mut peer = tools::cuda13()?.command("cuobjdump");
        peer.arg("-sass").arg(&small);
        let name = super::name(&input);
        bench.compare(
            &format!("{name}, {:.1} MB", fs::metadata(&input)?.len() as f64 / 1e6),
            [("cuobjdump -sass matmul.cubin".to_owned(), peer), bench.ours("profile", &input)],
        )?;
    }
    Ok(())
}
