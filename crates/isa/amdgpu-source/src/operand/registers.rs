//! Reads the names of registers.

use isascope_model::{Part, RegisterFile};

use crate::text::cursor::Cursor;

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

pub(super) fn half(suffix: &str) -> Option<Part> {
    match suffix {
        ".l" => Some(Part::Low),
        ".h" => Some(Part::High),
        _ => None,
    }
}

/// A register's name, before any range.
pub(super) enum Name {
    Special,
    Single(RegisterFile, i64, Part),
    Range(RegisterFile),
}

impl Name {
    pub fn of(name: &str, after: Cursor) -> Option<Self> {
        let (prefix, number) =
            name.split_at(name.bytes().take_while(u8::is_ascii_lowercase).count());
        let file = match prefix {
            "v" => RegisterFile::Vgpr,
            "s" => RegisterFile::Sgpr,
            "a" | "acc" => RegisterFile::Agpr,
            "ttmp" => RegisterFile::Ttmp,
            _ => return is_special(name).then_some(Self::Special),
        };
        if number.is_empty() {
            return (after.peek() == Some(b'[')).then_some(Self::Range(file));
        }
        let (digits, suffix) =
            number.split_at(number.bytes().take_while(u8::is_ascii_digit).count());
        let part = if suffix.is_empty() { Part::Whole } else { half(suffix)? };
        Some(Self::Single(file, digits.parse().ok()?, part))
    }
}
