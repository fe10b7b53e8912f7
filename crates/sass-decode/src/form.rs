//! One way to read an opcode: the words it covers, their text, and their register accesses.
//!
//! `docs/decoder.md` describes the lines that a form is written in.

use isascope_model::{Access, Direction, RegisterFile};

use crate::bits::Pattern;
use crate::choice::{Choice, field_index};
use crate::field::{Field, Format};
use crate::word::{IDLE_SCHEDULE, SCHEDULE_MASK};

/// The predicates of a file, not counting the constant one.
const PREDICATES: u16 = 7;

/// Literal text, then perhaps a field.
#[derive(Clone, Copy, Debug)]
struct Piece {
    literal: &'static str,
    field: Option<u8>,
}

/// A range of a form's pieces.
type Phrase = (u32, u32);

/// How many registers are read and written, counting from the one that a field names.
#[derive(Clone, Copy, Debug)]
struct Widths {
    read: u16,
    written: u16,
}

/// The operand `PR` or `UPR`: the predicates that a mask picks.
#[derive(Clone, Copy, Debug)]
struct PredicateSet {
    file: RegisterFile,
    direction: Direction,
    /// The field that holds the mask; `None` if it is known only at run time.
    mask: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Form {
    fixed: Pattern,
    exceptions: Vec<Pattern>,
    conditions: Vec<Choice<bool>>,
    fields: Vec<Field>,
    text: Vec<Choice<Phrase>>,
    pieces: Vec<Piece>,
    /// `None` when nothing is known about the form's accesses.
    uses: Option<Vec<(usize, Choice<Option<Widths>>)>>,
    predicate_set: Option<PredicateSet>,
    /// The scheduling bits that the vendor's printer looks at; `None` if it always adds a space.
    spacing_mask: Option<u128>,
}

impl Form {
    /// Parses a form from what follows the word `form`.
    pub fn parse(source: &'static str) -> Option<Form> {
        let mut lines = source.lines();
        let mut form = Form {
            fixed: Pattern::parse(lines.next()?)?,
            exceptions: Vec::new(),
            conditions: Vec::new(),
            fields: Vec::new(),
            text: Vec::new(),
            pieces: Vec::new(),
            uses: None,
            predicate_set: None,
            spacing_mask: Some(SCHEDULE_MASK),
        };
        for line in lines.filter(|line| !line.is_empty()) {
            let line = line.trim_start();
            let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
            match keyword {
                "fields" => form.parse_fields(rest)?,
                "text" => form.parse_text(rest)?,
                "need" => form.parse_condition(bracketed(rest))?,
                "except" => form.exceptions.push(Pattern::parse(rest)?),
                "uses" => form.parse_uses(rest)?,
                "reads" => form.parse_predicate_set(rest, Direction::Read)?,
                "writes" => form.parse_predicate_set(rest, Direction::Write)?,
                "ignores" => form.spacing_mask = Some(SCHEDULE_MASK & !Pattern::parse(rest)?.mask),
                "spaced" => form.spacing_mask = None,
                _ => return None,
            }
        }
        Some(form)
    }

    fn parse_fields(&mut self, list: &str) -> Option<()> {
        for item in list.split_ascii_whitespace() {
            let (name, field) = item.split_once('=')?;
            (field_index(name)? == self.fields.len()).then_some(())?;
            self.fields.push(Field::parse(field)?);
        }
        Some(())
    }

    fn parse_text(&mut self, line: &'static str) -> Option<()> {
        for part in line.split(['<', '>']).filter(|part| !part.is_empty()) {
            if part.contains('#') {
                self.parse_condition(part)?;
            }
            let (fields, pieces) = (&self.fields, &mut self.pieces);
            let phrase = |entry: Option<_>| parse_phrase(entry.unwrap_or(""), fields.len(), pieces);
            self.text.push(Choice::parse(part, fields, phrase)?);
        }
        Some(())
    }

    fn parse_condition(&mut self, choice: &'static str) -> Option<()> {
        let condition = Choice::parse(choice, &self.fields, |entry| Some(entry.is_some()))?;
        self.conditions.push(condition);
        Some(())
    }

    fn parse_uses(&mut self, list: &'static str) -> Option<()> {
        let mut uses = Vec::new();
        for item in list.split(", ").filter(|item| !item.is_empty()) {
            let (name, choice) = item.split_once(' ')?;
            let field = field_index(name).filter(|&field| field < self.fields.len())?;
            let widths = |entry: Option<_>| entry.map_or(Some(None), |e| parse_widths(e).map(Some));
            uses.push((field, Choice::parse(bracketed(choice), &self.fields, widths)?));
        }
        self.uses = Some(uses);
        Some(())
    }

    fn parse_predicate_set(&mut self, text: &str, direction: Direction) -> Option<()> {
        let (name, mask) = text.split_once(' ')?;
        let file = if name == "UPR" { RegisterFile::UP } else { RegisterFile::P };
        let mask = field_index(mask).filter(|&field| field < self.fields.len());
        self.predicate_set = Some(PredicateSet { file, direction, mask });
        Some(())
    }

    #[inline]
    pub fn covers(&self, word: u128) -> bool {
        self.fixed.matches(word)
            && self.conditions.iter().all(|condition| *condition.pick(word))
            && !self.exceptions.iter().any(|pattern| pattern.matches(word))
    }

    pub fn write_text(&self, word: u128, offset: u64, out: &mut Vec<u8>) {
        for choice in &self.text {
            let &(start, end) = choice.pick(word);
            for piece in &self.pieces[start as usize..end as usize] {
                out.extend_from_slice(piece.literal.as_bytes());
                if let Some(field) = piece.field {
                    self.fields[usize::from(field)].write(word, offset, out);
                }
            }
        }
    }

    pub fn terminator(&self, word: u128) -> &'static str {
        match self.spacing_mask {
            Some(mask) if (word ^ IDLE_SCHEDULE) & mask == 0 => ";",
            _ => " ;",
        }
    }

    pub fn target(&self, word: u128, offset: u64) -> Option<i64> {
        let field = self.fields.iter().find(|field| field.format == Format::Relative)?;
        Some(field.value(word, offset))
    }

    pub fn accesses(&self, word: u128, out: &mut Vec<Access>) -> Option<()> {
        for (field, widths) in self.uses.as_ref()? {
            let Some((file, first)) = self.fields[*field].register(word) else {
                continue;
            };
            let Widths { read, written } = (*widths.pick(word))?;
            for (count, direction) in [(read, Direction::Read), (written, Direction::Write)] {
                if count > 0 {
                    out.push(Access { file, first, count, direction });
                }
            }
        }
        if let Some(PredicateSet { file, direction, mask }) = self.predicate_set {
            let picked = mask.map_or(-1, |field| self.fields[field].value(word, 0));
            for first in (0..PREDICATES).filter(|number| picked >> number & 1 == 1) {
                // Under an unknown mask, any predicate may keep its value.
                if mask.is_none() && direction == Direction::Write {
                    out.push(Access { file, first, count: 1, direction: Direction::Read });
                }
                out.push(Access { file, first, count: 1, direction });
            }
        }
        Some(())
    }
}

fn bracketed(text: &str) -> &str {
    text.trim_start_matches('<').trim_end_matches('>')
}

/// Parses text in which `$a` stands for a field.
fn parse_phrase(mut text: &'static str, fields: usize, pieces: &mut Vec<Piece>) -> Option<Phrase> {
    let start = pieces.len() as u32;
    while let Some((literal, rest)) = text.split_once('$') {
        let (name, rest) = rest.split_at_checked(1)?;
        let field = field_index(name).filter(|&field| field < fields)?;
        pieces.push(Piece { literal, field: Some(field as u8) });
        text = rest;
    }
    if !text.is_empty() {
        pieces.push(Piece { literal: text, field: None });
    }
    Some((start, pieces.len() as u32))
}

/// Parses `r2`, `w4`, `r1w1`, or `-` for neither.
fn parse_widths(text: &str) -> Option<Widths> {
    let (read, written) = text.split_once('w').unwrap_or((text, "0"));
    let read = match read {
        "" | "-" => 0,
        _ => read.strip_prefix('r')?.parse().ok()?,
    };
    Some(Widths { read, written: written.parse().ok()? })
}
