//! Splits the tables' text. Its pieces are so short that a plain loop beats the library's searches.

/// As `str::split_once`, at an ASCII byte.
#[inline]
pub(crate) fn split_once(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}

/// As `str::split`, at an ASCII byte.
#[inline]
pub(crate) fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let (cell, after) =
            split_once(text, separator).map_or((text, None), |(cell, after)| (cell, Some(after)));
        rest = after;
        Some(cell)
    })
}
