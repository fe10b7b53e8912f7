//! Idioms that only a front end can recognise, for findings to be made of.

use crate::InstId;

/// Where a spilled value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum SpillKind {
    /// In a thread's own memory.
    Memory,
    /// In its block's shared memory.
    Shared,
    /// In an accumulation register.
    #[strum(serialize = "agpr")]
    Accumulator,
    /// A scalar, in one lane of a vector register.
    Lane,
    /// A uniform register, in a general one.
    Register,
}

impl SpillKind {
    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// An instruction that puts a value away for lack of registers, or brings it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spill {
    /// The instruction.
    pub index: InstId,
    /// Where the value is kept.
    pub kind: SpillKind,
    /// Whether it brings the value back.
    pub is_reload: bool,
    /// How much it moves for each thread.
    pub bytes: u32,
    /// For memory, the place in the frame, if the instruction names it.
    pub slot: Option<i64>,
}

/// Work that the hardware has no instruction for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SlowPath {
    /// Division or remainder of integers.
    IntegerDivision,
    /// Correctly rounded division or reciprocal.
    FloatDivision,
    /// Correctly rounded square root.
    SquareRoot,
    /// The reduction of a large argument of a sine or cosine.
    Trigonometry,
    /// An atomic update, as a loop of compare-and-swap.
    AtomicLoop,
}

/// A load whose address is some registers plus a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlainLoad {
    /// The instruction. The registers are all that it reads.
    pub index: InstId,
    /// The constant.
    pub displacement: i64,
    /// How much it loads for each thread.
    pub bytes: u32,
}

/// The idioms of one kernel. Every list is in order of instruction.
#[derive(Clone, Debug, Default)]
pub struct Idioms {
    /// Spills and reloads.
    pub spills: Vec<Spill>,
    /// Whether they were told by their shape, because the compiler did not mark them.
    pub spills_are_inferred: bool,
    /// The accesses to a thread's own memory that are not known to be spills.
    pub local_accesses: Vec<InstId>,
    /// Whether some of those may be spills, because the input has neither marks nor counts.
    pub may_hide_spills: bool,
    /// Each instruction that changes how many registers its warp has, with the new number.
    pub register_budgets: Vec<(InstId, u32)>,
    /// Those of the slow paths that work on doubles.
    pub double_paths: Vec<InstId>,
    /// One instruction of each slow path.
    pub slow_paths: Vec<(InstId, SlowPath)>,
    /// Loads that could be part of a wider one.
    pub plain_loads: Vec<PlainLoad>,
    /// Calls of the program's own functions, with the callee's symbol if it is known.
    pub calls: Vec<(InstId, Option<String>)>,
    /// The traps, and the calls that a failed `assert` makes.
    pub traps: Vec<InstId>,
}

impl Idioms {
    /// The spill or reload that an instruction is, if it is one.
    #[inline]
    pub fn spill_at(&self, index: InstId) -> Option<&Spill> {
        self.spills.binary_search_by_key(&index, |it| it.index).ok().map(|at| &self.spills[at])
    }
}
