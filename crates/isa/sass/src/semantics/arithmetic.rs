//! Moves, sums, products, comparisons, and the floats that divide integers.

use isascope_model::Modifier;
use isascope_model::operand::Value;
use isascope_model::semantics::{Comparison, Lowered, Op, Rounding, Source};

use super::mnemonic::Arithmetic::*;
use super::mnemonic::{Flag, Opcode};
use super::operands::Instruction;

/// A word that is added, or subtracted.
type Addend = (Source, bool);

impl Instruction<'_> {
    pub(super) fn arithmetic(&mut self) -> Option<()> {
        let Some(Opcode::Arithmetic(opcode)) = self.mnemonic.opcode else { return None };
        let (is_wide, is_signed) = (self.mnemonic.is_wide, self.mnemonic.is_signed());
        let result = match opcode {
            MOV if is_wide => return self.wide(1).and_then(|words| self.set(&words)),
            MOV => self.value(1)?,
            HFMA2 => self.two_halves()?,
            IADD | IADD3 | VIADD if is_wide => return self.sum_wide(),
            IADD | IADD3 | VIADD => {
                let third = if opcode == IADD3 { self.addend(3)? } else { (Source::ZERO, false) };
                let addends = [self.addend(1)?, self.addend(2)?, third];
                self.sum(addends)?
            }
            IMAD | IMUL => return self.product(),
            LEA => self.scaled_sum()?,
            IABS => self.value(1).map(|it| self.out.absolute(it))?,
            IDP => self.dot_product()?,
            IMNMX | VIMNMX if is_wide => return self.extreme_wide(),
            IMNMX | VIMNMX => self.sources().and_then(|it| self.extreme(it))?,
            VIMNMX3 | VIADDMNMX => {
                let [a, b, c] = self.sources()?;
                let first =
                    if opcode == VIMNMX3 { self.extreme([a, b])? } else { self.out.add(a, b) };
                self.extreme([first, c])?
            }
            ISETP => return self.compare_integers().and_then(|it| self.set_predicates(it)),
            FSETP => return self.compare_magnitude().and_then(|it| self.set_predicates(it)),
            SEL if is_wide => {
                let (mask, a, b) = (self.trailing(0)?, self.wide(1)?, self.wide(2)?);
                let words = [0, 1].map(|at| self.out.select(mask, a[at], b[at]));
                return self.set(&words);
            }
            SEL | FSEL if !self.is_negated(1) && !self.is_negated(2) => {
                let (mask, [a, b]) = (self.trailing(0)?, self.sources()?);
                self.out.select(mask, a, b)
            }
            I2F if is_wide && !is_signed && self.has(Flag::RP) => {
                return self.wide(1).and_then(|words| self.set_to(Op::WideToFloat, words));
            }
            I2F | I2FP if !is_wide && !self.has(Flag::RM) => {
                let rounding = match (self.has(Flag::RP), self.has(Flag::RZ)) {
                    (true, _) => Rounding::Up,
                    (_, true) => Rounding::ToZero,
                    _ => Rounding::Nearest,
                };
                let value = self.value(1).map(|it| self.narrowed(it))?;
                self.out.step(Op::ToFloat { is_signed, rounding }, [value])
            }
            F2I if self.has(Flag::TRUNC) && is_wide => {
                let float = self.float(1).filter(|_| !is_signed)?;
                let words = [false, true]
                    .map(|is_high| self.out.step(Op::ToWideInteger { is_high }, [float]));
                return self.set(&words);
            }
            F2I if self.has(Flag::TRUNC) => {
                self.float(1).map(|it| self.out.step(Op::ToInteger { is_signed }, [it]))?
            }
            MUFU if self.has(Flag::RCP) => {
                self.float(1).map(|it| self.out.step(Op::Reciprocal, [it]))?
            }
            FMUL => {
                let factors = [self.float(1)?, self.float(2)?];
                self.out.step(Op::MultiplyAdd, factors)
            }
            _ => return None,
        };
        self.set(&[result])
    }

    fn float(&mut self, at: usize) -> Option<Source> {
        self.plain(at, 0).filter(|_| !self.is_negated(at))
    }

    fn narrowed(&mut self, word: Source) -> Source {
        let has = |flags: [Flag; 2]| flags.into_iter().any(|it| self.has(it));
        match (has([Flag::U8, Flag::S8]), has([Flag::U16, Flag::S16])) {
            (false, false) => word,
            (is_byte, _) => {
                self.out.narrow(word, if is_byte { 8 } else { 16 }, self.mnemonic.is_signed())
            }
        }
    }

    /// `HFMA2 R0, -RZ, RZ, HIGH, LOW` makes a constant on another pipe than `MOV` does.
    fn two_halves(&self) -> Option<Source> {
        let [_, a, b, high, low] = &self.values[..] else { return None };
        let ([Value::Zero, Value::Zero], Value::Float(high), Value::Float(low)) =
            ([a.value(), b.value()], high.value(), low.value())
        else {
            return None;
        };
        Some(Source::Constant(half_bits(high)? << 16 | half_bits(low)?))
    }

    fn addend(&mut self, at: usize) -> Option<Addend> {
        let word = self.plain(at, 0)?;
        Some((self.inverted(at, word), self.is_negated(at)))
    }

    /// With the carries that `.X` takes in, and those that the leading predicates take out.
    fn sum(&mut self, addends: [Addend; 3]) -> Option<Source> {
        let words = addends
            .map(|(word, is_negated)| if is_negated { self.out.subtract(0, word) } else { word });
        let (two, carried) = (self.out.add(words[0], words[1]), self.carried()?);
        let three = self.out.add(two, words[2]);
        if self.predicates[..self.leading].iter().any(|it| it.register().is_some()) {
            let parts =
                [self.out.step(Op::Carries, words), self.out.step(Op::Carries, [three, carried])];
            let mut carries = self.out.add(parts[0], parts[1]);
            // `-x` is `~x + 1`, which carries by itself if `x` is 0.
            for (word, _) in addends.into_iter().filter(|it| it.1) {
                let is_zero = self.out.compare(Comparison::Equal, false, [word, Source::ZERO]);
                let own = self.out.select(is_zero, 1, 0);
                carries = self.out.add(carries, own);
            }
            for at in 0..self.leading {
                let least = Source::Constant(at as u32);
                self.set_predicate(at, |out| {
                    out.compare(Comparison::Greater, false, [carries, least])
                });
            }
        }
        Some(self.out.add(three, carried))
    }

    /// The sum of the predicates that `.X` takes in.
    fn carried(&mut self) -> Option<Source> {
        let count = if self.has(Flag::X) { self.predicates.len() - self.leading } else { 0 };
        (0..count.min(2)).try_fold(Source::ZERO, |sum, at| {
            let carry = self.trailing(at).map(|mask| self.out.select(mask, 1, 0))?;
            Some(self.out.add(sum, carry))
        })
    }

    fn sum_wide(&mut self) -> Option<()> {
        let mut sum = [self.carried()?, Source::ZERO];
        for at in 1..self.values.len().min(4) {
            sum = self.wide(at).map(|it| self.out.add_wide(sum, it))?;
        }
        self.set(&sum)
    }

    fn product(&mut self) -> Option<()> {
        let ([a, b], has_addend) = (self.sources()?, self.values.len() > 3);
        if !self.has(Flag::WIDE) && !self.has(Flag::HI) {
            let none = (Source::ZERO, false);
            let addends = [
                (self.out.multiply(a, b), false),
                if has_addend { self.addend(3)? } else { none },
                none,
            ];
            return self.sum(addends).and_then(|it| self.set(&[it]));
        }
        let product = self.out.multiply_wide(a, b, self.mnemonic.is_signed());
        let addend = if has_addend { self.wide(3)? } else { [Source::ZERO; 2] };
        let (carried, partial) = (self.carried()?, self.out.add_wide(product, addend));
        let sum = self.out.add_wide(partial, [carried, Source::ZERO]);
        if self.leading > 0 {
            self.set_predicate(0, |out| out.compare_wide(Comparison::Less, false, [sum, product]));
        }
        self.set(&sum[usize::from(self.has(Flag::HI))..])
    }

    /// The sign of the first source applies after the shift.
    fn scaled_sum(&mut self) -> Option<Source> {
        let (low, amount) =
            (self.plain(1, 0)?, Source::Constant(self.number(self.values.len() - 1)?));
        let shifted = match (self.has(Flag::HI), self.has(Flag::SX32)) {
            (false, _) => self.out.shift_left(low, amount),
            (_, true) => {
                let rest = self.out.subtract(32, amount);
                self.out.shift_right(low, rest, true)
            }
            _ => self.plain(3, 0).map(|high| self.out.step(Op::FunnelLeft, [low, high, amount]))?,
        };
        let addends = [
            (self.inverted(1, shifted), self.is_negated(1)),
            self.addend(2)?,
            (Source::ZERO, false),
        ];
        self.sum(addends)
    }

    /// `IDP.4A` multiplies bytes, and `IDP.2A` the halves of one word by two bytes of another.
    fn dot_product(&mut self) -> Option<Source> {
        let ([a, b, mut sum], count) = (self.sources()?, self.mnemonic.count);
        let (bits, first) = (32 / count, if self.has(Flag::HI) { 2 } else { 0 });
        let [of_a, of_b] = self.mnemonic.signs.map(|is_signed| Op::Extract { is_signed });
        for at in 0..count {
            let a = self.out.step(of_a, [a, (at * bits).into(), bits.into()]);
            let b = self.out.step(of_b, [b, ((first + at) * 8).into(), 8.into()]);
            let product = self.out.multiply(a, b);
            sum = self.out.add(sum, product);
        }
        Some(sum)
    }

    /// The less of two where the predicate is true, and the greater elsewhere.
    fn extreme(&mut self, both: [Source; 2]) -> Option<Source> {
        let (is_signed, wants_less) = (self.mnemonic.is_signed(), self.trailing(0)?);
        let [less, greater] =
            [Op::Min { is_signed }, Op::Max { is_signed }].map(|op| self.out.step(op, both));
        Some(self.out.select(wants_less, less, greater))
    }

    fn extreme_wide(&mut self) -> Option<()> {
        let (a, b, wants_less) = (self.wide(1)?, self.wide(2)?, self.trailing(0)?);
        let is_greater =
            self.out.compare_wide(Comparison::Greater, self.mnemonic.is_signed(), [a, b]);
        let takes_first = self.out.xor(is_greater, wants_less);
        let words = [0, 1].map(|at| self.out.select(takes_first, a[at], b[at]));
        self.set(&words)
    }

    /// A division of 16 bits asks whether a reciprocal is in range. Floats with no sign compare as
    /// their bits do.
    fn compare_magnitude(&mut self) -> Option<Source> {
        const BOUNDS: [Source; 2] = [Source::Constant(0x0080_0000), Source::Constant(0x7e80_0000)];
        let (float, bound) =
            (self.result().filter(|_| self.values[0].has(Modifier::Absolute))?, self.plain(1, 0)?);
        let magnitude = self.out.and(Source::Register(float), i32::MAX as u32);
        let comparison = self.mnemonic.comparison.filter(|_| BOUNDS.contains(&bound))?;
        Some(self.out.compare(comparison, false, [magnitude, bound]))
    }

    fn compare_integers(&mut self) -> Option<Source> {
        let (comparison, is_signed) = (self.mnemonic.comparison?, self.mnemonic.is_signed());
        self.values.iter().all(|it| !it.has(Modifier::Negated)).then_some(())?;
        Some(if self.mnemonic.is_wide {
            let both = [self.wide(0)?, self.wide(1)?];
            self.out.compare_wide(comparison, is_signed, both)
        } else {
            let both = [self.value(0)?, self.value(1)?];
            match self.has(Flag::EX) {
                true => self
                    .predicate(3)
                    .map(|low| self.out.compare_high(comparison, is_signed, both, low))?,
                false => self.out.compare(comparison, is_signed, both),
            }
        })
    }

    /// The second result comes of the opposite comparison.
    fn set_predicates(&mut self, holds: Source) -> Option<()> {
        let (other, is_or, is_xor) =
            (self.predicate(2).unwrap_or(Source::TRUE), self.has(Flag::OR), self.has(Flag::XOR));
        let combine = |out: &mut Lowered, mask| match (is_or, is_xor) {
            (true, _) => out.or(mask, other),
            (_, true) => out.xor(mask, other),
            _ => out.and(mask, other),
        };
        self.set_predicate(0, |out| combine(out, holds));
        self.set_predicate(1, |out| {
            let fails = out.not(holds);
            combine(out, fails)
        });
        Some(())
    }
}

/// The bits of a number that is a half-precision float. A NaN's are not printed.
fn half_bits(number: f64) -> Option<u32> {
    const SMALLEST: f64 = 1.0 / (1 << 24) as f64;
    let (sign, units) =
        (u32::from(number.is_sign_negative()) << 15, (number.abs() / SMALLEST).round() as u64);
    let exponent = units.checked_ilog2().unwrap_or(0).saturating_sub(10);
    let magnitude =
        if number.is_infinite() { 0x7c00 } else { (exponent << 10) + (units >> exponent) as u32 };
    (!number.is_nan()).then_some(sign | magnitude)
}

#[cfg(test)]
mod tests {
    /// The values are those of IEEE 754's binary16.
    #[test]
    fn halves_have_their_bits() {
        let all = [
            (0.0, 0),
            (-0.0, 0x8000),
            (2f64.powi(-22), 4),
            (1.0, 0x3c00),
            (-1.875, 0xbf80),
            (65504.0, 0x7bff),
        ];
        for (number, bits) in all {
            assert_eq!(super::half_bits(number), Some(bits), "{number}");
        }
    }
}
