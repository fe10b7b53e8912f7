//! Reads the names of registers.

use super::{Half, Parser, Register, RegisterFile, Value};
use crate::error::Step;
use crate::text::cursor::Cursor;

/// No file has more registers.
const FILE_SIZE: i64 = 1024;

fn is_special(name: &str) -> bool {
    let whole = name.strip_suffix("_lo").or_else(|| name.strip_suffix("_hi")).unwrap_or(name);
    matches!(
        whole,
        "vcc" | "exec" | "flat_scratch" | "xnack_mask" | "tba" | "tma" | "src_flat_scratch_base"
    ) || matches!(name, "m0" | "off" | "null" | "pc")
        || matches!(
            name.strip_prefix("src_").unwrap_or(name),
            "scc"
                | "vccz"
                | "execz"
                | "lds_direct"
                | "pops_exiting_wave_id"
                | "shared_base"
                | "shared_limit"
                | "private_base"
                | "private_limit"
        )
}

fn half(suffix: &str) -> Option<Half> {
    match suffix {
        ".l" => Some(Half::Low),
        ".h" => Some(Half::High),
        _ => None,
    }
}

/// A register's name, before any range.
pub(super) enum Name {
    Special,
    Single(RegisterFile, i64, Option<Half>),
    Range(RegisterFile),
}

impl Name {
    pub fn of(name: &str, after: Cursor) -> Option<Self> {
        let (prefix, number) =
            name.split_at(name.bytes().take_while(u8::is_ascii_lowercase).count());
        let file = match prefix {
            "v" => RegisterFile::Vector,
            "s" => RegisterFile::Scalar,
            "a" | "acc" => RegisterFile::Accumulator,
            "ttmp" => RegisterFile::Trap,
            _ => return is_special(name).then_some(Self::Special),
        };
        if number.is_empty() {
            return (after.peek() == Some(b'[')).then_some(Self::Range(file));
        }
        let (digits, suffix) =
            number.split_at(number.bytes().take_while(u8::is_ascii_digit).count());
        let half = if suffix.is_empty() { None } else { Some(half(suffix)?) };
        Some(Self::Single(file, digits.parse().ok()?, half))
    }
}

impl<'a> Parser<'a, '_> {
    /// The register that `name`, just read, starts.
    pub(super) fn register(&mut self, name: &'a str) -> Step<Option<Value<'a>>> {
        let (file, first, last, half) = match Name::of(name, self.cursor) {
            None => return Ok(None),
            Some(Name::Special) => return Ok(Some(Value::Special(name))),
            Some(Name::Single(file, number, half)) => (file, number, number, half),
            Some(Name::Range(file)) => {
                self.cursor.expect("[")?;
                let first = self.symbols.absolute(&mut self.cursor)?;
                let last = if self.cursor.eat(":") {
                    self.symbols.absolute(&mut self.cursor)?
                } else {
                    first
                };
                self.cursor.expect("]")?;
                let mut ahead = self.cursor;
                (file, first, last, half(ahead.word()).inspect(|_| self.cursor = ahead))
            }
        };
        if first < 0 || last < first || last >= FILE_SIZE {
            return Err(format!("there are no registers from {first} to {last}"));
        }
        match file {
            RegisterFile::Vector => self.next_free_vgpr = self.next_free_vgpr.max(last as u32 + 1),
            RegisterFile::Scalar => self.next_free_sgpr = self.next_free_sgpr.max(last as u32 + 1),
            RegisterFile::Accumulator | RegisterFile::Trap => {}
        }
        Ok(Some(Value::Register(Register {
            file,
            first: first as u16,
            count: (last - first + 1) as u16,
            half,
        })))
    }
}
