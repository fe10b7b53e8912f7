//! Which loop is likely to take the most time, and what share of the whole some instructions have.

use isascope_model::{InstId, LoopId};

use super::Cycles;
use super::load::{Amount, Limit, Load};
use super::regions::Region;
use super::roles::Role;
use crate::Context;
use crate::profile::Measured;

/// A loop of no more trips is a part of what is around it, as if it were unrolled.
const MAX_FOLDED_TRIPS: f64 = 32.0;

/// From this part of the bound on, a unit has no time to spare.
const BUSY: f64 = 0.7;

impl Cycles {
    /// Finds the hot loop, that of each role, and what a warp's whole run is taken to cost.
    pub(super) fn weigh(&mut self, context: &Context<'_>, measured: Option<&Measured>) {
        let (flow, mut whole, mut total) = (context.control_flow(), Load::default(), 0.0);
        for region in self.regions().filter(|it| it.trips.is_none()) {
            whole.add(&region.own, self.runs(region));
            total += self.spent(region);
        }
        (self.whole, self.total_cycles) = (whole, total);
        let has_products = |it: &Region| it.own[Amount::MatrixFlops] > 0.0;
        self.hot = match measured {
            Some(measured) => self.hottest_measured(context, measured),
            None if has_products(&self.kernel) && !self.loops.iter().any(has_products) => None,
            None => self.heaviest(context, |it| self.roles.is_empty() || it.id.is_some()),
        };
        for at in 0..self.roles.len() {
            let is_own =
                |role: &Role, id: LoopId| role.blocks.binary_search(&flow.loops[id].header).is_ok();
            let main =
                self.heaviest(context, |it| it.id.is_some_and(|id| is_own(&self.roles[at], id)));
            self.roles[at].main_loop = main;
            // Triton's workers wait in a loop around all their roles.
            for around in main.into_iter().flat_map(|it| flow.loops_around(flow.loops[it].header)) {
                self.loops[around].is_wait |= !is_own(&self.roles[at], around);
            }
        }
    }

    /// The loops, and then the kernel.
    pub(crate) fn regions(&self) -> impl DoubleEndedIterator<Item = &Region> {
        self.loops.iter().chain([&self.kernel])
    }

    /// How often the mean warp of a block is taken to run a region.
    pub(crate) fn runs(&self, region: &Region) -> f64 {
        let share = f64::from(region.warps) / f64::from(self.kernel.warps.max(1));
        region.frequency * if self.is_counted { 1.0 } else { share }
    }

    fn spent(&self, region: &Region) -> f64 {
        region.own.bound().1.max(self.streaming(region, &region.own)) * self.runs(region)
    }

    /// A loop with matrix products comes first, as those are what the rest is there for.
    fn heaviest(&self, context: &Context<'_>, among: impl Fn(&Region) -> bool) -> Option<LoopId> {
        let multiplies = |it: &Region| it.id.is_some() && it.own.matrix_work() > 0.0;
        let working =
            self.regions().rev().filter(|it| !it.is_wait && it.frequency > 0.0 && among(it));
        let found = working.max_by(|a, b| {
            multiplies(a).cmp(&multiplies(b)).then(self.spent(a).total_cmp(&self.spent(b)))
        });
        // The loop along K both loads and multiplies.
        let is_main = |it: &Region| it.is_product && it.load[Amount::Loaded] > 0.0;
        let mut id = found?.id?;
        while self.loops[id].trips.is_some_and(|it| it <= MAX_FOLDED_TRIPS)
            && !is_main(&self.loops[id])
        {
            match context.control_flow().loops[id].parent {
                Some(parent) if among(&self.loops[parent]) => id = parent,
                None if among(&self.kernel) => return None,
                _ => break,
            }
        }
        Some(id)
    }

    /// The loop with the most samples, unless it has only a small part of them.
    fn hottest_measured(&self, context: &Context<'_>, measured: &Measured) -> Option<LoopId> {
        let hottest = context.hot_loops(measured).into_iter().next()?;
        let part = |samples: u64, executed: f64| match measured.samples() {
            0 => executed / self.kernel.load[Amount::Instructions].max(1.0),
            all => samples as f64 / all as f64,
        };
        let region = &self.loops[hottest.id];
        (part(hottest.counts.samples(), region.load[Amount::Instructions] * region.frequency)
            > 0.25)
            .then_some(hottest.id)
    }

    /// The cycles that the device's memory would take for a load's bytes. A product finds most of
    /// its bytes in a cache, and gets 0.
    fn streaming(&self, region: &Region, load: &Load) -> f64 {
        if region.is_product {
            0.0
        } else {
            load.global_bytes() / f64::from(self.costs.rates.dram_bytes)
        }
    }

    /// Whether it does anything for which it could be launched. A stub for another GPU does not.
    pub(crate) fn has_work(&self) -> bool {
        self.whole.global_bytes()
            + self.whole[Amount::Accesses]
            + self.whole[Amount::Flops]
            + self.whole[Amount::MatrixFlops]
            > 0.0
    }

    /// Those cycles for a region, if they are more than its bound.
    pub fn dram_cycles(&self, region: &Region) -> Option<f64> {
        Some(self.streaming(region, &region.load)).filter(|&it| it > region.cycles())
    }

    /// How often a warp is taken to run an instruction.
    pub(crate) fn frequency(&self, context: &Context<'_>, index: InstId) -> f64 {
        self.frequencies[context.control_flow().blocks.block_at(index)]
    }

    /// The part of the whole kernel's bound that some cycles of a warp are.
    pub(crate) fn share(&self, cycles: f64) -> f64 {
        if self.total_cycles > 0.0 { (cycles / self.total_cycles).min(1.0) } else { 0.0 }
    }

    /// The same for what some instructions take, on the unit where that is most. A unit with time
    /// to spare does not count, as it would gain nothing from less work.
    pub(crate) fn share_of(&self, load: &Load) -> f64 {
        let is_busy = |it: &Limit| self.whole[*it] >= BUSY * self.total_cycles;
        self.share(Limit::all().filter(is_busy).map(|it| load[it]).fold(0.0, f64::max))
    }

    /// What some instructions take of each unit in a warp's whole run.
    pub(crate) fn load_of(
        &self,
        context: &Context<'_>,
        instructions: impl Iterator<Item = InstId>,
    ) -> Load {
        let mut load = Load::default();
        for index in instructions {
            self.costs.add(
                &mut load,
                &context.code,
                index.as_usize(),
                [self.frequency(context, index), 1.0],
            );
        }
        load[Limit::Stalls] /= f64::from(self.kernel.resident.max(1));
        load
    }
}
