//! Two reports in Nsight Compute's format, around kernels of `transpose.cubin`.
//!
//! No GPU ran them. The counts of instructions and wavefronts follow from the code, and the times
//! and samples are made up. The files' names and the GPU's name say so.

use std::fs;
use std::path::Path;

use anyhow::Result;
use isascope_profiles::writer::{Launch, Report};

/// A matrix of 4096 by 4096 floats.
const GRID: [u64; 3] = [128, 128, 1];
const WARPS: u64 = GRID[0] * GRID[1] * 8;

// Both kernels have these instructions at the same offsets.
const SHARED_STORES: [i64; 4] = [0x220, 0x230, 0x240, 0x250];
const SHARED_LOADS: [i64; 4] = [0x270, 0x280, 0x290, 0x2a0];
const GLOBAL_STORES: [i64; 4] = [0x2c0, 0x2d0, 0x2e0, 0x2f0];
const EXIT: i64 = 0x300;

pub fn write(samples: &Path) -> Result<()> {
    let cubin = fs::read(samples.join("transpose.cubin"))?;
    let source = fs::read_to_string(samples.join("transpose.cu"))?;
    let launches = [
        ("tiled", launch("_Z5tiledPKfPfi", 32, 1500, [40.0, 90.0])),
        ("padded", launch("_Z6paddedPKfPfi", 1, 50, [85.0, 30.0])),
    ];
    for (name, launch) in launches {
        let report = Report::new(7).module(&cubin, &[("transpose.cu", &source)], &[]);
        let path = samples.join(format!("profiles/made-up-{name}.ncu-rep"));
        fs::write(path, report.launch(&launch).bytes)?;
    }
    Ok(())
}

/// `waiting` is the samples at each use of a shared load. A sample stands for 10 ns, and the
/// units' rates are in percent of their peaks.
fn launch(name: &str, conflict_ways: u64, waiting: u64, [dram, l1]: [f64; 2]) -> Launch {
    let all = |each: u64| (0..=EXIT).step_by(16).map(move |at| (at, each));
    let at = |offsets: [i64; 4], each: u64| offsets.map(|at| (at, each));
    let wavefronts = |ways| [at(SHARED_STORES, WARPS), at(SHARED_LOADS, ways * WARPS)].concat();
    let stalls = [
        ("selected", Vec::from_iter(all(10))),
        ("long_scoreboard", at(SHARED_STORES, 800).to_vec()),
        ("barrier", vec![(SHARED_LOADS[0], 1000)]),
        ("short_scoreboard", at(GLOBAL_STORES, waiting).to_vec()),
    ];
    let samples: u64 = stalls.iter().flat_map(|it| &it.1).map(|it| it.1).sum();
    let launch = Launch::new(name, GRID, [32, 8, 1])
        .gpu("a made-up GPU")
        .metric("gpu__time_duration.sum", 10.0 * samples as f64)
        .metric("dram__throughput.avg.pct_of_peak_sustained_elapsed", dram)
        .metric("l1tex__throughput.avg.pct_of_peak_sustained_elapsed", l1)
        .metric("gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", dram.max(l1))
        .metric("sm__throughput.avg.pct_of_peak_sustained_elapsed", 15.0)
        .series("inst_executed", all(WARPS))
        .series("thread_inst_executed", all(32 * WARPS))
        .series("memory_l1_wavefronts_shared", wavefronts(conflict_ways))
        .series("memory_l1_wavefronts_shared_ideal", wavefronts(1));
    stalls.into_iter().fold(launch, |launch, (reason, samples)| launch.stalls(reason, samples))
}
