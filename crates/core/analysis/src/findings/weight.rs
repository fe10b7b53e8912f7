//! Each finding's share of the kernel's bound, and the severity that follows from it.

use isascope_model::work::{Factor, Job};
use isascope_model::{Class, DynamicShared, InstId, SlowPath, SpillKind};

use super::finding::{Detail, Finding};
use super::loads::{EarlyWait, WIDEST_BYTES};
use super::severity::Severity::{self, High, Low, Medium};
use crate::Context;
use crate::cycles::{Amount, Cycles, Limit, Load};
use crate::occupancy::Occupancy;

/// From this share on, a finding matters.
const MATTERS: f64 = 0.2;

/// From this one on, it is most of what there is to gain.
const DOMINATES: f64 = 0.5;

/// About what a load takes that misses the caches. No bound rests on it.
const MISS_CYCLES: f64 = 500.0;

/// About how many instructions the quick way through each slow path has, and a call.
fn length(path: SlowPath) -> f64 {
    match path {
        SlowPath::IntegerDivision => 20.0,
        SlowPath::FloatDivision | SlowPath::SquareRoot | SlowPath::AtomicLoop => 8.0,
        SlowPath::Trigonometry => 12.0,
    }
}
const CALL_LENGTH: f64 = 16.0;

impl Context<'_> {
    pub(super) fn weigh(
        &self,
        findings: &mut [Finding<'_>],
        cycles: &Cycles,
        occupancy: Option<&Occupancy>,
    ) {
        for finding in findings.iter_mut().filter(|it| !it.is_fault()) {
            let share = self
                .share_of(finding, cycles, occupancy)
                .map(|it| it * f64::from(cycles.has_work()));
            finding.weight = share.map(|it| (1000.0 * it).round() as u16);
            let by_share = match share.unwrap_or(0.0) {
                DOMINATES.. => High,
                MATTERS.. => Medium,
                _ => Low,
            };
            let [least, most] = self.severities(finding, cycles);
            finding.severity = by_share.clamp(least, most);
        }
    }

    /// The least that a finding is, as it costs latency that no bound sees, and the most.
    fn severities(&self, finding: &Finding<'_>, cycles: &Cycles) -> [Severity; 2] {
        let (hot, flow) = (cycles.hot_region(), self.control_flow());
        let runs = |index: InstId| cycles.frequency(self, index) > 0.0;
        let is_hot =
            |index: InstId| hot.id.is_some() && hot.path.contains(&flow.blocks.block_at(index));
        let if_hot = if finding.sites.iter().any(|it| is_hot(it.index)) { Medium } else { Low };
        match &finding.detail {
            Detail::Spills(_) if finding.sites.is_empty() => [finding.severity; 2],
            Detail::Spills(_) => {
                let spills = self.idioms().spills.iter().filter(|it| runs(it.index));
                let in_memory =
                    spills.filter(|it| matches!(it.kind, SpillKind::Memory | SpillKind::Shared));
                if in_memory.count() > 0 { [finding.severity; 2] } else { [Low, Medium] }
            }
            Detail::SerializedProducts { .. } => [High; 2],
            Detail::LostAlignment { .. } if hot.is_product => [High; 2],
            Detail::LostAlignment { .. } => [Medium, High],
            Detail::NoMatrixUnit(Factor::F16)
                if cycles.costs.jobs[finding.sites[0].index].0 != Job::Float =>
            {
                [Medium, High]
            }
            Detail::NoMatrixUnit(_) => [Medium; 2],
            // What the device's memory takes is an estimate, and a cache can leave the chip's own bound.
            Detail::BankConflicts { .. }
                if cycles.load_of(self, finding.sites.iter().map(|it| it.index))
                    [Amount::Conflicts]
                    > DOMINATES * hot.cycles() * cycles.runs(hot) =>
            {
                [Medium, High]
            }
            Detail::Uncoalesced { .. } | Detail::BankConflicts { .. } | Detail::NotPipelined => {
                [Low, High]
            }
            Detail::LocalArray { .. }
            | Detail::Calls(_)
            | Detail::SlowPath { path: SlowPath::AtomicLoop, .. } => [if_hot, Medium],
            Detail::NarrowLoads(_) if hot.is_product && hot.matrix_share().is_none() => {
                [if_hot, Medium]
            }
            // Only Triton's tiles are a setting. A library's small ones are there for small problems.
            Detail::LoadHeavyLoop
                if hot.matrix_share().is_some() && self.kernel.launch.is_none() =>
            {
                [Low; 2]
            }
            _ => [Low, Medium],
        }
    }

    fn share_of(
        &self,
        finding: &Finding<'_>,
        cycles: &Cycles,
        occupancy: Option<&Occupancy>,
    ) -> Option<f64> {
        let (hot, costs, sites) =
            (cycles.hot_region(), &cycles.costs, finding.sites.iter().map(|it| it.index));
        let of_sites = || cycles.load_of(self, sites.clone());
        let in_hot = |part: f64| cycles.share(part * hot.cycles() * cycles.runs(hot));
        Some(match &finding.detail {
            Detail::CannotLaunch | Detail::MissingWait(_) => return None,
            Detail::Spills(_) if finding.sites.is_empty() => return None,
            Detail::Spills(_) => cycles.share_of(&of_sites()),
            Detail::LocalArray { .. } => {
                cycles.share_of(&cycles.load_of(self, self.idioms().local_accesses.iter().copied()))
            }
            // Shared memory that the launch adds may rule the step out.
            Detail::OccupancyStep
                if self.kernel.gaps.dynamic_shared != DynamicShared::Unused
                    && occupancy?.dynamic_shared_from.is_assumed() =>
            {
                0.0
            }
            Detail::OccupancyStep => {
                let waves = occupancy.and_then(|it| {
                    Some(f64::from(it.waves) / f64::from(it.next_step.as_ref()?.waves))
                })?;
                let mut saved = Load::default();
                saved.add(&hot.load, (1.0 - waves) * cycles.runs(hot));
                Limit::all().filter(|it| !it.is_latency()).for_each(|it| saved[it] = 0.0);
                cycles.share_of(&saved)
            }
            Detail::EarlyWait(waits) => {
                // A load whose address rests on data cannot be issued earlier.
                let can_move = |it: &&EarlyWait| {
                    let own = costs.of(&self.code, it.load);
                    own[Amount::SureAccesses] > 0.0
                        && own[Amount::Unjudged] + own[Amount::Broadcasts] == 0.0
                };
                let waited: f64 = waits
                    .iter()
                    .filter(can_move)
                    .map(|it| cycles.frequency(self, it.load) * MISS_CYCLES)
                    .sum();
                // The other warps hide it, as far as they have work.
                let share = cycles.share(waited / f64::from(hot.resident));
                if share < 1.0 { 0.0 } else { in_hot(1.0).max(DOMINATES) }
            }
            Detail::DoublePrecision => {
                let conversions = InstId::up_to(self.code.len())
                    .filter(|&it| costs.jobs[it].0 == Job::WideConversion);
                cycles.share_of(&cycles.load_of(self, sites.chain(conversions)))
            }
            Detail::SlowPath { path, .. } => {
                let mut load = Load::default();
                for site in sites {
                    let job = match path {
                        _ if self.idioms().double_paths.binary_search(&site).is_ok() => Job::Double,
                        SlowPath::IntegerDivision | SlowPath::AtomicLoop => Job::Logic,
                        _ => Job::Float,
                    };
                    let times = self.frequency_around(cycles, site);
                    costs.add_job(&mut load, job, times * length(*path));
                    costs.add_job(
                        &mut load,
                        Job::Special,
                        times * f64::from(*path != SlowPath::Trigonometry),
                    );
                }
                cycles.share_of(&load)
            }
            Detail::Calls(_) => {
                let mut load = Load::default();
                sites.for_each(|it| {
                    costs.add_job(&mut load, Job::Logic, cycles.frequency(self, it) * CALL_LENGTH)
                });
                cycles.share_of(&load)
            }
            Detail::NarrowLoads(runs) => {
                let mut load = Load::default();
                for (site, run) in sites.zip(runs) {
                    let saved = run.count - (run.count * run.bytes).div_ceil(WIDEST_BYTES);
                    load.add(&cycles.load_of(self, [site].into_iter()), saved.into());
                }
                cycles.share_of(&load)
            }
            Detail::LostAlignment { bytes } => cycles
                .share(of_sites().bound().1 * (1.0 - f64::from(*bytes) / f64::from(WIDEST_BYTES))),
            Detail::Uncoalesced { .. } => {
                // What misses in L1 comes from L2 with its unused bytes.
                let load = of_sites();
                let fetched = load[Amount::Unused] / f64::from(costs.rates.l2_read_bytes);
                let mut added = Load::default();
                (added[Limit::L1], added[Limit::L2]) =
                    (load[Amount::ScatteredL1], load[Amount::ScatteredL2]);
                cycles.share_of(&added).max(cycles.share(fetched * f64::from(!hot.is_product)))
            }
            Detail::BankConflicts { .. } => {
                let mut load = Load::default();
                load[Limit::Shared] = of_sites()[Amount::Conflicts];
                cycles.share_of(&load)
            }
            Detail::LoadHeavyLoop => {
                let (load, (limit, bound)) = (&hot.load, hot.load.bound());
                let waste = match limit {
                    Limit::Shared => load[Amount::Conflicts],
                    Limit::L1 => load[Amount::ScatteredL1],
                    Limit::L2 => load[Amount::ScatteredL2],
                    _ => 0.0,
                };
                in_hot((1.0 - waste / bound - hot.peak_share()?).max(0.0))
            }
            Detail::SerializedProducts { .. } | Detail::NoMatrixUnit(_) => {
                cycles.share(of_sites().bound().1)
            }
            // The part of each iteration for which a block waits.
            Detail::NotPipelined => {
                in_hot(MISS_CYCLES / (MISS_CYCLES + hot.cycles() * f64::from(hot.warps)))
            }
        })
    }

    /// A slow path's call is beside the way, and its quick part is on it.
    fn frequency_around(&self, cycles: &Cycles, site: InstId) -> f64 {
        let flow = self.control_flow();
        let is_call = self.code.effects.at(site).operation.class == Class::Control;
        let before = flow
            .dominator(flow.blocks.block_at(site))
            .filter(|&it| is_call && flow.loop_of(it) == flow.loop_at(site));
        let before =
            before.map(|it| cycles.frequency(self, flow.blocks.instructions(it).start.into()));
        cycles.frequency(self, site).max(before.unwrap_or(0.0))
    }
}
