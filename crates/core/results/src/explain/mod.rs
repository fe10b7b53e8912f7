//! What is likely to cost time in a kernel.

pub mod kinds;
mod products;
pub mod words;

use std::collections::BTreeMap;

use isascope_analysis::findings::{self, Demand, Detail};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::words::Report;
use crate::cycles::{LoopBound, Role};
use crate::memory::Layouts;
use crate::occupancy::{Occupancy, or_nulls};
use crate::places::{Place, SourceLine};
use crate::profile::ProfileSummary;
use crate::table::Table;
use crate::uncertainty::Uncertainty;

/// A kernel's findings, the weightiest first, and what they rest on.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Explanation {
    /// `static` if nothing was run, or `profile` if the findings are ranked by one.
    pub analysis: &'static str,
    /// What bounds the kernel, in a sentence or two. It is null if the kernel has no bound.
    pub summary: Option<String>,
    /// What the analysis had to assume. It is null if nothing was assumed.
    pub uncertain: Option<Uncertainty>,
    /// Why there may be more findings than were found.
    pub not_checked: Vec<String>,
    /// The occupancy. If it is not known, its fields are null.
    #[serde(serialize_with = "or_nulls")]
    pub occupancy: Option<Occupancy>,
    /// The findings that matter, the most important first.
    pub findings: Vec<Finding>,
    /// The findings of a lower severity.
    pub minor_findings: Vec<Finding>,
    /// The bound of the loop that is likely to take the most time, or of the whole kernel.
    pub bound: Option<LoopBound>,
    /// The roles of a warp-specialised kernel. Other kernels have none.
    pub roles: Vec<Role>,
    /// How many accesses to shared and global memory may run and have no known cost.
    pub unjudged_accesses: Option<usize>,
    /// The work of the loop with matrix products, or else of the loop with the most instructions.
    pub inner_loop: Option<InnerLoop>,
    /// The answer of a profile, for all the kernel's launches together.
    pub profile: Option<ProfileSummary>,
    /// How many places were left out because they never ran in the profile.
    pub never_ran: usize,
}

/// Something that is likely to cost time, or to be wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The kind, such as `spills`. `isascope explain --about KIND` describes it.
    pub kind: &'static str,
    /// `low`, `medium`, `high` or `error`.
    pub severity: &'static str,
    /// The samples of a profile that are charged to its instructions, which is an estimate.
    pub samples: Option<u64>,
    /// Its share of the kernel's bound in thousandths, which is an estimate.
    pub weight: Option<u16>,
    /// The kind of an earlier finding that it is likely to follow from.
    pub caused_by: Option<&'static str>,
    /// A heading of one line.
    pub title: String,
    /// Sentences that back it up.
    pub evidence: Vec<String>,
    /// What to try.
    pub advice: String,
    /// How many loops its first site is in.
    pub loop_depth: Option<u32>,
    /// The source line of its first site.
    pub source: Option<SourceLine>,
    /// For `spills`, where they are and what causes them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spills: Option<Spills>,
    /// For `bank-conflicts`, the layouts that were found to remove them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layouts: Option<Layouts>,
    /// For `uncoalesced`, whether swapping x and y was found to cure it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swap_cures: Option<bool>,
    /// The instructions that show it, the deepest in loops first. A finding about the whole kernel
    /// has none.
    pub sites: Vec<Site>,
    /// False if the kernel has an unknown instruction, a jump to an unknown place, or a call whose
    /// arguments were inferred.
    #[serde(skip)]
    pub is_certain: bool,
}

/// An instruction that shows a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Site {
    #[serde(flatten)]
    pub place: Place,
    /// How many loops it is in.
    pub loop_depth: u32,
    /// What is wrong at this instruction, in words.
    pub remark: Option<String>,
    /// The instruction's offset.
    #[serde(skip)]
    pub offset: u32,
    /// The path and line in the kernel's own source file, if the input records them.
    #[serde(skip)]
    pub source: Option<(String, u32)>,
}

/// Where a kernel spills, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Spills {
    /// True if the file does not mark spills, so that they were recognised by their pattern.
    pub inferred: bool,
    /// The counts by where the values go: `memory`, `shared`, `agpr`, `lane` or `register`.
    pub kinds: BTreeMap<&'static str, SpillKind>,
    /// The counts by source line.
    pub lines: Vec<SpillLine>,
    /// The point at which the most registers are needed.
    pub cause: Option<Cause>,
}

/// The spills to one kind of place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct SpillKind {
    /// The spills inside loops.
    pub in_loops: SpillCount,
    /// The spills outside any loop.
    pub outside: SpillCount,
}

/// Instructions that spill and reload, and their bytes for each thread.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct SpillCount {
    /// The instructions that spill.
    pub stores: usize,
    /// The instructions that reload.
    pub loads: usize,
    /// The bytes that the spills store for a thread.
    pub store_bytes: u64,
    /// The bytes that the reloads load for a thread.
    pub load_bytes: u64,
}

/// The spills of one source line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct SpillLine {
    /// The line.
    pub source: Option<SourceLine>,
    /// How many loops these spills are in.
    pub loop_depth: u32,
    #[serde(flatten)]
    pub count: SpillCount,
}

/// The point at which the live values, spilled or not, need the most registers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Cause {
    /// The instruction at that point.
    pub peak: Place,
    /// How many loops it is in.
    pub loop_depth: u32,
    /// The register file, such as `R` or `VGPR`.
    pub file: &'static str,
    /// How many registers the values need.
    pub registers: u32,
    /// The registers that `setmaxnreg` gives the warps there.
    pub budget: Option<u32>,
    /// How many of those values are spilled there.
    pub spilled: u32,
    /// The values, grouped by the source line that made them.
    pub values: Vec<Producer>,
}

/// The registers at a peak that one source line filled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Producer {
    /// The line.
    pub source: Option<SourceLine>,
    /// How many registers its values need.
    pub registers: u32,
    /// How many of them are spilled.
    pub spilled: u32,
    /// One of the instructions that made them.
    pub made_at: Option<Place>,
}

/// The work of one loop. Each of its instructions counts once.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct InnerLoop {
    /// Its first instruction.
    pub start: Place,
    /// The branch that repeats it.
    pub repeat: Place,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// How many instructions it has.
    pub instructions: usize,
    /// How many of them are matrix instructions.
    pub matrix: usize,
    /// How many are floating-point arithmetic.
    pub float: usize,
    /// How many are integer arithmetic.
    pub integer: usize,
    /// Its accesses, by kind of memory.
    pub memory: BTreeMap<String, Traffic>,
    /// The matrix and floating-point instructions for each access.
    pub work_per_access: Option<f64>,
    /// On NVIDIA, the sum of the stall counts on the shortest path round it. Waits and busy pipes
    /// add to that.
    pub least_issue_cycles: Option<u64>,
}

/// The accesses to one kind of memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Traffic {
    /// How many instructions access it.
    pub instructions: usize,
    /// Their bytes for one thread, if every instruction gives its size.
    pub bytes: Option<u64>,
}

impl Explanation {
    pub fn new(report: Report<'_>, profile: Option<ProfileSummary>) -> Self {
        let (kernel, found) = (report.subject.kernel, report.explanation);
        Self {
            analysis: if found.measured.is_some_and(|it| it.has_counts()) {
                "profile"
            } else {
                "static"
            },
            uncertain: Uncertainty::new(found.uncertainty),
            summary: report.bounds.map(crate::cycles::words::summary),
            not_checked: words::not_checked(found),
            minor_findings: found.minor.iter().map(|it| finding(report, it)).collect(),
            bound: report.bounds.map(|it| it.of_region(it.cycles.hot_region())),
            roles: report.bounds.map(|it| it.roles()).unwrap_or_default(),
            occupancy: found.occupancy.as_ref().map(|it| Occupancy::new(kernel, it)),
            findings: found.findings.iter().map(|it| finding(report, it)).collect(),
            unjudged_accesses: found.accesses().map(|it| it.unjudged()),
            inner_loop: found.inner_loop.as_ref().map(|it| inner_loop(report, it)),
            profile,
            never_ran: found.never_ran,
        }
    }
}

/// A row for each finding. Its place is that of its first site.
pub fn table(id: &str, findings: &[Finding]) -> Table {
    Table::of(&Vec::from_iter(findings.iter().zip(1_u32..)))
        .column("kernel", |_| id)
        .column("rank", |&(_, rank)| rank)
        .column("kind", |(it, _)| it.kind)
        .column("severity", |(it, _)| it.severity)
        .column("loop_depth", |(it, _)| it.loop_depth)
        .column("sites", |(it, _)| it.sites.len())
        .column("offset", |(it, _)| Some(it.sites.first()?.offset))
        .column("source_file", |(it, _)| Some(&it.sites.first()?.source.as_ref()?.0))
        .column("source_line", |(it, _)| Some(it.sites.first()?.source.as_ref()?.1))
        .column("title", |(it, _)| &it.title)
        .column("evidence", |(it, _)| it.evidence.join("; "))
        .column("advice", |(it, _)| &it.advice)
        .column("weight", |(it, _)| it.weight.map(u32::from))
        .column("caused_by", |(it, _)| it.caused_by)
        .finish()
}

fn finding(report: Report<'_>, finding: &findings::Finding<'_>) -> Finding {
    let (places, words) = (report.places, words::describe(report, finding));
    let words::Words { title, mut evidence, advice } = words;
    let sites = finding.sites.iter().enumerate().map(|(number, site)| Site {
        place: places.place(site.index),
        loop_depth: site.loop_depth,
        remark: words::remark(report, finding, number),
        offset: places.code.offset(site.index),
        source: places.own_line(site.index).map(|own| (own.file.to_owned(), own.line)),
    });
    let (source, spills) = match &finding.detail {
        Detail::Spills(found) => {
            evidence.extend(found.demand.iter().map(|demand| words::cause(report, demand)));
            (found.lines.iter().find_map(|it| it.line), Some(spills(report, found)))
        }
        _ => (finding.sites.iter().find_map(|site| places.own_line(site.index)), None),
    };
    Finding {
        kind: finding.detail.name(),
        severity: finding.severity.name(),
        samples: finding.cost,
        weight: finding.weight,
        caused_by: finding.caused_by,
        title,
        evidence,
        advice,
        loop_depth: finding.loop_depth(),
        source: source.map(Into::into),
        spills,
        layouts: if let Detail::BankConflicts { array, .. } = &finding.detail {
            Some(array.into())
        } else {
            None
        },
        swap_cures: if let Detail::Uncoalesced { swap_mends, .. } = finding.detail {
            swap_mends
        } else {
            None
        },
        sites: sites.collect(),
        is_certain: report.explanation.uncertainty.is_empty(),
    }
}

fn spills(report: Report<'_>, spills: &findings::Spills<'_>) -> Spills {
    let count = |findings::SpillCount { stores, loads, store_bytes, load_bytes }| SpillCount {
        stores,
        loads,
        store_bytes,
        load_bytes,
    };
    let kinds = spills.kinds.iter().map(|&(kind, inside, outside)| {
        (kind.name(), SpillKind { in_loops: count(inside), outside: count(outside) })
    });
    let lines = spills.lines.iter().map(|line| SpillLine {
        source: line.line.map(Into::into),
        loop_depth: line.loop_depth,
        count: count(line.count),
    });
    let cause = spills.demand.as_ref().map(|demand| cause(report, demand));
    Spills { inferred: spills.are_inferred, kinds: kinds.collect(), lines: lines.collect(), cause }
}

fn cause(report: Report<'_>, demand: &Demand<'_>) -> Cause {
    let values = demand.makers.iter().map(|maker| Producer {
        source: maker.line.map(Into::into),
        registers: maker.registers,
        spilled: maker.spilled,
        made_at: maker.index.map(|index| report.places.place(index)),
    });
    Cause {
        peak: report.places.place(demand.index),
        loop_depth: demand.loop_depth,
        file: demand.file.name(),
        registers: demand.registers(),
        budget: demand.budget,
        spilled: demand.spilled(),
        values: values.collect(),
    }
}

fn inner_loop(report: Report<'_>, inner: &findings::InnerLoop) -> InnerLoop {
    let memory = inner.traffic.iter().map(|(&memory, it)| {
        (words::memory_name(memory), Traffic { instructions: it.instructions, bytes: it.bytes })
    });
    InnerLoop {
        start: report.places.place(inner.start),
        repeat: report.places.place(inner.repeat),
        depth: inner.depth,
        instructions: inner.instructions,
        matrix: inner.matrix,
        float: inner.float,
        integer: inner.integer,
        memory: memory.collect(),
        work_per_access: inner.work_per_access(),
        least_issue_cycles: inner.least_cycles,
    }
}
