//! The arithmetic and logic of the scalar and the vector unit.

use isascope_model::semantics::{Comparison, Lowered, Op, Rounding, Source};
use isascope_model::{Modifier, RegisterFile};

use super::mnemonic::Arithmetic::{self, *};
use super::mnemonic::{self, AND, AND_NOT, Job, Mnemonic, OR};
use super::operands::{Instruction, SCC, VCC, nth};

impl Instruction<'_> {
    pub(super) fn arithmetic(&mut self) -> Option<()> {
        let Some(Job::Arithmetic(job)) = self.mnemonic.job else { return None };
        let understood: &[&str] = match job {
            Add | Subtract if !self.mnemonic.is_signed && self.mnemonic.bits == 32 => &["clamp"],
            AnyLogic => &["bitop3"],
            _ => &[],
        };
        self.is_plain(understood).then_some(())?;
        let words = match job {
            ToFloat | ByteToFloat(_) | ToInteger | Truncate | Reciprocal | Float(_) => {
                [self.of_floats(job)?, Source::ZERO]
            }
            _ if self.mnemonic.bits.max(self.mnemonic.result_bits) == 64 || job == PackedMove => {
                self.of_two_words(job)?
            }
            Add | Subtract | AddCarry | SubtractBorrow => return self.sum(job),
            _ => [self.of_one_word(job)?, Source::ZERO],
        };
        // LLVM ends a divergent region by putting its lanes back into EXEC.
        let sets_exec = self.register(0).is_some_and(|it| it.file == RegisterFile::Exec);
        let rejoins = sets_exec && job == Logic(OR);
        self.out.widens_exec = sets_exec && !matches!(job, Logic(AND | AND_NOT));
        let words = words.map(|it| if rejoins { self.out.step(Op::Reconverge, [it]) } else { it });
        if !matches!(job, Min | Max | ScaleAdd(_) | Add | Subtract) {
            self.set_scc(|out| out.step(Op::Any, words));
        }
        if self.register(0)?.count > 1 { self.set(&words) } else { self.set_part(words[0]) }
    }

    /// The sources from the operand at `first` on, in the order of the unreversed instruction.
    fn sources(&mut self, first: usize) -> Option<[Source; 3]> {
        let first = first
            - usize::from(
                self.mnemonic.is_short && self.mnemonic.job != Some(Job::Arithmetic(Move)),
            );
        let mut all = [Source::ZERO; 3];
        for (at, source) in
            all.iter_mut().enumerate().take(self.operands.len().saturating_sub(first))
        {
            // An addend is as wide as the result, and the operand after two sources can be a mask.
            let is_whole = at == 2 && self.mnemonic.result_bits == 32 || !self.mnemonic.is_vector;
            *source = self.source(first, at, if is_whole { 32 } else { self.mnemonic.bits })?;
        }
        if self.mnemonic.is_reversed {
            all.swap(0, 1);
        }
        Some(all)
    }

    fn sum(&mut self, job: Arithmetic) -> Option<()> {
        let (takes_carry, is_vector) =
            (matches!(job, AddCarry | SubtractBorrow), self.mnemonic.is_vector);
        let gives_carry = is_vector && self.operands.len() > 3;
        let [a, b, _] = self.sources(1 + usize::from(gives_carry))?;
        let carried = match (takes_carry, is_vector) {
            (false, _) => Source::ZERO,
            (_, true) => self.mask(4)?,
            _ => Source::Register(SCC),
        };
        let (carried, adds) = (self.out.select(carried, 1, 0), matches!(job, Add | AddCarry));
        let op = if adds { Op::Add } else { Op::Subtract };
        let partial = self.out.step(op, [a, b]);
        let mut result = self.out.step(op, [partial, carried]);
        let carry = |out: &mut Lowered| {
            // `a - b - c` borrows if `~a + b + c` carries.
            let first = if adds { a } else { out.subtract(u32::MAX, a) };
            let carries = out.step(Op::Carries, [first, b, carried]);
            out.compare(Comparison::NotEqual, false, [carries, Source::ZERO])
        };
        if self.has("clamp") {
            let overflows = carry(self.out);
            result = self.out.select(overflows, if adds { u32::MAX } else { 0 }, result);
        }
        match self.register(1).filter(|_| gives_carry) {
            Some(run) => {
                let mask = carry(self.out);
                self.set_mask(nth(run, 0), mask);
            }
            None if !self.mnemonic.is_signed => self.set_scc(carry),
            None => {}
        }
        self.set_part(result)
    }

    fn condition(&mut self) -> Option<Source> {
        match (self.mnemonic.is_vector, self.operands.len()) {
            (false, _) => Some(Source::Register(SCC)),
            (_, 3) => Some(self.mask_of(self.words_of(VCC))),
            _ => self.mask(3),
        }
    }

    fn of_one_word(&mut self, job: Arithmetic) -> Option<Source> {
        let ([a, b, c], count) = (self.sources(1)?, self.operands.len() - 1);
        let (is_signed, last_bit) = (self.mnemonic.is_signed, self.mnemonic.bits - 1);
        let (min, max, out) = (Op::Min { is_signed }, Op::Max { is_signed }, &mut *self.out);
        let shifted = |out: &mut Lowered, value, amount| {
            let amount = out.and(amount, last_bit);
            out.shift_left(value, amount)
        };
        // Most have two steps, of which the second takes the third source.
        let (first, second) = match job {
            Move => (a, None),
            Add3 => (out.add(a, b), Some(Op::Add)),
            ShiftAdd => (shifted(out, a, b), Some(Op::Add)),
            ShiftOr => (shifted(out, a, b), Some(Op::Logic(OR))),
            AndOr => (out.and(a, b), Some(Op::Logic(OR))),
            XorAdd => (out.xor(a, b), Some(Op::Add)),
            MultiplyAdd => (out.multiply(a, b), Some(Op::Add)),
            Min => (out.step(min, [a, b]), (count == 3).then_some(min)),
            Max => (out.step(max, [a, b]), (count == 3).then_some(max)),
            ShiftLeft => (shifted(out, a, b), None),
            AddShift => {
                let sum = out.add(a, b);
                (shifted(out, sum, c), None)
            }
            _ => return self.of_bits(job, [a, b, c]),
        };
        Some(second.map_or(first, |op| out.step(op, [first, c])))
    }

    fn of_bits(&mut self, job: Arithmetic, [a, b, c]: [Source; 3]) -> Option<Source> {
        let Mnemonic { is_signed, is_vector, bits, .. } = self.mnemonic;
        let mask = if job == Select { self.condition()? } else { Source::ZERO };
        let (table, old, out) = (self.number("bitop3") as u8, self.word(0, 0)?, &mut *self.out);
        Some(match job {
            ScaleAdd(amount) => {
                let scaled = out.shift_left(a, u32::from(amount));
                out.add(scaled, b)
            }
            Multiply => out.multiply(a, b),
            MultiplyHigh => out.step(Op::MultiplyHigh { is_signed }, [a, b]),
            Logic(table) => out.step(Op::Logic(table), [a, b, c]),
            AnyLogic => out.step(Op::Logic(table), [a, b, c]),
            ShiftRight => {
                let amount = out.and(b, bits - 1);
                out.shift_right(a, amount, is_signed)
            }
            Extract => {
                let width = if is_vector { c } else { out.step(Op::Half { is_high: true }, [b]) };
                let field = [a, out.and(b, 31), out.and(width, if is_vector { 31 } else { 127 })];
                out.step(Op::Extract { is_signed }, field)
            }
            FieldMask => {
                let [width, first] = [a, b].map(|it| out.and(it, 31));
                let ones = out.low_bits(width);
                out.shift_left(ones, first)
            }
            AlignBits | AlignBytes => {
                let bits = out.shift_left(c, if job == AlignBytes { 3 } else { 0 });
                let amount = out.and(bits, 31);
                out.step(Op::FunnelRight { is_signed: false }, [b, a, amount])
            }
            Permute => out.step(Op::PermuteByBytes, [b, a, c]),
            Pack { is_high } => {
                let [low, high] =
                    [0, 1].map(|at| out.step(Op::Half { is_high: is_high[at] }, [[a, b][at]]));
                out.step(Op::SetHalf { is_high: true }, [low, high])
            }
            Median => {
                let [less, greater] =
                    [Op::Min { is_signed }, Op::Max { is_signed }].map(|op| out.step(op, [a, b]));
                let capped = out.step(Op::Min { is_signed }, [greater, c]);
                out.step(Op::Max { is_signed }, [less, capped])
            }
            Absolute | Distance => {
                let difference = out.subtract(a, b);
                out.absolute(difference)
            }
            Widen(bits) => out.narrow(a, bits.into(), is_signed),
            Reverse => out.step(Op::Reverse, [a]),
            PopCount => {
                let count = out.step(Op::PopCount, [a]);
                out.add(count, b)
            }
            LeadingZeros if !is_signed => out.step(Op::LeadingZeros, [a]),
            TrailingZeros => trailing_zeros(out, a),
            SetBit(is_set) => {
                let place = out.and(a, 31);
                let bit = out.shift_left(1, place);
                out.step(Op::Logic(if is_set { OR } else { AND_NOT }), [old, bit])
            }
            Select if is_vector => out.select(mask, b, a),
            Select => out.select(mask, a, b),
            _ => return None,
        })
    }

    fn of_two_words(&mut self, job: Arithmetic) -> Option<[Source; 2]> {
        let first = if job == WideMultiplyAdd && self.operands.len() > 4 { 2 } else { 1 };
        let [mut a, mut b, c] =
            [0, 1, 2].map(|at| self.wide(first + at).unwrap_or([Source::ZERO; 2]));
        if self.mnemonic.is_reversed {
            std::mem::swap(&mut a, &mut b);
        }
        let (is_signed, halves) =
            (self.mnemonic.is_signed, [0, 1].map(|at| usize::from(self.selects_high(at))));
        let (out, amount) = (&mut *self.out, b[0]);
        let shift_right = |out: &mut Lowered| {
            let amount = out.and(amount, 63);
            [
                out.step(Op::FunnelRight { is_signed }, [a[0], a[1], amount]),
                out.shift_right(a[1], amount, is_signed),
            ]
        };
        Some(match job {
            Move => a,
            PackedMove => [a[halves[0]], b[halves[1]]],
            Add => out.add_wide(a, b),
            Subtract => {
                let negated = out.negate_wide(b);
                out.add_wide(a, negated)
            }
            Multiply => {
                let [low, high] = out.multiply_wide(a[0], b[0], false);
                let crossed = [out.multiply(a[0], b[1]), out.multiply(a[1], b[0])];
                [low, crossed.into_iter().fold(high, |sum, it| out.add(sum, it))]
            }
            WideMultiplyAdd => {
                let product = out.multiply_wide(a[0], b[0], is_signed);
                out.add_wide(product, c)
            }
            ShiftLeft | ShiftAdd => {
                let amount = out.and(amount, 63);
                let shifted = out.shift_left_wide(a, amount);
                out.add_wide(shifted, c)
            }
            ShiftRight => shift_right(out),
            Extract => {
                let Source::Constant(field) = amount else { return None };
                let (bits, [low, _]) =
                    (Some(field >> 16 & 127).filter(|&it| it <= 32)?, shift_right(out));
                let low = out.narrow(low, bits, is_signed);
                [low, if is_signed { out.shift_right(low, 31, true) } else { Source::ZERO }]
            }
            Logic(table) => [0, 1].map(|at| out.step(Op::Logic(table), [a[at], b[at]])),
            Select => [0, 1].map(|at| out.select(Source::Register(SCC), a[at], b[at])),
            Min | Max => {
                let comparison = if job == Min { Comparison::Less } else { Comparison::Greater };
                let takes_first = out.compare_wide(comparison, is_signed, [a, b]);
                [0, 1].map(|at| out.select(takes_first, a[at], b[at]))
            }
            PopCount => {
                let [low, high] = a.map(|it| out.step(Op::PopCount, [it]));
                [out.add(low, high), Source::ZERO]
            }
            TrailingZeros => {
                let [low, high] = a.map(|it| trailing_zeros(out, it));
                let high = out.or(high, 32.into());
                [out.step(Op::Min { is_signed: false }, [low, high]), Source::ZERO]
            }
            _ => return None,
        })
    }

    /// A float with its sign.
    pub(super) fn float(&mut self, at: usize) -> Option<Source> {
        const SIGN: u32 = 1 << 31;
        let (word, operand) = (self.word(at, 0)?, &self.operands[at]);
        let word = if operand.has(Modifier::Absolute) { self.out.and(word, !SIGN) } else { word };
        Some(if operand.has(Modifier::Negated) { self.out.xor(word, SIGN) } else { word })
    }

    fn of_floats(&mut self, job: Arithmetic) -> Option<Source> {
        let is_signed = self.mnemonic.is_signed;
        if let ToFloat | ByteToFloat(_) = job {
            let mut integer = self.source(1, 0, 32)?;
            if let ByteToFloat(byte) = job {
                integer = self.out.step(
                    Op::Extract { is_signed },
                    [integer, (8 * u32::from(byte)).into(), 8.into()],
                );
            }
            return Some(
                self.out.step(Op::ToFloat { is_signed, rounding: Rounding::Nearest }, [integer]),
            );
        }
        let a = self.float(1).filter(|_| !self.has("src0_sel"))?;
        let (op, b, c) = match job {
            ToInteger => (Op::ToInteger { is_signed }, Source::ZERO, Source::ZERO),
            Truncate => (Op::Truncate, Source::ZERO, Source::ZERO),
            Reciprocal => (Op::Reciprocal, Source::ZERO, Source::ZERO),
            Float(mnemonic::Float::InOrder) => (Op::MultiplyAdd, self.float(2)?, self.float(3)?),
            Float(mnemonic::Float::IntoResult) => {
                (Op::MultiplyAdd, self.float(2)?, self.word(0, 0)?)
            }
            Float(mnemonic::Float::Scaled) => {
                let exponent = self.word(2, 0).map(|it| self.out.add(it, 127))?;
                (Op::MultiplyAdd, self.out.shift_left(exponent, 23), Source::ZERO)
            }
            _ => (Op::MultiplyAdd, self.float(2)?, Source::ZERO),
        };
        Some(self.out.step(op, [a, b, c]))
    }
}

fn trailing_zeros(out: &mut Lowered, word: Source) -> Source {
    let reversed = out.step(Op::Reverse, [word]);
    out.step(Op::LeadingZeros, [reversed])
}
