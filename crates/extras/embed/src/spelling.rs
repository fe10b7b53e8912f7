//! Bytes as source text, by table look-up.

use std::io::{self, Write};
use std::iter;

/// Text is copied eight bytes at a time, however few of them count.
const CELL_BYTES: usize = 8;
/// Text is written in blocks of about this size, which stay in the processor's cache.
const BLOCK_BYTES: usize = 256 << 10;
/// So many cells, with a line's start and end, fill less than 256 bytes.
const RUN_BYTES: usize = 16;
/// Keeps a literal's pieces far below the 16,380 bytes that MSVC takes.
const STRING_LINE_BYTES: usize = 256;

/// Room for a cell at any offset that a `u8` can hold, so that no store needs a bounds check.
type Window = [u8; 256 + CELL_BYTES];

#[derive(Clone, Copy)]
struct Cell {
    text: [u8; CELL_BYTES],
    len: u8,
}

impl Cell {
    fn new(text: &str) -> Self {
        let mut cell = Self { text: [0; CELL_BYTES], len: text.len() as u8 };
        cell.text[..text.len()].copy_from_slice(text.as_bytes());
        cell
    }

    /// Returns the offset after the text.
    #[inline]
    fn put(self, window: &mut Window, at: u8) -> u8 {
        window[usize::from(at)..][..CELL_BYTES].copy_from_slice(&self.text);
        at + self.len
    }
}

/// Writes bytes as lines of text, with a fixed spelling for each value.
pub struct Speller {
    /// The cells of the byte values, in two tables that a byte indexes directly.
    texts: [[u8; CELL_BYTES]; 256],
    lens: [u8; 256],
    line_start: Cell,
    line_end: Cell,
    block: Box<[u8]>,
}

impl Speller {
    /// A speller whose lines start and end with the given text.
    ///
    /// # Panics
    ///
    /// If either of those, or any spelling, is longer than eight bytes.
    pub fn new(line_start: &str, spell: impl Fn(u8) -> String, line_end: &str) -> Self {
        let cells: [Cell; 256] = std::array::from_fn(|byte| Cell::new(&spell(byte as u8)));
        Self {
            texts: cells.map(|cell| cell.text),
            lens: cells.map(|cell| cell.len),
            line_start: Cell::new(line_start),
            line_end: Cell::new(line_end),
            block: vec![0; BLOCK_BYTES + size_of::<Window>()].into(),
        }
    }

    /// Writes a line of text for each slice of bytes.
    pub fn write<'a>(
        &mut self,
        out: &mut dyn Write,
        mut lines: impl Iterator<Item = &'a [u8]>,
    ) -> io::Result<()> {
        let Self { ref texts, ref lens, line_start, line_end, ref mut block } = *self;
        let block = &mut block[..BLOCK_BYTES + size_of::<Window>()];
        let spell = |window: &mut Window, at, run: &[u8]| {
            let cells = run.iter().map(|&byte| usize::from(byte));
            cells.fold(at, |at, byte| Cell { text: texts[byte], len: lens[byte] }.put(window, at))
        };
        let used = lines.try_fold(0, |mut used, mut line| {
            let mut start = line_start;
            loop {
                let Some(window) = block[used..].first_chunk_mut() else {
                    out.write_all(&block[..used])?;
                    used = 0;
                    continue;
                };
                let at = start.put(window, 0);
                // A run of fixed length is unrolled.
                let (at, rest) = match line.split_first_chunk::<RUN_BYTES>() {
                    Some((run, rest)) => (spell(window, at, run), rest),
                    None => (spell(window, at, line), &[][..]),
                };
                if rest.is_empty() {
                    return io::Result::Ok(used + usize::from(line_end.put(window, at)));
                }
                (used, line, start.len) = (used + usize::from(at), rest, 0);
            }
        })?;
        out.write_all(&block[..used])
    }
}

/// A byte inside a string of C or of an assembler. Three octal digits cannot run on into the next
/// character as a hex escape can, and an escaped `?` cannot start a trigraph.
pub(crate) fn in_string(byte: u8) -> String {
    match byte {
        b'\n' | b'\r' | b'\t' | b'"' | b'\\' => byte.escape_ascii().to_string(),
        b' '..=b'~' if byte != b'?' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    }
}

/// A whole string of C or of an assembler.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", String::from_iter(bytes.iter().copied().map(in_string)))
}

/// Cuts data for the pieces of a string, so that embedded text keeps its lines.
pub(crate) fn string_lines(mut data: &[u8]) -> impl Iterator<Item = &[u8]> {
    iter::from_fn(move || {
        let most = data.len().min(STRING_LINE_BYTES);
        let len = memchr::memchr(b'\n', &data[..most]).map_or(most, |at| at + 1);
        data.split_off(..len).filter(|line| !line.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_any_length_cross_blocks_whole() {
        let spell = |byte: u8| "x".repeat(usize::from(byte % 9));
        let mut speller = Speller::new("12345678", spell, "abcdefg\n");
        let mut random = fastrand::Rng::with_seed(1);
        let mixed = Vec::from_iter((0..200_000).map(|_| random.u8(..)));
        for data in [mixed, vec![8; 200_000]] {
            for len in [1, 10, RUN_BYTES, RUN_BYTES + 1, data.len()] {
                let mut text = Vec::new();
                speller.write(&mut text, data.chunks(len)).unwrap();
                let line = |line: &[u8]| {
                    format!(
                        "12345678{}abcdefg\n",
                        String::from_iter(line.iter().copied().map(spell))
                    )
                };
                assert!(text == String::from_iter(data.chunks(len).map(line)).as_bytes(), "{len}");
            }
        }
    }
}
