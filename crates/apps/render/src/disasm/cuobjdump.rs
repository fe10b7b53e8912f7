//! The layout of `cuobjdump -sass`, byte for byte as version 13.5 prints it.

use isascope_model::{Instruction, Listing};
use isascope_results::words::printable;

use super::excerpt::Excerpt;
use crate::number::{hex8, offset_digits};

/// The spaces before `/*0000*/`.
const INDENT: usize = 8;

/// The columns between the address and the opcode.
const GUARD_WIDTH: usize = 19;

const COMMENT: [u8; 25] = *b"/* 0x0000000000000000 */\n";

/// The column where this listing's hex comments would start. `cuobjdump` takes the greatest over
/// the functions that it prints of a cubin.
pub fn comment_column(listing: &Listing) -> usize {
    // It measures as if no guard hung to the left of its opcode.
    let widths = listing.instructions().iter().map(|i| Line::new(listing, i, 0).end());
    widths.max().unwrap_or(0) + 2
}

/// Writes one function, with its hex comments at `column`.
pub fn write_function(
    out: &mut Vec<u8>,
    name: &str,
    header_flags: Option<&str>,
    excerpt: Excerpt<'_>,
    column: usize,
) {
    out.extend_from_slice(b"\t\tFunction : ");
    out.extend_from_slice(printable(name).as_bytes());
    out.push(b'\n');
    if let Some(flags) = header_flags {
        out.extend_from_slice(format!("\t.headerflags\t@\"{}\"\n", printable(flags)).as_bytes());
    }
    for instruction in excerpt.instructions() {
        let hanging = hanging_guard_len(excerpt.listing.text_bytes(instruction));
        Line::new(excerpt.listing, instruction, hanging).write(out, column);
    }
    out.extend_from_slice(b"\t\t..........\n\n\n");
}

/// A guard such as `@!P0 ` hangs to the left of the opcode's column. A uniform one does not.
#[inline]
fn hanging_guard_len(text: &[u8]) -> usize {
    match text {
        [b'@', b'P', _, b' ', ..] => 4,
        [b'@', b'!', b'P', _, b' ', ..] => 5,
        _ => 0,
    }
}

/// Where the parts of an instruction's first line go.
struct Line<'listing> {
    instruction: &'listing Instruction,
    text: &'listing [u8],
    digits: usize,
    text_start: usize,
}

impl<'listing> Line<'listing> {
    #[inline]
    fn new(listing: &'listing Listing, instruction: &'listing Instruction, hanging: usize) -> Self {
        let text = listing.text_bytes(instruction);
        let digits = offset_digits(instruction.offset);
        let text_start = INDENT + "/**/".len() + digits + GUARD_WIDTH - hanging;
        Self { instruction, text, digits, text_start }
    }

    /// The column after the `;`.
    #[inline]
    fn end(&self) -> usize {
        self.text_start + self.text.len() + usize::from(self.instruction.spaced_terminator) + 1
    }

    /// Fills the lines with spaces in one step, then puts the rest in place.
    #[inline]
    fn write(&self, out: &mut Vec<u8>, column: usize) {
        let halves = self.instruction.encoding.bytes().as_chunks::<8>().0;
        let line_len = match halves {
            [] => self.end() + 1,
            _ => column.max(self.end()) + COMMENT.len(),
        };
        let start = out.len();
        out.resize(start + line_len * halves.len().max(1), b' ');
        let lines = &mut out[start..];

        let address = &mut lines[INDENT..INDENT + "/**/".len() + 8];
        let digits = u64::from_be_bytes(hex8(self.instruction.offset)) << (8 * (8 - self.digits));
        let filler = u64::from_be_bytes([b' '; 8]).checked_shr(8 * self.digits as u32).unwrap_or(0);
        address[..2].copy_from_slice(b"/*");
        address[2..10].copy_from_slice(&(digits | filler).to_be_bytes());
        address[2 + self.digits..][..2].copy_from_slice(b"*/");
        lines[self.text_start..][..self.text.len()].copy_from_slice(self.text);
        lines[self.end() - 1] = b';';
        lines[line_len - 1] = b'\n';
        for (index, half) in halves.iter().enumerate() {
            let half = u64::from_le_bytes(*half);
            let comment = &mut lines[(index + 1) * line_len - COMMENT.len()..][..COMMENT.len()];
            comment.copy_from_slice(&COMMENT);
            comment[5..13].copy_from_slice(&hex8((half >> 32) as u32));
            comment[13..21].copy_from_slice(&hex8(half as u32));
        }
    }
}
