//! A kernel's row in the overview.

use isascope_analysis::cycles::Per;
use isascope_analysis::findings::Severity;
use isascope_analysis::occupancy::{GivenLaunch, occupancy};
use isascope_check::{Measures, Metric};
use isascope_model::digest;
use isascope_results::cycles::Tuning;
use isascope_results::cycles::words::number;
use isascope_results::explain::{Report, words};
use isascope_results::name::{elide, family};
use isascope_results::profile::words::duration;
use isascope_results::subject::Subject;
use isascope_results::words::printable;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

/// Names run to kilobytes, and a library can have a hundred thousand.
const MAX_NAME_WIDTH: usize = 320;

/// What links and documents call the kernel with an id. It is the same from build to build.
pub fn key(id: &str) -> String {
    format!("{:08x}{:08x}", digest(id.bytes()), digest(id.bytes().rev()))
}

/// What its headers tell.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KernelRow {
    /// See [`key`].
    pub key: String,
    name: String,
    family: String,
    target: String,
    file: String,
    is_function: bool,
    registers: Option<u64>,
    spills: Option<bool>,
    spill_bytes: Option<u64>,
    stack: Option<u64>,
    shared: Option<u64>,
    bytes: Option<u64>,
    /// Waves, the most that there can be, and whether the block size is assumed.
    occupancy: Option<(u32, u32, bool)>,
    /// Its launches in a profile, and their nanoseconds with those in words.
    launches: Option<usize>,
    time: Option<(u64, String)>,
    variant: Option<Variant>,
}

/// What Triton and its autotuner recorded of a kernel.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Variant {
    tile: Option<String>,
    warps: Option<u32>,
    stages: Option<u32>,
    is_winner: bool,
}

impl KernelRow {
    /// That of a kernel with so many bytes of code.
    pub fn new(named: Subject<'_>, bytes: Option<u64>, given: &GivenLaunch) -> Self {
        let (kernel, measures) = (named.kernel, Measures::new(named.kernel, given));
        let short = |name: &str| elide(&printable(name), MAX_NAME_WIDTH).into_owned();
        Self {
            key: key(named.id),
            name: short(&named.title()),
            family: short(&family(named.demangled)),
            target: named.target(),
            file: named.origin.file_name(),
            is_function: kernel.is_entry == Some(false),
            registers: measures.get(Metric::Registers),
            spills: kernel.resources.spills,
            spill_bytes: measures.get(Metric::SpillBytes),
            stack: measures.get(Metric::Stack),
            shared: measures.get(Metric::Shared),
            bytes,
            variant: kernel.launch.as_ref().map(|it| Variant {
                tile: it.tile.map(|tile| tile.iter().join("x")),
                warps: it.warps,
                stages: it.stages,
                is_winner: it.is_winner == Some(true),
            }),
            launches: kernel.launches.as_ref().map(|it| it.count),
            time: kernel
                .launches
                .as_ref()
                .and_then(|it| it.duration_ns)
                .map(|it| (it, duration(it as f64))),
            occupancy: occupancy(kernel, given)
                .map(|it| (it.waves, it.max_waves, it.threads_from.is_assumed())),
        }
    }
}

/// What its code tells.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct FindingsRow {
    /// The findings of each severity, the highest first. `None` if its code was not understood.
    pub counts: Option<[usize; 4]>,
    /// The weightiest of them, or why there are none to tell.
    pub first: Option<String>,
    hot: Option<HotLoop>,
}

/// What its hot loop does, and what that costs.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct HotLoop {
    bound: &'static str,
    /// For some work, that in words, and the work.
    cycles: (f64, String, &'static str),
    matrix: Option<String>,
    loads: Option<String>,
    is_awaited: bool,
    conflict_ways: Option<u32>,
}

impl HotLoop {
    fn new(tuning: &Tuning) -> Option<Self> {
        let (bound, cycles) = tuning.figures?.likely();
        Some(Self {
            bound,
            cycles: (cycles, number(cycles), Per::unit(tuning.per?.parse().ok()?)),
            matrix: tuning.matrix().map(str::to_owned),
            loads: tuning.loads(),
            is_awaited: tuning.is_awaited(),
            conflict_ways: tuning.conflict_ways,
        })
    }
}

impl FindingsRow {
    /// That of a kernel whose code was not understood, with the reason.
    pub fn unknown(reason: String) -> Self {
        Self { counts: None, first: Some(reason), hot: None }
    }

    /// That of an explained kernel.
    pub fn new(report: Report<'_>) -> Self {
        let findings = &report.explanation.findings;
        let mut counts = Severity::ALL
            .map(|it| findings.iter().filter(|finding| finding.severity == it).count());
        counts.reverse();
        let first = findings.first().map(|finding| words::describe(report, finding).title);
        let tuning = report.bounds.map(|it| Tuning::new(it, report.explanation.accesses()));
        Self { counts: Some(counts), first, hot: tuning.as_ref().and_then(HotLoop::new) }
    }
}
