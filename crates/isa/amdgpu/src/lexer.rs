//! The typed pieces of an instruction's text.

use isascope_amdgpu_decode::register;
use isascope_model::{Direction, Piece, RegisterFile};

/// Splits text into typed pieces.
pub(crate) fn lex(text: &str, emit: &mut dyn FnMut(Piece, &str)) {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte);
    let (mut rest, mut wants_opcode) = (text, true);
    while let Some(&first) = rest.as_bytes().first() {
        let mut len = rest.bytes().take_while(|&byte| is_word(byte) == is_word(first)).count();
        if matches!(&rest[..len], "v" | "s" | "a" | "ttmp") && rest[len..].starts_with('[') {
            len = rest.find(']').map_or(len, |close| close + 1);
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
        wants_opcode = piece == Piece::Punctuation && (wants_opcode || head.contains("::"));
        emit(piece, head);
        rest = tail;
    }
}
