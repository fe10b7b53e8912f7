//! The `text` line of a form: literal text, `$a` for a field, and lookups.

use crate::choice::{Choice, Spread, field_index};
use crate::field::Field;

/// Literal text is copied in blocks of one size, which takes no call and no loop.
const BLOCK: usize = 16;

/// Literal text, then perhaps a field, then perhaps another piece.
#[derive(Clone, Copy, Debug, Default)]
struct Piece {
    literal: [u8; BLOCK],
    len: u8,
    field: Option<u8>,
    next: Option<u16>,
}

#[derive(Debug, Default)]
pub(crate) struct Text {
    steps: Vec<Choice<Piece>>,
    /// The pieces after an entry's first.
    continuations: Vec<Piece>,
}

impl Text {
    /// Folds the fixed text between lookups into their entries: what ends in a field into the
    /// lookup before it, and the rest into the one after. So most steps write a single piece.
    pub fn parse(line: &str, fields: &[Field]) -> Option<Text> {
        let mut text = Text::default();
        let mut parts = line.split(['<', '>']);
        let mut before = parts.next()?;
        let mut entry_text = String::new();
        while let (Some(lookup), Some(fixed)) = (parts.next(), parts.next()) {
            let (after, rest) = fixed.split_at_checked(fixed.rfind('$').map_or(0, |at| at + 2))?;
            let step = Choice::parse(lookup, fields, |entry| {
                entry_text.clear();
                entry_text.extend([before, entry.unwrap_or(""), after]);
                text.parse_pieces(entry_text.as_bytes(), fields.len())
            })?;
            text.steps.push(step);
            before = rest;
        }
        if !before.is_empty() {
            let last = text.parse_pieces(before.as_bytes(), fields.len())?;
            text.steps.push(Choice::parse("", fields, |_| Some(last))?);
        }
        Some(text)
    }

    fn parse_pieces(&mut self, text: &[u8], fields: usize) -> Option<Piece> {
        let len = text.iter().take(BLOCK).take_while(|&&byte| byte != b'$').count();
        let mut piece = Piece { len: len as u8, ..Piece::default() };
        piece.literal[..len].copy_from_slice(&text[..len]);
        let mut rest = &text[len..];
        if let Some(field) = rest.strip_prefix(b"$") {
            let (name, tail) = field.split_at_checked(1)?;
            let index = field_index(str::from_utf8(name).ok()?).filter(|&index| index < fields)?;
            (piece.field, rest) = (Some(index as u8), tail);
        }
        if !rest.is_empty() {
            let next = self.parse_pieces(rest, fields)?;
            piece.next = Some(self.continuations.len().try_into().ok()?);
            self.continuations.push(next);
        }
        Some(piece)
    }

    #[inline]
    pub fn write(&self, fields: &[Field], word: u128, offset: u64, out: &mut Vec<u8>) {
        let spread = Spread::new(word);
        for step in &self.steps {
            let mut piece = step.pick(&spread);
            loop {
                crate::field::append(piece.literal, piece.len.into(), out);
                if let Some(field) = piece.field {
                    fields[usize::from(field)].write(word, offset, out);
                }
                let Some(next) = piece.next else { break };
                piece = &self.continuations[usize::from(next)];
            }
        }
    }
}
