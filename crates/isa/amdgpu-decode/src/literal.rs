//! The constant that follows an instruction.
//!
//! LLVM prints a literal in a special way if an inline constant could have stood for it, and that
//! depends on the operand's type. So values are sorted into classes that no type divides, and each
//! operand has a dictionary with a text for each class.

use crate::template::{write_hex, write_number};

/// The bits of a class.
pub const CLASS_BITS: u32 = 6;

/// The ways to write the value. A class's text has one of these in it.
pub const MARKERS: [&str; 5] = ["<x>", "<w>", "<l>", "<h>", "<d>"];

/// The class of a literal of 4 or 8 bytes.
pub fn class(value: u64, bytes: usize) -> u32 {
    if bytes == 8 { wide_class(value) } else { narrow_class(value as u32) }
}

fn narrow_class(value: u32) -> u32 {
    let (high, low) = (value >> 16, value & 0xffff);
    let low_class = match (low, low & 0x7fff) {
        (0, _) => 0,
        (..=64, _) => 1,
        (0xfff0.., _) => 2,
        (0x3118, _) | (_, 0x3800 | 0x3c00 | 0x4400) => 3, // f16
        (0x3e22, _) | (_, 0x3f00 | 0x3f80 | 0x4080) => 4, // bf16
        (_, 0x4000) => 5,                                 // 2.0 in both
        (0xf983, _) => 6,                                 // of 1/2π in f32
        _ => 7,
    };
    let high_class = match (high, high & 0x7fff) {
        (0, _) => 0,
        (0xffff, _) => 1,
        _ if high == low && low_class != 7 => 2, // both halves of a pair
        (_, 0x3f00 | 0x3f80 | 0x4080) => 3,      // f32
        (_, 0x3fe0 | 0x3ff0 | 0x4010) => 4,      // f64
        (_, 0x4000) => 5,
        (0x3e22, _) => 6,
        _ => 7,
    };
    high_class * 8 + low_class
}

fn wide_class(value: u64) -> u32 {
    match (value as i64, value as u32) {
        (0..=64, _) => 0,
        (65..=0x7fff_ffff, _) => 1,
        (0x8000_0000..=0xffff_ffff, _) => 2,
        (-16..0, _) => 3,
        (-0x8000_0000..-16, _) => 4,
        (0x3fc4_5f30_6dc9_c882, _) => 5, // 1/2π
        (_, 0) if matches!(narrow_class((value >> 32) as u32), 32 | 40) => 6,
        (_, 0) => 7,
        // An operand of 32 or 16 bits looks at the low word alone.
        (_, low) if narrow_class(low) < 63 => 8,
        _ => 9,
    }
}

/// Appends a class's text, with the value for its marker: whole (`x`), its low 32 (`w`) or 16 bits
/// (`l`), its high 32 bits (`h`), or as a signed decimal (`d`).
pub fn write(text: &[u8], value: u64, out: &mut Vec<u8>) {
    let start = text.iter().position(|&byte| byte == b'<').unwrap_or(text.len());
    let (before, rest) = text.split_at(start);
    out.extend_from_slice(before);
    if let [_, marker, _, after @ ..] = rest {
        match marker {
            b'w' => write_hex(value & 0xffff_ffff, out),
            b'l' => write_hex(value & 0xffff, out),
            b'h' => write_hex(value >> 32, out),
            b'd' => write_number((value as i32).into(), 10, out),
            _ => write_hex(value, out),
        }
        out.extend_from_slice(after);
    }
}
