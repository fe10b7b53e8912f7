//! An instruction's operands: where they end, their text, and the names in them.

use crate::cursor::{Cursor, UNCLOSED_COMMENT, is_name_byte};
use crate::error::Fault;

/// Steps to the `;` if the operands are laid out as [`write`] would, as most of a compiler's are.
/// It looks at each pair of neighbouring bytes, with no branch that depends on them.
#[inline]
pub(crate) fn skip_if_tidy(cursor: &mut Cursor<'_>) -> bool {
    const WORD: u8 = 1;
    const COMMA: u8 = 2;
    const SPACE: u8 = 4;
    const OPEN: u8 = 8;
    const CLOSE: u8 = 16;
    const SIGN: u8 = 32;
    const SIGIL: u8 = 64;
    const OTHER: u8 = 128;
    const VALUE: u8 = WORD | OPEN | SIGN | SIGIL;
    /// For each byte: its kind, the kinds that may follow it, and what it adds to the depth.
    const BYTES: [(u8, u8, i8); 256] = {
        let (mut table, mut byte) = ([(OTHER, 0, 0); 256], 0u8);
        while byte < 128 {
            table[byte as usize] = match byte {
                b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'.' => {
                    (WORD, WORD | COMMA | CLOSE | SIGN, 0)
                }
                b',' => (COMMA, SPACE, 0),
                b' ' => (SPACE, VALUE, 0),
                b'[' | b'{' | b'(' => (OPEN, VALUE, 1),
                b']' | b'}' | b')' => (CLOSE, COMMA | CLOSE, -1),
                b'+' | b'-' | b'|' | b'!' => (SIGN, VALUE, 0),
                b'%' => (SIGIL, WORD, 0),
                _ => (OTHER, 0, 0),
            };
            byte += 1;
        }
        table
    };
    let (mut allowed, mut misfits, mut depth) = (VALUE, 0, 0isize);
    for (len, &byte) in cursor.rest().iter().enumerate() {
        if byte == b';' {
            let is_tidy = misfits == 0 && depth == 0;
            cursor.at += if is_tidy { len } else { 0 };
            return is_tidy;
        }
        let (kind, next, step) = BYTES[usize::from(byte)];
        (misfits, allowed, depth) = (misfits | kind & !allowed, next, depth + isize::from(step));
    }
    false
}

/// Steps to the `;` that ends the operands. Two values with nothing between them mean that a `;`
/// or a `,` is missing. Besides brackets, the `closers` end a value.
pub(crate) fn skip(cursor: &mut Cursor<'_>, closers: &[u8]) -> Result<(), Fault> {
    let (mut depth, mut is_after_value, mut last) = (0usize, false, cursor.at);
    while let Some(byte) = cursor.peek() {
        match byte {
            b';' if depth == 0 => return Ok(()),
            b';' => return Err(cursor.fault("a bracket is still open at the `;`")),
            b')' | b']' | b'}' if depth == 0 => return Err(no_end(last)),
            b')' | b']' | b'}' => (depth, is_after_value) = (depth - 1, true),
            b'(' | b'[' | b'{' => (depth, is_after_value) = (depth + 1, false),
            b'@' | b'"' | b'#' => return Err(no_end(last)),
            b'/' if cursor.rest().starts_with(b"/*") => return Err(cursor.fault(UNCLOSED_COMMENT)),
            // Alone, `%` is the remainder of a division.
            b'%' if !cursor.rest().get(1).copied().is_some_and(is_name_byte) => {
                is_after_value = false;
            }
            _ if is_name_byte(byte) || byte == b'%' || byte == b'.' => {
                // A suffix may follow a bracket, as in `[%rd1].unified`.
                if is_after_value && !(byte == b'.' && cursor.at == last + 1) {
                    return Err(no_end(last));
                }
                cursor.dotted_word();
                (is_after_value, last) = (true, cursor.at - 1);
                continue;
            }
            b'!'..=b'~' => is_after_value = closers.contains(&byte),
            _ => return Err(cursor.expected("an operand")),
        }
        last = cursor.at;
        cursor.at += 1;
    }
    Err(no_end(last))
}

pub(crate) fn no_end(at: usize) -> Fault {
    Fault::new(at, "a `;` or `,` is missing at the end of a statement or operand")
}

/// Appends checked operands on one line, with a space after each comma and no other blanks.
pub(crate) fn write(operands: &[u8], out: &mut Vec<u8>) {
    let mut cursor = Cursor { text: operands, at: 0 };
    while let Some(byte) = cursor.peek() {
        out.push(byte);
        if byte == b',' {
            out.push(b' ');
        }
        cursor.at += 1;
    }
}

/// A name among the operands, which may be that of a register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'text> {
    pub(crate) name: &'text [u8],
    /// What follows its dot, such as the `x` of `%v.x`.
    pub(crate) selector: &'text [u8],
    /// The index of the operand that it is in.
    pub(crate) operand: usize,
    /// Which of the instruction's names it is, from 1. That of a guard is 0.
    pub(crate) position: u32,
    /// Whether it stands in square brackets.
    pub(crate) is_address: bool,
}

/// The names in checked operands, in order.
pub(crate) fn names(operands: &[u8]) -> impl Iterator<Item = Name<'_>> {
    let mut cursor = Cursor { text: operands, at: 0 };
    let (mut operand, mut position, mut depth, mut address_depth) = (0, 0, 0usize, 0usize);
    std::iter::from_fn(move || {
        loop {
            match cursor.peek()? {
                b'0'..=b'9' | b'.' => {
                    cursor.dotted_word();
                    continue;
                }
                byte if is_name_byte(byte) || byte == b'%' => {
                    let name = cursor.word();
                    let selector = match cursor.rest() {
                        [b'.', ..] => &cursor.dotted_word()[1..],
                        _ => &[],
                    };
                    // `_` stands for a result that is thrown away.
                    if name == b"_" || name == b"%" {
                        continue;
                    }
                    position += 1;
                    let is_address = address_depth > 0;
                    return Some(Name { name, selector, operand, position, is_address });
                }
                b',' if depth == 0 => operand += 1,
                b'[' => (depth, address_depth) = (depth + 1, address_depth + 1),
                b'(' | b'{' => depth += 1,
                byte @ (b')' | b']' | b'}') => {
                    depth = depth.saturating_sub(1);
                    address_depth = address_depth.saturating_sub(usize::from(byte == b']'));
                }
                _ => {}
            }
            cursor.at += 1;
        }
    })
}
