//! The typed pieces of an instruction's text.

use isascope_amdgpu_decode::register;
use isascope_model::{Access, Direction, Piece, RegisterFile, piece_len};

/// Splits text into typed pieces.
pub(crate) fn lex(text: &str, emit: &mut dyn FnMut(Piece, &str)) {
    lex_with_registers(text, |piece, word, _| emit(piece, word));
}

/// The same, with the registers that each piece names.
#[inline]
pub(crate) fn lex_with_registers(text: &str, mut emit: impl FnMut(Piece, &str, Option<Access>)) {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
    let (mut rest, mut wants_opcode) = (text, true);
    while let Some(&first) = rest.as_bytes().first() {
        let mut len = match is_word(first) {
            true => piece_len(rest, is_word),
            false => piece_len(rest, |byte| !is_word(byte)),
        };
        if let [b'v' | b's' | b'a', b'[', ..] | [b't', b't', b'm', b'p', b'[', ..] = rest.as_bytes()
        {
            len = rest.bytes().position(|byte| byte == b']').map_or(len, |close| close + 1);
        }
        let (head, tail) = rest.split_at(len);
        let operand = Some(head).filter(|_| is_word(first) && !wants_opcode);
        let register = operand.and_then(|operand| register::parse(operand, Direction::Read));
        let piece = match register.map(|access| access.file) {
            _ if !is_word(first) => Piece::Punctuation,
            _ if wants_opcode => Piece::Opcode,
            Some(RegisterFile::Vcc | RegisterFile::Exec | RegisterFile::Scc) => Piece::Predicate,
            Some(_) => Piece::Register,
            None if first.is_ascii_digit() => Piece::Number,
            None if tail.starts_with(':') => Piece::Modifier,
            None => Piece::Name,
        };
        let parts_halves = || head.as_bytes().windows(2).any(|pair| pair == b"::");
        wants_opcode = piece == Piece::Punctuation && (wants_opcode || parts_halves());
        emit(piece, head, register);
        rest = tail;
    }
}
