//! One instruction in the form, and the means to put it together.

use super::{Comparison, MemoryAccess, Op, Source, Step};
use crate::Register;

/// What decides a branch, besides its guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// The lanes of this mask take it.
    Mask(Source),
    /// It is taken if EXEC has a lane, or if it has none.
    Exec {
        /// Which of the two.
        is_empty: bool,
    },
}

/// What one instruction computes. All its writes come after all its reads.
#[derive(Clone, Debug, Default)]
pub struct Lowered {
    /// In order.
    pub steps: Vec<Step>,
    /// The registers that take a result.
    pub writes: Vec<(Register, Source)>,
    /// Those for which each lane has an address. A copy has two.
    pub accesses: Vec<MemoryAccess>,
    /// For a branch.
    pub condition: Option<Condition>,
    /// Whether it works on all lanes, although it reads or writes vector registers.
    pub ignores_exec: bool,
    /// Whether it can switch lanes on, which then need the values that they had.
    pub widens_exec: bool,
}

const A: u8 = 0xf0;
const B: u8 = 0xcc;

impl Lowered {
    /// Makes it empty.
    pub fn clear(&mut self) {
        self.steps.clear();
        self.writes.clear();
        self.accesses.clear();
        (self.condition, self.ignores_exec, self.widens_exec) = (None, false, false);
    }

    /// Adds a step, unless its result is one of its sources or a plain constant.
    pub fn step<const N: usize>(&mut self, op: Op, given: [Source; N]) -> Source {
        use Source::Constant;
        let sources = std::array::from_fn(|at| given.get(at).copied().unwrap_or(Source::ZERO));
        match (op, sources) {
            (Op::Add, [Constant(a), Constant(b), _]) => Constant(a.wrapping_add(b)),
            (Op::Subtract, [Constant(a), Constant(b), _]) => Constant(a.wrapping_sub(b)),
            (Op::Logic(table), [Constant(a), Constant(b), Constant(c)]) => {
                Constant(Op::look_up(table, a, b, c))
            }
            (Op::Multiply | Op::MultiplyHigh { .. }, [Source::ZERO, ..] | [_, Source::ZERO, _])
            | (Op::ShiftLeft | Op::ShiftRight { .. }, [Source::ZERO, ..])
            | (Op::Carries, [_, Source::ZERO, Source::ZERO] | [Source::ZERO, _, Source::ZERO]) => {
                Source::ZERO
            }
            (Op::Add, [Source::ZERO, same, _])
            | (Op::Add | Op::Subtract, [same, Source::ZERO, _])
            | (Op::ShiftLeft | Op::ShiftRight { .. }, [same, Source::ZERO, _])
            | (Op::Multiply, [same, Constant(1), _])
            | (Op::Select, [Source::TRUE, same, _] | [Source::ZERO, _, same]) => same,
            (Op::FunnelLeft, [Source::ZERO, high, amount]) => {
                self.step(Op::ShiftLeft, [high, amount])
            }
            (Op::FunnelRight { .. }, [Source::ZERO, high, Constant(amount @ ..=32)]) => {
                self.shift_left(high, 32 - amount)
            }
            _ => {
                self.steps.push(Step { op, sources });
                Source::Step((self.steps.len() - 1) as u8)
            }
        }
    }

    /// `a + b`.
    pub fn add(&mut self, a: Source, b: impl Into<Source>) -> Source {
        self.step(Op::Add, [a, b.into()])
    }

    /// `a - b`.
    pub fn subtract(&mut self, a: impl Into<Source>, b: impl Into<Source>) -> Source {
        self.step(Op::Subtract, [a.into(), b.into()])
    }

    /// `a * b`.
    pub fn multiply(&mut self, a: Source, b: impl Into<Source>) -> Source {
        self.step(Op::Multiply, [a, b.into()])
    }

    /// `a << b`.
    pub fn shift_left(&mut self, a: impl Into<Source>, b: impl Into<Source>) -> Source {
        self.step(Op::ShiftLeft, [a.into(), b.into()])
    }

    /// `a >> b`.
    pub fn shift_right(&mut self, a: Source, b: impl Into<Source>, is_signed: bool) -> Source {
        self.step(Op::ShiftRight { is_signed }, [a, b.into()])
    }

    /// `a & b`.
    pub fn and(&mut self, a: Source, b: impl Into<Source>) -> Source {
        match (a, b.into()) {
            (same, Source::TRUE) | (Source::TRUE, same) => same,
            (_, Source::ZERO) | (Source::ZERO, _) => Source::ZERO,
            (a, b) => self.step(Op::Logic(A & B), [a, b]),
        }
    }

    /// `a | b`.
    pub fn or(&mut self, a: Source, b: Source) -> Source {
        match (a, b) {
            (same, Source::ZERO) | (Source::ZERO, same) => same,
            _ => self.step(Op::Logic(A | B), [a, b]),
        }
    }

    /// `a ^ b`.
    pub fn xor(&mut self, a: Source, b: impl Into<Source>) -> Source {
        self.step(Op::Logic(A ^ B), [a, b.into()])
    }

    /// `~a`, which also negates a predicate.
    pub fn not(&mut self, a: Source) -> Source {
        self.step(Op::Logic(!A), [a])
    }

    /// `|a|`.
    pub fn absolute(&mut self, a: Source) -> Source {
        let negated = self.subtract(0, a);
        self.step(Op::Max { is_signed: true }, [a, negated])
    }

    /// The word with its lowest `bits` set.
    pub fn low_bits(&mut self, bits: Source) -> Source {
        let above = self.shift_left(1, bits);
        self.subtract(above, 1)
    }

    /// The lowest `bits` of `a`, widened.
    pub fn narrow(&mut self, a: Source, bits: u32, is_signed: bool) -> Source {
        self.step(Op::Extract { is_signed }, [a, Source::ZERO, bits.into()])
    }

    /// `yes` in the lanes of a mask, and `no` in the others.
    pub fn select(
        &mut self,
        mask: Source,
        yes: impl Into<Source>,
        no: impl Into<Source>,
    ) -> Source {
        self.step(Op::Select, [mask, yes.into(), no.into()])
    }

    /// The lanes in which `a` compares so with `b`.
    pub fn compare(
        &mut self,
        comparison: Comparison,
        is_signed: bool,
        both: [Source; 2],
    ) -> Source {
        self.step(Op::Compare { comparison, is_signed }, both)
    }

    /// The same for two high words, where `low` is the result for the low words.
    pub fn compare_high(
        &mut self,
        comparison: Comparison,
        is_signed: bool,
        both: [Source; 2],
        low: Source,
    ) -> Source {
        let tied = self.compare(Comparison::Equal, false, both);
        let high = self.compare(comparison, is_signed, both);
        self.select(tied, low, high)
    }

    /// The same for numbers of two words, the low one first.
    pub fn compare_wide(
        &mut self,
        comparison: Comparison,
        is_signed: bool,
        [a, b]: [[Source; 2]; 2],
    ) -> Source {
        let low = self.compare(comparison, false, [a[0], b[0]]);
        self.compare_high(comparison, is_signed, [a[1], b[1]], low)
    }

    /// `a + b` in two words.
    pub fn add_wide(&mut self, a: [Source; 2], b: [Source; 2]) -> [Source; 2] {
        let (carry, high) = (self.step(Op::Carries, [a[0], b[0]]), self.add(a[1], b[1]));
        [self.add(a[0], b[0]), self.add(high, carry)]
    }

    /// `-a` in two words.
    pub fn negate_wide(&mut self, a: [Source; 2]) -> [Source; 2] {
        let borrows = self.compare(Comparison::NotEqual, false, [a[0], Source::ZERO]);
        let (borrow, high) = (self.select(borrows, 1, 0), self.subtract(0, a[1]));
        [self.subtract(0, a[0]), self.subtract(high, borrow)]
    }

    /// Both words of `a * b`.
    pub fn multiply_wide(&mut self, a: Source, b: Source, is_signed: bool) -> [Source; 2] {
        [self.multiply(a, b), self.step(Op::MultiplyHigh { is_signed }, [a, b])]
    }

    /// `a << amount` in two words.
    pub fn shift_left_wide(&mut self, a: [Source; 2], amount: Source) -> [Source; 2] {
        [self.shift_left(a[0], amount), self.step(Op::FunnelLeft, [a[0], a[1], amount])]
    }

    /// Gives consecutive registers a word each.
    pub fn write(&mut self, first: Register, words: &[Source]) {
        let registers = (first.number..).map(|number| Register { number, ..first });
        self.writes.extend(registers.zip(words.iter().copied()));
    }

    /// Gives them the `bytes` at `address + offset`.
    pub fn load(
        &mut self,
        first: Register,
        [address, offset]: [Source; 2],
        bytes: u32,
        is_signed: bool,
    ) {
        for word in 0..bytes.div_ceil(4) {
            let (bytes, offset) = (bytes.min(4) as u8, self.add(offset, 4 * word));
            let value = self.step(Op::Load { bytes, is_signed }, [address, offset]);
            self.write(Register { number: first.number + word, ..first }, &[value]);
        }
    }
}

impl Op {
    /// What [`Op::Logic`] gives.
    #[inline]
    pub fn look_up(table: u8, a: u32, b: u32, c: u32) -> u32 {
        let bit = |at: u8| u32::from(table >> at & 1).wrapping_neg();
        let choose = |by: u32, yes: u32, no: u32| no ^ (by & (yes ^ no));
        let of_b = |at: u8| {
            choose(b, choose(c, bit(at + 3), bit(at + 2)), choose(c, bit(at + 1), bit(at)))
        };
        choose(a, of_b(4), of_b(0))
    }
}
