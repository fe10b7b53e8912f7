//! The operands of a kernel, worked out for each instruction when it is first asked about.

use std::sync::OnceLock;

use super::group::{group, guard};
use super::syntax::Site;
use super::term::{Operand, OperandKind, Term, Usage};
use super::word::{Value, Word, merge};
use crate::{Certainty, Class, Code, Effects, InstId, Instruction, Listing, Operation, Piece};

/// The operands of each instruction of some code. Methods panic if there is no such instruction.
#[derive(Clone, Copy, Debug)]
pub struct Operands<'code> {
    listing: &'code Listing,
    effects: &'code Effects,
}

impl Code {
    /// The operands of its instructions. Nothing is read until it is asked for.
    pub fn operands(&self) -> Operands<'_> {
        Operands::new(&self.listing, &self.effects)
    }
}

impl<'code> Operands<'code> {
    /// Those of a listing, which has these effects.
    pub fn new(listing: &'code Listing, effects: &'code Effects) -> Self {
        Self { listing, effects }
    }

    /// Those of the instruction at an index, in the text's order and without its guard.
    pub fn of(self, index: impl Into<InstId>) -> &'code [Operand] {
        let index = index.into();
        let empty = || self.effects.iter().map(|_| OnceLock::new()).collect();
        self.effects.operands.get_or_init(empty)[index].get_or_init(|| self.read(index).into())
    }

    /// The same without keeping them, for one pass over a whole kernel.
    pub fn read(self, index: impl Into<InstId>) -> Vec<Operand> {
        let index = index.into();
        self.read_at(self.site(index), self.effects.at(index).certainty)
    }

    /// Those of an instruction of the padding, which has no effects.
    pub fn of_padding(self, instruction: &Instruction) -> Vec<Operand> {
        let (text, operation) = (self.listing.text(instruction), &Operation::new("", Class::Nop));
        let index = InstId::new(self.listing.code().len());
        self.read_at(
            Site { index, instruction, text, operation, accesses: &[] },
            Certainty::Unknown,
        )
    }

    fn read_at(self, site: Site<'_>, certainty: Certainty) -> Vec<Operand> {
        let mut operands = self.grouped(site);
        if let Some(syntax) = self.effects.syntax.as_ref().filter(|_| certainty == Certainty::Exact)
        {
            syntax.bind(site, &mut operands);
        }
        if !site.instruction.is_unknown {
            for (position, operand) in operands.iter_mut().enumerate() {
                operand.usage = operand.usage.or(usage(operand, position, site.operation.class));
            }
        }
        operands
    }

    /// The same without directions and true widths, which is quicker.
    pub fn unbound(self, index: impl Into<InstId>) -> Vec<Operand> {
        self.grouped(self.site(index.into()))
    }

    fn grouped(self, site: Site<'_>) -> Vec<Operand> {
        let mut operands = group(site.text, &self.words(site));
        if self.effects.syntax.as_ref().is_some_and(|syntax| !syntax.has_addresses()) {
            let bracketed = operands.iter_mut().filter(|it| it.kind == OperandKind::Memory);
            bracketed.for_each(|it| it.kind = OperandKind::List);
        }
        operands
    }

    /// The predicate under which it runs, such as `@!P0`. That is always read.
    #[inline]
    pub fn guard(self, index: InstId) -> Option<Operand> {
        self.listing.text_bytes(&self.listing.code()[index]).starts_with(b"@").then_some(())?;
        let mut guard = guard(self.site(index).text, &self.words(self.site(index)))?;
        let predicate = &mut guard.terms[0];
        predicate.read = predicate.register();
        (predicate.usage, guard.usage) = (Some(Usage::READ), Some(Usage::READ));
        Some(guard)
    }

    fn words(self, site: Site<'_>) -> Vec<Word> {
        const USUAL_WORDS: usize = 16;
        let mut words = Vec::with_capacity(USUAL_WORDS);
        self.add_words(site, &mut words);
        words
    }

    /// Replaces `words` with the typed words that its guard, opcode and operands are made of.
    pub fn read_words(self, index: InstId, words: &mut Vec<Word>) {
        words.clear();
        self.add_words(self.site(index), words);
    }

    fn add_words(self, site: Site<'_>, words: &mut Vec<Word>) {
        let Some(syntax) = &self.effects.syntax else { return };
        syntax.words(site, words);
        if let Some(offset) = site.instruction.target {
            let label = self.listing.text_before_target(site.instruction).len()..site.text.len();
            merge(words, label, Piece::Name, Value::Label(offset));
        }
    }

    fn site(self, index: InstId) -> Site<'code> {
        let (instruction, effect) = (&self.listing.code()[index], self.effects.at(index));
        let text = self.listing.text(instruction);
        Site { index, instruction, text, operation: effect.operation, accesses: effect.accesses }
    }
}

/// What follows from an operand's kind and its registers, where the front end has not said more.
fn usage(operand: &Operand, position: usize, class: Class) -> Option<Usage> {
    let of_term = |term: &Term| match term.value {
        Value::Register(_) | Value::Zero | Value::True | Value::OtherRegister => term.usage,
        _ => Some(Usage::READ),
    };
    match (operand.kind, class) {
        (OperandKind::Register | OperandKind::List, _) => {
            operand.terms.iter().map(of_term).try_fold(Usage::default(), |all, own| {
                let Usage { is_read, is_written } = own?;
                Some(Usage {
                    is_read: all.is_read | is_read,
                    is_written: all.is_written | is_written,
                })
            })
        }
        (OperandKind::Memory, Class::Load) | (OperandKind::Counter, Class::Sync) => {
            Some(Usage::READ)
        }
        (OperandKind::Memory, Class::Store) => Some(Usage::WRITE),
        (OperandKind::Memory, Class::Atomic) => Some(Usage { is_read: true, is_written: true }),
        (OperandKind::Memory | OperandKind::Counter, _) => None,
        // Results come first, and a few of the hardware's registers can be set.
        (OperandKind::Special, _) if position == 0 => None,
        (OperandKind::Modifier, _) => Some(Usage::default()),
        _ => Some(Usage::READ),
    }
}
