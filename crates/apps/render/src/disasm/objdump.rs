//! The layout of `llvm-objdump -d` for AMD's code, as version 22 prints it.

use std::io::Write;

use isascope_model::{Instruction, Listing, NoteKind};
use isascope_results::words::printable;

use super::excerpt::Excerpt;
use crate::number::{hex8, upper_hex8};
use crate::paint::pad;

/// The tab and the text are padded to this width.
const TEXT_WIDTH: usize = 60;

/// A named place in a function, or its start.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'name> {
    /// Bytes from the function's start.
    pub offset: u32,
    /// Its name.
    pub name: &'name str,
    /// Whether a branch to it has that name for its operand.
    pub is_operand: bool,
}

/// Writes a function that takes `len` bytes from `address`. Its symbols are in order of offset.
pub fn write_function(
    out: &mut Vec<u8>,
    address: u64,
    len: usize,
    symbols: &[Symbol<'_>],
    excerpt: Excerpt<'_>,
) {
    let listing = excerpt.listing;
    let mut headings = Headings { rest: symbols, address, shows_gaps: excerpt.matches.is_none() };
    let (mut end, mut next_heading, has_notes) = (0, 0, !listing.notes().is_empty());
    for instruction in excerpt.instructions() {
        if instruction.offset != end || instruction.offset >= next_heading {
            next_heading = headings.write(out, end, instruction.offset);
        }
        write_line(out, listing, instruction, address.wrapping_add(instruction.offset.into()));
        if instruction.target.is_some() || has_notes {
            write_target(out, listing, instruction, symbols);
        }
        out.push(b'\n');
        end = instruction.offset + instruction.encoding.len() as u32;
    }
    headings.write(out, end, len as u32);
}

struct Headings<'a> {
    rest: &'a [Symbol<'a>],
    address: u64,
    shows_gaps: bool,
}

impl Headings<'_> {
    /// Writes what stands between the `end` of one instruction and the `start` of the next: symbols,
    /// and dots for bytes that are no instructions. Returns the offset of the next symbol.
    #[inline(never)]
    fn write(&mut self, out: &mut Vec<u8>, mut end: u32, start: u32) -> u32 {
        loop {
            let next = self.rest.first().map_or(u32::MAX, |symbol| symbol.offset);
            if self.shows_gaps && next.min(start) > end {
                out.extend_from_slice(b"\t\t...\n");
            }
            let Some((symbol, rest)) = self.rest.split_first().filter(|_| next <= start) else {
                return next;
            };
            let address = self.address.wrapping_add(next.into());
            let _ = write!(out, "\n{address:016x} <{}>:\n", printable(symbol.name));
            (self.rest, end) = (rest, next);
        }
    }
}

/// The usual line is made of copies of fixed length, each over the excess of the one before.
#[inline]
fn write_line(out: &mut Vec<u8>, listing: &Listing, instruction: &Instruction, address: u64) {
    const COMMENT: &[u8; 26] = b"// 000000000000: 00000000 ";
    const ROOM: usize = 2 * TEXT_WIDTH + 8;
    let (text_len, len) = (instruction.text_len(), instruction.encoding.len());
    let is_usual = text_len < TEXT_WIDTH && address >> 32 == 0 && len >= 4;
    let Some(text) = listing.text_chunk::<64>(instruction).filter(|_| is_usual) else {
        return write_any_line(out, listing, instruction, address);
    };
    let start = out.len();
    out.extend_from_slice(&[b'\t'; ROOM]);
    let line = &mut out[start..][..ROOM];
    line[1..][..64].copy_from_slice(text);
    line[1 + text_len..][..64].fill(b' ');
    let (comment, words) =
        (&mut line[TEXT_WIDTH..], u64::from_le_bytes(instruction.encoding.first_bytes()));
    comment[..COMMENT.len()].copy_from_slice(COMMENT);
    upper_hex8(address as u32, &mut comment[7..]);
    upper_hex8(words as u32, &mut comment[17..]);
    upper_hex8((words >> 32) as u32, &mut comment[26..]);
    out.truncate(start + TEXT_WIDTH + if len >= 8 { 34 } else { 25 });
    if len > 8 {
        write_words(out, &instruction.encoding.bytes()[8..]);
    }
}

#[inline(never)]
fn write_any_line(out: &mut Vec<u8>, listing: &Listing, instruction: &Instruction, address: u64) {
    let text = listing.text_bytes(instruction);
    out.push(b'\t');
    out.extend_from_slice(text);
    pad(out, (TEXT_WIDTH - 1).saturating_sub(text.len()));
    if let Ok(address) = u32::try_from(address) {
        let mut place = *b"// 000000000000:";
        upper_hex8(address, &mut place[7..]);
        out.extend_from_slice(&place);
    } else {
        let _ = write!(out, "// {address:012X}:");
    }
    write_words(out, instruction.encoding.bytes());
}

#[inline(never)]
fn write_words(out: &mut Vec<u8>, bytes: &[u8]) {
    let (words, rest) = bytes.as_chunks();
    for word in words {
        let mut digits = [b' '; 9];
        upper_hex8(u32::from_le_bytes(*word), &mut digits[1..]);
        out.extend_from_slice(&digits);
    }
    rest.iter().for_each(|byte| drop(write!(out, " {byte:02X}")));
}

/// ` <kernel+0x28>`, unless the branch's operand is a name.
#[inline(never)]
fn write_target(
    out: &mut Vec<u8>,
    listing: &Listing,
    branch: &Instruction,
    symbols: &[Symbol<'_>],
) {
    // LLVM names a target only if it is the first operand.
    if listing.text_bytes(branch).contains(&b',') {
        return;
    }
    let Some(target) = branch.target else {
        let outside =
            listing.notes_at(branch.offset).iter().filter(|note| note.kind == NoteKind::Targets);
        return outside.for_each(|note| {
            drop(write!(out, " <{}>", printable(note.text.trim_start_matches("to "))))
        });
    };
    let before = symbols[..symbols.partition_point(|symbol| symbol.offset <= target)].last();
    if let Some(symbol) = before.filter(|symbol| symbol.offset < target || !symbol.is_operand) {
        out.extend_from_slice(b" <");
        out.extend_from_slice(printable(symbol.name).as_bytes());
        if target > symbol.offset {
            let distance = target - symbol.offset;
            out.extend_from_slice(b"+0x");
            out.extend_from_slice(&hex8(distance)[distance.leading_zeros() as usize / 4..]);
        }
        out.push(b'>');
    }
}
