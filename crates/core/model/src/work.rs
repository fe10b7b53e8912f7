//! What each instruction asks of a GPU, for its [rates](crate::target::Rates) to be applied to.

use crate::{InstId, Register};

/// The kinds of instruction that GPUs have rates of their own for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Job {
    /// It takes an issue slot, and no pipe that has a rate.
    Issue,
    /// The same, because its guard is never true.
    Never,
    /// Integer sums, logic, comparisons and moves.
    Logic,
    /// NVIDIA's `CS2R`, which clears a pair of registers.
    Clear,
    /// Arithmetic in single precision.
    Float,
    /// The same on two values, as a packed or a dual instruction does.
    FloatPair,
    /// A product of integers, or a sum that runs where those do.
    IntegerProduct,
    /// A product of integers that has a high word.
    WideProduct,
    /// Arithmetic on a pair of halves.
    Half,
    /// The same in the tensor cores.
    HalfOnTensor,
    /// Arithmetic in double precision.
    Double,
    /// A special function, a conversion, or a count of bits.
    Special,
    /// A conversion to or from 64 bits.
    WideConversion,
    /// An access to global or local memory.
    Memory,
    /// An access to shared memory, or an exchange between lanes that takes its way.
    Shared,
    /// Arithmetic that is done once for a warp.
    Uniform,
    /// A constant that is put into a uniform register.
    UniformConstant,
    /// A matrix product.
    Product,
}

impl Job {
    /// Every job, in order.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}

/// The types of factor that matrix units have rates of their own for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Factor {
    F64,
    F32,
    Tf32,
    F16,
    Bf16,
    F8,
    F6,
    F4,
    I8,
    I4,
    B1,
}

impl Factor {
    /// The bits that one takes in memory.
    pub fn bits(self) -> u32 {
        match self {
            Self::F64 => 64,
            Self::F32 | Self::Tf32 => 32,
            Self::F16 | Self::Bf16 => 16,
            Self::F8 | Self::F6 | Self::I8 => 8,
            Self::F4 | Self::I4 => 4,
            Self::B1 => 1,
        }
    }
}

/// Who a matrix instruction works for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The warp that runs it.
    Warp,
    /// Four warps, which each run it.
    Warpgroup,
    /// A block, of which one thread runs it.
    Block,
}

impl Scope {
    /// How many warps each run the instruction for one product.
    pub fn warps(self) -> f64 {
        if self == Self::Warpgroup { 4.0 } else { 1.0 }
    }
}

/// One matrix instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Product {
    /// M, N and K, as far as one SM or CU works on them.
    pub shape: [u32; 3],
    /// How many products of that shape it makes.
    pub blocks: u32,
    /// The slower of its two.
    pub factor: Factor,
    /// Whether half of the first factor is known to be zero, and is skipped.
    pub is_sparse: bool,
    /// Who it works for.
    pub scope: Scope,
    /// It takes at least as long as this many multiply-adds, because it leaves a part of the unit idle.
    pub least_macs: u64,
    /// The cycles that it keeps one SIMD's unit busy for at least.
    pub least_cycles: u32,
    /// What it reads from shared memory.
    pub shared_bytes: u32,
}

impl Product {
    /// A dense one of one warp, with its factors in registers.
    pub fn new(shape: [u32; 3], factor: Factor) -> Self {
        Self {
            shape,
            blocks: 1,
            factor,
            is_sparse: false,
            scope: Scope::Warp,
            least_macs: 0,
            least_cycles: 0,
            shared_bytes: 0,
        }
    }

    /// Its multiply-adds, with those that sparsity skips.
    pub fn macs(&self) -> u64 {
        self.shape.iter().fold(self.blocks.into(), |all, &it| all.saturating_mul(it.into()))
    }
}

/// A matrix instruction whose shape is in a register.
#[derive(Clone, Copy, Debug)]
pub struct Described {
    /// The register.
    pub descriptor: Register,
    /// The bits of it that decide the product.
    pub bits: u32,
    /// What the instruction itself says, for `read`.
    pub form: u8,
    /// Makes the product of those bits and that form.
    pub read: fn(u32, u8) -> Option<Product>,
}

/// A register, a constant, or their sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sum {
    /// Those that are added up.
    pub registers: [Option<Register>; 2],
    /// What is added to them.
    pub constant: u32,
}

/// A barrier that an instruction signals or awaits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BarrierUse {
    /// Its number or, for an mbarrier, its address in shared memory.
    pub name: Sum,
    /// Whether it is an mbarrier.
    pub is_in_memory: bool,
    /// Whether the instruction arrives, or has a copy or a product arrive.
    pub signals: bool,
    /// Whether it waits.
    pub awaits: bool,
    /// The register with the bytes that copies will bring, if it announces those.
    pub expects: Option<Register>,
}

/// The work of one kernel. Every list is in order of instruction.
#[derive(Clone, Debug, Default)]
pub struct Work {
    /// For each instruction, its job and its floating-point operations for one thread, besides
    /// those of matrix products.
    pub jobs: Vec<(Job, u8)>,
    /// The matrix instructions whose text gives their shape.
    pub products: Vec<(InstId, Product)>,
    /// The others.
    pub described: Vec<(InstId, Described)>,
    /// The uses of barriers.
    pub barriers: Vec<(InstId, BarrierUse)>,
    /// The copies from global to shared memory that one thread starts for its block.
    pub bulk_copies: Vec<InstId>,
    /// The copies that go past the first cache.
    pub uncached: Vec<InstId>,
}
