//! Text with LF line ends.

use std::borrow::Cow;

/// The text of a file, with LF for every line end. A byte that is not UTF-8 is read as Latin-1, as Graphviz does.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().copied().map(char::from));
        }
        text.into()
    });
    match memchr::memchr(b'\r', bytes) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        None => text,
    }
}

/// How many line ends `text` has.
pub fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// Each line with its offset, and without its end. The text after the last LF is a line even if it is empty.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).map(move |end| {
        let start = std::mem::replace(&mut next, end + 1);
        (start, &text[start..end])
    })
}
