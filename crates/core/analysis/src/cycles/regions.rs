//! The load of one iteration of each loop, and of one way through the kernel.

use std::cmp::Reverse;

use isascope_model::profile::Count;
use isascope_model::work::Job;
use isascope_model::{BlockId, Class, Destination, InstId, LoopId, SlowPath};
use rustc_hash::FxHashSet;

use super::chain::{self, Chain};
use super::costs::Costs;
use super::factors::Factors;
use super::load::{Amount, Limit, Load};
use super::paths::{Merit, Paths, dead_ends};
use super::roles::Role;
use super::trips;
use crate::Context;
use crate::known_bits::KnownBits;
use crate::profile::Measured;

/// To weigh findings, a loop whose count is not known is taken to run this often.
const ASSUMED_TRIPS: f64 = 32.0;

/// Or this often, if it has no product and another loop has.
const LESSER_TRIPS: f64 = 4.0;

/// Likewise, a block beside the main way is taken to run on this part of the ways.
const ASIDE: f64 = 0.25;

/// A loop of no more instructions, with no work but a barrier, only waits.
const MAX_WAIT_INSTRUCTIONS: usize = 16;

/// One iteration of a loop, or one way through a kernel.
#[derive(Clone, Debug, Default)]
pub struct Region {
    /// `None` for the kernel.
    pub id: Option<LoopId>,
    /// Its first instruction, and its last.
    pub ends: [InstId; 2],
    /// How often it runs each time that it is entered, if the code or a profile tells.
    pub trips: Option<f64>,
    /// With its inner loops. One whose count is not known counts once.
    pub load: Load,
    /// Whether it has such a loop.
    pub has_open_loop: bool,
    /// Whether it leaves out code that only some iterations run.
    pub skips_code: bool,
    /// Whether it calls a function, whose work is left out.
    pub has_calls: bool,
    /// Whether it only waits.
    pub is_wait: bool,
    /// Whether it multiplies matrices, with the matrix unit or without.
    pub is_product: bool,
    /// Of an innermost loop.
    pub chain: Option<Chain>,
    /// The warps of one block that run it.
    pub warps: u32,
    /// Those of all the blocks that an SM or a CU holds.
    pub resident: u32,
    /// How often all warps together ran it in a profile.
    pub executed: Option<f64>,
    /// What it took there, going by its share of the samples or by a trace.
    pub measured_cycles: Option<f64>,
    /// Its own blocks on the way.
    pub(crate) path: Vec<BlockId>,
    /// Without the loops whose count is not known.
    pub(super) own: Load,
    /// How often a warp is taken to run it.
    pub(super) frequency: f64,
}

pub(super) struct Builder<'a> {
    context: &'a Context<'a>,
    costs: &'a Costs,
    measured: Option<&'a Measured>,
    pub(super) order: Vec<BlockId>,
    is_dead: Vec<bool>,
    /// For each block, the warps of a block that run it.
    warps: Vec<u32>,
    /// The warps of a block, and those that an SM or a CU holds.
    launch: [u32; 2],
    /// For each loop, all its blocks in reverse postorder.
    members: Vec<Vec<BlockId>>,
    is_wait: Vec<bool>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        context: &'a Context<'a>,
        costs: &'a Costs,
        measured: Option<&'a Measured>,
        launch: [u32; 2],
    ) -> Self {
        let flow = context.control_flow();
        let (order, mut members) = (flow.reverse_postorder(), vec![Vec::new(); flow.loops.len()]);
        order
            .iter()
            .for_each(|&block| flow.loops_around(block).for_each(|it| members[it].push(block)));
        let only_waits = |(own, blocks): (&crate::Loop, &Vec<BlockId>)| {
            let mut all = blocks.iter().flat_map(|&it| flow.blocks.instructions(it));
            let synchronises = |at: usize| {
                let operation = context.code.effects.at(at).operation;
                operation.hold.is_some() || operation.class == Class::Other
            };
            let works = |at: usize| {
                costs.jobs[at].1 > 0
                    || matches!(costs.jobs[at].0, Job::Memory | Job::Shared | Job::Product)
                    || context.code.effects.at(at).operation.class == Class::Copy
            };
            own.instructions <= MAX_WAIT_INSTRUCTIONS
                && all.clone().any(synchronises)
                && !all.any(works)
        };
        let is_wait = flow.loops.iter().zip(&members).map(only_waits).collect();
        let (is_dead, warps) = (dead_ends(context), vec![launch[0]; flow.blocks.len()]);
        Self { context, costs, measured, order, is_dead, warps, launch, members, is_wait }
    }

    /// In order.
    pub(super) fn working_loops(&self) -> Vec<LoopId> {
        let loops = &self.context.control_flow().loops;
        LoopId::up_to(loops.len())
            .filter(|&it| !self.is_wait[it] && !self.is_dead[loops[it].header])
            .collect()
    }

    /// Only a role's warps run its blocks. A block has `warps` in all.
    pub(super) fn assign(&mut self, roles: &[Role], warps: u32) {
        if !roles.is_empty() {
            self.launch[0] = warps;
            self.warps.fill(warps);
        }
        for role in roles {
            role.blocks.iter().for_each(|&it| self.warps[it] = role.warps.count_ones());
        }
    }

    /// The kernel's region, those of its loops, and how often each block is taken to run.
    pub(super) fn finish(
        self,
        mut known: Option<&mut KnownBits<'_>>,
    ) -> (Region, Vec<Region>, Vec<f64>) {
        let flow = self.context.control_flow();
        let mut by_depth = Vec::from_iter(LoopId::up_to(flow.loops.len()));
        by_depth.sort_by_key(|&it| Reverse(flow.loops[it].depth));
        let (mut loops, mut paths) =
            (vec![Region::default(); flow.loops.len()], Paths::new(self.context, &self.is_dead));
        let mut is_on_way = vec![false; flow.blocks.len()];
        let mut is_entered = vec![false; flow.loops.len()];
        for &id in &by_depth {
            let counts =
                known.as_deref_mut().filter(|_| !self.is_wait[id] && self.measured.is_none());
            let trips = counts.and_then(|it| trips::count(self.context, it, id, &self.members[id]));
            loops[id] = Region {
                trips: trips.map(f64::from),
                ..self.region(Some(id), &loops, &mut paths, &mut is_entered)
            };
        }
        let mut kernel = self.region(None, &loops, &mut paths, &mut is_entered);
        kernel.frequency = 1.0;
        loops.iter().chain([&kernel]).flat_map(|it| &it.path).for_each(|&it| is_on_way[it] = true);
        let frequencies = self.frequencies(&mut loops, [&is_on_way, &is_entered]);
        (kernel, loops, frequencies)
    }

    fn region(
        &self,
        id: Option<LoopId>,
        loops: &[Region],
        paths: &mut Paths<'_>,
        is_entered: &mut [bool],
    ) -> Region {
        let (code, flow) = (&self.context.code, self.context.control_flow());
        let blocks = id.map_or(&self.order, |it| &self.members[it]);
        let first = id.map_or(BlockId(0), |it| flow.loops[it].header);
        let Some(last) = blocks.iter().filter(|&&it| !self.is_in_wait(it, id)).max() else {
            return Region { id, ..Region::default() };
        };
        let inner_at = |block: BlockId| {
            flow.loop_of(block).filter(|&it| {
                Some(it) != id && flow.loops[it].header == block && flow.loops[it].parent == id
            })
        };
        let load_of = |block: BlockId| {
            let mut load = Load::default();
            flow.blocks.instructions(block).for_each(|at| {
                self.costs.add(&mut load, code, at, [1.0, self.warps[block].into()])
            });
            load
        };
        // All of that load that its merit rests on.
        let work_of = |block: BlockId| {
            let (mut load, all) = (Load::default(), flow.blocks.instructions(block));
            load[Amount::Instructions] = all.len() as f64;
            all.for_each(|at| self.costs.add_extra(&mut load, at, [1.0, self.warps[block].into()]));
            load
        };
        let has_choice = blocks.iter().any(|&it| {
            flow.loop_of(it) != id || flow.blocks.successors(it).len() > 1 && it != *last
        });
        let mut way_for = |purpose: Amount| {
            paths.main(id, blocks, |block| match (inner_at(block), self.measured) {
                _ if !has_choice => Merit::default(),
                (_, Some(measured)) => Merit::of_count(
                    measured.frequency(block) * f64::from(flow.loop_of(block) == id),
                ),
                (Some(inner), _) if id.is_none() && !self.is_wait[inner] => {
                    Merit::of(&loops[inner].load, purpose).of_main_loop()
                }
                (Some(inner), _) => Merit::of(&loops[inner].load, purpose),
                _ if flow.loop_of(block) == id => Merit::of(&work_of(block), purpose),
                _ => Merit::default(),
            })
        };
        // A way that ends early and leaves no result is not what the code is there for.
        let works = |&block: &BlockId| {
            let has_result = |at: usize| match code.effects.at(at).operation.class {
                Class::Store | Class::Atomic | Class::Copy | Class::Matrix => true,
                class => id.is_some() && class == Class::Float,
            };
            flow.blocks.instructions(block).any(has_result)
        };
        let mut way = way_for(Amount::SureAccesses);
        if has_choice && !way.iter().any(works) && blocks.iter().any(works) {
            way = way_for(Amount::Accesses);
        }
        let warps = self.warps[first];
        let mut region = Region {
            id,
            ends: [
                flow.blocks.instructions(first).start,
                flow.blocks.instructions(*way.last().filter(|_| id.is_some()).unwrap_or(last)).end
                    - 1,
            ]
            .map(InstId::new),
            is_wait: id.is_some_and(|it| self.is_wait[it]),
            warps,
            resident: (self.launch[1] * warps / self.launch[0]).max(1),
            path: way.iter().copied().filter(|&it| flow.loop_of(it) == id).collect(),
            ..Region::default()
        };
        for &block in &region.path {
            region.own.add(&load_of(block), 1.0);
        }
        region.own[Limit::Stalls] /= f64::from(region.resident);
        let has_calls = region.instructions(self.context).any(|it| {
            code.effects.at(it).operation.class == Class::Control
                && code.flow.transfer_at(it).is_some_and(|it| it.is_call())
        });
        region.has_calls = has_calls;
        let is_innermost =
            blocks.iter().all(|&it| flow.loop_of(it) == id || self.is_in_wait(it, id));
        if id.is_some()
            && is_innermost
            && !region.is_wait
            && !region.has_calls
            && code.knows_registers()
        {
            region.chain = chain::longest(
                code,
                self.costs,
                &Vec::from_iter(region.instructions(self.context)),
            );
            region.own[Limit::Chain] =
                region.chain.as_ref().map_or(0.0, |it| it.cycles) / f64::from(region.resident);
        }
        region.load = region.own;
        for inner in way.iter().filter_map(|&it| inner_at(it)) {
            let child = &loops[inner];
            is_entered[inner] = true;
            region.load.add(&child.load, child.trips.unwrap_or(1.0));
            region.own.add(&child.own, child.trips.unwrap_or(0.0));
            region.has_open_loop |=
                child.has_open_loop || (child.trips.is_none() && !child.is_wait);
            (region.skips_code, region.has_calls) =
                (region.skips_code || child.skips_code, region.has_calls || child.has_calls);
        }
        let own_blocks = blocks.iter().filter(|&&it| {
            flow.loop_of(it) == id && !self.is_dead[it] && flow.blocks.instructions(it).len() > 1
        });
        region.skips_code |= id.is_some()
            && own_blocks.count()
                > region.path.iter().filter(|&&it| flow.blocks.instructions(it).len() > 1).count();
        if let Some(measured) = self.measured {
            self.count(&mut region, blocks, measured);
        }
        region.is_product = region.load[Amount::MatrixFlops] > 0.0
            || (region.load.may_be_product(self.context.wave_size())
                && Factors::new(self.context, self.costs, blocks).are_loaded());
        region
    }

    fn is_in_wait(&self, block: BlockId, around: Option<LoopId>) -> bool {
        self.context
            .control_flow()
            .loop_of(block)
            .is_some_and(|it| Some(it) != around && self.is_wait[it])
    }

    /// Replaces the load of one way with the mean of all that ran.
    fn count(&self, region: &mut Region, blocks: &[BlockId], measured: &Measured) {
        let (code, flow) = (&self.context.code, self.context.control_flow());
        let executed = measured.frequency(flow.blocks.block_at(region.ends[0]));
        region.executed = Some(executed);
        if executed == 0.0 {
            return;
        }
        let (mut all, mut own, mut samples) = (Load::default(), Load::default(), 0);
        for &block in blocks {
            let mut load = Load::default();
            for at in
                flow.blocks.instructions(block).filter(|&it| measured.counts[it].greatest() > 0)
            {
                self.costs.add_counted(&mut load, code, at, &measured.counts[at], &|it| {
                    measured.profile.has(it)
                });
                samples += measured.counts[at].samples();
            }
            load[Limit::Stalls] /= f64::from(region.resident);
            all.add(&load, 1.0 / executed);
            own.add(&load, f64::from(flow.loop_of(block) == region.id) / executed);
        }
        let links = region.chain.iter().flat_map(|it| &it.links);
        let part = links
            .map(|it| measured.counts[it.0][Count::Executed] as f64 / executed)
            .fold(1.0, f64::min);
        [all[Limit::Chain], own[Limit::Chain]] = [region.own[Limit::Chain] * part; 2];
        (region.load, region.own, region.has_open_loop, region.skips_code) =
            (all, own, false, false);
        let profile = &measured.profile;
        let all_cycles = profile
            .active_cycles
            .zip(profile.multiprocessors)
            .map(|(mean, units)| mean * units as f64);
        let spent = match (profile.method.unit(), region.id) {
            ("cycles", _) => Some(samples as f64 / f64::from(region.resident)),
            (_, None) => all_cycles,
            _ => all_cycles
                .filter(|_| samples > 0)
                .map(|it| it * samples as f64 / measured.samples() as f64),
        };
        region.measured_cycles = spent.map(|it| it / executed);
    }

    /// Those of the blocks. The loops get theirs too.
    fn frequencies(&self, loops: &mut [Region], [is_on_way, is_entered]: [&[bool]; 2]) -> Vec<f64> {
        let (code, flow) = (&self.context.code, self.context.control_flow());
        let (mut frequencies, mut outside) =
            (vec![0.0; flow.blocks.len()], vec![0.0; flow.blocks.len()]);
        let part = |is_main: bool| if is_main { 1.0 } else { ASIDE };
        let slow_paths = &self.context.idioms().slow_paths;
        let retries = slow_paths.iter().filter(|it| it.1 == SlowPath::AtomicLoop);
        let retries = FxHashSet::from_iter(retries.map(|it| flow.loop_at(it.0)));
        let multiplies = |it: &Region| it.load.matrix_work() > 0.0;
        let has_products = loops.iter().any(multiplies);
        outside.first_mut().into_iter().for_each(|it| *it = 1.0);
        let functions = flow.blocks.entries().len() > 1;
        let mut order = self.order.clone();
        if functions {
            let firsts = flow.blocks.functions();
            order.sort_by_key(|&it| firsts[it]);
        }
        for block in order {
            outside[block] = flow.dominator(block).map_or(outside[block], |it| outside[it]);
            let share = f64::from(self.warps[block]) / f64::from(self.launch[0]);
            let is_of_role = self.warps[block] < self.launch[0];
            if let Some(id) = flow.loop_of(block).filter(|&it| flow.loops[it].header == block) {
                let parent = flow.loops[id].parent;
                let entry = flow.dominator(block).filter(|&it| {
                    parent.is_some() && !is_entered[id] && !is_of_role && flow.loop_of(it) == parent
                });
                let around = parent.map_or(outside[block], |it| loops[it].frequency);
                let around = entry
                    .map_or(around, |it| frequencies[it] * if is_on_way[it] { ASIDE } else { 1.0 });
                let assumed = match multiplies(&loops[id]) {
                    _ if self.is_wait[id] || retries.contains(&Some(id)) => 1.0,
                    false if has_products => LESSER_TRIPS,
                    _ => ASSUMED_TRIPS,
                };
                let trips = loops[id].trips.unwrap_or(assumed);
                loops[id].frequency = around * trips * f64::from(!self.is_dead[block]);
            }
            let around = flow.loop_of(block).map_or(outside[block], |it| loops[it].frequency);
            // Each further branch halves what is left, and a join has what its branch had.
            let before =
                flow.dominator(block).filter(|&it| flow.loop_of(it) == flow.loop_of(block));
            let is_arm = matches!(flow.blocks.predecessors(block), &[only] if flow.blocks.successors(only).len() > 1);
            let is_in_product = flow.loop_of(block).is_some_and(|it| multiplies(&loops[it]));
            frequencies[block] = match before {
                _ if self.is_dead[block] => 0.0,
                _ if is_on_way[block] => around * share,
                // Beside a product's way lies what ends a tile.
                Some(before) if is_on_way[before] && !is_of_role => {
                    around * share * if is_in_product { 1.0 / ASSUMED_TRIPS } else { ASIDE }
                }
                Some(before) if self.warps[before] == self.warps[block] => {
                    frequencies[before] * if is_arm && !is_of_role { 0.5 } else { 1.0 }
                }
                _ => {
                    around
                        * share
                        * part(
                            is_of_role
                                || flow
                                    .loop_of(block)
                                    .is_none_or(|it| flow.loops[it].header == block),
                        )
                }
            };
            for at in flow.blocks.instructions(block).filter(|_| functions) {
                if let Some(&Destination::Call(entry)) =
                    code.flow.transfer_at(at).map(|it| &it.destination)
                    && slow_paths.binary_search_by_key(&at.into(), |it| it.0).is_err()
                {
                    outside[flow.blocks.block_at(entry)] += frequencies[block];
                }
            }
        }
        if let Some(measured) = self.measured {
            let warps = measured.frequency(BlockId(0)).max(1.0);
            loops.iter_mut().for_each(|it| it.frequency = it.executed.unwrap_or(0.0) / warps);
            return flow.blocks.iter().map(|it| measured.frequency(it) / warps).collect();
        }
        frequencies
    }
}

impl Region {
    /// Its own on the way, in order.
    pub fn instructions(&self, context: &Context<'_>) -> impl Iterator<Item = InstId> {
        self.path
            .iter()
            .flat_map(|&it| context.control_flow().blocks.instructions(it))
            .map(InstId::new)
    }

    /// The least cycles.
    pub fn cycles(&self) -> f64 {
        self.load.bound().1
    }

    /// The part of those for which the matrix unit is busy. `None` if it has no product.
    pub fn matrix_share(&self) -> Option<f64> {
        (self.load[Amount::MatrixCycles] > 0.0)
            .then(|| self.load[Amount::MatrixCycles] / self.cycles())
    }

    /// The most of the GPU's peak FLOPs that it can reach: the matrix unit's, if it uses that.
    pub fn peak_share(&self) -> Option<f64> {
        let peak = [Amount::MatrixPeakCycles, Amount::PeakCycles]
            .map(|it| self.load[it])
            .into_iter()
            .find(|&it| it > 0.0);
        peak.map(|it| it / self.cycles())
    }
}
