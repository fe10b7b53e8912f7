//! LLVM's text, cut into the pieces that fields stand for.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use crate::llvm::Answer;

/// The text of a piece that LLVM has put a comment on, to say that it is invalid.
pub const ILLEGAL: &str = "?";

/// Names a piece: an operand's place, or the hash of a modifier's name.
pub type Key = u64;

const MAX_OPERANDS: u64 = 64;

#[derive(Clone)]
pub struct Piece {
    pub key: Key,
    /// A modifier's includes the space before it.
    range: Range<usize>,
}

impl Piece {
    pub fn is_operand(&self) -> bool {
        self.key < MAX_OPERANDS
    }
}

#[derive(Clone)]
pub struct Reading {
    pub answer: Answer,
    /// The text, with [`ILLEGAL`] for each comment.
    pub text: String,
    pub pieces: Vec<Piece>,
    /// The same for all the words that one form could cover.
    pub identity: u64,
    pub is_legal: bool,
    mnemonic_len: usize,
}

impl Reading {
    /// With `is_one_piece`, all that follows the mnemonic is one piece.
    pub fn new(answer: Answer, opcode: u32, is_one_piece: bool) -> Option<Self> {
        let mut text = str::from_utf8(answer.text()).ok()?.to_owned();
        if !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return None;
        }
        while let Some(start) = text.find("/*") {
            text.replace_range(start..start + text[start..].find("*/")? + 2, ILLEGAL);
        }
        let (mnemonic_len, is_legal) =
            (text.find(' ').unwrap_or(text.len()), !text.contains(ILLEGAL));
        let mut reading = Self {
            answer,
            text,
            pieces: Vec::with_capacity(12),
            identity: 0,
            is_legal,
            mnemonic_len,
        };
        if !is_one_piece {
            reading.cut();
        } else if mnemonic_len < reading.text.len() {
            reading.pieces.push(Piece { key: key("all"), range: mnemonic_len..reading.text.len() });
        }
        // An image instruction has an opcode for each width of its operands.
        let kind =
            if reading.mnemonic().starts_with("image_") { reading.answer.size } else { opcode };
        let operands = reading.pieces.iter().filter(|piece| piece.is_operand()).count();
        reading.identity = FxBuildHasher.hash_one((kind, reading.mnemonic(), operands));
        Some(reading)
    }

    fn cut(&mut self) {
        let bytes = self.text.as_bytes();
        let (mut start, mut depth, mut operands) = (None, 0, 0);
        for at in self.mnemonic_len..=bytes.len() {
            match (bytes.get(at), start) {
                (Some(b' ' | b',') | None, Some(from)) if depth == 0 => {
                    self.pieces.push(Piece { key: 0, range: from..at });
                    start = None;
                    if bytes.get(at) == Some(&b',') {
                        operands = self.pieces.len() + 1;
                    }
                }
                (Some(b' ' | b',') | None, _) => {}
                // The registers of a list are operands of their own.
                (Some(_), None) => start = Some(at),
                (Some(b'(' | b'['), _) => depth += 1,
                (Some(b')' | b']'), _) if depth > 0 => depth -= 1,
                _ => {}
            }
        }
        let has_registers = self.answer.registers().iter().any(|register| !register.is_implicit());
        let is_number = |piece: &Piece| {
            let text = &bytes[piece.range.clone()];
            !text[0].is_ascii_alphabetic() || text.starts_with(b"lit64(")
        };
        if operands == 0 && (has_registers || self.pieces.first().is_some_and(is_number)) {
            operands = 1;
        }
        // The second half of a dual instruction has a comma too, so it is among the operands.
        let mut lanes = None;
        for (index, piece) in self.pieces.iter_mut().enumerate() {
            if index < operands {
                piece.key = index as Key;
                continue;
            }
            piece.range.start -= 1;
            let name = modifier_name(&self.text[piece.range.clone()]);
            piece.key = key(name);
            lanes = lanes.or((name == "dpp8").then_some(index));
        }
        if let Some(index) = lanes {
            // Its 24 bits make two dictionaries, of four lanes each.
            let whole = self.pieces[index].range.clone();
            let middle = whole.end - ",4,5,6,7]".len();
            self.pieces[index].range.end = middle;
            self.pieces
                .insert(index + 1, Piece { key: key("dpp8_high"), range: middle..whole.end });
        }
    }

    pub fn mnemonic(&self) -> &str {
        &self.text[..self.mnemonic_len]
    }

    /// The text of a piece. That of a modifier that is left out is empty.
    pub fn piece(&self, key: Key) -> &str {
        match self.pieces.iter().find(|piece| piece.key == key) {
            Some(piece) if !self.is_legal && self.text[piece.range.clone()].contains(ILLEGAL) => {
                ILLEGAL
            }
            Some(piece) => &self.text[piece.range.clone()],
            None => "",
        }
    }

    /// What the tables call the piece at an index, and the text between it and the one before.
    pub fn describe(&self, index: usize) -> (&str, &str) {
        let piece = &self.pieces[index];
        let end_before =
            index.checked_sub(1).map_or(self.mnemonic_len, |before| self.pieces[before].range.end);
        match piece.key {
            _ if piece.is_operand() => ("", &self.text[end_before..piece.range.start]),
            known if known == key("all") => ("all", ""),
            known if known == key("dpp8_high") => ("dpp8_high", ""),
            _ => (modifier_name(&self.text[piece.range.clone()]), ""),
        }
    }

    /// The keys of the pieces that differ in another reading.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Key> + 'a {
        let only_there = other.pieces.iter().filter(|piece| self.piece(piece.key).is_empty());
        let changed =
            self.pieces.iter().filter(|piece| self.piece(piece.key) != other.piece(piece.key));
        changed.chain(only_there).map(|piece| piece.key)
    }
}

fn key(name: &str) -> Key {
    FxBuildHasher.hash_one(name) | 1 << 63
}

/// Modifiers that are values of one field have the name of that field.
fn modifier_name(text: &str) -> &str {
    match text.trim_start().split([':', '(']).next().unwrap_or_default() {
        "mul" | "div" => "omod",
        "row_mask" => "row_mask",
        "quad_perm" | ILLEGAL => "dpp",
        name if name.starts_with("row_") || name.starts_with("wave_") => "dpp",
        name => name,
    }
}
