//! Words that are likely to be valid, from which the search for forms starts.

use std::hash::{Hash, Hasher};

use fastrand::Rng;
use isascope_amdgpu_decode::Words;
use rustc_hash::FxHasher;

use crate::oracle::Oracle;

pub const SEEDS_PER_KEY: usize = 160;

/// Values of `src0` that add a word: SDWA, DPP, and DPP8 with and without `fi`.
const EXTENSIONS: [u32; 4] = [249, 250, 233, 234];

/// Low halves of a first word: a third `op_sel_hi`, no scalar address, and image modifiers.
const FIRST: [u32; 12] =
    [0, 0, 0, 0x4000, 0x4000, 0x7c, 0x100, 0x1300, 0x9f01, 0x8f80, 0x8f81, 0x3c0_0010];

/// Second words: vector sources, `op_sel_hi`, and the ways to say "no scalar offset".
const SECOND: [u32; 14] = [
    0,
    0,
    0x100,
    0x2_0100,
    0x402_0100,
    0x402_0100,
    0x1c02_0100,
    0x1c02_0100,
    0x1802_0100,
    0x1800_0000,
    0x7f_0000,
    0x7d_0000,
    0x7c_0000,
    0xf800_0000,
];

/// A word in the bucket of `key`. Most opcodes refuse nearly all random words, so these are mostly
/// zeros, with the patterns that some opcodes demand.
pub fn seed(oracle: &Oracle, key: u32, random: &mut Rng) -> Words {
    let noise = random.u32(..4);
    let mut words: Words = std::array::from_fn(|_| match noise {
        0 | 1 => 0,
        2 => random.u32(..) & random.u32(..) & random.u32(..) & random.u32(..),
        _ => random.u32(..),
    });
    let is_short_vector = key >> 31 == 0;
    if is_short_vector {
        words[0] |= random.u32(..2) << 8;
    } else {
        words[0] |= FIRST[random.usize(..FIRST.len())];
        words[1] |= SECOND[random.usize(..SECOND.len())];
    }
    if random.u32(..3) == 0 {
        let source = &mut words[usize::from(!is_short_vector)];
        *source = *source & !0x1ff | EXTENSIONS[random.usize(..EXTENSIONS.len())];
    }
    words[0] = words[0] & !oracle.generation.key_mask(key) | key;
    words
}

/// A word to check a table on: as often one of the seeds' sort with a few bits flipped as any at all.
pub fn random_word(oracle: &Oracle, keys: &[u32], random: &mut Rng) -> Words {
    if random.bool() {
        return std::array::from_fn(|_| random.u32(..));
    }
    let words = seed(oracle, keys[random.usize(..keys.len())], random);
    (0..random.usize(..8)).fold(words, |words, _| crate::words::flipped(words, random.usize(..128)))
}

/// Equal for two processors if LLVM treats them alike, as far as some 600,000 words show.
pub fn fingerprint(oracle: &Oracle) -> u64 {
    let (mut hasher, mut random) = (FxHasher::default(), Rng::with_seed(0));
    let mut ask = |words: Words| {
        oracle
            .llvm
            .decode(&words)
            .map(|answer| (answer.opcode, answer.text().to_vec()))
            .hash(&mut hasher);
    };
    for key in oracle.generation.keys() {
        (0..SEEDS_PER_KEY / 3).for_each(|_| ask(seed(oracle, key, &mut random)));
        // The names of hardware registers and messages differ between close relatives.
        if key >> 28 == 0xb && oracle.generation.key_mask(key) & 0xffff == 0 {
            (0..256).for_each(|low| ask([key | low, 0, 0, 0, 0, 0]));
        }
    }
    hasher.finish()
}
