//! What the assembler makes of a target.

use isascope_model::Gfx;
use isascope_model::target::Feature;

/// In code object v2 these stand for the processor before, with xnack.
const OLD_NAMES: [(&str, &str); 5] = [
    ("gfx901", "gfx900"),
    ("gfx903", "gfx902"),
    ("gfx905", "gfx904"),
    ("gfx907", "gfx906"),
    ("gfx90d", "gfx90c"),
];

/// Reads a target id of any version, after any triple.
pub fn parse(id: &str) -> Option<Gfx> {
    let id = &id[id.find("gfx")?..];
    match OLD_NAMES.iter().find(|(old, _)| id.starts_with(old)) {
        Some((old, plain)) => Gfx::from_target_id(&id.replacen(old, plain, 1)).map(|mut gfx| {
            gfx.xnack.get_or_insert(true);
            gfx
        }),
        None => Gfx::from_target_id(id),
    }
}

/// The generation, minor version and stepping, which a processor's name gives.
pub fn version(gfx: Gfx) -> [u32; 3] {
    let name = gfx.base().to_string();
    let digits = name.trim_start_matches("gfx");
    let [major, minor, stepping] = match digits.strip_suffix("-generic") {
        Some(family) => family.split_once('-').map_or([family, "0", "0"], |it| [it.0, it.1, "0"]),
        None => {
            let (major, rest) = digits.split_at(digits.len() - 2);
            [major, &rest[..1], &rest[1..]]
        }
    };
    [major.parse(), minor.parse(), u32::from_str_radix(stepping, 16)].map(Result::unwrap_or_default)
}

/// The SGPRs that a wave takes beyond those that its code names.
pub(crate) fn reserved_sgprs(gfx: Gfx, vcc: bool, flat_scratch: bool, xnack: bool) -> u8 {
    match gfx.generation() {
        Some(8 | 9) if flat_scratch || gfx.has(Feature::ArchitectedScratch) => 6,
        Some(8 | 9) if xnack => 4,
        Some(..8) if flat_scratch => 4,
        _ => 2 * u8::from(vcc),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_names_and_versions_are_those_of_llvms_guide() {
        for (id, name, numbers) in [
            ("amdgcn-amd-amdhsa--gfx907", "gfx906:xnack+", [9, 0, 6]),
            ("gfx90a:xnack-", "gfx90a:xnack-", [9, 0, 10]),
            ("gfx1151", "gfx1151", [11, 5, 1]),
            ("gfx10-3-generic", "gfx10-3-generic", [10, 3, 0]),
            ("gfx11-generic", "gfx11-generic", [11, 0, 0]),
        ] {
            let gfx = parse(id).unwrap();
            assert_eq!((gfx.to_string().as_str(), version(gfx)), (name, numbers));
        }
    }
}
