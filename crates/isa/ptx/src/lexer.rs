//! The typed pieces of an instruction's text.

use isascope_model::Piece;

use crate::cursor::is_name_byte;

/// Splits text into typed pieces. By convention a register's name starts with `%`.
pub(crate) fn lex(text: &str, emit: &mut dyn FnMut(Piece, &str)) {
    let (mut rest, mut has_opcode) = (text, false);
    while let Some(&first) = rest.as_bytes().first() {
        let run = |continues: fn(u8) -> bool| {
            1 + rest.bytes().skip(1).take_while(|&byte| continues(byte)).count()
        };
        let (piece, len) = match first {
            b'@' if !has_opcode => (Piece::Guard, run(|byte| byte != b' ')),
            b' ' if !has_opcode => (Piece::Punctuation, 1),
            _ if !has_opcode => (Piece::Opcode, run(|byte| !b" .".contains(&byte))),
            b'.' => (Piece::Modifier, run(|byte| is_name_byte(byte) || byte == b':')),
            b'0'..=b'9' => (Piece::Number, run(|byte| is_name_byte(byte) || byte == b'.')),
            b'%' => match &rest[..run(is_name_byte)] {
                name if name.trim_end_matches(|c: char| c.is_ascii_digit()) == "%p" => {
                    (Piece::Predicate, name.len())
                }
                name => (Piece::Register, name.len()),
            },
            _ if is_name_byte(first) => (Piece::Name, run(is_name_byte)),
            _ => (Piece::Punctuation, run(|byte| !is_name_byte(byte) && !b".%".contains(&byte))),
        };
        has_opcode |= piece == Piece::Opcode;
        let (head, tail) = rest.split_at(len);
        emit(piece, head);
        rest = tail;
    }
}
