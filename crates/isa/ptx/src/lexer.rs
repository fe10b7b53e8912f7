//! The typed pieces of an instruction's text.

use isascope_model::{Piece, piece_len};

use crate::cursor::is_name_byte;

/// Splits text into typed pieces. By convention a register's name starts with `%`.
pub(crate) fn lex(text: &str, emit: &mut dyn FnMut(Piece, &str)) {
    let (mut rest, mut has_opcode) = (text, false);
    while let Some(&first) = rest.as_bytes().first() {
        let (piece, len) = match first {
            b'@' if !has_opcode => (Piece::Guard, piece_len(rest, |byte| byte != b' ')),
            b' ' if !has_opcode => (Piece::Punctuation, 1),
            _ if !has_opcode => {
                (Piece::Opcode, piece_len(rest, |byte| !matches!(byte, b' ' | b'.')))
            }
            b'.' => (Piece::Modifier, piece_len(rest, |byte| is_name_byte(byte) || byte == b':')),
            b'0'..=b'9' => {
                (Piece::Number, piece_len(rest, |byte| is_name_byte(byte) || byte == b'.'))
            }
            b'%' => match &rest.as_bytes()[..piece_len(rest, is_name_byte)] {
                name @ [_, b'p', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => {
                    (Piece::Predicate, name.len())
                }
                name => (Piece::Register, name.len()),
            },
            _ if is_name_byte(first) => (Piece::Name, piece_len(rest, is_name_byte)),
            _ => (
                Piece::Punctuation,
                piece_len(rest, |byte| !is_name_byte(byte) && !matches!(byte, b'.' | b'%')),
            ),
        };
        has_opcode |= piece == Piece::Opcode;
        let (head, tail) = rest.split_at(len);
        emit(piece, head);
        rest = tail;
    }
}
