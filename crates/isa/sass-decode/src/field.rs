//! Numbers that a word holds: registers, immediates and branch targets.

use std::fmt;

use isascope_model::RegisterFile;

use crate::bits::{Pattern, Run, ones};
use crate::float;
use crate::register::{self, PlainRegister};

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
    /// The same, with every NaN printed as a quiet one.
    QuietFloat(u8, u8),
}

/// Every format, under the name that tables use.
pub const FORMATS: [(&str, Format); 14] = [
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
    ("quiet-f16", Format::QuietFloat(5, 10)),
    ("quiet-f32", Format::QuietFloat(8, 23)),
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

    /// A word with all the field's bits set.
    pub fn mask(&self) -> u128 {
        self.runs.iter().fold(0, |mask, run| mask | run.mask())
    }

    /// A word with only the field's most significant bit set.
    pub fn top_bit(&self) -> u128 {
        self.runs.last().map_or(0, |run| 1 << (run.low + run.len - 1))
    }

    /// The words in which the field's bits are `stored`.
    pub(crate) fn holding(&self, stored: u64) -> Pattern {
        let (mut value, mut rest) = (0, u128::from(stored));
        for run in &self.runs {
            value |= rest << run.low & run.mask();
            rest >>= run.len;
        }
        Pattern { mask: self.mask(), value }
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

    pub(crate) fn as_plain_register(&self) -> Option<PlainRegister> {
        match (self.format, &self.runs[..], self.flip, self.scale, self.add) {
            (Format::Register(file), [run], 0, 1, 0) => PlainRegister::new(file, *run),
            _ => None,
        }
    }

    /// Appends the field's text for the word at `offset`.
    pub fn write(&self, word: u128, offset: u64, out: &mut Vec<u8>) {
        let (stored, width) = self.stored(word);
        let value = self.scaled(stored, width, offset);
        match self.format {
            Format::Register(file) => {
                let name = register::name(file, self.register(word).map(|(_, number)| number));
                append(name, name[7].into(), out);
            }
            Format::Unsigned => write_hex(value as u64, out),
            Format::Signed | Format::Relative => {
                if value < 0 {
                    out.push(b'-');
                }
                write_hex(value.unsigned_abs(), out);
            }
            Format::QuietFloat(exponent, fraction) => {
                let infinity = ones(exponent) << fraction;
                let is_nan = value as u64 & ones(exponent + fraction) > infinity;
                let quiet = value as u64 | u64::from(is_nan) << (fraction - 1);
                float::write(quiet, exponent.into(), fraction.into(), out);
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
fn append<const N: usize>(block: [u8; N], len: usize, out: &mut Vec<u8>) {
    let end = out.len() + len;
    out.extend_from_slice(&block);
    out.truncate(end);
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
