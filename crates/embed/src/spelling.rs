//! Bytes as source text, by table look-up.

use std::io::{self, Write};
use std::iter;

/// Up to seven bytes of text, and then their number. One is copied with a single store.
type Cell = [u8; CELL_BYTES];

const CELL_BYTES: usize = 8;
/// Text is written in blocks of about this size, which stay in the processor's cache.
const BLOCK_BYTES: usize = 256 << 10;
/// The most bytes that are spelled between two looks at the room that is left.
const RUN_BYTES: usize = 1024;
/// Keeps a literal's pieces far below the 16,380 bytes that MSVC takes.
const STRING_LINE_BYTES: usize = 256;

/// Writes bytes as lines of text, with a fixed spelling for each value.
pub struct Speller {
    cells: [Cell; 256],
    line_start: Cell,
    line_end: Cell,
    block: Vec<u8>,
}

impl Speller {
    /// A speller whose lines start and end with the given text.
    ///
    /// # Panics
    ///
    /// If either of those, or any spelling, is longer than seven bytes.
    pub fn new(line_start: &str, spell: impl Fn(u8) -> String, line_end: &str) -> Self {
        Self {
            cells: std::array::from_fn(|byte| cell(&spell(byte as u8))),
            line_start: cell(line_start),
            line_end: cell(line_end),
            block: vec![0; BLOCK_BYTES + (RUN_BYTES + 2) * CELL_BYTES],
        }
    }

    /// Writes a line of text for each slice of bytes.
    pub fn write<'a>(
        &mut self,
        out: &mut dyn Write,
        lines: impl Iterator<Item = &'a [u8]>,
    ) -> io::Result<()> {
        let (block, mut used) = (&mut self.block[..], 0);
        for line in lines {
            used = spill(out, block, used)?;
            used = put(block, used, &self.line_start);
            for run in line.chunks(RUN_BYTES) {
                used = spill(out, block, used)?;
                for &byte in run {
                    used = put(block, used, &self.cells[usize::from(byte)]);
                }
            }
            used = put(block, used, &self.line_end);
        }
        out.write_all(&block[..used])
    }
}

fn cell(text: &str) -> Cell {
    let mut cell = [0; CELL_BYTES];
    cell[..CELL_BYTES - 1][..text.len()].copy_from_slice(text.as_bytes());
    cell[CELL_BYTES - 1] = text.len() as u8;
    cell
}

#[inline]
fn put(block: &mut [u8], used: usize, cell: &Cell) -> usize {
    block[used..used + CELL_BYTES].copy_from_slice(cell);
    used + usize::from(cell[CELL_BYTES - 1])
}

/// Writes the block if it is full. Returns how much of it is then in use.
#[inline]
fn spill(out: &mut dyn Write, block: &[u8], used: usize) -> io::Result<usize> {
    if used < BLOCK_BYTES { Ok(used) } else { out.write_all(&block[..used]).map(|()| 0) }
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
        let spell = |byte: u8| "x".repeat(usize::from(byte % 8));
        let mut speller = Speller::new("1234567", spell, "abcdef\n");
        let mut random = fastrand::Rng::with_seed(1);
        let mixed = Vec::from_iter((0..200_000).map(|_| random.u8(..)));
        for data in [mixed, vec![7; 200_000]] {
            for len in [1, 16, RUN_BYTES, RUN_BYTES + 1, data.len()] {
                let mut text = Vec::new();
                speller.write(&mut text, data.chunks(len)).unwrap();
                let line = |line: &[u8]| {
                    format!("1234567{}abcdef\n", String::from_iter(line.iter().copied().map(spell)))
                };
                assert!(text == String::from_iter(data.chunks(len).map(line)).as_bytes(), "{len}");
            }
        }
    }
}
