//! Words that are likely to be valid, from which the search for forms starts.

use std::hash::{Hash, Hasher};

use fastrand::Rng;
use isascope_amdgpu_decode::{Generation, Words};
use rustc_hash::FxHasher;

use crate::oracle::Oracle;

/// Seeds of each bucket that have random bits on top of a pattern.
const NOISY_SEEDS: usize = 64;

/// Values of `src0` that add a word, each with such a word: SDWA, DPP (the second of them with the
/// only control that 64-bit operands take), and DPP8 without and with `fi`.
const EXTENSIONS: [(u32, u32); 7] =
    [(249, 0), (249, 0x600), (249, 0x606_0600), (250, 0), (250, 0x1_5100), (233, 0), (234, 0)];

/// Low bits of a memory instruction: GDS, no scalar address, and the modifiers of rays and tensors.
const MEMORY_FIRST: [u32; 13] = [
    0, 0x1_0000, 0x2_0000, 0x7c, 0x100, 0x1300, 0x9f01, 0x9f07, 0x8f80, 0x1_8f80, 0x8f81,
    0x3c0_0010, 0x40_0001,
];

/// Its second word: the ways to say "no scalar offset", `a16`, and what tensors demand.
const MEMORY_SECOND: [u32; 7] =
    [0, 0x7f_0000, 0x7d_0000, 0x7c_0000, 0xf800_0000, 0x4000_0000, 0x7c00_0000];

/// Whether the instructions of a bucket are for the vector ALU.
pub fn is_vector_alu(generation: Generation, key: u32) -> bool {
    match generation {
        _ if key >> 31 == 0 => true,
        Generation::Gfx8 | Generation::Gfx9 => key >> 26 == 0x34,
        _ => matches!(key >> 26, 0x32 | 0x33 | 0x35),
    }
}

/// Most opcodes refuse nearly all random words. These are zeros, but for what some opcodes demand.
fn patterns(generation: Generation, key: u32) -> Vec<[u32; 3]> {
    let extended = |[first, second]: [u32; 2]| {
        EXTENSIONS.map(|(source, extra)| [first, second & !0x1ff | source, extra])
    };
    if key >> 31 == 0 {
        [[0; 3], [0x100, 0, 0]]
            .into_iter()
            .chain(EXTENSIONS.map(|(source, extra)| [source, extra, 0]))
            .collect()
    } else if is_vector_alu(generation, key) {
        // Each source may have to be a vector register, and `op_sel_hi` may have to be all ones.
        let sources = (0..8).map(|set: u32| (set & 1) << 8 | (set & 2) << 16 | (set & 4) << 24);
        let plain = sources
            .flat_map(|sources| [[0, sources], [0x4000, sources | 0x1800_0000], [0x4000, sources]]);
        let with_extensions = plain.flat_map(|words| {
            let extensions = extended(words)
                .into_iter()
                .skip(3)
                .filter(move |_| words[1] & 0x100 != 0 && generation >= Generation::Gfx11);
            [[words[0], words[1], 0]].into_iter().chain(extensions)
        });
        with_extensions.collect()
    } else if key >> 30 == 2 {
        vec![[0; 3]]
    } else {
        let pairs = MEMORY_FIRST
            .into_iter()
            .flat_map(|first| MEMORY_SECOND.map(|second| [first, second, 0]));
        pairs.chain([[0x40_0001, 0x7c00_0000, 0x7c7c_0000]]).collect()
    }
}

fn in_bucket(generation: Generation, key: u32, pattern: [u32; 3], noise: Words) -> Words {
    let mut words: Words = std::array::from_fn(|at| noise[at] | pattern.get(at).unwrap_or(&0));
    words[0] = words[0] & !generation.key_mask(key) | key;
    words
}

fn noisy(generation: Generation, key: u32, patterns: &[[u32; 3]], random: &mut Rng) -> Words {
    let (pattern, rounds) = (patterns[random.usize(..patterns.len())], random.usize(1..=4));
    in_bucket(
        generation,
        key,
        pattern,
        std::array::from_fn(|_| (0..rounds).fold(u32::MAX, |bits, _| bits & random.u32(..))),
    )
}

/// The words of a bucket to start from.
pub fn seeds(generation: Generation, key: u32) -> Vec<Words> {
    let (patterns, mut random) = (patterns(generation, key), Rng::with_seed(key.into()));
    let plain =
        patterns.iter().map(|pattern| in_bucket(generation, key, *pattern, Words::default()));
    plain.chain((0..NOISY_SEEDS).map(|_| noisy(generation, key, &patterns, &mut random))).collect()
}

/// A word to check a table on. Half are wholly random. The others are spread evenly over the
/// buckets and have fewer bits set, so that rare and particular opcodes are met too.
pub fn random_word(generation: Generation, keys: &[u32], random: &mut Rng) -> Words {
    if random.bool() {
        return std::array::from_fn(|_| random.u32(..));
    }
    let key = keys[random.usize(..keys.len())];
    noisy(generation, key, &patterns(generation, key), random)
}

/// Equal for two processors if LLVM treats them alike, as far as some 500,000 words show.
pub fn fingerprint(oracle: &Oracle) -> u64 {
    let mut hasher = FxHasher::default();
    let mut ask = |words: Words| {
        oracle
            .llvm
            .decode(&words)
            .map(|answer| (answer.opcode, answer.text().to_vec()))
            .hash(&mut hasher);
    };
    for key in oracle.generation.keys() {
        seeds(oracle.generation, key).into_iter().step_by(2).for_each(&mut ask);
        // The names of hardware registers and messages differ between close relatives.
        if key >> 28 == 0xb && oracle.generation.key_mask(key) & 0xffff == 0 {
            (0..256).for_each(|low| ask([key | low, 0, 0, 0, 0, 0]));
        }
    }
    hasher.finish()
}
