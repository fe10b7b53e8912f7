//! A kernel's row in the overview.

use std::cmp::Reverse;

use isascope_analysis::cycles::Per;
use isascope_analysis::findings::Severity;
use isascope_analysis::occupancy::{GivenLaunch, occupancy};
use isascope_model::{Kernel, digest};
use isascope_results::cycles::words::number;
use isascope_results::cycles::{Rank, Tuning};
use isascope_results::explain::{Report, words};
use isascope_results::name::{elide, family};
use isascope_results::profile::words::duration;
use isascope_results::subject::Subject;
use isascope_results::words::printable;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::inventory::occupancy::is_assumed;
use crate::inventory::text::{describe_spills, registers};

/// Names run to kilobytes, and a library can have a hundred thousand.
const MAX_NAME_WIDTH: usize = 320;

/// What links and documents call a kernel. It is the same from build to build. The variants of one
/// kernel share the part before the first `-`, so that a link can lead to the one that is most alike.
pub fn key(Subject { id, kernel, .. }: Subject<'_>) -> String {
    let variant = kernel.launch.as_ref().map_or(String::new(), |it| format!("/{}", it.variant));
    let stem = id.replacen(&variant, "", 1);
    let variant = variant.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    format!("{:08x}{:08x}{variant}", digest(stem.bytes()), digest(stem.bytes().rev()))
}

/// What chooses a kernel on the command line.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(super) struct Selector {
    symbol: String,
    arch: Option<String>,
    kind: &'static str,
    variant: Option<String>,
}

impl Selector {
    pub(super) fn new(kernel: &Kernel) -> Self {
        Self {
            symbol: printable(&kernel.name).into_owned(),
            arch: kernel.arch.map(|it| it.to_string()),
            kind: kernel.kind.name(),
            variant: kernel.launch.as_ref().map(|it| printable(&it.variant).into_owned()),
        }
    }
}

/// What its headers tell, as `ls` gives it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KernelRow {
    /// See [`key`].
    pub key: String,
    name: String,
    family: String,
    target: String,
    file: String,
    selector: Selector,
    is_function: bool,
    registers: Option<u64>,
    /// Their bytes, at least 1 if there are any, and those in words.
    spills: Option<(u64, String)>,
    stack: Option<u64>,
    shared: Option<u64>,
    bytes: Option<u64>,
    /// Waves, the most that there can be, and whether anything is assumed.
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
    dynamic_shared: Option<u64>,
    is_winner: bool,
}

impl KernelRow {
    /// That of a kernel with so many bytes of code.
    pub fn new(named: Subject<'_>, bytes: Option<u64>, given: &GivenLaunch) -> Self {
        let (kernel, resources) = (named.kernel, &named.kernel.resources);
        let short = |name: &str| elide(&printable(name), MAX_NAME_WIDTH).into_owned();
        Self {
            key: key(named),
            name: short(&named.title()),
            family: short(&family(named.demangled)),
            target: named.target(),
            file: named.origin.file_name(),
            is_function: kernel.is_entry == Some(false),
            selector: Selector::new(kernel),
            registers: registers(kernel),
            spills: resources.spills.map(|spills| match spills {
                true => (resources.all_spill_bytes.unwrap_or(0).max(1), describe_spills(resources)),
                false => (0, "no".to_owned()),
            }),
            stack: resources.stack_bytes,
            shared: resources.shared_bytes,
            bytes,
            variant: kernel.launch.as_ref().map(|it| Variant {
                tile: it.tile.map(|tile| tile.iter().join("x")),
                warps: it.warps,
                stages: it.stages,
                dynamic_shared: it.dynamic_shared_bytes,
                is_winner: it.is_winner == Some(true),
            }),
            launches: kernel.launches.as_ref().map(|it| it.count),
            time: kernel
                .launches
                .as_ref()
                .and_then(|it| it.duration_ns)
                .map(|it| (it, duration(it as f64))),
            occupancy: occupancy(kernel, given)
                .map(|it| (it.waves, it.max_waves, is_assumed(kernel, Some(&it)))),
        }
    }

    /// What the column of spills is sorted by.
    pub fn spills(&self) -> Option<u64> {
        self.spills.as_ref().map(|it| it.0)
    }

    /// For each column of amounts, what the overview sorts it by. The least is at the top, and a
    /// kernel that has nothing to show there has none.
    pub fn standings(&self, findings: &FindingsRow) -> [Option<Standing>; 9] {
        let hot = findings.hot.as_ref();
        let most =
            |amount: Option<u64>| amount.filter(|&it| it > 0).map(|it| Standing::Most(Reverse(it)));
        let occupancy = self.occupancy.filter(|it| it.0 < it.1);
        [
            most(self.registers),
            most(self.spills()),
            occupancy.map(|(waves, all, _)| Standing::Least(1_000_000 * waves / all)),
            most(self.shared),
            most(self.stack),
            most(self.bytes),
            most(self.variant.as_ref().and_then(|it| it.dynamic_shared)),
            hot.filter(|_| self.variant.is_some()).map(|it| Standing::Fastest(it.rank)),
            most(
                hot.and_then(|it| it.conflict_ways)
                    .filter(|&it| it > 1 && self.variant.is_some())
                    .map(u64::from),
            ),
        ]
    }
}

/// A kernel's place in one column of the overview.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Most(Reverse<u64>),
    Least(u32),
    Fastest(Rank),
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
    /// Such as `549/MFLOP`.
    cycles: String,
    rank: Rank,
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
            cycles: format!("{}/{}", number(cycles), Per::unit(tuning.per?.parse().ok()?)),
            rank: tuning.rank()?,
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
