//! The typed pieces of an instruction's text, from which views take their colours.

/// The part that a run of text plays in an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Piece {
    /// The predicate that decides whether it runs, such as `@!P0`.
    Guard,
    /// The opcode, without modifiers.
    Opcode,
    /// A suffix of the opcode or an operand, such as `.E` or `.reuse`.
    Modifier,
    /// A register that holds data.
    Register,
    /// A register that holds a condition.
    Predicate,
    /// A literal.
    Number,
    /// Any other word, such as `desc` or `SR_TID.X`.
    Name,
    /// Spaces, commas, brackets and signs.
    Punctuation,
}

/// Splits text into pieces that, joined, give the text back. Each front end has one.
pub type Lexer = fn(&str, &mut dyn FnMut(Piece, &str));

/// The length of the piece that a text starts with: its first byte, and those that continue it.
#[inline]
pub fn piece_len(text: &str, continues: impl Fn(u8) -> bool) -> usize {
    text.bytes().skip(1).position(|byte| !continues(byte)).map_or(text.len(), |rest| rest + 1)
}

/// Splits NVIDIA's syntax: any guard, the opcode, and then the pieces that `next` finds. That gives
/// the kind and the length of the piece that a text starts with.
#[inline]
pub fn lex_guarded(
    mut text: &str,
    mut emit: impl FnMut(Piece, &str),
    next: impl Fn(&str) -> (Piece, usize),
) {
    let mut has_opcode = false;
    while let Some(first) = text.bytes().next() {
        let (piece, len) = match first {
            _ if has_opcode => next(text),
            b'@' => (Piece::Guard, piece_len(text, |byte| byte != b' ')),
            b' ' => (Piece::Punctuation, 1),
            _ => (Piece::Opcode, piece_len(text, |byte| !matches!(byte, b' ' | b'.'))),
        };
        has_opcode |= piece == Piece::Opcode;
        emit(piece, &text[..len]);
        text = &text[len..];
    }
}
