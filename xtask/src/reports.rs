//! Reports of Nsight Compute's around one of our cubins, to fuzz and to time. Their numbers are made up.

use anyhow::{Context, Result};
use isascope_profiles::writer::{Launch, Report};

use crate::cubins;

/// As many as `ncu --set full` collects.
pub const ALL_METRICS: usize = 1500;

const COUNTS: [&str; 3] = ["inst_executed", "thread_inst_executed", "memory_l1_wavefronts_shared"];
const REASONS: [&str; 5] = ["long_scoreboard", "short_scoreboard", "wait", "barrier", "selected"];

/// One with some launches of a sample's first kernel. Each has every count and stall at every
/// instruction, and so many metrics of the whole.
pub fn made_up(sample: &str, launches: usize, metrics: usize) -> Result<Vec<u8>> {
    let found = cubins::of_sample(sample)?;
    let function = found.cubin.functions.first().context("the cubin has no kernel")?;
    let ones = || (0..function.code.len() as i64).step_by(16).map(|offset| (offset, 1));
    let mut launch = Launch::new(&function.kernel.name, [1024, 1, 1], [256, 1, 1])
        .metric("gpu__time_duration.sum", 1e5)
        .metric("dram__throughput.avg.pct_of_peak_sustained_elapsed", 70.0);
    launch = COUNTS.iter().fold(launch, |launch, name| launch.series(name, ones()));
    launch = REASONS.iter().fold(launch, |launch, name| launch.stalls(name, ones()));
    launch = (0..metrics).fold(launch, |launch, at| launch.metric(&format!("other_{at}"), 1.0));
    let report = Report::new(7).module(&found.image, &[], &[]);
    Ok((0..launches).fold(report, |report, _| report.launch(&launch)).bytes)
}
