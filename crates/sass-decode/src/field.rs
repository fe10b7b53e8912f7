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
                if matches!(file, RegisterFile::UR | RegisterFile::UP) {
                    out.push(b'U');
                }
                let is_predicate = matches!(file, RegisterFile::P | RegisterFile::UP);
                out.push(if is_predicate { b'P' } else { b'R' });
                if value as u64 == ones(width) {
                    out.push(if is_predicate { b'T' } else { b'Z' });
                } else {
                    write_decimal(value as u64, out);
                }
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

#[inline]
pub(crate) fn write_decimal(value: u64, out: &mut Vec<u8>) {
    let digit = |value: u64| b'0' + (value % 10) as u8;
    match value {
        0..10 => out.push(digit(value)),
        10..100 => out.extend_from_slice(&[digit(value / 10), digit(value)]),
        100..1000 => out.extend_from_slice(&[digit(value / 100), digit(value / 10), digit(value)]),
        _ => out.extend_from_slice(value.to_string().as_bytes()),
    }
}

#[inline]
fn write_hex(value: u64, out: &mut Vec<u8>) {
    out.extend_from_slice(b"0x");
    let digits = (value | 1).ilog2() / 4 + 1;
    out.extend((0..digits).rev().map(|at| b"0123456789abcdef"[(value >> (4 * at)) as usize & 15]));
}
