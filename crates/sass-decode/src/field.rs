//! Numbers that a word holds: registers, immediates and branch targets.

use std::fmt;

use isascope_model::RegisterFile;

use crate::bits::{Run, ones};
use crate::float;

/// How a field's value is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A register; all ones is the file's constant register.
    Register(RegisterFile),
    /// An unsigned number in hexadecimal.
    Unsigned,
    /// A two's complement number in hexadecimal.
    Signed,
    /// A signed distance from the instruction, printed as the offset that it reaches.
    Relative,
    /// A floating-point number with this many exponent and fraction bits.
    Float(u8, u8),
}

/// Every format, under the name that tables use.
pub const FORMATS: [(&str, Format); 12] = [
    ("R", Format::Register(RegisterFile::R)),
    ("P", Format::Register(RegisterFile::P)),
    ("UR", Format::Register(RegisterFile::UR)),
    ("UP", Format::Register(RegisterFile::UP)),
    ("hex", Format::Unsigned),
    ("signed", Format::Signed),
    ("relative", Format::Relative),
    ("f16", Format::Float(5, 10)),
    ("bf16", Format::Float(8, 7)),
    ("e6m9", Format::Float(6, 9)),
    ("f32", Format::Float(8, 23)),
    ("f64", Format::Float(11, 52)),
];

/// One printed number, written `FORMAT@RUN,RUN^FLIP*SCALE+ADD`; the last three are optional.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// How it is printed.
    pub format: Format,
    /// Where its bits are, least significant first; at most 64 in all.
    pub runs: Vec<Run>,
    /// The bits that are stored inverted.
    pub flip: u64,
    /// The factor that the stored value is multiplied by.
    pub scale: i64,
    /// What is added last.
    pub add: i64,
}

impl Field {
    pub(crate) fn parse(text: &str) -> Option<Field> {
        let (name, text) = text.split_once('@')?;
        let (text, add) = text.split_once('+').unwrap_or((text, "0"));
        let (text, scale) = text.split_once('*').unwrap_or((text, "1"));
        let (runs, flip) = text.split_once('^').unwrap_or((text, "0"));
        let field = Field {
            format: FORMATS.iter().find(|(known, _)| *known == name)?.1,
            runs: runs.split(',').map(Run::parse).collect::<Option<_>>()?,
            flip: flip.parse().ok()?,
            scale: scale.parse().ok()?,
            add: add.parse().ok()?,
        };
        let width: usize = field.runs.iter().map(|run| usize::from(run.len)).sum();
        (width <= 64).then_some(field)
    }

    /// The bits as they are stored, and how many there are.
    #[inline]
    pub fn stored(&self, word: u128) -> (u64, u8) {
        if let [run] = self.runs[..] {
            return (run.of(word), run.len);
        }
        let gather = |(value, width), run: &Run| (value | run.of(word) << width, width + run.len);
        self.runs.iter().fold((0, 0), gather)
    }

    /// The number that is printed for the word at `offset`; for a float, its bits.
    #[inline]
    pub fn value(&self, word: u128, offset: u64) -> i64 {
        let (stored, width) = self.stored(word);
        self.scaled(stored, width, offset)
    }

    #[inline]
    fn scaled(&self, stored: u64, width: u8, offset: u64) -> i64 {
        let bits = (stored ^ self.flip) as i64;
        let signed = || bits << (64 - width) >> (64 - width);
        let (number, origin) = match self.format {
            Format::Signed => (signed(), 0),
            Format::Relative => (signed(), offset as i64),
            _ => (bits, 0),
        };
        number.wrapping_mul(self.scale).wrapping_add(self.add).wrapping_add(origin)
    }

    /// The register that the field names, unless it is a constant one or no register at all.
    #[inline]
    pub fn register(&self, word: u128) -> Option<(RegisterFile, u16)> {
        let Format::Register(file) = self.format else {
            return None;
        };
        let (stored, width) = self.stored(word);
        let number = self.scaled(stored, width, 0) as u64;
        (number != ones(width)).then_some((file, number as u16))
    }

    /// Appends the field's text for the word at `offset`.
    #[inline]
    pub fn write(&self, word: u128, offset: u64, out: &mut Vec<u8>) {
        let (stored, width) = self.stored(word);
        let value = self.scaled(stored, width, offset);
        match self.format {
            Format::Register(file) => {
                write_register(file, (value as u64 != ones(width)).then_some(value as u64), out);
            }
            Format::Unsigned => write_hex(value as u64, out),
            Format::Signed | Format::Relative => {
                if value < 0 {
                    out.push(b'-');
                }
                write_hex(value.unsigned_abs(), out);
            }
            Format::Float(exponent, fraction) => {
                float::write(value as u64, exponent.into(), fraction.into(), out);
            }
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, _) =
            FORMATS.iter().find(|(_, known)| *known == self.format).ok_or(fmt::Error)?;
        let runs: Vec<_> = self.runs.iter().map(Run::to_string).collect();
        write!(f, "{name}@{}", runs.join(","))?;
        if self.flip != 0 {
            write!(f, "^{}", self.flip)?;
        }
        if self.scale != 1 {
            write!(f, "*{}", self.scale)?;
        }
        if self.add != 0 {
            write!(f, "+{}", self.add)?;
        }
        Ok(())
    }
}

/// Appends the first `len` bytes of a block. Copying all of it and cutting back needs no call.
#[inline]
pub(crate) fn append<const N: usize>(block: [u8; N], len: usize, out: &mut Vec<u8>) {
    let end = out.len() + len;
    out.extend_from_slice(&block);
    out.truncate(end);
}

/// `None` is the file's constant register.
#[inline]
fn write_register(file: RegisterFile, number: Option<u64>, out: &mut Vec<u8>) {
    /// Each number's digits, and in the last byte how many there are.
    const DIGITS: [[u8; 4]; 256] = {
        let mut table = [[0; 4]; 256];
        let mut number = 0;
        while number < table.len() {
            let [a, b, c] = [(number / 100) as u8, (number / 10 % 10) as u8, (number % 10) as u8];
            table[number] = match number {
                0..10 => [b'0' + c, 0, 0, 1],
                10..100 => [b'0' + b, b'0' + c, 0, 2],
                _ => [b'0' + a, b'0' + b, b'0' + c, 3],
            };
            number += 1;
        }
        table
    };
    let (prefix, len, constant) = match file {
        RegisterFile::P => (*b"P ", 1, b'T'),
        RegisterFile::UP => (*b"UP", 2, b'T'),
        RegisterFile::UR => (*b"UR", 2, b'Z'),
        _ => (*b"R ", 1, b'Z'),
    };
    append(prefix, len, out);
    match number {
        Some(large @ 256..) => out.extend_from_slice(large.to_string().as_bytes()),
        _ => {
            let digits = number.map_or([constant, 0, 0, 1], |number| DIGITS[number as usize % 256]);
            append(digits, digits[3].into(), out);
        }
    }
}

#[inline]
fn write_hex(value: u64, out: &mut Vec<u8>) {
    let count = (value | 1).ilog2() / 4 + 1;
    let aligned = value << (64 - 4 * count);
    let digit = |at: usize| b"0123456789abcdef"[(aligned >> (60 - 4 * at)) as usize & 15];
    out.extend_from_slice(b"0x");
    if count <= 4 {
        append::<4>(std::array::from_fn(digit), count as usize, out);
    } else {
        append::<16>(std::array::from_fn(digit), count as usize, out);
    }
}
