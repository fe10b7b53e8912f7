//! Logic, shifts and bit fields.

use isascope_model::operand::Value;
use isascope_model::semantics::{Comparison, Op, Source};
use isascope_model::{Register, RegisterFile};

use super::mnemonic::Bits::*;
use super::mnemonic::{Flag, Opcode};
use super::operands::Instruction;

/// P0 to P6.
const PREDICATES: u32 = 7;

impl Instruction<'_> {
    pub(super) fn bits(&mut self) -> Option<()> {
        let Some(Opcode::Bits(opcode)) = self.mnemonic.opcode else { return None };
        let is_signed = self.mnemonic.is_signed();
        let result = match opcode {
            LOP | LOP3 if !self.mnemonic.is_wide => self.logic(opcode == LOP3)?,
            PLOP3 => return self.predicate_logic(),
            SHF => self.funnel_shift()?,
            SHL | SHR => {
                let (value, amount) = (self.value(1)?, self.amount(2, 32)?);
                self.out.step(
                    if opcode == SHL { Op::ShiftLeft } else { Op::ShiftRight { is_signed } },
                    [value, amount],
                )
            }
            PRMT => self
                .sources()
                .map(|[a, choice, b]| self.out.step(Op::PermuteByNibbles, [a, b, choice]))?,
            SGXT => {
                let field = [self.value(1)?, Source::ZERO, self.amount(2, 32)?];
                self.out.step(Op::Extract { is_signed }, field)
            }
            BMSK => {
                let (first, ones) =
                    (self.amount(1, 32)?, self.amount(2, 32).map(|it| self.out.low_bits(it))?);
                self.out.shift_left(ones, first)
            }
            BREV => self.sources::<1>().map(|it| self.out.step(Op::Reverse, it))?,
            POPC => self.sources::<1>().map(|it| self.out.step(Op::PopCount, it))?,
            FLO if !is_signed => {
                let zeros = self.sources::<1>().map(|it| self.out.step(Op::LeadingZeros, it))?;
                let (place, none) =
                    (self.out.subtract(31, zeros), self.out.shift_right(zeros, 31, true));
                if self.has(Flag::SH) { zeros } else { self.out.or(place, none) }
            }
            P2R => self.pack_predicates()?,
            R2P => return self.unpack_predicates(),
            _ => return None,
        };
        self.set(&[result])
    }

    /// A number of bits, which `.W` wraps.
    fn amount(&mut self, at: usize, bits: u32) -> Option<Source> {
        let amount = self.value(at)?;
        Some(if self.has(Flag::W) { self.out.and(amount, bits - 1) } else { amount })
    }

    fn logic(&mut self, has_table: bool) -> Option<Source> {
        let [a, b] = self.sources()?;
        let result = match (self.has(Flag::AND), self.has(Flag::OR), self.has(Flag::XOR)) {
            _ if has_table => {
                let (c, table) = (self.value(3)?, self.number(4)? as u8);
                self.out.step(Op::Logic(table), [a, b, c])
            }
            (true, ..) => self.out.and(a, b),
            (_, true, _) => self.out.or(a, b),
            (.., true) => self.out.xor(a, b),
            _ => return None,
        };
        if self.leading > 0 {
            let (other, is_and) = (self.trailing(0).unwrap_or(Source::ZERO), self.has(Flag::PAND));
            self.set_predicate(0, |out| {
                let is_set = out.compare(Comparison::NotEqual, false, [result, Source::ZERO]);
                if is_and { out.and(is_set, other) } else { out.or(is_set, other) }
            });
        }
        Some(result)
    }

    fn predicate_logic(&mut self) -> Option<()> {
        let sources = [self.predicate(2)?, self.predicate(3)?, self.predicate(4)?];
        for at in 0..2 {
            let table = self.number(at)? as u8;
            self.set_predicate(at, |out| out.step(Op::Logic(table), sources));
        }
        Some(())
    }

    fn funnel_shift(&mut self) -> Option<Source> {
        let bits = if self.mnemonic.is_wide { 64 } else { 32 };
        let (low, high, is_signed) = (self.value(1)?, self.value(3)?, self.mnemonic.is_signed());
        let amount = match self.amount(2, bits)? {
            Source::Constant(amount) => amount.min(bits).into(),
            amount if bits == 32 && self.has(Flag::L) == self.has(Flag::HI) => {
                self.out.step(Op::Min { is_signed: false }, [amount, bits.into()])
            }
            amount => amount,
        };
        Some(match (self.has(Flag::L), self.has(Flag::HI)) {
            (true, false) => self.out.shift_left(low, amount),
            (true, true) => self.out.step(Op::FunnelLeft, [low, high, amount]),
            (false, false) => self.out.step(Op::FunnelRight { is_signed }, [low, high, amount]),
            (false, true) => self.out.shift_right(high, amount, is_signed),
        })
    }

    /// The predicates that the last operand chooses, with their bits. `set` is the place of `PR`.
    fn chosen(&self, set: usize) -> Option<impl Iterator<Item = (Register, u32)> + use<>> {
        let (mask, set) = (self.number(self.values.len() - 1)?, self.values.get(set)?);
        (set.value() == Value::OtherRegister && &self.text[set.span()] == "PR").then_some(())?;
        let numbers = (0..PREDICATES).filter(move |number| mask >> number & 1 == 1);
        Some(numbers.map(|number| (Register { file: RegisterFile::P, number }, 1 << number)))
    }

    fn pack_predicates(&mut self) -> Option<Source> {
        let (old, mask) = (self.value(2)?, self.number(3)?);
        let mut packed = self.out.and(old, !(mask & 0xff));
        for (predicate, bit) in self.chosen(1)? {
            let own = self.out.select(Source::Register(predicate), bit, 0);
            packed = self.out.add(packed, own);
        }
        Some(packed)
    }

    fn unpack_predicates(&mut self) -> Option<()> {
        let packed = self.value(1)?;
        for (predicate, bit) in self.chosen(0)? {
            let own = self.out.and(packed, bit);
            let is_set = self.out.compare(Comparison::NotEqual, false, [own, Source::ZERO]);
            self.out.write(predicate, &[is_set]);
        }
        Some(())
    }
}
