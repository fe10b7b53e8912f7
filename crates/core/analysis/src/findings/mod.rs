//! What is likely to cost time in a kernel, or to be wrong with it.
//!
//! All of it is read from the code. How often a loop runs is not known, so the only measure of
//! weight is the depth of loops.

mod budgets;
mod demand;
mod inner_loop;
mod loads;
mod spills;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use isascope_model::{Class, Code, Idioms, Kernel, SlowPath, SourceMap};

pub use self::demand::{Demand, Maker};
pub use self::inner_loop::{InnerLoop, Traffic};
pub use self::loads::{EarlyWait, NarrowLoads};
pub use self::spills::{SpillCount, SpillLine, Spills};
use crate::occupancy::{GivenLaunch, Occupancy, occupancy};
use crate::{ControlFlow, Hazard, Liveness, TooLarge, Uncertainty, Waits};

/// A step is within reach if it takes no more than a tenth off each resource.
const REACH_DIVISOR: u64 = 10;

/// A load that lies this many instructions back has had some hundreds of cycles, and is often done.
const FAR_DISTANCE: u32 = 100;

/// The frame that the long way of a sine or cosine has for itself.
const TRIGONOMETRY_FRAME_BYTES: u64 = 40;

/// How much a finding is likely to matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A cost that is less deep than the inner loop, or a hint.
    Low,
    /// A cost in a loop, or one of memory outside.
    Medium,
    /// Spills to memory in a loop, or a wait that some path lacks.
    High,
    /// The kernel does not run, or can give wrong results.
    Error,
}

impl Severity {
    /// From the lowest.
    pub const ALL: [Self; 4] = [Self::Low, Self::Medium, Self::High, Self::Error];

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Error => "error",
        }
    }
}

/// What was found. A list has an item for each of the finding's sites.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Detail<'map> {
    /// [`Explanation::occupancy`] has the reason.
    CannotLaunch,
    /// Uses that no wait covers. Either all are certain, or none.
    MissingWait(Vec<Hazard>),
    /// The compiler ran out of registers.
    Spills(Box<Spills<'map>>),
    /// An array in a thread's own memory. The sites are its reads.
    LocalArray {
        /// Whether the input cannot tell them from the reloads of spills.
        may_be_spills: bool,
    },
    /// [`Explanation::occupancy`] has the step.
    OccupancyStep,
    /// Waits right behind their loads, in loops.
    EarlyWait(Vec<EarlyWait>),
    /// Arithmetic in double precision on values of single precision. The sites are that arithmetic.
    DoublePrecision,
    /// Work that is done in software.
    SlowPath {
        /// Which work.
        path: SlowPath,
        /// How many of the sites work on doubles, which no compiler flag makes cheaper.
        doubles: usize,
    },
    /// Calls that were not inlined, with their callees where those are known.
    Calls(Vec<Option<String>>),
    /// Loads that one wider load could replace.
    NarrowLoads(Vec<NarrowLoads>),
    /// [`Explanation::inner_loop`] loads much more often than it computes.
    LoadHeavyLoop,
}

impl Detail<'_> {
    /// Every [name](Self::name).
    pub const NAMES: [&'static str; 15] = [
        "cannot-launch",
        "missing-wait",
        "spills",
        "local-array",
        "occupancy-step",
        "early-wait",
        "double-precision",
        "integer-division",
        "float-division",
        "square-root",
        "trigonometry",
        "atomic-loop",
        "calls",
        "narrow-loads",
        "load-heavy-loop",
    ];

    /// The name that output uses.
    pub fn name(&self) -> &'static str {
        match self {
            Self::CannotLaunch => "cannot-launch",
            Self::MissingWait(_) => "missing-wait",
            Self::Spills(_) => "spills",
            Self::LocalArray { .. } => "local-array",
            Self::OccupancyStep => "occupancy-step",
            Self::EarlyWait(_) => "early-wait",
            Self::DoublePrecision => "double-precision",
            Self::SlowPath { path: SlowPath::IntegerDivision, .. } => "integer-division",
            Self::SlowPath { path: SlowPath::FloatDivision, .. } => "float-division",
            Self::SlowPath { path: SlowPath::SquareRoot, .. } => "square-root",
            Self::SlowPath { path: SlowPath::Trigonometry, .. } => "trigonometry",
            Self::SlowPath { path: SlowPath::AtomicLoop, .. } => "atomic-loop",
            Self::Calls(_) => "calls",
            Self::NarrowLoads(_) => "narrow-loads",
            Self::LoadHeavyLoop => "load-heavy-loop",
        }
    }
}

/// An instruction that shows a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The instruction.
    pub index: usize,
    /// The loops that it is in.
    pub loop_depth: u32,
}

/// One thing to look at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding<'map> {
    /// How much it is likely to matter.
    pub severity: Severity,
    /// What it is.
    pub detail: Detail<'map>,
    /// Where it shows, the deepest in loops first, or for waits the nearest to its load. Empty if it
    /// is about the whole kernel.
    pub sites: Vec<Site>,
}

impl Finding<'_> {
    /// The depth of its deepest site.
    pub fn loop_depth(&self) -> Option<u32> {
        self.sites.iter().map(|site| site.loop_depth).max()
    }
}

/// What a front end and the other analyses know about a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Evidence<'kernel, 'map> {
    /// Its resources.
    pub kernel: &'kernel Kernel,
    /// Its instructions.
    pub code: &'kernel Code,
    /// Its blocks and loops.
    pub flow: &'kernel ControlFlow,
    /// Its live registers.
    pub liveness: &'kernel Liveness,
    /// Its waits.
    pub waits: &'kernel Waits,
    /// Its idioms.
    pub idioms: &'kernel Idioms,
    /// Its source lines.
    pub source: &'map SourceMap,
}

/// All that there is to say about a kernel.
#[derive(Clone, Debug)]
pub struct Explanation<'map> {
    /// The weightiest first.
    pub findings: Vec<Finding<'map>>,
    /// If it can be worked out.
    pub occupancy: Option<Occupancy>,
    /// The loop that is likely to take the most time, if there is a loop.
    pub inner_loop: Option<InnerLoop>,
    /// What the findings are not sure of.
    pub uncertainty: Uncertainty,
    /// Whether some operations under way were not followed, so that a missing wait can be unseen.
    pub waits_are_cut: bool,
    /// As [`Waits::undecided_reads`].
    pub undecided_reads: usize,
    /// Whether some accesses to a thread's own memory can be either spills or an array's.
    pub may_hide_spills: bool,
}

/// Explains a kernel.
pub fn explain<'map>(
    evidence: Evidence<'_, 'map>,
    given: &GivenLaunch,
) -> Result<Explanation<'map>, TooLarge> {
    let Evidence { kernel, code, flow, liveness, waits, idioms, .. } = evidence;
    let (occupancy, inner_loop) = (occupancy(kernel, given), inner_loop::find(code, flow));
    let hot_depth = inner_loop.as_ref().map_or(1, |inner| inner.depth);
    let mut list = List { flow, hot_depth, findings: Vec::new() };

    list.add_occupancy(kernel, occupancy.as_ref());
    list.add_hazards(&waits.hazards);
    list.findings.extend(spills::find(evidence)?);
    let may_hide_spills = idioms.may_hide_spills && !idioms.local_accesses.is_empty();
    let array = Detail::LocalArray { may_be_spills: may_hide_spills };
    list.add_plain(local_array(evidence), [Severity::Medium; 2], array);
    list.add(loads::early_waits(idioms, flow, waits), BY_LOOP, Detail::EarlyWait);
    list.add_plain(double_precision(code), BY_LOOP, Detail::DoublePrecision);
    let mut slow_paths: BTreeMap<SlowPath, Vec<usize>> = BTreeMap::new();
    for &(index, path) in &idioms.slow_paths {
        if path != SlowPath::AtomicLoop || flow.depth_at(index as usize) > 0 {
            slow_paths.entry(path).or_default().push(index as usize);
        }
    }
    for (path, sites) in slow_paths {
        let doubles =
            sites.iter().filter(|&&it| idioms.double_paths.contains(&(it as u32))).count();
        list.add_plain(sites, BY_LOOP, Detail::SlowPath { path, doubles });
    }
    let calls = idioms.calls.iter().map(|(index, callee)| (*index as usize, callee.clone()));
    list.add(calls, BY_LOOP, Detail::Calls);
    list.add(loads::narrow(code, idioms, flow), BY_LOOP, Detail::NarrowLoads);
    let heavy = inner_loop.iter().filter(|inner| inner.is_load_heavy()).map(|inner| inner.repeat);
    list.add_plain(heavy, [Severity::Low; 2], Detail::LoadHeavyLoop);

    let mut findings = list.findings;
    findings.sort_by_key(|finding| Reverse((finding.severity, finding.loop_depth())));
    Ok(Explanation {
        findings,
        occupancy,
        inner_loop,
        uncertainty: liveness.uncertainty,
        waits_are_cut: waits.is_cut,
        undecided_reads: waits.undecided_reads,
        may_hide_spills,
    })
}

/// The severity of what is less deep than the inner loop, and of the rest.
const BY_LOOP: [Severity; 2] = [Severity::Low, Severity::Medium];

struct List<'flow, 'map> {
    flow: &'flow ControlFlow,
    /// That of the inner loop. What is less deep runs far less often.
    hot_depth: u32,
    findings: Vec<Finding<'map>>,
}

impl<'map> List<'_, 'map> {
    /// Adds one finding for all the items, if there are any.
    fn add<Item>(
        &mut self,
        items: impl IntoIterator<Item = (usize, Item)>,
        severities: [Severity; 2],
        detail: impl FnOnce(Vec<Item>) -> Detail<'map>,
    ) {
        let site = |index| Site { index, loop_depth: self.flow.depth_at(index) };
        let mut items = Vec::from_iter(items.into_iter().map(|(index, item)| (site(index), item)));
        items.sort_by_key(|(site, _)| Reverse(site.loop_depth));
        let (sites, items): (Vec<Site>, _) = items.into_iter().unzip();
        if let Some(deepest) = sites.first() {
            let severity = severities[usize::from(deepest.loop_depth >= self.hot_depth)];
            self.findings.push(Finding { severity, detail: detail(items), sites });
        }
    }

    fn add_plain(
        &mut self,
        sites: impl IntoIterator<Item = usize>,
        severities: [Severity; 2],
        detail: Detail<'map>,
    ) {
        self.add(sites.into_iter().map(|index| (index, ())), severities, |_| detail);
    }

    /// They come with the nearest to its load first, and keep that order.
    fn add_hazards(&mut self, hazards: &[Hazard]) {
        for is_certain in [true, false] {
            let hazards =
                Vec::from_iter(hazards.iter().filter(|it| it.is_certain == is_certain).copied());
            let severity = match hazards.first() {
                None => continue,
                Some(nearest) => match (is_certain, nearest.distance < FAR_DISTANCE) {
                    (true, true) => Severity::Error,
                    (false, false) => Severity::Medium,
                    _ => Severity::High,
                },
            };
            let site =
                |it: &Hazard| Site { index: it.index, loop_depth: self.flow.depth_at(it.index) };
            let sites = hazards.iter().map(site).collect();
            self.findings.push(Finding { severity, detail: Detail::MissingWait(hazards), sites });
        }
    }

    fn add_occupancy(&mut self, kernel: &Kernel, occupancy: Option<&Occupancy>) {
        let Some(occupancy) = occupancy else { return };
        let (severity, detail) = match &occupancy.next_step {
            _ if occupancy.cannot_launch.is_some() => (Severity::Error, Detail::CannotLaunch),
            // A kernel that spills has no register to give.
            Some(step)
                if kernel.resources.spills != Some(true)
                    && step
                        .reductions
                        .iter()
                        .all(|cut| cut.fewer() <= cut.from / REACH_DIVISOR) =>
            {
                let gains_half = 2 * step.waves >= 3 * occupancy.waves;
                (if gains_half { Severity::Medium } else { Severity::Low }, Detail::OccupancyStep)
            }
            _ => return,
        };
        self.findings.push(Finding { severity, detail, sites: Vec::new() });
    }
}

/// The reads, which show why it is in memory. A frame that is only written holds a call's arguments.
fn local_array(Evidence { kernel, code, idioms, .. }: Evidence<'_, '_>) -> Vec<usize> {
    let is_of_trigonometry =
        idioms.slow_paths.iter().any(|(_, path)| *path == SlowPath::Trigonometry)
            && kernel.resources.stack_bytes <= Some(TRIGONOMETRY_FRAME_BYTES);
    let accesses = idioms.local_accesses.iter().map(|&index| index as usize);
    accesses
        .filter(|&index| {
            !is_of_trigonometry && code.effects.at(index).operation.class == Class::Load
        })
        .collect()
}

/// The arithmetic in doubles of a kernel that widens floats and narrows the result, or compares it.
fn double_precision(code: &Code) -> Vec<usize> {
    let operations = code.effects.operations();
    let converts = |from, to| {
        operations.iter().any(|it| (it.source_type, it.data_type) == (Some(from), Some(to)))
    };
    let is_double = |effect: &isascope_model::Effect<'_>, classes: &[Class]| {
        effect.operation.data_type == Some("f64") && classes.contains(&effect.operation.class)
    };
    let compares = code.effects.iter().any(|effect| is_double(&effect, &[Class::Compare]));
    if !converts("f32", "f64") || !(converts("f64", "f32") || compares) {
        return Vec::new();
    }
    let all = code.effects.iter().enumerate();
    all.filter(|(_, it)| is_double(it, &[Class::Float, Class::Special, Class::Compare]))
        .map(|it| it.0)
        .collect()
}
