//! What keeps a loop of products from the GPU's peak.

use isascope_model::work::{Factor, Job, Scope};
use isascope_model::{BlockId, Class, Counter, Hold, InstId, Register, Space, Unfinished};

use rustc_hash::FxHashMap;

use super::finding::Detail;
use crate::Context;
use crate::cycles::{Amount, Cycles, Factors, Region};
use crate::memory::Memory;

/// From this many loads of 4 bytes or fewer on, a loop's loads are narrow.
const MANY_LOADS: usize = 8;

/// From this many uses of both factors on, multiply-adds make a matrix product.
const REUSE: f64 = 4.0;

/// And there are at least so many FLOPs of them for a thread.
const MIN_PRODUCT_FLOPS: f64 = 64.0;

/// A loop is bound by its loads if they allow no more than this part of the peak.
const LOW_PEAK_SHARE: f64 = 0.55;

type Found = (Detail<'static>, Vec<InstId>);

impl Context<'_> {
    pub(super) fn product_findings(&self, cycles: &Cycles, memory: Option<&Memory>) -> Vec<Found> {
        let hot = cycles.hot_region();
        let all = [
            self.serialized(cycles),
            self.not_pipelined(cycles, hot).map(|sites| (Detail::NotPipelined, sites)),
            memory.and_then(|it| self.lost_alignment(hot, it)),
            self.without_matrix_unit(cycles, hot),
            Self::load_heavy(hot),
        ];
        all.into_iter().flatten().collect()
    }

    /// `ptxas` serializes all of a kernel's products or none.
    fn serialized(&self, cycles: &Cycles) -> Option<Found> {
        let products = cycles.costs.products.iter().filter(|it| it.1.scope == Scope::Warpgroup);
        let products = Vec::from_iter(products.map(|it| it.0));
        let waits = (products.len() > 1).then(|| &self.waits().waits)?;
        let drains = Vec::from_iter(
            waits.iter().filter(|it| (it.counter, it.allowed) == (Counter::Warpgroup, 0)),
        );
        let is_drained = |pair: &[InstId]| {
            let next = drains.get(drains.partition_point(|it| it.index < pair[0]));
            next.is_some_and(|it| it.index < pair[1])
        };
        // Without two in one block, each may simply be all that its step has.
        let blocks = &self.control_flow().blocks;
        let follows = |pair: &[InstId]| blocks.block_at(pair[0]) == blocks.block_at(pair[1]);
        let sum = |index: InstId| self.code.effects.at(index).writes().next();
        let is_run = |pair: &[InstId]| follows(pair) && sum(pair[0]) == sum(pair[1]);
        (products.windows(2).all(is_drained) && products.windows(2).any(is_run)).then(|| {
            let calls = self
                .code
                .flow
                .transfers
                .iter()
                .filter(|it| it.destination == isascope_model::Destination::CallOutside);
            let call =
                calls.map(|it| it.index).next().or(self.idioms().calls.first().map(|it| it.0));
            (Detail::SerializedProducts { call }, products)
        })
    }

    /// The loads of a loop of matrix products, if each is awaited before the same iteration's first product.
    pub(crate) fn not_pipelined(&self, cycles: &Cycles, region: &Region) -> Option<Vec<InstId>> {
        let (work, all) = (self.work()?, Vec::from_iter(region.instructions(self)));
        let first = all
            .iter()
            .position(|&it| cycles.costs.jobs[it].0 == Job::Product)
            .filter(|_| region.id.is_some())?;
        let is_bulk = |index: &InstId| work.bulk_copies.binary_search(index).is_ok();
        let is_load = |index: &InstId| {
            let operation = self.code.effects.at(*index).operation;
            let is_global = matches!(
                (operation.class, operation.space),
                (Class::Load, Some(Space::Global | Space::Generic))
                    | (Class::Copy, Some(Space::Shared))
            );
            is_bulk(index)
                || (is_global
                    && cycles.costs.jobs[*index].0 == Job::Memory
                    && self.idioms().spill_at(*index).is_none())
        };
        let (before, after) = all.split_at(first);
        let loads = Vec::from_iter(before.iter().copied().filter(is_load));
        if loads.is_empty() || after.iter().any(is_load) {
            return None;
        }
        // The instructions that a wait before the products sees to their end in the iteration that issued them.
        let place = |index: InstId| before.iter().position(|&it| it == index);
        let mut awaited = Vec::new();
        for (at, &index) in before.iter().enumerate() {
            let own = self
                .waits()
                .at(index)
                .iter()
                .flat_map(|it| &it.awaited)
                .filter(|it| it.unfinished == Unfinished::Results);
            awaited.extend(own.filter_map(|it| {
                place(it.index).filter(|&from| from < at && it.distance as usize <= at - from)
            }));
        }
        let is_commit =
            |at: &usize| self.code.effects.at(before[*at]).operation.hold == Some(Hold::Commit);
        let is_awaited = |load: &InstId| {
            let Some(from) = place(*load) else { return false };
            match self.code.effects.at(*load).operation.class {
                // With one stage, the address of the barrier is the same in every iteration.
                _ if is_bulk(load) => work
                    .barriers
                    .iter()
                    .filter(|it| it.1.is_in_memory && it.1.awaits && place(it.0) > Some(from))
                    .any(|(_, barrier)| {
                        barrier.name.registers.iter().flatten().all(|&register| {
                            all.iter().all(|&it| {
                                !self.code.effects.at(it).writes().any(|own| own.contains(register))
                            })
                        })
                    }),
                Class::Copy if let Some(commit) = (from..first).find(is_commit) => {
                    awaited.contains(&commit)
                }
                _ => awaited.contains(&from),
            }
        };
        // The first product can start once some have come, as long as none is for a later iteration.
        let needed = loads.iter().filter(|it| is_awaited(it)).count();
        let is_staged = after.iter().any(|&it| {
            self.code.effects.at(it).operation.class == Class::Store
                && self.code.effects.at(it).operation.space == Some(Space::Shared)
        });
        (needed == loads.len() || (2 * needed >= loads.len() && !is_staged)).then_some(loads)
    }

    /// Triton loads 16 bytes at once wherever it knows that the addresses allow that.
    fn lost_alignment(&self, hot: &Region, memory: &Memory) -> Option<Found> {
        let parameters = self.kernel.launch.iter().flat_map(|it| &it.parameters);
        let is_told = parameters.clone().any(|it| it.is_aligned.is_some());
        let lacks_alignment = parameters.clone().any(|it| it.is_aligned == Some(false));
        let multiplies = hot.load[Amount::MatrixFlops] > 0.0;
        let loads = hot.instructions(self).flat_map(|it| memory.accesses_at(it)).filter(|it| {
            it.space() == Space::Global
                && matches!(
                    self.code.effects.at(it.index()).operation.class,
                    Class::Load | Class::Copy
                )
        });
        let loads = Vec::from_iter(loads.filter_map(|it| Some((it, it.bytes()?))));
        // Without Triton's word, only single halves or bytes for a matrix unit leave no doubt.
        let most = if lacks_alignment { 4 } else { 2 };
        let narrow =
            Vec::from_iter(loads.iter().filter(|(it, bytes)| *bytes <= most && it.is_contiguous()));
        let bytes = narrow.iter().map(|it| it.1).max()?;
        let is_much = narrow.len() >= MANY_LOADS
            && 4 * narrow.iter().map(|it| it.1).sum::<u32>() >= loads.iter().map(|it| it.1).sum();
        (is_much && (lacks_alignment || (multiplies && !is_told))).then(|| {
            (Detail::LostAlignment { bytes }, narrow.iter().map(|it| it.0.index()).collect())
        })
    }

    /// Multiply-adds of which both factors are used several times make an outer product.
    fn without_matrix_unit(&self, cycles: &Cycles, hot: &Region) -> Option<Found> {
        let (id, jobs, load) = (hot.id?, &cycles.costs.jobs, &hot.load);
        if load[Amount::FusedFlops] < MIN_PRODUCT_FLOPS
            || jobs.iter().any(|it| it.0 == Job::Product)
        {
            return None;
        }
        let flow = self.control_flow();
        let is_inside = |&block: &BlockId| flow.is_in_loop(block, id);
        let factors = Factors::new(
            self,
            &cycles.costs,
            &Vec::from_iter(flow.blocks.iter().filter(is_inside)),
        );
        let (macs, mut uses) =
            (|index: InstId| f64::from(jobs[index].1 / 2), FxHashMap::<_, f64>::default());
        for (index, values) in &factors.all {
            values.iter().for_each(|it| *uses.entry(it).or_default() += macs(*index));
        }
        let is_outer = |values: &[(Register, Option<InstId>)]| {
            values.iter().filter(|it| uses[it] >= REUSE && factors.varies(it.0)).count() >= 2
        };
        let sums = Vec::from_iter(
            factors.all.iter().filter(|it| macs(it.0) > 0.0 && is_outer(&it.1)).map(|it| it.0),
        );
        let [outer, all] = [
            sums.iter().map(|&it| macs(it)).sum::<f64>(),
            factors.all.iter().map(|it| macs(it.0)).sum(),
        ];
        let first = *sums.first().filter(|_| outer >= 0.75 * all)?;
        let rates = cycles.costs.rates;
        let types: &[Factor] = match jobs[first].0 {
            Job::Double => &[Factor::F64],
            Job::Half | Job::HalfOnTensor => &[Factor::F16],
            _ => &[Factor::Tf32, Factor::F32, Factor::F16],
        };
        // Only a unit that is much faster is worth the change.
        let plain = load.plain_macs(self.wave_size());
        let factor = types
            .iter()
            .copied()
            .find(|&it| rates.matrix_macs(it).is_some_and(|macs| f64::from(macs) >= 1.9 * plain))?;
        Some((Detail::NoMatrixUnit(factor), sums))
    }

    fn load_heavy(hot: &Region) -> Option<Found> {
        // Far below the peak, the arithmetic that bounds it is that of the loads' addresses.
        let most = match hot.load.bound().0 {
            limit if limit.moves_data() => LOW_PEAK_SHARE,
            limit if limit.is_latency() || hot.matrix_share().is_some() => 0.0,
            _ => LOW_PEAK_SHARE / 4.0,
        };
        let is_heavy = hot.is_product && hot.peak_share()? <= most;
        (is_heavy && hot.id.is_some()).then(|| (Detail::LoadHeavyLoop, vec![hot.ends[1]]))
    }
}
