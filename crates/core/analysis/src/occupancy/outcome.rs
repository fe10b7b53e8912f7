//! What occupancy is asked with, and what it answers.

use isascope_model::BlockShape;

use crate::memory::GivenArgument;

/// What the user says about the launch. It overrides what the input records.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GivenLaunch {
    /// Threads per block.
    pub threads: Option<u32>,
    /// Their shape. [`Self::with_block`] sets both.
    pub block: Option<BlockShape>,
    /// The kernel's arguments.
    pub arguments: Vec<GivenArgument>,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    /// [`GivenLaunch`].
    Flag,
    /// A profile of its launches.
    Profile,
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
        self.into()
    }
}

/// What keeps more waves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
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
        self.into()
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
