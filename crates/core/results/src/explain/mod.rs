//! What is likely to cost time in a kernel.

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
    /// What bounds the kernel, in a sentence or two. `None` if it has no bounds.
    pub summary: Option<String>,
    pub uncertain: Option<Uncertainty>,
    /// Why there may be more findings than were found.
    pub not_checked: Vec<String>,
    #[serde(serialize_with = "or_nulls")]
    pub occupancy: Option<Occupancy>,
    /// Those that matter.
    pub findings: Vec<Finding>,
    /// The others, whose severity is lower.
    pub minor_findings: Vec<Finding>,
    /// The bound of the loop that is likely to take the most time, or of the whole kernel.
    pub bound: Option<LoopBound>,
    /// Empty unless its warps are specialised.
    pub roles: Vec<Role>,
    /// The accesses to shared and global memory that may run and have no cost, if any were followed.
    pub unjudged_accesses: Option<usize>,
    pub inner_loop: Option<InnerLoop>,
    /// All the kernel's launches together, if it was profiled.
    pub profile: Option<ProfileSummary>,
    /// The places that were left out because they never ran in those.
    pub never_ran: usize,
}

/// Something that is likely to cost time, or to be wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// Such as `spills` or `missing-wait`.
    pub kind: &'static str,
    /// `low`, `medium`, `high` or `error`.
    pub severity: &'static str,
    /// The samples of a profile that are charged to its instructions, which is an estimate.
    pub samples: Option<u64>,
    /// Its share of the kernel's bound in thousandths, which is an estimate.
    pub weight: Option<u16>,
    /// The kind of an earlier finding that it is likely to follow from.
    pub caused_by: Option<&'static str>,
    pub title: String,
    pub evidence: Vec<String>,
    pub advice: String,
    pub loop_depth: Option<u32>,
    pub source: Option<SourceLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spills: Option<Spills>,
    /// For `bank-conflicts`, the layouts that were found to remove them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layouts: Option<Layouts>,
    /// For `uncoalesced`, whether swapping x and y was found to cure it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swap_cures: Option<bool>,
    /// Where it shows, the deepest in loops first. Empty if it is about the whole kernel.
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
    /// The number of loops that it is in.
    pub loop_depth: u32,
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
    /// Whether they were told by their shape, as the file does not mark them.
    pub inferred: bool,
    /// By where the values go, such as `memory` or `agpr`.
    pub kinds: BTreeMap<&'static str, SpillKind>,
    pub lines: Vec<SpillLine>,
    pub cause: Option<Cause>,
}

/// The spills to one kind of place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct SpillKind {
    pub in_loops: SpillCount,
    pub outside: SpillCount,
}

/// Instructions that spill and reload, and their bytes for each thread.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct SpillCount {
    pub stores: usize,
    pub loads: usize,
    pub store_bytes: u64,
    pub load_bytes: u64,
}

/// The spills of one source line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct SpillLine {
    pub source: Option<SourceLine>,
    pub loop_depth: u32,
    #[serde(flatten)]
    pub count: SpillCount,
}

/// The instruction at which the live values need the most registers, with the spilled ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Cause {
    pub peak: Place,
    pub loop_depth: u32,
    pub file: &'static str,
    pub registers: u32,
    /// What `setmaxnreg` gives the warps there.
    pub budget: Option<u32>,
    pub spilled: u32,
    pub values: Vec<Producer>,
}

/// The registers at a peak that one source line filled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Producer {
    pub source: Option<SourceLine>,
    pub registers: u32,
    pub spilled: u32,
    pub made_at: Option<Place>,
}

/// The work in one iteration of a kernel's main inner loop.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct InnerLoop {
    pub start: Place,
    pub repeat: Place,
    pub depth: u32,
    pub instructions: usize,
    pub matrix: usize,
    pub float: usize,
    pub integer: usize,
    pub memory: BTreeMap<String, Traffic>,
    pub work_per_access: Option<f64>,
    pub least_issue_cycles: Option<u64>,
}

/// The accesses to one memory, and their bytes for each thread.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Traffic {
    pub instructions: usize,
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
