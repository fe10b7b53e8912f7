//! Makes operands of an instruction's words. Commas and spaces outside brackets separate them.

use std::mem::take;
use std::ops::Range;

use smallvec::SmallVec;

use super::term::{Operand, OperandKind, Term};
use super::word::{Value, Word};
use crate::{Modifier, Modifiers, Piece};

/// The operands among the words of a text, without the guard and without directions.
pub fn group(text: &str, words: &[Word]) -> Vec<Operand> {
    let mut grouper = Grouper { done: Vec::with_capacity(words.len() / 2), ..Grouper::default() };
    let (mut opcodes, mut is_in_mnemonic) = (0_u8, true);
    for (at, Word { piece, span, value }) in words.iter().enumerate() {
        match (piece, *value) {
            (Piece::Opcode, _) => {
                grouper.close();
                (grouper.half, opcodes, is_in_mnemonic) = (opcodes, 1, true);
            }
            (Piece::Punctuation, _) => {
                is_in_mnemonic &= opcodes == 0;
                let next = words.get(at + 1).map(|word| word.value);
                let is_number_next = matches!(next, Some(Value::Integer(_) | Value::Float(_)));
                for (byte, at) in text.as_bytes()[span.clone()].iter().zip(span.start..) {
                    grouper.punctuate(*byte, at, is_number_next && at + 1 == span.end);
                }
            }
            _ if is_in_mnemonic => {}
            (_, Value::Suffix(modifier)) => {
                grouper.has_gap = false;
                grouper.cover(span.clone());
                grouper.terms.last_mut().into_iter().for_each(|it| it.modifiers.add(modifier));
            }
            (_, Value::Prefix(modifier)) => {
                grouper.cover(span.clone());
                grouper.prefixes.add(modifier);
            }
            (_, value) => grouper.add_term(span.clone(), value),
        }
    }
    grouper.close();
    grouper.done
}

/// The guard among the words of a text, if it has one.
pub(super) fn guard(text: &str, words: &[Word]) -> Option<Operand> {
    let Word { span, value, .. } = words.first().filter(|word| word.piece == Piece::Guard)?;
    let is_inverted = text[span.clone()].starts_with("@!");
    let name = span.start + 1 + usize::from(is_inverted)..span.end;
    let terms =
        [term(name, *value, is_inverted.then_some(Modifier::Inverted).into_iter().collect())];
    let (span, kind) = (narrow(span.clone()), OperandKind::Register);
    Some(Operand { span, kind, terms: terms.into(), half: 0, usage: None })
}

/// A listing's whole text is shorter than 4 GiB.
fn narrow(span: Range<usize>) -> Range<u32> {
    span.start as u32..span.end as u32
}

fn term(span: Range<usize>, value: Value, modifiers: Modifiers) -> Term {
    Term { span: narrow(span), value, modifiers, usage: None, read: None, written: None }
}

#[derive(Default)]
struct Grouper {
    done: Vec<Operand>,
    half: u8,
    /// The rest is of the operand that is being read.
    span: Option<Range<usize>>,
    terms: SmallVec<[Term; 1]>,
    /// What applies to its next term.
    prefixes: Modifiers,
    has_minus: bool,
    /// The first bracket that it opens.
    bracket: Option<u8>,
    depth: usize,
    /// Whether a space has followed it.
    has_gap: bool,
}

impl Grouper {
    fn cover(&mut self, span: Range<usize>) {
        if self.has_gap {
            self.close();
        }
        self.span = Some(self.span.as_ref().map_or(span.start, |own| own.start)..span.end);
    }

    fn punctuate(&mut self, byte: u8, at: usize, is_before_number: bool) {
        match byte {
            b',' if self.depth == 0 => return self.close(),
            b' ' => return self.has_gap = self.depth == 0,
            // The vendor prints `c[0x0] [0x10]` in some instructions.
            b'[' if self.bracket == Some(b'[') => self.has_gap = false,
            _ => {}
        }
        self.cover(at..at + 1);
        match byte {
            b'[' | b'{' | b'(' => {
                (self.bracket, self.depth) = (self.bracket.or(Some(byte)), self.depth + 1);
            }
            b']' | b'}' | b')' => self.depth = self.depth.saturating_sub(1),
            b'-' if is_before_number => self.has_minus = true,
            b'-' => self.prefixes.add(Modifier::Negated),
            b'|' if self.terms.is_empty() => self.prefixes.add(Modifier::Absolute),
            b'!' | b'~' => self.prefixes.add(Modifier::Inverted),
            b'+' | b',' | b':' | b'|' => {}
            _ => self.prefixes.add(Modifier::Computed),
        }
    }

    fn add_term(&mut self, span: Range<usize>, value: Value) {
        self.cover(span.clone());
        let has_minus = take(&mut self.has_minus);
        let value = match value {
            Value::Integer(number) if has_minus => Value::Integer(number.wrapping_neg()),
            Value::Float(number) if has_minus => Value::Float(-number),
            _ => value,
        };
        let span = span.start - usize::from(has_minus)..span.end;
        self.terms.push(term(span, value, take(&mut self.prefixes)));
    }

    fn close(&mut self) {
        let (span, bracket) = (self.span.take(), self.bracket.take());
        (self.prefixes, self.has_gap, self.depth) = (Modifiers::default(), false, 0);
        // Alone, `::` and `|` only separate.
        if let Some(span) = span.filter(|_| bracket.is_some() || !self.terms.is_empty()) {
            let (kind, terms) = (kind(&self.terms, bracket), take(&mut self.terms));
            self.done.push(Operand {
                span: narrow(span),
                kind,
                terms,
                half: self.half,
                usage: None,
            });
        }
    }
}

fn kind(terms: &[Term], bracket: Option<u8>) -> OperandKind {
    let Some(first) = terms.first() else { return OperandKind::List };
    match (first.value, bracket) {
        _ if first.modifiers.has(Modifier::Bank) => OperandKind::Constant,
        (Value::Keyword(_), _) => OperandKind::Modifier,
        (Value::Counter(_), _) => OperandKind::Counter,
        (_, Some(b'[')) => OperandKind::Memory,
        (_, Some(b'{')) => OperandKind::List,
        (Value::Special(_), _) => OperandKind::Special,
        // A prefix has parentheses of its own, as in `sext(v1)`.
        (_, Some(_)) if first.modifiers == Modifiers::default() => OperandKind::List,
        (Value::Integer(_) | Value::Float(_), _) => OperandKind::Immediate,
        (Value::Symbol, _) => OperandKind::Symbol,
        (Value::Label(_), _) => OperandKind::Label,
        _ if terms.len() > 1 => OperandKind::List,
        _ => OperandKind::Register,
    }
}
