//! The layout of `llvm-objdump -d` for AMD's code, as version 22 prints it.

use std::io::Write;

use isascope_model::{Instruction, Listing, NoteKind};

use crate::number::upper_hex8;
use crate::{Excerpt, printable};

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

/// Opens a code object.
pub fn write_file_start(out: &mut Vec<u8>, name: &str) {
    let _ = write!(out, "\n{}:\tfile format elf64-amdgpu\n", printable(name));
}

/// Opens a section.
pub fn write_section_start(out: &mut Vec<u8>, name: &str) {
    let _ = write!(out, "\nDisassembly of section {}:\n", printable(name));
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
    let (mut headings, mut end) = (symbols.iter().peekable(), 0);
    let is_whole = excerpt.matches.is_none();
    let mut advance = |out: &mut Vec<u8>, offset: u32, end: &mut u32| {
        while let Some(symbol) = headings.next_if(|symbol| symbol.offset <= offset) {
            write_gap(out, is_whole && symbol.offset > *end);
            let _ = write!(
                out,
                "\n{:016x} <{}>:\n",
                address + u64::from(symbol.offset),
                printable(symbol.name)
            );
            *end = symbol.offset;
        }
        write_gap(out, is_whole && offset > *end);
    };
    for instruction in excerpt.instructions() {
        advance(out, instruction.offset, &mut end);
        write_line(
            out,
            listing.text_bytes(instruction),
            address + u64::from(instruction.offset),
            instruction.encoding.bytes(),
        );
        if instruction.target.is_some() || !listing.notes().is_empty() {
            write_target(out, listing, instruction, symbols);
        }
        out.push(b'\n');
        end = instruction.offset + instruction.encoding.bytes().len() as u32;
    }
    advance(out, len as u32, &mut end);
}

/// Bytes that are not instructions, such as a run of zeros.
#[inline]
fn write_gap(out: &mut Vec<u8>, is_gap: bool) {
    if is_gap {
        out.extend_from_slice(b"\t\t...\n");
    }
}

#[inline]
fn write_line(out: &mut Vec<u8>, text: &[u8], address: u64, bytes: &[u8]) {
    const BLANK: [u8; TEXT_WIDTH] =
        *b"\t                                                           ";
    let start = out.len();
    out.extend_from_slice(&BLANK);
    match out.get_mut(start + 1..start + 1 + text.len()) {
        Some(room) => room.copy_from_slice(text),
        None => {
            out.truncate(start + 1);
            out.extend_from_slice(text);
        }
    }
    let mut place = *b"// 000000000000:";
    if address >> 32 == 0 {
        place[7..15].copy_from_slice(&upper_hex8(address as u32));
        out.extend_from_slice(&place);
    } else {
        let _ = write!(out, "// {address:012X}:");
    }
    let (words, rest) = bytes.as_chunks();
    for word in words {
        let mut digits = [b' '; 9];
        digits[1..].copy_from_slice(&upper_hex8(u32::from_le_bytes(*word)));
        out.extend_from_slice(&digits);
    }
    rest.iter().for_each(|byte| drop(write!(out, " {byte:02X}")));
}

/// ` <kernel+0x28>`, unless the branch's operand is a name.
fn write_target(
    out: &mut Vec<u8>,
    listing: &Listing,
    branch: &Instruction,
    symbols: &[Symbol<'_>],
) {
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
            let _ = write!(out, "+{:#x}", target - symbol.offset);
        }
        out.push(b'>');
    }
}
