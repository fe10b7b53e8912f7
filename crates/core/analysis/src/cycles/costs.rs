//! The load of each instruction: its job at the GPU's rates, its product, and its accesses.

use isascope_model::profile::{Count, Counts};
use isascope_model::target::{Limits, Pipe, Rates, SECTOR_BYTES};
use isascope_model::work::{Job, Product, Scope, Work};
use isascope_model::{Class, Code, Effect, InstId, Operation, Space};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::load::{Amount, Limit, Load};
use crate::Context;
use crate::known_bits::{KnownBits, View};
use crate::memory::{Access, LINE_BYTES, Memory, Pattern};

/// What a wavefront of shared memory serves at the most, to `wgmma` and `tcgen05` too.
const WAVEFRONT_BYTES: f64 = 128.0;

/// What one warp's instruction of some job takes.
#[derive(Clone, Debug, Default)]
struct JobCost {
    pipes: SmallVec<[(Pipe, f64); 2]>,
    /// The cycles for each FLOP of a thread, at the peak for its type.
    per_flop: f64,
}

/// One instruction's part beyond its job.
#[derive(Clone, Debug, Default)]
struct Extra {
    limits: SmallVec<[(Limit, f32); 3]>,
    amounts: SmallVec<[(Amount, f32); 6]>,
    /// Whether one warp does it for all of its role.
    is_for_all: bool,
}

/// The costs of one kernel's instructions.
#[derive(Clone, Debug)]
pub struct Costs {
    /// Those of its GPU.
    pub rates: &'static Rates,
    /// Its matrix instructions whose shape is known, in order.
    pub products: Vec<(InstId, Product)>,
    pub(super) simds: u32,
    pub(crate) jobs: Vec<(Job, u8)>,
    by_job: Vec<JobCost>,
    extras: FxHashMap<InstId, Extra>,
    lanes: f64,
}

impl Costs {
    pub(super) fn new(
        context: &Context<'_>,
        (work, rates, limits): (&Work, &'static Rates, Limits),
        memory: Option<&Memory>,
        known: Option<&mut KnownBits<'_>>,
    ) -> Self {
        let lanes = context.wave_size();
        let mut costs = Self {
            rates,
            products: work.products.clone(),
            simds: limits.simds,
            jobs: work.jobs.clone(),
            by_job: Job::ALL
                .iter()
                .map(|&it| job_cost(rates, it, lanes > limits.wave_size))
                .collect(),
            extras: FxHashMap::default(),
            lanes: lanes.into(),
        };
        if let Some(known) = known {
            costs.read_registers(work, known);
        }
        for (index, product) in costs.products.clone() {
            costs.add_product(index, &product);
        }
        let uncached = |index| work.uncached.binary_search(&index).is_ok();
        let (flow, accesses) =
            (context.control_flow(), memory.into_iter().flat_map(Memory::accesses));
        costs.extras.reserve(accesses.size_hint().1.unwrap_or(0));
        let mut most_runs = vec![0; flow.loops.len()];
        for (access, inner) in
            accesses.clone().filter_map(|it| Some((it, flow.loop_at(it.index())?)))
        {
            most_runs[inner] = access.sure_runs().max(most_runs[inner]);
        }
        for access in accesses {
            let around = flow.loops_around(flow.blocks.block_at(access.index()));
            let is_usual =
                3 * access.sure_runs() > 2 * around.map(|it| most_runs[it]).max().unwrap_or(0);
            costs.add_access(&context.code, access, [is_usual, uncached(access.index())]);
        }
        let may_be_open = |it: &Operation| {
            it.space.is_some() || matches!(it.class, Class::Matrix | Class::Unknown)
        };
        for (index, Effect { operation, .. }) in context.code.effects.having(may_be_open) {
            let is_open = match costs.jobs[index].0 {
                Job::Product => true,
                Job::Memory | Job::Shared => operation.space.is_some(),
                _ => operation.class == Class::Unknown,
            };
            if is_open && !costs.extras.contains_key(&index) {
                costs.add_open(context, index);
            }
        }
        costs
    }

    /// The shapes that descriptors give, and the bytes that bulk copies are announced with.
    fn read_registers(&mut self, work: &Work, known: &mut KnownBits<'_>) {
        known.look_as(View::Any);
        for &(index, own) in &work.described {
            let bits = known.before(index, own.descriptor);
            let product = (bits.known & own.bits == own.bits)
                .then(|| (own.read)(bits.value & own.bits, own.form));
            self.products.extend(product.flatten().map(|it| (index, it)));
        }
        self.products.sort_by_key(|it| it.0);
        for (index, register) in
            work.barriers.iter().filter_map(|(index, it)| Some((*index, it.expects?)))
        {
            if let Some(bytes) = known.before(index, register).exact() {
                // A cluster can share what it loads, so these bytes give L2 no bound.
                let amounts = [Amount::Loaded, Amount::SharedBytes].map(|it| (it, bytes as f32));
                self.extras.insert(
                    index,
                    Extra {
                        amounts: amounts.into_iter().chain([(Amount::SureAccesses, 1.0)]).collect(),
                        is_for_all: true,
                        ..Extra::default()
                    },
                );
            }
        }
    }

    fn add_product(&mut self, index: InstId, product: &Product) {
        let Some(cycles) = self.rates.product_cycles(product, self.simds) else { return };
        let warps = product.scope.warps();
        let full = Product { least_macs: 0, least_cycles: 0, ..*product };
        let shared_bytes = f64::from(product.shared_bytes) / warps;
        let own = self.extras.entry(index).or_default();
        own.is_for_all = product.scope == Scope::Block;
        own.limit(Limit::Pipe(self.rates.matrix_pipe), cycles);
        own.limit(
            Limit::Pipe(Pipe::Valu),
            if self.rates.products_block_valu { cycles - 0.5 } else { 0.0 },
        );
        own.limit(Limit::Shared, shared_bytes / WAVEFRONT_BYTES);
        own.amount(Amount::SharedBytes, shared_bytes);
        own.amount(Amount::MatrixCycles, cycles);
        own.amount(
            Amount::MatrixPeakCycles,
            self.rates.product_cycles(&full, self.simds).unwrap_or(cycles),
        );
        own.amount(Amount::MatrixFlops, 2.0 * product.macs() as f64 / warps / self.lanes);
    }

    fn add_access(&mut self, code: &Code, access: Access<'_>, [is_usual, is_uncached]: [bool; 2]) {
        let (index, rates) = (access.index(), self.rates);
        if self.jobs[index].0 == Job::Never {
            return;
        }
        let (class, own) =
            (code.effects.at(index).operation.class, self.extras.entry(index).or_default());
        let (is_shared, writes) =
            (access.space() == Space::Shared, matches!(class, Class::Store | Class::Atomic));
        let direction = if writes { Amount::Stored } else { Amount::Loaded };
        own.amount(Amount::SureAccesses, f64::from(is_usual));
        own.amount(Amount::Accesses, 1.0);
        let words = f64::from(access.bytes().unwrap_or(0).div_ceil(4));
        own.amount(
            Amount::Broadcasts,
            words * f64::from(class == Class::Load && shares_addresses(access)),
        );
        let full_bytes = f64::from(access.bytes().unwrap_or(0)) * self.lanes;
        let Ok((cost, requests @ 1..)) = access.cost() else {
            own.amount(Amount::Unjudged, f64::from(access.is_unjudged()));
            own.amount(if is_shared { Amount::SharedBytes } else { direction }, full_bytes);
            return own.limit(if is_shared { Limit::Shared } else { Limit::L1 }, 1.0);
        };
        let mean = |sum: u32| f64::from(sum) / f64::from(requests);
        if is_shared {
            own.limit(Limit::Shared, mean(cost.actual));
            own.amount(Amount::Conflicts, mean(cost.actual - cost.ideal));
            return own.amount(Amount::SharedBytes, access.request_bytes());
        }
        let [touched, used] = cost.sectors.map(|it| mean(it) * f64::from(SECTOR_BYTES));
        let used = if access.is_excessive() { used } else { used.min(access.request_bytes()) };
        let lines = [mean(cost.lines), (used / f64::from(LINE_BYTES)).ceil()];
        let l1 = lines.map(|it| {
            (it / f64::from(rates.l1_lines)).max(used / f64::from(rates.l1_bytes)).max(1.0)
        });
        let l2 = match (writes, is_uncached) {
            (true, _) => lines.map(|it| {
                (it * f64::from(rates.l2_write_cycles)).max(used / f64::from(rates.l2_write_bytes))
            }),
            (_, true) => [touched, used].map(|it| it / f64::from(rates.l2_read_bytes)),
            _ => [0.0; 2],
        };
        own.limit(Limit::L1, l1[0]);
        own.limit(Limit::L2, l2[0]);
        own.amount(direction, used);
        // One lane of each group that writes its group's result has no neighbours to join.
        if access.is_excessive() && access.request_bytes() > full_bytes / 4.0 {
            // Lanes that share lines mostly take the rest of their sectors with the next access.
            let is_sparse = 4 * cost.lines > 3 * cost.sectors[0];
            own.amount(Amount::Wasted, touched - used);
            own.amount(Amount::Unused, (touched - used) * f64::from(is_sparse));
            own.amount(Amount::ScatteredL1, l1[0] - l1[1]);
            own.amount(Amount::ScatteredL2, l2[0] - l2[1]);
        }
    }

    /// An instruction that nothing has given a cost.
    fn add_open(&mut self, context: &Context<'_>, index: InstId) {
        let (operation, idioms) = (context.code.effects.at(index).operation, context.idioms());
        let bytes = f64::from(operation.bytes().unwrap_or(4)) * self.lanes;
        let is_spill = idioms.spill_at(index).is_some();
        let is_private = is_spill || idioms.local_accesses.binary_search(&index).is_ok();
        let own = self.extras.entry(index).or_default();
        match operation.space {
            None => own.amount(Amount::Unknown, 1.0),
            Some(Space::Shared) => {
                own.limit(Limit::Shared, 1.0);
                own.amount(Amount::SharedBytes, bytes);
                own.amount(Amount::Unjudged, f64::from(!is_spill));
            }
            Some(space) if is_private || space == Space::Local => {
                own.limit(Limit::L1, bytes / f64::from(self.rates.l1_bytes));
                own.amount(Amount::LocalBytes, bytes);
            }
            Some(_) => {
                own.amount(
                    if operation.class == Class::Store { Amount::Stored } else { Amount::Loaded },
                    bytes,
                );
                own.amount(Amount::Unjudged, 1.0);
            }
        }
    }

    /// Adds an instruction so many times. `warps` share what one of them does for all.
    #[inline]
    pub(crate) fn add(&self, load: &mut Load, code: &Code, index: usize, [times, warps]: [f64; 2]) {
        let (job, flops) = self.jobs[index];
        load[Amount::Instructions] += times;
        self.add_job(load, job, times);
        load[Limit::Stalls] += times * f64::from(self.stall(code, index));
        if flops > 0 {
            let (flops, values) = (
                f64::from(flops),
                if matches!(job, Job::Half | Job::HalfOnTensor | Job::FloatPair) { 2 } else { 1 },
            );
            load[Amount::Flops] += times * flops;
            load[Amount::FusedFlops] += if flops > f64::from(values) { times * flops } else { 0.0 };
            load[Amount::PeakCycles] += times * flops * self.by_job[job as usize].per_flop;
        } else {
            self.add_extra(load, index, [times, warps]);
        }
    }

    /// The part of that which is not its job's: its product, or its accesses.
    #[inline]
    pub(super) fn add_extra(&self, load: &mut Load, index: usize, [times, warps]: [f64; 2]) {
        if let (Job::Memory | Job::Shared | Job::Product | Job::Issue, 0) = self.jobs[index]
            && let Some(extra) = self.extras.get(&index.into())
        {
            let times = if extra.is_for_all { times / warps } else { times };
            extra.limits.iter().for_each(|&(limit, it)| load[limit] += times * f64::from(it));
            extra.amounts.iter().for_each(|&(amount, it)| load[amount] += times * f64::from(it));
        }
    }

    /// Adds so many instructions of a job.
    pub(crate) fn add_job(&self, load: &mut Load, job: Job, times: f64) {
        load[Limit::Issue] += times * f64::from(self.rates.issue);
        let pipes = &self.by_job[job as usize].pipes;
        pipes.iter().for_each(|&(pipe, cycles)| load[Limit::Pipe(pipe)] += times * cycles);
    }

    /// Adds an instruction as often as a profile counts it. Its counters overrule what the code says of an access.
    pub(super) fn add_counted(
        &self,
        load: &mut Load,
        code: &Code,
        index: usize,
        counts: &Counts,
        has: &dyn Fn(Count) -> bool,
    ) {
        let (mut own, times) = (Load::default(), counts[Count::Executed] as f64);
        self.add(&mut own, code, index, [times, 1.0]);
        if has(Count::Wavefronts) && self.jobs[index].0 != Job::Product {
            own[Limit::Shared] = counts[Count::Wavefronts] as f64;
            own[Amount::Conflicts] =
                counts[Count::Wavefronts].saturating_sub(counts[Count::IdealWavefronts]) as f64;
        }
        let touched = own.global_bytes() + own[Amount::Wasted];
        if has(Count::Sectors) && touched > 0.0 && self.jobs[index].0 == Job::Memory {
            let part = (counts[Count::Sectors] as f64 * f64::from(SECTOR_BYTES) / touched).min(1.0);
            [Limit::L1, Limit::L2].into_iter().for_each(|it| own[it] *= part);
            let amounts = [
                Amount::Loaded,
                Amount::Stored,
                Amount::Wasted,
                Amount::Unused,
                Amount::ScatteredL1,
                Amount::ScatteredL2,
            ];
            amounts.into_iter().for_each(|it| own[it] *= part);
        }
        load.add(&own, 1.0);
    }

    /// The load of one instruction of one warp.
    pub fn of(&self, code: &Code, index: InstId) -> Load {
        let mut load = Load::default();
        self.add(&mut load, code, index.as_usize(), [1.0; 2]);
        load
    }

    /// The cycles until its warp can issue another.
    fn stall(&self, code: &Code, index: usize) -> u8 {
        match code.listing.code()[index].controls {
            Some(controls) => controls.stall.max(1),
            None if code.effects.at(index).operation.only_schedules => 0,
            None => self.rates.wave_issue,
        }
    }

    /// The least cycles until its result can be used.
    pub(super) fn latency(&self, code: &Code, index: InstId) -> f64 {
        let (job, latencies) = (self.jobs[index].0, self.rates.latencies);
        let busy = |cycles: f64| cycles * f64::from(self.simds);
        match job {
            Job::Product => {
                let product = self.product_at(index);
                let fill =
                    product.filter(|it| it.scope == Scope::Warp).map_or(0, |_| latencies.product);
                busy(
                    product.and_then(|it| self.rates.product_cycles(it, self.simds)).unwrap_or(0.0),
                ) + f64::from(fill)
            }
            Job::Memory | Job::Shared => latencies.load.into(),
            Job::Issue | Job::Never | Job::Uniform | Job::UniformConstant => {
                self.stall(code, index.as_usize()).min(1).into()
            }
            // One unit for doubles can serve the whole SM, and so take a warp in fewer cycles than a pipe would.
            _ => self.by_job[job as usize]
                .pipes
                .iter()
                .map(|it| busy(it.1).min(16.0))
                .fold(latencies.arithmetic.into(), f64::max),
        }
    }

    /// The product of an instruction, if it has one whose shape is known.
    pub fn product_at(&self, index: InstId) -> Option<&Product> {
        self.products.binary_search_by_key(&index, |it| it.0).ok().map(|at| &self.products[at].1)
    }
}

impl Extra {
    fn limit(&mut self, limit: Limit, cycles: f64) {
        self.limits.extend((cycles > 0.0).then_some((limit, cycles as f32)));
    }

    fn amount(&mut self, amount: Amount, value: f64) {
        self.amounts.extend((value > 0.0).then_some((amount, value as f32)));
    }
}

/// A wave of 64 on a SIMD of 32 takes two turns, unless a second ALU takes its other half.
fn job_cost(rates: &Rates, job: Job, is_doubled: bool) -> JobCost {
    let first = |job| rates.pipes(job).map(|it| f64::from(it.1)).reduce(f64::max);
    let has_second_alu =
        matches!(job, Job::Float | Job::Logic | Job::Half) && first(Job::FloatPair).is_some();
    let turns = if is_doubled && job != Job::Uniform && !has_second_alu { 2.0 } else { 1.0 };
    let per_flop = match job {
        Job::Float | Job::FloatPair => {
            first(Job::FloatPair).map(|it| it / 4.0).or(first(Job::Float).map(|it| it / 2.0))
        }
        Job::Half | Job::HalfOnTensor => first(job).map(|it| it / 4.0),
        _ => first(job).map(|it| it / 2.0),
    };
    let mut pipes: SmallVec<_> =
        rates.pipes(job).map(|(pipe, it)| (pipe, f64::from(it) * turns)).collect();
    pipes.extend((job == Job::Product && rates.products_block_valu).then_some((Pipe::Valu, 0.5)));
    JobCost { pipes, per_flop: per_flop.unwrap_or(0.0) * if is_doubled { 2.0 } else { 1.0 } }
}

fn shares_addresses(access: Access<'_>) -> bool {
    match access.pattern() {
        Some(
            Pattern::Broadcast | Pattern::Runs { step: 0, .. } | Pattern::Runs { stride: 0, .. },
        ) => true,
        Some(Pattern::Shuffled | Pattern::Scattered { .. } | Pattern::Runs { .. }) => {
            access.worst().is_some_and(|lanes| {
                let mut active = lanes.iter().flatten();
                active.next().is_some_and(|first| active.any(|it| it == first))
            })
        }
        _ => false,
    }
}
