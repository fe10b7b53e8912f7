//! Gathers the findings of a kernel, and ranks them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use isascope_model::profile::Count;
use isascope_model::{Class, Code, Idioms, InstId, Kernel, SlowPath};

use super::finding::{Detail, Finding, Site};
use super::inner_loop::{self, InnerLoop};
use super::severity::Severity;
use super::{causes, loads, spills};
use crate::cycles::{Cycles, NoBounds, dead_ends};
use crate::memory::{Memory, NotFollowed, Warps};
use crate::occupancy::{GivenLaunch, Occupancy, occupancy};
use crate::profile::Measured;
use crate::{Context, ControlFlow, Hazard, TooLarge, Uncertainty};

/// A step is within reach if it takes no more than a tenth off each resource.
const REACH_DIVISOR: u64 = 10;

/// A load that lies this many instructions back has had some hundreds of cycles, and is often done.
const FAR_DISTANCE: u32 = 100;

/// The frame that the long way of a sine or cosine has for itself.
const TRIGONOMETRY_FRAME_BYTES: u64 = 40;

/// All that there is to say about a kernel.
#[derive(Clone, Debug, Default)]
pub struct Explanation<'map> {
    /// The weightiest first.
    pub findings: Vec<Finding<'map>>,
    /// Those that [`Self::keep`] has set aside.
    pub minor: Vec<Finding<'map>>,
    /// The bounds of its loops. `None` if nothing was looked for.
    pub cycles: Option<Result<Cycles, NoBounds>>,
    /// If it can be worked out.
    pub occupancy: Option<Occupancy>,
    /// The loop that is likely to take the most time, if there is a loop.
    pub inner_loop: Option<InnerLoop>,
    /// What its accesses cost. `None` if nothing was looked for.
    pub memory: Option<Result<Memory, NotFollowed>>,
    /// What the findings are not sure of.
    pub uncertainty: Uncertainty,
    /// Whether some operations under way were not followed, so that a missing wait can be unseen.
    pub waits_are_cut: bool,
    /// As [`Waits::undecided_reads`](crate::Waits::undecided_reads).
    pub undecided_reads: usize,
    /// Whether some accesses to a thread's own memory can be either spills or an array's.
    pub may_hide_spills: bool,
    /// The profile that they are ranked by.
    pub measured: Option<&'map Measured>,
    /// The places that were left out because they never ran in it.
    pub never_ran: usize,
    /// Whether the code lacks instructions, so that nothing was looked for.
    pub has_gaps: bool,
}

impl Explanation<'_> {
    /// Sets aside the findings below a severity.
    pub fn keep(&mut self, least: Severity) {
        self.minor.extend(self.findings.extract_if(.., |it| it.severity < least));
    }

    /// The bounds of its loops, if it has any.
    pub fn bounds(&self) -> Option<&Cycles> {
        self.cycles.as_ref()?.as_ref().ok()
    }

    /// What its accesses cost, if they could be followed.
    pub fn accesses(&self) -> Option<&Memory> {
        self.memory.as_ref()?.as_ref().ok()
    }
}

impl Context<'_> {
    /// What is likely to cost time in the kernel, or to be wrong with it. The listing must have
    /// been annotated.
    pub fn explain(&self, given: &GivenLaunch) -> Result<Explanation<'_>, TooLarge> {
        self.explain_with(given, None, Warps::All)
    }

    /// The same, ranked by a profile and without what never ran. A missing wait stays.
    pub fn explain_with<'a>(
        &'a self,
        given: &GivenLaunch,
        measured: Option<&'a Measured>,
        warps: Warps,
    ) -> Result<Explanation<'a>, TooLarge> {
        let Context { kernel, code, .. } = self;
        if code.flow.has_gaps {
            let occupancy = occupancy(kernel, given);
            return Ok(Explanation {
                occupancy,
                measured,
                has_gaps: true,
                ..Explanation::default()
            });
        }
        let (flow, waits, idioms) = (self.control_flow(), self.waits(), self.idioms());
        let counted = measured.filter(|it| it.has_counts());
        let memory = self.memory(given, warps);
        let cycles = self.cycles(given, memory.as_ref().ok(), measured);
        let chosen = match counted {
            Some(measured) => self.hot_loops(measured).first().map(|it| it.id),
            None => inner_loop::likeliest(code, flow),
        };
        let inner_loop = chosen.and_then(|it| inner_loop::describe(self, it));
        let occupancy = occupancy(kernel, given);
        let hot_depth = inner_loop.as_ref().map_or(1, |inner| inner.depth);
        let is_dead = dead_ends(self);
        let mut list = List {
            flow,
            hot_depth,
            counted,
            is_dead: &is_dead,
            never_ran: 0,
            findings: Vec::new(),
        };

        list.add_occupancy(kernel, occupancy.as_ref());
        list.add_hazards(&waits.hazards);
        if !idioms.spills.is_empty() && !idioms.spills.iter().any(|it| list.ran(it.index)) {
            list.never_ran += idioms.spills.len();
        } else if let Some((severity, spills)) = spills::find(self)? {
            let mut sites = Vec::from_iter(idioms.spills.iter().map(|it| list.site(it.index)));
            sites.sort_by_key(|site| Reverse(site.loop_depth));
            list.findings.push(Finding::new(severity, Detail::Spills(Box::new(spills)), sites));
        }
        list.findings.extend(
            memory
                .iter()
                .flat_map(|it| self.access_findings(it, counted, (&is_dead, cycles.as_ref().ok()))),
        );
        let may_hide_spills = idioms.may_hide_spills && !idioms.local_accesses.is_empty();
        let array = Detail::LocalArray { may_be_spills: may_hide_spills };
        list.add_plain(local_array(kernel, code, idioms), [Severity::Medium; 2], array);
        list.add(loads::early_waits(idioms, flow, waits), BY_LOOP, Detail::EarlyWait);
        list.add_plain(double_precision(code), BY_LOOP, Detail::DoublePrecision);
        let mut slow_paths: BTreeMap<SlowPath, Vec<InstId>> = BTreeMap::new();
        for &(index, path) in &idioms.slow_paths {
            if path != SlowPath::AtomicLoop || flow.depth_at(index) > 0 {
                slow_paths.entry(path).or_default().push(index);
            }
        }
        for (path, mut sites) in slow_paths {
            list.never_ran += sites.iter().filter(|&&it| !list.ran(it)).count();
            sites.retain(|&it| list.ran(it));
            let doubles =
                sites.iter().filter(|it| idioms.double_paths.binary_search(it).is_ok()).count();
            list.add_plain(sites, BY_LOOP, Detail::SlowPath { path, doubles });
        }
        let calls = idioms.calls.iter().cloned();
        list.add(calls, BY_LOOP, Detail::Calls);
        list.add(loads::narrow(self, memory.as_ref().ok()), BY_LOOP, Detail::NarrowLoads);
        match &cycles {
            Ok(cycles) => {
                for (detail, sites) in self.product_findings(cycles, memory.as_ref().ok()) {
                    list.add_plain(sites, BY_LOOP, detail);
                }
            }
            Err(_) => {
                let heavy = inner_loop.iter().filter(|it| it.is_load_heavy()).map(|it| it.repeat);
                list.add_plain(heavy, [Severity::Low; 2], Detail::LoadHeavyLoop);
            }
        }

        let List { mut findings, never_ran, .. } = list;
        if let Ok(cycles) = &cycles {
            self.weigh(&mut findings, cycles, occupancy.as_ref());
        }
        counted.inspect(|it| self.charge(&mut findings, it));
        causes::rank(&mut findings, memory.as_ref().ok());
        Ok(Explanation {
            findings,
            minor: Vec::new(),
            cycles: Some(cycles),
            occupancy,
            inner_loop,
            memory: Some(memory),
            uncertainty: self.uncertainty(),
            waits_are_cut: waits.is_cut,
            undecided_reads: waits.undecided_reads,
            may_hide_spills,
            measured,
            never_ran,
            has_gaps: false,
        })
    }
}

/// The severity of what is less deep than the inner loop, and of the rest.
const BY_LOOP: [Severity; 2] = [Severity::Low, Severity::Medium];

struct List<'flow, 'map> {
    flow: &'flow ControlFlow,
    /// That of the inner loop. What is less deep runs far less often.
    hot_depth: u32,
    counted: Option<&'flow Measured>,
    /// For each block, whether it only leads to a trap.
    is_dead: &'flow [bool],
    never_ran: usize,
    findings: Vec<Finding<'map>>,
}

impl<'map> List<'_, 'map> {
    fn site(&self, index: InstId) -> Site {
        Site { index, loop_depth: self.flow.depth_at(index) }
    }

    fn ran(&self, index: InstId) -> bool {
        self.counted.is_none_or(|it| it.may_have_run(self.flow.blocks.block_at(index)))
    }

    /// Adds one finding for all the items that ran, if there are any.
    fn add<Item>(
        &mut self,
        items: impl IntoIterator<Item = (InstId, Item)>,
        severities: [Severity; 2],
        detail: impl FnOnce(Vec<Item>) -> Detail<'map>,
    ) {
        let mut items =
            Vec::from_iter(items.into_iter().map(|(index, item)| (self.site(index), item)));
        items.retain(|(site, _)| !self.is_dead[self.flow.blocks.block_at(site.index)]);
        let all = items.len();
        items.retain(|(site, _)| self.ran(site.index));
        self.never_ran += all - items.len();
        let executed = |site: &Site| self.counted.map(|it| it.counts[site.index][Count::Executed]);
        items.sort_by_key(|(site, _)| Reverse((executed(site), site.loop_depth)));
        let (sites, items): (Vec<Site>, _) = items.into_iter().unzip();
        if let Some(deepest) = sites.first() {
            let severity = severities[usize::from(deepest.loop_depth >= self.hot_depth)];
            self.findings.push(Finding::new(severity, detail(items), sites));
        }
    }

    fn add_plain(
        &mut self,
        sites: impl IntoIterator<Item = InstId>,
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
            let sites = hazards.iter().map(|it| self.site(it.index)).collect();
            self.findings.push(Finding::new(severity, Detail::MissingWait(hazards), sites));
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
        self.findings.push(Finding::new(severity, detail, Vec::new()));
    }
}

/// The reads, which show why it is in memory. A frame that is only written holds a call's arguments.
fn local_array(kernel: &Kernel, code: &Code, idioms: &Idioms) -> Vec<InstId> {
    let is_of_trigonometry =
        idioms.slow_paths.iter().any(|(_, path)| *path == SlowPath::Trigonometry)
            && kernel.resources.stack_bytes <= Some(TRIGONOMETRY_FRAME_BYTES);
    let accesses = idioms.local_accesses.iter().copied();
    accesses
        .filter(|&index| {
            !is_of_trigonometry && code.effects.at(index).operation.class == Class::Load
        })
        .collect()
}

/// The arithmetic in doubles of a kernel that widens floats and narrows the result, or compares it.
fn double_precision(code: &Code) -> Vec<InstId> {
    let converts = |from, to| {
        let mut all = code.effects.operations();
        all.any(|it| it.gives_float(to) && it.input_type.is_some_and(|it| it.is_float(from, 1)))
    };
    let doubles = |classes: &'static [Class]| {
        code.effects.having(|it| it.gives_float(64) && classes.contains(&it.class)).map(|it| it.0)
    };
    if !converts(32, 64) || !(converts(64, 32) || doubles(&[Class::Compare]).next().is_some()) {
        return Vec::new();
    }
    doubles(&[Class::Float, Class::Special, Class::Compare]).collect()
}
