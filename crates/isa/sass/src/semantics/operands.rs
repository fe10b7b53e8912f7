//! An instruction's operands as sources of the form.

use isascope_model::operand::{Operand, OperandKind, Special, Term, Value};
use isascope_model::semantics::{Input, Lowered, Op, Source, Table};
use isascope_model::{Modifier, Operation, Register, RegisterFile};
use smallvec::SmallVec;

use super::Bank;
use super::mnemonic::{Flag, Mnemonic};

/// One instruction on its way into the form.
pub(super) struct Instruction<'a> {
    pub(super) text: &'a str,
    pub(super) operation: &'a Operation,
    pub(super) mnemonic: Mnemonic,
    /// The operands that are no predicates. A result comes first.
    pub(super) values: SmallVec<[&'a Operand; 6]>,
    /// The predicates, and how many of them stand before the second of those.
    pub(super) predicates: SmallVec<[&'a Operand; 6]>,
    pub(super) leading: usize,
    bank: Bank<'a>,
    pub(super) out: &'a mut Lowered,
}

pub(super) fn register(term: &Term) -> Option<Register> {
    term.register()?.registers().next()
}

impl<'a> Instruction<'a> {
    pub(super) fn new(
        text: &'a str,
        operation: &'a Operation,
        mnemonic: Mnemonic,
        operands: &'a [Operand],
        bank: Bank<'a>,
        out: &'a mut Lowered,
    ) -> Self {
        let (values, predicates) = (SmallVec::new(), SmallVec::new());
        let mut own = Self { text, operation, mnemonic, values, predicates, leading: 0, bank, out };
        for operand in operands {
            let file = operand.register().map(|it| it.file);
            if operand.value() == Value::True
                || matches!(file, Some(RegisterFile::P | RegisterFile::UP))
            {
                own.predicates.push(operand);
                own.leading += usize::from(own.values.len() < 2);
            } else {
                own.values.push(operand);
            }
        }
        own
    }

    pub(super) fn has(&self, flag: Flag) -> bool {
        self.mnemonic.has(flag)
    }

    /// One word of a value, without its sign.
    pub(super) fn plain(&mut self, at: usize, word: u32) -> Option<Source> {
        let operand = *self.values.get(at)?;
        (!operand.has(Modifier::Other) && !operand.has(Modifier::Absolute)).then_some(())?;
        if operand.kind() == OperandKind::Constant {
            return self.constant(operand, 4 * word, 4, false);
        }
        Some(match operand.value() {
            Value::Register(_) => {
                let first = register(&operand.terms()[0])?;
                Source::Register(Register { number: first.number + word, ..first })
            }
            Value::Zero | Value::Special(Special::Zero) => Source::ZERO,
            Value::Integer(number) => Source::Constant((number >> (32 * word)) as u32),
            Value::Float(number) => Source::Constant((number as f32).to_bits()),
            Value::Symbol => Input::Uniform.into(),
            _ => return None,
        })
    }

    pub(super) fn is_negated(&self, at: usize) -> bool {
        self.values.get(at).is_some_and(|it| it.has(Modifier::Negated))
    }

    /// `word` with the `~` of a value, if that has one.
    pub(super) fn inverted(&mut self, at: usize, word: Source) -> Source {
        // A difference keeps lanes that are evenly spaced so, and logic would not show that.
        if self.values[at].has(Modifier::Inverted) {
            self.out.subtract(u32::MAX, word)
        } else {
            word
        }
    }

    /// A value of one word, with its sign.
    pub(super) fn value(&mut self, at: usize) -> Option<Source> {
        let word = self.plain(at, 0)?;
        Some(if self.is_negated(at) { self.out.subtract(0, word) } else { self.inverted(at, word) })
    }

    /// So many of them, from the one after the result on.
    pub(super) fn sources<const N: usize>(&mut self) -> Option<[Source; N]> {
        let mut all = [Source::ZERO; N];
        for (at, source) in all.iter_mut().enumerate() {
            *source = self.value(at + 1)?;
        }
        Some(all)
    }

    /// A value of two words, with its sign.
    pub(super) fn wide(&mut self, at: usize) -> Option<[Source; 2]> {
        let words = [self.plain(at, 0)?, self.plain(at, 1)?];
        Some(match self.is_negated(at) {
            true => self.out.negate_wide(words),
            false => words.map(|word| self.inverted(at, word)),
        })
    }

    pub(super) fn number(&self, at: usize) -> Option<u32> {
        self.values.get(at)?.integer().map(|it| it as u32)
    }

    /// The `bytes` that a constant operand has `inside` bytes on.
    pub(super) fn constant(
        &mut self,
        operand: &Operand,
        inside: u32,
        bytes: u32,
        is_signed: bool,
    ) -> Option<Source> {
        let is_launch = operand.bank() == Some(0);
        let Some(offset) = operand.fixed_offset().map(|it| (it as u32).wrapping_add(inside)) else {
            let (index, offset) = self.address(operand)?;
            let start = if is_launch { Input::Table(Table::Arguments) } else { Input::Constant };
            let (address, load) =
                (self.out.add(index, start), Op::Load { bytes: bytes as u8, is_signed });
            return Some(self.out.step(load, [address, offset.wrapping_add(inside).into()]));
        };
        let word = match operand.bank() {
            Some(0) => self.bank.word(offset & !3),
            Some(2) => self.bank.literal(offset & !3),
            _ => Input::Constant.into(),
        };
        let field = [word, (offset % 4 * 8).into(), (8 * bytes).into()];
        Some(if bytes < 4 { self.out.step(Op::Extract { is_signed }, field) } else { word })
    }

    /// The low word of an address: the sum of its registers, and its number.
    pub(super) fn address(&mut self, operand: &Operand) -> Option<(Source, u32)> {
        const SCALES: [(Modifier, u32); 3] =
            [(Modifier::Times4, 4), (Modifier::Times8, 8), (Modifier::Times16, 16)];
        let mut sum = Source::ZERO;
        for term in operand.address() {
            let Some(register) = register(term) else { continue };
            let scale = SCALES.iter().find(|it| term.modifiers.has(it.0)).map_or(1, |it| it.1);
            let scaled = self.out.multiply(Source::Register(register), scale);
            sum = self.out.add(sum, scaled);
        }
        Some((sum, operand.displacement()? as u32))
    }

    pub(super) fn predicate(&mut self, at: usize) -> Option<Source> {
        let operand = *self.predicates.get(at)?;
        let mask = register(&operand.terms()[0]).map_or(Source::TRUE, Source::Register);
        Some(if operand.has(Modifier::Inverted) { self.out.not(mask) } else { mask })
    }

    /// The predicate at a place among those that follow the sources.
    pub(super) fn trailing(&mut self, at: usize) -> Option<Source> {
        self.predicate(self.leading + at)
    }

    /// Gives a predicate its value, unless it is `PT` or is not there.
    pub(super) fn set_predicate(&mut self, at: usize, mask: impl FnOnce(&mut Lowered) -> Source) {
        if let Some(predicate) = self.predicates.get(at).and_then(|it| register(&it.terms()[0])) {
            let mask = mask(self.out);
            self.out.write(predicate, &[mask]);
        }
    }

    pub(super) fn result(&self) -> Option<Register> {
        self.values.first()?.register()?.registers().next()
    }

    /// Gives the first value these words, unless it is `RZ`.
    pub(super) fn set(&mut self, words: &[Source]) -> Option<()> {
        if let Some(first) = self.result() {
            self.out.write(first, words);
        }
        Some(())
    }

    /// Gives it the result of one step.
    pub(super) fn set_to<const N: usize>(&mut self, op: Op, sources: [Source; N]) -> Option<()> {
        let result = self.out.step(op, sources);
        self.set(&[result])
    }
}
