//! Nsight Compute's names for stalls and for the counts of an instruction, after its Kernel
//! Profiling Guide.

use isascope_model::profile::{Count, Counts, Reason, Stall};

/// The end of a metric's name, that of a column of the source page, and what they mean.
const REASONS: [(&str, &str, Stall); 20] = [
    ("barrier", "barrier", Stall::AfterBarrier),
    ("branch_resolving", "branch_resolving", Stall::Branch),
    ("dispatch_stall", "dispatch", Stall::Busy),
    ("drain", "drain", Stall::Drain),
    ("gmma", "gmma", Stall::Matrix),
    ("imc_miss", "imc", Stall::ConstantMiss),
    ("lg_throttle", "lg", Stall::Busy),
    ("long_scoreboard", "long_sb", Stall::LongScoreboard),
    ("math_pipe_throttle", "math", Stall::Busy),
    ("membar", "membar", Stall::Fence),
    ("mio_throttle", "mio", Stall::Busy),
    ("no_instructions", "no_inst", Stall::Fetch),
    ("no_instruction", "no_inst", Stall::Fetch),
    ("not_selected", "not_selected", Stall::Ready),
    ("selected", "selected", Stall::Ready),
    ("short_scoreboard", "short_sb", Stall::ShortScoreboard),
    ("sleeping", "sleep", Stall::Sleep),
    ("tex_throttle", "tex", Stall::Busy),
    ("wait", "wait", Stall::StallCount),
    ("warpgroup_arrive", "warpgroup_arrive", Stall::Matrix),
];

/// The metrics, and the columns of the source page, with the names of older versions.
#[rustfmt::skip]
const COUNTS: [(Count, &[&str]); 7] = [
    (Count::Executed, &["inst_executed", "Instructions Executed"]),
    (Count::Lanes, &["thread_inst_executed", "Thread Instructions Executed"]),
    (Count::TrueLanes, &["thread_inst_executed_true", "Predicated-On Thread Instructions Executed"]),
    (Count::Wavefronts, &["memory_l1_wavefronts_shared", "memory_l1_sectors_shared", "L1 Wavefronts Shared"]),
    (Count::IdealWavefronts, &["memory_l1_wavefronts_shared_ideal", "memory_l1_sectors_shared_ideal", "L1 Wavefronts Shared Ideal"]),
    (Count::Sectors, &["memory_l2_theoretical_sectors_global", "memory_l2_sectors_global", "L2 Theoretical Sectors Global"]),
    (Count::IdealSectors, &["memory_l2_theoretical_sectors_global_ideal", "memory_l2_sectors_global_ideal", "L2 Theoretical Sectors Global Ideal"]),
];

const SAMPLES: [&str; 4] = [
    "smsp__pcsamp_sample_count",
    "# Samples",
    "Warp Stall Sampling (All Samples)",
    "Sampling Data (All)",
];

/// What has a value for each instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Series {
    Count(Count),
    Stalls(Reason),
    /// Those of all reasons.
    Samples,
}

impl Series {
    /// That of a metric or a column. The samples with no issue are a part of the others.
    pub(super) fn named(name: &str) -> Option<Self> {
        let stall =
            name.strip_prefix("smsp__pcsamp_warps_issue_stalled_").or(name.strip_prefix("stall_"));
        match stall {
            Some(end) if end.ends_with("_not_issued") || end.contains([' ', '.']) => None,
            Some(end) => Some(Self::Stalls(reason(end))),
            None if SAMPLES.contains(&name) => Some(Self::Samples),
            None => COUNTS.iter().find(|it| it.1.contains(&name)).map(|it| Self::Count(it.0)),
        }
    }
}

/// One that is not known keeps its name.
pub(super) fn reason(name: &str) -> Reason {
    let own = REASONS.iter().find(|it| it.0 == name);
    match own.or_else(|| REASONS.iter().find(|it| it.1 == name)) {
        Some(&(name, _, stall)) => Reason::new(name, stall),
        None => Reason::new(name, Stall::Other),
    }
}

/// Keeps the total where some reasons were not collected.
pub(super) fn complete(counts: &mut Counts, samples: u64) {
    if let more @ 1.. = samples.saturating_sub(counts.samples()) {
        counts.stall(&Reason::new("unknown", Stall::Other), more);
    }
}
