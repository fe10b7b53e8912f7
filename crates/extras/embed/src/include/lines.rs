//! Lines as a C preprocessor sees them: a comment, a raw string or a backslash can continue one.

use std::ops::Range;

use memchr::{memchr, memmem};

/// The longest delimiter of a raw string in C++.
const MAX_DELIMITER_BYTES: usize = 16;

/// The span of each line, without its LF.
pub(super) fn spans(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let last_comment_end = memmem::rfind(text, b"*/").unwrap_or(0);
    let from = move |start| {
        (start < text.len()).then(|| start..end_of_line(text, start, last_comment_end))
    };
    std::iter::successors(from(0), move |line| from(line.end + 1))
}

/// A `/*` after the last `*/` is no comment, but something like a glob.
fn end_of_line(text: &[u8], start: usize, last_comment_end: usize) -> usize {
    // To AMD's assembler, this line is a comment.
    if text[start..].iter().find(|byte| !b" \t".contains(byte)) == Some(&b';') {
        return memchr(b'\n', &text[start..]).map_or(text.len(), |len| start + len);
    }
    let (mut at, mut quote, mut in_comment) = (start, None, false);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        at += match rest {
            [b'\n', ..] => return at,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', b'\n', ..] => 2,
            [byte, ..] if !is_special(byte) => {
                rest.iter().position(is_special).unwrap_or(rest.len())
            }
            _ if in_comment => 1,
            [b'\\', b'\\' | b'"' | b'\'', ..] if quote.is_some() => 2,
            [byte, ..] if quote.is_some() => {
                quote.take_if(|quote| quote == byte);
                1
            }
            [b'/', b'/', ..] => {
                in_comment = true;
                2
            }
            [b'/', b'*', comment @ ..] if at + 2 <= last_comment_end => {
                memmem::find(comment, b"*/").map_or(2, |len| len + 4)
            }
            [b'R', b'"', raw @ ..] => raw_string_len(raw).map_or(1, |len| len + 2),
            // In `1'000` it separates digits.
            [b'\'', ..] if text[..at].last().is_some_and(u8::is_ascii_hexdigit) => 1,
            [byte @ (b'"' | b'\''), ..] => {
                quote = Some(*byte);
                1
            }
            _ => 1,
        };
    }
    text.len()
}

/// Whether a byte can start or end a line, a comment or a literal.
fn is_special(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\\' | b'"' | b'\'' | b'/' | b'R')
}

/// The length of `tag(…)tag"`. One that is not closed takes all the rest, as in a compiler.
fn raw_string_len(raw: &[u8]) -> Option<usize> {
    let mut start = raw.iter().take(MAX_DELIMITER_BYTES + 1);
    let tag_len = start.position(|byte| b"()\\\"".contains(byte) || byte.is_ascii_whitespace())?;
    let (tag, body) = raw.split_at(tag_len);
    let end = [b")", tag, b"\""].concat();
    let len = memmem::find(body.strip_prefix(b"(")?, &end);
    Some(len.map_or(raw.len(), |len| tag_len + 1 + len + end.len()))
}
