//! Finds DOT's brackets without parsing it, passing over those in strings, HTML labels and comments.

use memchr::{memchr, memmem};

/// The positions of the wanted `{`, `}` and `]` of a graph. It stops at a string or comment that is not closed.
pub(super) fn brackets(dot: &str, wanted: impl Fn(u8) -> bool) -> impl Iterator<Item = usize> {
    let bytes = dot.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let byte = *bytes.get(at)?;
            at += 1;
            match byte {
                b'"' => at += string_length(&bytes[at..])?,
                b'<' => at += html_length(&bytes[at..])?,
                b'/' if bytes.get(at) == Some(&b'*') => {
                    at += memmem::find(&bytes[at + 1..], b"*/")? + 3
                }
                b'/' if bytes.get(at) == Some(&b'/') => at += memchr(b'\n', &bytes[at..])?,
                b'#' => at += memchr(b'\n', &bytes[at..])?,
                b'{' | b'}' | b']' if wanted(byte) => return Some(at - 1),
                _ => {}
            }
        }
    })
}

/// The position of each `]` that ends a list of attributes.
pub fn attribute_list_ends(dot: &str) -> impl Iterator<Item = usize> {
    brackets(dot, |byte| byte == b']')
}

/// The length of the rest of a quoted string, with its closing quote.
pub(super) fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        match bytes.get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

fn html_length(bytes: &[u8]) -> Option<usize> {
    let mut depth = 1_usize;
    let end = bytes.iter().position(|&byte| {
        depth = depth + usize::from(byte == b'<') - usize::from(byte == b'>');
        depth == 0
    });
    end.map(|at| at + 1)
}
