//! What refines an opcode or an operand, in words that all instruction sets share.

/// One refinement. Each front end maps its own spellings to these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Modifier {
    /// `-R1` or `neg(…)`. The sign of a number is a part of its value instead.
    Negated,
    /// `|R1|`.
    Absolute,
    /// `!P0` or `~R1`.
    Inverted,
    /// `sext(v1)`.
    SignExtended,
    /// `.reuse`, a hint to the scheduler.
    Reuse,
    /// The term chooses a bank of constants, as the first in `c[0x0][0x10]` does.
    Bank,
    /// The term describes the memory and adds nothing to the address, as in `desc[UR4]`.
    Descriptor,
    /// The term follows an operator other than `+` and `-`, in an expression that is not worked out.
    Computed,
    /// An address register is multiplied by 4.
    Times4,
    /// By 8.
    Times8,
    /// By 16.
    Times16,
    /// Some value has 64 bits, as in `IMAD.WIDE`, `I2F.U64` and `[R2.64]`.
    Wide,
    /// `.U32`.
    Unsigned,
    /// The high half of a product or a shift.
    High,
    /// It rounds to nearest.
    RoundNearest,
    /// It rounds towards zero.
    RoundToZero,
    /// It rounds down.
    RoundDown,
    /// It rounds up.
    RoundUp,
    /// A memory access is volatile or coherent, so that it cannot be merged with another.
    Ordered,
    /// An atomic update compares and swaps.
    CompareAndSwap,
    /// It moves several elements of its type.
    Vector,
    /// It puts a uniform register away in a general one.
    Spill,
    /// It brings that back.
    Fill,
    /// A branch is taken only if the warp has diverged, or only if it has not.
    OnDivergence,
    /// It asks for tensor memory.
    Allocates,
    /// It gives up its registers, or its right to tensor memory.
    Deallocates,
    /// It may write only some bits or lanes of its result, and keep the rest.
    KeepsRest,
    /// It is in the SDWA encoding, whose operands choose bytes and words.
    Sdwa,
    /// `offset:`, which is added to an address.
    Offset,
    /// `op_sel:`.
    OpSel,
    /// `op_sel_hi:`.
    OpSelHi,
    /// `lds`: a load goes into LDS.
    Lds,
    /// `idxen`: a buffer's address has an index.
    Idxen,
    /// `wait_exp:`.
    WaitExp,
    /// `DST` in `gpr_idx(…)`: M0 is added to the numbers of later results.
    IndexesResult,
    /// Any other. Its text tells which.
    Other,
}

/// A set of [`Modifier`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers(u64);

const _: () = assert!((Modifier::Other as u32) < u64::BITS);

impl Modifiers {
    /// Whether it is in the set.
    pub fn has(self, modifier: Modifier) -> bool {
        self.0 >> modifier as u32 & 1 == 1
    }

    /// Puts it into the set.
    pub fn add(&mut self, modifier: Modifier) {
        self.0 |= 1 << modifier as u32;
    }
}

impl FromIterator<Modifier> for Modifiers {
    fn from_iter<All: IntoIterator<Item = Modifier>>(all: All) -> Self {
        Self(all.into_iter().fold(0, |set, modifier| set | 1 << modifier as u32))
    }
}
