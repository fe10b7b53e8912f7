//! What a value rests on.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A set of the things that values come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origins(u64);

const FIRST_ARGUMENT: u32 = 14;

impl Origins {
    pub(crate) const NONE: Self = Self(0);
    /// Memory, or a test of floats.
    pub(crate) const DATA: Self = Self(1);
    /// An instruction with no semantics, or a register that the code does not set.
    pub(crate) const UNKNOWN: Self = Self(1 << 1);
    /// A loop that was not followed to its end.
    pub(crate) const CUT: Self = Self(1 << 2);
    /// An argument for which no stand-in is typical: a number of bits, or a float.
    pub(crate) const UNTYPICAL: Self = Self(1 << 3);
    /// The low or the high half is unknown, and the other is as the value says.
    pub(super) const HALVES: [Self; 2] = [Self(1 << 4), Self(1 << 5)];
    /// The block's place. The first block is followed.
    pub(super) const BLOCK: Self = Self(1 << 6);
    /// The iteration of a loop. The first ones are followed.
    pub(super) const ITERATION: Self = Self(1 << 7);
    pub(crate) const GRID: Self = Self(1 << 8);
    /// The address of a table that the launch fills.
    pub(super) const TABLE: Self = Self(1 << 9);
    /// A float that was an integer.
    pub(super) const CONVERTED: Self = Self(1 << 10);
    /// A comparison of numbers that differ from lane to lane.
    pub(super) const DIVERGENT: Self = Self(1 << 11);
    /// The lanes in [`Taint::holes`] hold data.
    pub(super) const DATA_IN_HOLES: Self = Self(1 << 12);
    /// The thread's place in its block.
    pub(super) const THREAD: Self = Self(1 << 13);
    /// Those five only mark a value, and leave it exact.
    const MARKS: Self = Self(0b1_1111 << 9);
    pub(crate) const ARGUMENTS: Self = Self(u64::MAX << FIRST_ARGUMENT);
    /// Those whose stand-ins say nothing of the true values.
    pub(crate) const OPAQUE: Self = Self(0b11_1111);

    /// The words of arguments that can be told apart. All further ones count as one more.
    pub(super) const MAX_ARGUMENTS: usize = (u64::BITS - FIRST_ARGUMENT - 1) as usize;

    pub(crate) fn argument(number: usize) -> Self {
        Self(1 << (FIRST_ARGUMENT as usize + number.min(Self::MAX_ARGUMENTS)))
    }

    /// Whether it has any of those.
    #[inline]
    pub(crate) fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    /// Whether the true value can differ from the one that is followed.
    #[inline]
    pub(super) fn is_uncertain(self) -> bool {
        self - Self::MARKS != Self::NONE
    }

    /// What a value comes to rest on when a condition with these origins chooses it.
    pub(super) fn of_choice(self) -> Self {
        // AMD's code asks the grid whether this block is whole.
        let grid = if self.has(Self::GRID) { Self::BLOCK } else { Self::NONE };
        (self - Self::GRID - Self::MARKS).whole() | grid
    }

    /// What makes a value with these origins unknown, given that something does.
    #[inline]
    pub(super) fn cause(self) -> Self {
        match self.whole() & Self::OPAQUE {
            Self::NONE if self.has(Self::DATA_IN_HOLES) => Self::DATA,
            Self::NONE => Self::UNKNOWN,
            known => known,
        }
    }

    /// What is kept of the origins of some lanes that may never be read.
    pub(super) fn of_holes(self) -> Self {
        (self - Self::OPAQUE) | if self.has(Self::DATA) { Self::DATA_IN_HOLES } else { Self::NONE }
    }

    /// The same for a value of which no half is known by itself.
    #[inline]
    pub(super) fn whole(self) -> Self {
        self - Self::HALVES[0] - Self::HALVES[1]
    }
}

impl BitOr for Origins {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Origins {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Origins {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Origins {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The origins of a value, by what they do to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Taint {
    /// They add the same to every lane.
    pub(crate) base: Origins,
    /// They decide how far apart the lanes are.
    pub(crate) stride: Origins,
    /// The lanes that are not known, although the others are. Code computes on those and drops the result.
    pub(super) holes: u64,
}

impl Taint {
    pub(super) const NONE: Self = Self { base: Origins::NONE, stride: Origins::NONE, holes: 0 };

    /// Where all of these lanes count.
    #[inline]
    pub(super) fn for_all(self, lanes: u64) -> Self {
        if self.holes & lanes == 0 {
            self
        } else {
            Self { stride: self.stride | (self.base - Origins::OPAQUE).cause(), ..self }
        }
    }

    /// The same without doubts about these halves.
    pub(super) fn without(self, halves: Origins) -> Self {
        Self { stride: self.stride - halves, ..self }
    }

    #[inline]
    pub(crate) fn all(self) -> Origins {
        self.base | self.stride
    }

    /// Whether nothing is known of how far apart the lanes are.
    #[inline]
    pub(crate) fn is_unknown(self) -> bool {
        self.stride.has(Origins::OPAQUE)
    }

    /// After an operation that does more to a lane than shift it.
    #[inline]
    pub(super) fn mixed(self) -> Self {
        Self { stride: self.all(), ..self }
    }
}

impl BitOr for Taint {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self {
            base: self.base | other.base,
            stride: self.stride | other.stride,
            holes: self.holes | other.holes,
        }
    }
}
