//! The typed pieces of an instruction's text.

use isascope_model::{Piece, lex_guarded, piece_len};

use crate::cursor::is_name_byte;

/// Splits text into typed pieces. By convention a register's name starts with `%`.
pub(crate) fn lex(text: &str, emit: &mut dyn FnMut(Piece, &str)) {
    lex_guarded(text, emit, |rest| match rest.as_bytes()[0] {
        b'.' => (Piece::Modifier, piece_len(rest, |byte| is_name_byte(byte) || byte == b':')),
        b'0'..=b'9' => (Piece::Number, piece_len(rest, |byte| is_name_byte(byte) || byte == b'.')),
        b'%' => match &rest.as_bytes()[..piece_len(rest, is_name_byte)] {
            name @ [_, b'p', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => {
                (Piece::Predicate, name.len())
            }
            name => (Piece::Register, name.len()),
        },
        first if is_name_byte(first) => (Piece::Name, piece_len(rest, is_name_byte)),
        _ => (
            Piece::Punctuation,
            piece_len(rest, |byte| !is_name_byte(byte) && !matches!(byte, b'.' | b'%')),
        ),
    });
}
