//! Conditions, for each lane.

use super::taint::Origins;

/// A condition in dual rails: a lane that is in both `yes` and `no` depends on data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mask {
    /// Where it can be true and false, if the stand-ins are right.
    pub(super) yes: u64,
    pub(super) no: u64,
    /// Where it can be so, whatever they stand for.
    pub(super) may_yes: u64,
    pub(super) may_no: u64,
}

impl Mask {
    pub(super) const TRUE: Self = Self::certain(u64::MAX);
    pub(super) const UNKNOWN: Self =
        Self { yes: u64::MAX, no: u64::MAX, may_yes: u64::MAX, may_no: u64::MAX };

    #[inline]
    pub(super) const fn certain(yes: u64) -> Self {
        Self { yes, no: !yes, may_yes: yes, may_no: !yes }
    }

    /// One that values with these origins give.
    #[inline]
    pub(super) fn given(yes: u64, origins: Origins) -> Self {
        if origins.is_uncertain() {
            Self { yes, no: !yes, ..Self::UNKNOWN }
        } else {
            Self::certain(yes)
        }
    }

    /// Whether some of these lanes can go either way, with other stand-ins or other data.
    #[inline]
    pub(super) fn is_open(self, lanes: u64) -> bool {
        self.may_yes & self.may_no & lanes != 0
    }

    #[inline]
    pub(super) fn depends_on_data(self, lanes: u64) -> bool {
        self.yes & self.no & lanes != 0
    }

    #[inline]
    pub(super) fn not(self) -> Self {
        Self { yes: self.no, no: self.yes, may_yes: self.may_no, may_no: self.may_yes }
    }

    #[inline]
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            yes: self.yes & other.yes,
            no: self.no | other.no,
            may_yes: self.may_yes & other.may_yes,
            may_no: self.may_no | other.may_no,
        }
    }

    /// One of the two, whichever.
    #[inline]
    pub(super) fn either(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    #[inline]
    pub(super) fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            yes: join(self.yes, other.yes),
            no: join(self.no, other.no),
            may_yes: join(self.may_yes, other.may_yes),
            may_no: join(self.may_no, other.may_no),
        }
    }

    /// `a` where it is true, and `b` where it is false.
    #[inline]
    pub(super) fn select(self, a: Self, b: Self) -> Self {
        Self {
            yes: self.yes & a.yes | self.no & b.yes,
            no: self.yes & a.no | self.no & b.no,
            may_yes: self.may_yes & a.may_yes | self.may_no & b.may_yes,
            may_no: self.may_yes & a.may_no | self.may_no & b.may_no,
        }
    }

    /// A function of three, by its truth table.
    pub(super) fn logic(table: u8, [a, b, c]: [Self; 3]) -> Self {
        let bit = |at: u8| Self::certain(u64::from(table >> at & 1).wrapping_neg());
        let of_c = |at: u8| c.select(bit(at + 1), bit(at));
        a.select(b.select(of_c(6), of_c(4)), b.select(of_c(2), of_c(0)))
    }

    /// Whether any of these lanes is true, for all lanes.
    pub(super) fn any(self, lanes: u64) -> Self {
        let spread = |holds: bool| u64::from(holds).wrapping_neg();
        Self {
            yes: spread(self.yes & lanes != 0),
            no: spread(!self.no & lanes == 0),
            may_yes: spread(self.may_yes & lanes != 0),
            may_no: spread(!self.may_no & lanes == 0),
        }
    }

    /// The mask of 64 lanes with these two halves.
    #[inline]
    pub(super) fn join(self, high: Self) -> Self {
        self.zip(high, |low, high| u64::from(low as u32) | high << 32)
    }
}
