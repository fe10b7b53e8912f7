//! Values that stand for each class of literal, and the text that they have in common.

use std::sync::LazyLock;

use isascope_amdgpu_decode::{Words, literal};

/// A literal that no type treats as special.
pub const ORDINARY: u64 = 0x1bcd_ef02_1234_5678;

/// Some special ones, which tell the types apart.
pub const TELLING: [u64; 9] =
    [1, 0x1_0001, 0x3c00, 0x3f80, 0xfff0, 0x3c00_3c00, 0x3f80_0000, 0xffff_ffff, 0x1234_5678 << 32];

const HALVES: [u64; 24] = [
    0, 1, 64, 65, 0xffef, 0xfff0, 0xffff, 0x3118, 0x3800, 0xbc00, 0x4400, 0x3e22, 0x3f00, 0xbf80,
    0x4080, 0x4000, 0xc000, 0xf983, 0x3fe0, 0xbff0, 0x4010, 0x5678, 0x8000, 0x9abc,
];

const WIDE: [u64; 22] = [
    0,
    1,
    64,
    65,
    0x7fff_ffff,
    0x8000_0000,
    0xffff_ffff,
    !0,
    !15,
    !16,
    !0x7fff_ffff,
    0x3fc4_5f30_6dc9_c882,
    0x3ff << 52,
    0xc01 << 52,
    1 << 62,
    1 << 32,
    0x9abc_def1 << 32,
    0x1_0000_0001,
    0x9abc_def1_3f80_0000,
    0x1234_5678_9abc_3c00,
    ORDINARY,
    !ORDINARY,
];

/// For each class of the literals of 4 or 8 bytes, up to four of its values.
pub fn by_class(bytes: usize) -> &'static [Vec<u64>] {
    static CLASSES: LazyLock<[Vec<Vec<u64>>; 2]> = LazyLock::new(|| {
        let narrow =
            Vec::from_iter(HALVES.iter().flat_map(|high| HALVES.map(|low| high << 16 | low)));
        [(4, &narrow[..]), (8, &WIDE[..])].map(|(bytes, values)| {
            let of_class = |class| {
                let all = Vec::from_iter(
                    values.iter().copied().filter(|&value| literal::class(value, bytes) == class),
                );
                all.iter().copied().rev().step_by(all.len().div_ceil(4).max(1)).collect()
            };
            (0..1 << literal::CLASS_BITS).map(of_class).collect()
        })
    });
    &CLASSES[bytes / 8]
}

/// The words with a literal after the first `len` of them.
pub fn with(mut words: Words, len: usize, value: u64) -> Words {
    let halves = [value as u32, (value >> 32) as u32];
    words[len..].iter_mut().zip(halves).for_each(|(word, half)| *word = half);
    words
}

/// A text with a marker, from which each of these values gives its own text.
pub fn generalise(samples: &[(u64, String)]) -> Option<String> {
    let spell = |template: &str, value| {
        let mut text = Vec::new();
        literal::write(template.as_bytes(), value, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    };
    let (first, text) = samples.first()?;
    let templates = literal::MARKERS.map(|marker| text.replacen(&spell(marker, *first), marker, 1));
    let fits = |template: &String| {
        // A constant's name such as `1.0` is no number to put a marker in.
        template.contains('<')
            && !template.contains('.')
            && samples.iter().all(|(value, text)| spell(template, *value) == *text)
    };
    templates.into_iter().find(fits)
}
