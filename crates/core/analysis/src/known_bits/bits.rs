//! A word of which only some bits are known.

use isascope_model::semantics::{Comparison, Op};

use crate::lanes::apply;

/// The bits hold for every lane. A mask of lanes is a word too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bits {
    /// 0 where it is not known.
    pub(crate) value: u32,
    pub(crate) known: u32,
}

impl From<u32> for Bits {
    fn from(value: u32) -> Self {
        Self { value, known: u32::MAX }
    }
}

impl Bits {
    pub(crate) fn exact(self) -> Option<u32> {
        (self.known == u32::MAX).then_some(self.value)
    }

    /// What holds for either of two.
    pub(crate) fn meet(self, other: Self) -> Self {
        self.keep(other.known & !(self.value ^ other.value))
    }

    fn keep(self, bits: u32) -> Self {
        Self { value: self.value & bits, known: self.known & bits }
    }

    fn greatest(self) -> u32 {
        self.value | !self.known
    }

    pub(crate) fn apply(op: Op, sources @ [a, b, c]: [Self; 3]) -> Self {
        // The result where the unknown bits of the chosen sources are all set, and the others clear.
        let with = |chosen: usize| {
            let words = [0, 1, 2].map(|at| {
                if chosen >> at & 1 == 1 { sources[at].greatest() } else { sources[at].value }
            });
            let mut result = [0];
            apply(op, [&words[..1], &words[1..2], &words[2..]], &mut result);
            Self::from(result[0])
        };
        let is_known = |all: &[Self]| all.iter().all(|it| it.exact().is_some());
        let moved_by = |choices: &[Self]| {
            if is_known(choices) { with(0).meet(with(7)) } else { Self::default() }
        };
        match op {
            Op::Copy | Op::Shuffle | Op::FirstLane | Op::JoinMask | Op::HighMask => a,
            Op::Active => u32::MAX.into(),
            Op::Any if a.value != 0 => u32::MAX.into(),
            Op::Any if a.exact() == Some(0) => a,
            Op::Select => match a.exact() {
                Some(u32::MAX) => b,
                Some(0) => c,
                _ => b.meet(c),
            },
            Op::Compare { comparison, is_signed } => compare(comparison, is_signed, [a, b]),
            Op::Any | Op::Reconverge | Op::Load { .. } | Op::Opaque => Self::default(),
            _ if is_known(&sources) => with(0),
            Op::Logic(_) => (1..8).map(with).fold(with(0), Self::meet),
            // A bit is known if its summands are, and the least and the greatest sum carry the same into it.
            Op::Add => with(0).meet(with(3)).keep(a.known & b.known),
            Op::Subtract => with(1).meet(with(2)).keep(a.known & b.known),
            Op::Multiply if b.exact().is_some_and(u32::is_power_of_two) => moved_by(&[]),
            Op::ShiftLeft | Op::ShiftRight { .. } | Op::Extract { .. } => moved_by(&[b, c]),
            Op::FunnelLeft | Op::FunnelRight { .. } | Op::PermuteByNibbles | Op::PermuteByBytes => {
                moved_by(&[c])
            }
            Op::Half { .. } | Op::SetHalf { .. } => moved_by(&[]),
            _ => Self::default(),
        }
    }
}

fn compare(comparison: Comparison, is_signed: bool, both: [Bits; 2]) -> Bits {
    let sign = u32::from(is_signed) << 31;
    let [a, b] = both.map(|it| Bits { value: it.value ^ (sign & it.known), ..it });
    let is_less = |a: Bits, b: Bits| match (a.greatest() < b.value, a.value >= b.greatest()) {
        (false, false) => None,
        (always, _) => Some(always),
    };
    let differs = (a.value ^ b.value) & a.known & b.known != 0;
    let is_equal = if differs { Some(false) } else { a.exact().and(b.exact()).map(|_| true) };
    let holds = match comparison {
        Comparison::Equal => is_equal,
        Comparison::NotEqual => is_equal.map(|it| !it),
        Comparison::Less => is_less(a, b),
        Comparison::GreaterOrEqual => is_less(a, b).map(|it| !it),
        Comparison::Greater => is_less(b, a),
        Comparison::LessOrEqual => is_less(b, a).map(|it| !it),
    };
    holds.map(|it| u32::from(it).wrapping_neg().into()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whatever the unknown bits are, the result on plain numbers has the bits that are called known.
    #[test]
    fn known_bits_hold_for_every_value_of_the_others() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut next = || rng.u32(..);
        let compare = |comparison, is_signed| Op::Compare { comparison, is_signed };
        let ops = [
            Op::Add,
            Op::Subtract,
            Op::Multiply,
            Op::Logic(0x96),
            Op::Logic(0xea),
            Op::ShiftLeft,
            Op::ShiftRight { is_signed: true },
            Op::PermuteByNibbles,
            Op::Extract { is_signed: true },
            compare(Comparison::Less, true),
            compare(Comparison::LessOrEqual, false),
            compare(Comparison::Equal, false),
        ];
        let mut partly_known = 0;
        for op in ops.into_iter().flat_map(|it| [it; 2000]) {
            let words = [next(), next() >> (next() % 32), next() >> (next() % 32)];
            let some = words
                .map(|it| Bits::from(it).keep(if next() % 2 == 0 { !0 } else { next() | next() }));
            let (result, truth) = (Bits::apply(op, some), Bits::apply(op, words.map(Bits::from)));
            assert_eq!(truth.value & result.known, result.value, "{op:?} {some:x?}");
            partly_known += usize::from(result.known != 0 && result.known != u32::MAX);
        }
        assert!(partly_known > 5000, "{partly_known}");
    }
}
