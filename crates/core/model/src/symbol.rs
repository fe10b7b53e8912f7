//! Symbols without the hashes and versions that differ from build to build.

use std::borrow::Cow;

/// The starts of identifiers that differ from build to build, and what stands for each. nvcc puts
/// hashes of the source's path into the first two. The rest are namespaces, if they go on with a
/// library's version and its list of architectures.
const HASHED_IDENTIFIERS: [(&str, &str); 9] = [
    ("_GLOBAL__N_", "12_GLOBAL__N_1"),
    ("_INTERNAL_", "9_INTERNAL"),
    ("THRUST_", "9THRUST_NS"),
    ("CUB_", "6CUB_NS"),
    ("_V_", "5_V_NS"),
    ("ROCPRIM_", "10ROCPRIM_NS"),
    ("HIPCUB_", "9HIPCUB_NS"),
    ("ROCRAND_", "10ROCRAND_NS"),
    ("ROCTHRUST_", "12ROCTHRUST_NS"),
];

/// A version such as `200700` has so many digits.
const MIN_VERSION_DIGITS: usize = 5;

/// After one of these, LLVM appends a hash to an internal symbol that it exports.
const HASHED_SUFFIXES: [&str; 5] = [".static.", ".intern.", "__static__", "__intern__", ".llvm."];

/// A symbol as it is in every build. A mangled name stays one that can be demangled.
pub fn stable_name(symbol: &str) -> Cow<'_, str> {
    let mut rest = without_suffix(without_module_prefix(symbol).unwrap_or(symbol));
    if !HASHED_IDENTIFIERS.iter().any(|(marker, _)| rest.contains(marker)) {
        return rest.into();
    }
    let mut stable = String::new();
    while let Some((before, replacement, after)) = first_hashed_identifier(rest) {
        stable.extend([before, replacement]);
        rest = after;
    }
    (stable + rest).into()
}

/// With relocatable device code, nvcc puts `__nv_static_N_MODULE_` before an internal name.
fn without_module_prefix(symbol: &str) -> Option<&str> {
    let (len, rest) = symbol.strip_prefix("__nv_static_")?.split_once('_')?;
    rest.get(len.parse::<usize>().ok()?..)?.strip_prefix('_')
}

fn without_suffix(symbol: &str) -> &str {
    const MIN_HASH_DIGITS: usize = 8;
    let stem = symbol.trim_end_matches(|c: char| c.is_ascii_hexdigit());
    let cut = HASHED_SUFFIXES.iter().find_map(|suffix| stem.strip_suffix(suffix));
    cut.filter(|_| symbol.len() - stem.len() >= MIN_HASH_DIGITS).unwrap_or(symbol)
}

/// What comes before it and its length, what stands for both, and what comes after.
fn first_hashed_identifier(text: &str) -> Option<(&str, &'static str, &str)> {
    text.match_indices(['_', 'T', 'C', 'R', 'H']).find_map(|(at, _)| {
        let (marker, replacement) =
            HASHED_IDENTIFIERS.iter().find(|(marker, _)| text[at..].starts_with(marker))?;
        let digits = text[at + marker.len()..].bytes().take_while(u8::is_ascii_digit).count();
        (digits >= MIN_VERSION_DIGITS || !replacement.ends_with("_NS")).then_some(())?;
        // The name before it can end in a digit too. No such identifier is shorter than its marker.
        (2..=3).find_map(|digits| {
            let start = at.checked_sub(digits)?;
            let len =
                text.get(start..at)?.parse::<usize>().ok().filter(|len| *len > marker.len())?;
            let after = text.get(at + len..)?;
            // A namespace ends as its macro makes it, which tells it from a name of the user's.
            let own = &text[at..at + len];
            (!replacement.ends_with("_NS") || own.ends_with("_NS") || own.contains("_SM"))
                .then_some(())?;
            Some((&text[..start], *replacement, after))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::stable_name;

    /// The first of each pair is as nvcc or clang spells it.
    #[test]
    fn hashes_go_and_all_else_stays() {
        for (symbol, stable) in [
            (
                "_ZN41_GLOBAL__N__0a1b2c3d_9_hidden_cu_4e5f6a7b6negateEPf",
                "_ZN12_GLOBAL__N_16negateEPf",
            ),
            ("_ZN3ns236_GLOBAL__N__0a1b2c3d_4_a_cu_4e5f6a7b1kEv", "_ZN3ns212_GLOBAL__N_11kEv"),
            ("_ZN34_INTERNAL_0a1b2c3d_4_a_cu_4e5f6a7b5tableE", "_ZN9_INTERNAL5tableE"),
            ("_ZN6thrust24THRUST_200700_800_900_NS1kEv", "_ZN6thrust9THRUST_NS1kEv"),
            ("_ZN3cub17CUB_300001_SM_9001kINS0_1aEEEvv", "_ZN3cub6CUB_NS1kINS0_1aEEEvv"),
            ("_ZN3cub16_V_300200_SM_9001kEv", "_ZN3cub5_V_NS1kEv"),
            ("_ZN7rocprim17ROCPRIM_400001_NS1kEv", "_ZN7rocprim10ROCPRIM_NS1kEv"),
            ("__nv_static_8__ab_Z_cu__Z1kPi", "_Z1kPi"),
            ("_ZL1kv.intern.3a8f9c0d1e2b4a57", "_ZL1kv"),
        ] {
            assert_eq!(stable_name(symbol), stable);
            assert_eq!(stable_name(stable), stable);
        }
        for symbol in [
            "",
            "add_0a1b2c3d",
            "k.static.1",
            "99_GLOBAL__N_",
            "_Z12CUB_123456_ab",
            "_Z10CUB_128_NSv",
            "é1_INTERNAL_é",
        ] {
            assert_eq!(stable_name(symbol), symbol);
        }
    }
}
