//! Target ids.

use std::fmt;

const OLD_NAMES: [(&str, &str); 5] = [
    ("gfx901", "gfx900"),
    ("gfx903", "gfx902"),
    ("gfx905", "gfx904"),
    ("gfx907", "gfx906"),
    ("gfx90d", "gfx90c"),
];

/// A processor and its features. It prints as `gfx90a:xnack-`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    /// Such as `gfx90a` or `gfx10-3-generic`.
    pub processor: String,
    /// Such as `xnack-`.
    pub features: Vec<String>,
    /// The generation, minor version and stepping.
    pub version: [u32; 3],
}

impl Target {
    /// Reads `gfx90a:xnack-` or the older `gfx900+xnack`, after any triple.
    pub fn parse(id: &str) -> Option<Self> {
        let mut parts = id[id.find("gfx")?..].split(':');
        let mut old_style = parts.next()?.split('+');
        let processor = old_style.next()?;
        // In code object v2 these stand for the processor before, with xnack.
        let plain = OLD_NAMES.iter().find(|(old, _)| *old == processor).map(|(_, plain)| *plain);
        let processor = plain.unwrap_or(processor);
        let old_style = old_style.chain(plain.map(|_| "xnack"));
        let features = old_style.map(|name| format!("{}+", name.replace('-', "")));
        let features = features.chain(parts.map(str::to_owned)).collect();
        Some(Self { processor: processor.to_owned(), features, version: version(&processor[3..])? })
    }

    /// The SGPRs that a wave takes beyond those that its code names.
    pub(crate) fn reserved_sgprs(&self, vcc: bool, flat_scratch: bool, xnack: bool) -> u8 {
        match self.version {
            [9, 4..=15, _] => 6,
            [8 | 9, ..] if flat_scratch => 6,
            [8 | 9, ..] if xnack => 4,
            [..8, _, _] if flat_scratch => 4,
            _ => 2 * u8::from(vcc),
        }
    }

    /// Whether VGPRs and AGPRs share one file.
    pub(crate) fn has_unified_registers(&self) -> bool {
        matches!(self.version, [9, 0, 10] | [9, 4..=15, _])
    }
}

fn version(digits: &str) -> Option<[u32; 3]> {
    if let Some(family) = digits.strip_suffix("-generic") {
        let (major, minor) = family.split_once('-').unwrap_or((family, "0"));
        return Some([major.parse().ok()?, minor.parse().ok()?, 0]);
    }
    let (major, rest) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
    let rest = u32::from_str_radix(rest, 16).ok()?;
    Some([major.parse().ok()?, rest >> 4, rest & 15])
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.processor)?;
        self.features.iter().try_for_each(|feature| write!(f, ":{feature}"))
    }
}
