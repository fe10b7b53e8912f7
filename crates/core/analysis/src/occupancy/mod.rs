//! How many waves of a kernel a GPU can hold at once, what limits them, and what would allow more.
//!
//! The figures are what the hardware can hold: whole blocks, with each resource in its granules.

mod demand;
mod launch;
mod limits;
mod registers;
#[cfg(test)]
mod tests;

use isascope_model::{Arch, Kernel};

use self::demand::Demand;
use self::launch::Launched;
use self::limits::SHARED_WITHOUT_OPT_IN;
pub use self::limits::is_known_gpu;

/// What the user says about the launch. It overrides what the input records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GivenLaunch {
    /// Threads per block.
    pub threads: Option<u32>,
    /// Shared memory per block that is requested at launch.
    pub dynamic_shared_bytes: Option<u64>,
}

/// How full a kernel can make a GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// Warps per SM, or waves per SIMD. 0 if it cannot launch.
    pub waves: u32,
    /// The most that the GPU holds of any kernel.
    pub max_waves: u32,
    /// Whole blocks per SM, CU or WGP.
    pub blocks: u32,
    /// The threads per block that this rests on.
    pub threads: u32,
    /// Where they come from.
    pub threads_from: Source,
    /// The dynamic shared memory per block that this rests on.
    pub dynamic_shared_bytes: u64,
    /// Where it comes from.
    pub dynamic_shared_from: Source,
    /// Everything that on its own allows no more than `waves`. Never empty.
    pub limiters: Vec<Limiter>,
    /// The next higher occupancy, if using less of something reaches one at this block size.
    pub next_step: Option<NextStep>,
    /// Why it cannot launch. This never rests on an assumed size.
    pub cannot_launch: Option<CannotLaunch>,
    /// On NVIDIA, whether the host must opt in to this much dynamic shared memory.
    pub needs_opt_in: bool,
    /// On AMD, whether registers limit it that the descriptor allocates beyond those declared as
    /// used, as `amdgpu-waves-per-eu` makes it do.
    pub is_padded: bool,
}

/// Where a launch parameter comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// [`GivenLaunch`].
    Flag,
    /// The metadata of a framework such as Triton.
    Framework,
    /// The one block size that the kernel runs with.
    Required,
    /// The largest block that the kernel runs with.
    UpperBound,
    /// Nothing.
    Assumed,
}

impl Source {
    /// Whether the real launch may well differ.
    pub fn is_assumed(self) -> bool {
        matches!(self, Self::UpperBound | Self::Assumed)
    }

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Framework => "framework",
            Self::Required => "required",
            Self::UpperBound => "upper_bound",
            Self::Assumed => "assumed",
        }
    }
}

/// What keeps more waves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limiter {
    /// Registers per thread. On AMD, VGPRs and AGPRs as `.vgpr_count` counts them.
    Registers,
    /// AMD's SGPRs, with the reserved ones.
    ScalarRegisters,
    /// Bytes of shared memory or LDS, static and dynamic, without those that the driver reserves.
    SharedMemory,
    /// NVIDIA's barriers per block.
    Barriers,
    /// NVIDIA's columns of tensor memory per block.
    TensorMemory,
    /// The number of blocks that a unit holds: the blocks are too small.
    BlockSlots,
    /// Another whole block does not fit into the waves that are left, or the size is refused.
    BlockSize,
    /// Nothing but the hardware's most waves.
    Maximum,
}

impl Limiter {
    /// The name that output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Registers => "registers",
            Self::ScalarRegisters => "scalar_registers",
            Self::SharedMemory => "shared_memory",
            Self::Barriers => "barriers",
            Self::TensorMemory => "tensor_memory",
            Self::BlockSlots => "block_slots",
            Self::BlockSize => "block_size",
            Self::Maximum => "maximum",
        }
    }
}

/// The least change that gives more waves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NextStep {
    /// The waves that it reaches.
    pub waves: u32,
    /// One for each limiter. All are needed.
    pub reductions: Vec<Reduction>,
}

/// How far a resource has to come down, in the unit of its [`Limiter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reduction {
    /// The resource.
    pub limiter: Limiter,
    /// What the kernel takes now.
    pub from: u64,
    /// The most that it may take.
    pub to: u64,
}

impl Reduction {
    /// How many fewer that is.
    pub fn fewer(self) -> u64 {
        self.from - self.to
    }
}

/// Why a launch would fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum CannotLaunch {
    /// A block needs more `bytes` of shared memory or LDS than the `limit`.
    SharedMemory { bytes: u64, limit: u64 },
    /// In a block of `threads`, a thread has more `registers` than the `limit`.
    Registers { registers: u64, threads: u32, limit: u64 },
    /// A block has more `threads` than the GPU's `limit`.
    BlockTooLarge { threads: u32, limit: u32 },
    /// A block has more `threads` than the kernel's launch `bound`.
    AboveBound { threads: u32, bound: u32 },
    /// A block's `threads` are not those `required` by the kernel.
    NotRequiredSize { threads: u32, required: u32 },
}

/// A kernel's occupancy. `None` for a device function, for PTX, and where the GPU or the kernel's
/// resources are not known.
pub fn occupancy(kernel: &Kernel, given: &GivenLaunch) -> Option<Occupancy> {
    let (dynamic_shared_bytes, dynamic_shared_from) = given.dynamic_shared(kernel);
    let Launched { used, allocated, threads, threads_from } = Launched::new(kernel, given)?;
    let follows = dynamic_shared_bytes == 0
        && used.waves() == allocated.waves()
        && padding_follows(&used.nominal(), &allocated.nominal());
    let demand = if follows { used } else { allocated };
    let limiters = demand.limiters();
    let is_padded = |limiter: &Limiter| match limiter {
        Limiter::Registers => demand.registers > used.registers,
        Limiter::ScalarRegisters => demand.scalar_registers > used.scalar_registers,
        _ => false,
    };
    let can_give_way = |limiter: &Limiter| match limiter {
        Limiter::Registers => !kernel.shares_registers,
        Limiter::TensorMemory => kernel.tensor_memory.is_none_or(|own| !own.keeps_permit),
        _ => true,
    };
    let occupancy = Occupancy {
        waves: demand.waves(),
        max_waves: demand.limits.max_waves(),
        blocks: allocated.blocks(),
        threads,
        threads_from,
        dynamic_shared_bytes,
        dynamic_shared_from,
        next_step: demand.next_step(&limiters).filter(|_| limiters.iter().all(can_give_way)),
        cannot_launch: launch::refuse_resources(&demand),
        needs_opt_in: !demand.limits.is_amd
            && dynamic_shared_bytes > 0
            && demand.shared_bytes > SHARED_WITHOUT_OPT_IN
            && demand.fits(Limiter::SharedMemory),
        is_padded: limiters.iter().any(is_padded),
        limiters,
    };
    Some(match launch::refuse_size(kernel, threads) {
        None => occupancy,
        cannot_launch => Occupancy {
            waves: 0,
            blocks: 0,
            limiters: vec![Limiter::BlockSize],
            next_step: None,
            cannot_launch,
            is_padded: false,
            ..occupancy
        },
    })
}

/// Why a kernel that `gpu` can load would not launch there, by as much as is known of it.
pub fn refusal_on(gpu: Arch, kernel: &Kernel, given: &GivenLaunch) -> Option<CannotLaunch> {
    let mut moved = kernel.clone();
    (moved.arch, moved.is_entry) = (Some(gpu), Some(true));
    moved.resources.registers.get_or_insert(0);
    moved.resources.shared_bytes.get_or_insert(0);
    occupancy(&moved, given)?.cannot_launch
}

/// The waves as the vendor's tools give them: clang's remark, or `cuda_occupancy.h` with its default
/// carveout. They can be more than the hardware holds.
pub fn nominal_waves(kernel: &Kernel, given: &GivenLaunch) -> Option<u32> {
    let Launched { allocated, threads, .. } = Launched::new(kernel, given)?;
    Some(launch::refuse_size(kernel, threads).map_or_else(|| allocated.nominal().waves(), |_| 0))
}

/// A compiler pads registers just enough to rule out the waves that static LDS or the block size
/// rule out anyway. Such padding goes away with its cause, so it is no limiter.
fn padding_follows(used: &Demand, allocated: &Demand) -> bool {
    let waves = used.waves();
    let least = || allocated.most_with_room_above(Limiter::Registers, waves).map(|most| most + 1);
    allocated.waves() == waves
        && (allocated.registers == used.registers || least() == Some(allocated.registers))
}

/// The register counts at which occupancy steps, with all else as in [`occupancy`]: the most
/// registers for each number of waves, as `(registers, waves)` with the fewest registers first.
pub fn register_steps(kernel: &Kernel, given: &GivenLaunch) -> Vec<(u32, u32)> {
    let launched = Launched::new(kernel, given);
    let launched = launched.filter(|own| {
        launch::refuse_size(kernel, own.threads).is_none() && !kernel.shares_registers
    });
    let Some(Launched { used, .. }) = launched else { return Vec::new() };
    let waves = |registers: u32| Demand { registers: registers.into(), ..used }.waves();
    let steps = (1..=used.limits.registers_per_thread).map(|count| (count, waves(count)));
    steps.filter(|&(count, reached)| reached > waves(count + 1)).collect()
}
