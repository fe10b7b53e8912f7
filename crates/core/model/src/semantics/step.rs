//! The operations of the form, and what they work on.

use crate::Register;
use crate::operand::Axis;

/// A word that a step reads. A predicate is a mask with a bit for each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// What a register held before the instruction.
    Register(Register),
    /// The result of an earlier step of the instruction.
    Step(u8),
    /// A number. As a mask, 0 is false and all ones are true.
    Constant(u32),
    /// Something that the launch decides.
    Input(Input),
}

impl Source {
    /// Also the predicate that is false.
    pub const ZERO: Self = Self::Constant(0);
    /// The predicate that is true.
    pub const TRUE: Self = Self::Constant(u32::MAX);
}

impl From<u32> for Source {
    fn from(number: u32) -> Self {
        Self::Constant(number)
    }
}

impl From<Input> for Source {
    fn from(input: Input) -> Self {
        Self::Input(input)
    }
}

/// What a launch gives a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// Its place in its block.
    ThreadId(Axis),
    /// Its place in its warp.
    LaneId,
    /// Its warp's place in the block.
    WarpId,
    /// Its block's place in the grid.
    BlockId(Axis),
    /// The threads of a block.
    BlockSize(Axis),
    /// The same in x and in y, with 16 bits each.
    BlockSizes,
    /// The blocks of the grid.
    GridSize(Axis),
    /// The threads of the grid.
    GridThreads(Axis),
    /// The word of the arguments at so many bytes from the first.
    Argument(u16),
    /// The low word of a table's address.
    Table(Table),
    /// A word of constant memory.
    Constant,
    /// Anything else that is the same for a whole warp.
    Uniform,
    /// Something that is not known, and can differ from lane to lane.
    Unknown,
    /// The same, where it comes from memory.
    Loaded,
    /// The mask that a test of floats gives.
    Data,
}

/// Memory that the launch fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are the vendors' names")]
pub enum Table {
    Arguments,
    Dispatch,
    Queue,
}

/// How two numbers are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    /// The one that both vendors spell so, in either case.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "eq" | "EQ" => Self::Equal,
            "ne" | "NE" | "lg" => Self::NotEqual,
            "lt" | "LT" => Self::Less,
            "le" | "LE" => Self::LessOrEqual,
            "gt" | "GT" => Self::Greater,
            "ge" | "GE" => Self::GreaterOrEqual,
            _ => return None,
        })
    }
}

/// How an integer is rounded to a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Rounding {
    Nearest,
    Up,
    ToZero,
}

/// What a step makes of its sources `a`, `b` and `c`. Arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are told with their operations")]
pub enum Op {
    /// `a`.
    Copy,
    /// `a + b`.
    Add,
    /// `a - b`.
    Subtract,
    /// The low word of `a * b`.
    Multiply,
    /// Its high word.
    MultiplyHigh { is_signed: bool },
    /// What `a + b + c` carries out: 0, 1 or 2.
    Carries,
    /// `a << b`, for any `b`.
    ShiftLeft,
    /// `a >> b`, for any `b`.
    ShiftRight { is_signed: bool },
    /// The high word of `b:a << c`.
    FunnelLeft,
    /// The low word of `b:a >> c`.
    FunnelRight { is_signed: bool },
    /// Any function of three bits, by its truth table: 0xf0 is `a`, 0xcc is `b` and 0xaa is `c`.
    Logic(u8),
    /// The bytes of `b:a` that the nibbles of `c` choose. Bit 3 of a nibble spreads the byte's sign.
    PermuteByNibbles,
    /// The same by the bytes of `c`, of which 8 to 11 spread signs, 12 is 0 and the rest are 0xff.
    PermuteByBytes,
    /// The `c` bits of `a` from bit `b` on.
    Extract { is_signed: bool },
    /// The low or the high half of `a`, whatever the other holds.
    Half { is_high: bool },
    /// `a` with that half replaced by the low half of `b`.
    SetHalf { is_high: bool },
    /// The less of `a` and `b`.
    Min { is_signed: bool },
    /// The greater.
    Max { is_signed: bool },
    /// The bits that are set in `a`.
    PopCount,
    /// The zeros above the highest of those, or all ones if there is none.
    LeadingZeros,
    /// The bits of `a` in reverse.
    Reverse,
    /// The float nearest to `a`. Compilers divide integers with this and the next five.
    ToFloat { is_signed: bool, rounding: Rounding },
    /// The whole part of the float `a`, as an integer.
    ToInteger { is_signed: bool },
    /// The same as a float.
    Truncate,
    /// `1 / a` in floats.
    Reciprocal,
    /// `a * b + c` in floats.
    MultiplyAdd,
    /// The float of the integer `b:a`, rounded up.
    WideToFloat,
    /// The low or the high word of the whole part of the float `a`.
    ToWideInteger { is_high: bool },
    /// The mask of the lanes in which `a` compares so with `b`.
    Compare { comparison: Comparison, is_signed: bool },
    /// `b` in the lanes of the mask `a`, and `c` in the others.
    Select,
    /// The mask of the lanes that run the instruction.
    Active,
    /// The mask of 64 lanes whose words are `a` and `b`.
    JoinMask,
    /// The high word of such a mask. Its low word is the mask itself.
    HighMask,
    /// True for all lanes if `a` or `b` has a bit set.
    Any,
    /// The mask `a`, at a place where all its lanes are known to run together again.
    Reconverge,
    /// `a` as the lane `b` has it.
    Shuffle,
    /// `a` as the first active lane has it.
    FirstLane,
    /// The word, or the part of one, at the address `a + b`.
    Load { bytes: u8, is_signed: bool },
    /// Some function of `a`, `b` and `c`, for each lane on its own.
    Opaque,
}

/// One operation. The sources that it does not read are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// What it does.
    pub op: Op,
    /// `a`, `b` and `c`.
    pub sources: [Source; 3],
}
