//! The least cycles of each loop's iteration, and what sets them.
//!
//! All cycles are those of a whole SM or CU, for one warp's work. They are bounds: each unit is
//! taken to be never idle, and each load to hit in the first cache.

mod chain;
mod costs;
mod factors;
mod hot;
mod load;
mod pace;
mod paths;
mod regions;
mod roles;
mod trips;

use isascope_model::target::Vendor;
use isascope_model::{InstId, Kind, LoopId};

pub use self::chain::Chain;
pub use self::costs::Costs;
pub(crate) use self::factors::Factors;
pub use self::load::{Amount, Limit, Load};
pub use self::pace::{Figures, Pace, PaceChange, Per, Verdict};
pub(crate) use self::paths::dead_ends;
use self::regions::Builder;
pub use self::regions::Region;
pub use self::roles::{Barrier, Role};
use crate::Context;
use crate::known_bits::KnownBits;
use crate::memory::Memory;
use crate::occupancy::{GivenLaunch, MAX_THREADS, occupancy};
use crate::profile::Measured;

/// Loops that are deeper get no bounds.
const MAX_DEPTH: u32 = 32;

/// Why a kernel has no bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoBounds {
    /// The compiler has yet to choose the instructions.
    #[error("PTX is not what runs, so it has no cycles; compile it to a cubin")]
    Ptx,
    /// Nothing names its GPU.
    #[error("its GPU is not known, so neither are its rates; name it with --arch")]
    NoGpu,
    /// Its GPU is too old.
    #[error("rates are known from sm_70 and from gfx908 on, and not for its GPU")]
    NoRates,
    /// It is too deep.
    #[error("its loops are nested more than {MAX_DEPTH} deep, so they were given no bounds")]
    TooDeep,
}

/// The bounds of one kernel.
#[derive(Clone, Debug)]
pub struct Cycles {
    /// Those of its instructions.
    pub costs: Costs,
    /// One warp's way through all of it.
    pub kernel: Region,
    /// One iteration of each loop, by its number.
    pub loops: Vec<Region>,
    /// The loop that is likely to take the most time. `None` if the kernel as a whole tells more.
    pub hot: Option<LoopId>,
    /// Empty unless its warps are specialised.
    pub roles: Vec<Role>,
    /// The warps of a block, if that is known.
    pub block_warps: Option<u32>,
    /// Whether the loads rest on a profile's counts.
    pub is_counted: bool,
    /// For each block, how often a warp is taken to run it.
    frequencies: Vec<f64>,
    /// What a warp's whole run is taken to cost.
    total_cycles: f64,
    /// What that run takes of each unit.
    whole: Load,
}

impl Context<'_> {
    /// The bounds of the kernel's loops. Without `memory`, each access counts as the least.
    pub fn cycles(
        &self,
        given: &GivenLaunch,
        memory: Option<&Memory>,
        measured: Option<&Measured>,
    ) -> Result<Cycles, NoBounds> {
        let flow = self.control_flow();
        let work = self.work().filter(|_| self.kernel.kind != Kind::Ptx).ok_or(NoBounds::Ptx)?;
        let gpu = self.kernel.arch.and_then(|it| it.gpu()).ok_or(NoBounds::NoGpu)?;
        let (rates, limits) = gpu.rates.zip(gpu.limits).ok_or(NoBounds::NoRates)?;
        if flow.loops.iter().any(|it| it.depth > MAX_DEPTH) {
            return Err(NoBounds::TooDeep);
        }
        let occupancy = occupancy(self.kernel, given);
        let block = memory.filter(|it| !it.block_from.is_assumed()).map(|it| it.block);
        let threads = block
            .map(|it| it.threads())
            .or(given.threads)
            .or(self.kernel.max_threads.filter(|&it| it < MAX_THREADS));
        let block_warps = threads.map(|it| it.div_ceil(self.wave_size()).max(1));
        let needs_values =
            !flow.loops.is_empty() || !work.described.is_empty() || !work.barriers.is_empty();
        let mut known = needs_values.then(|| KnownBits::new(self, block)).flatten();
        let costs = Costs::new(self, (work, rates, limits), memory, known.as_mut());

        let per_unit = if gpu.vendor == Vendor::Amd { limits.simds } else { 1 };
        let resident = occupancy.map(|it| it.waves * per_unit).filter(|&it| it > 0);
        let resident = resident.unwrap_or(limits.waves_per_simd * limits.simds);
        let measured = measured.filter(|it| {
            it.has_counts() && it.profile.has(isascope_model::profile::Count::Executed)
        });
        let mut builder =
            Builder::new(self, &costs, measured, [block_warps.unwrap_or(4), resident]);
        let mut roles = Vec::new();
        if let Some(known) = &mut known {
            let warps = block_warps.unwrap_or(MAX_THREADS / self.wave_size());
            roles =
                roles::find(self, work, known, (&builder.order, warps), &builder.working_loops());
            builder.assign(&roles, warps);
        }
        let (kernel, loops, frequencies) = builder.finish(known.as_mut());
        let mut cycles = Cycles {
            costs,
            kernel,
            loops,
            hot: None,
            roles,
            block_warps,
            is_counted: measured.is_some(),
            frequencies,
            total_cycles: 0.0,
            whole: Load::default(),
        };
        cycles.weigh(self, measured);
        Ok(cycles)
    }
}

impl Cycles {
    /// That of a loop, or for `None` the kernel's.
    pub fn region(&self, id: Option<LoopId>) -> &Region {
        id.map_or(&self.kernel, |it| &self.loops[it])
    }

    /// The one that is likely to take the most time.
    pub fn hot_region(&self) -> &Region {
        self.region(self.hot)
    }

    /// The product that gives a region the most FLOPs, with one of its instructions.
    pub fn main_product(&self, context: &Context<'_>, region: &Region) -> Option<InstId> {
        let flow = context.control_flow();
        let is_inside = |index: InstId| {
            region.id.is_none_or(|id| flow.is_in_loop(flow.blocks.block_at(index), id))
        };
        self.costs
            .products
            .iter()
            .rev()
            .filter(|it| is_inside(it.0))
            .max_by_key(|it| it.1.macs())
            .map(|it| it.0)
    }
}
