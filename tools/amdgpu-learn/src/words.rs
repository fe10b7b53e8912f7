//! Single bits of [`Words`], and sets of them.

use isascope_amdgpu_decode::Words;

pub fn has(words: &Words, bit: usize) -> bool {
    words[bit / 32] >> (bit % 32) & 1 == 1
}

pub fn flipped(mut words: Words, bit: usize) -> Words {
    words[bit / 32] ^= 1 << (bit % 32);
    words
}

pub fn set(words: &mut Words, bit: usize) {
    words[bit / 32] |= 1 << (bit % 32);
}

/// The bits that are set, in order.
pub fn ones(words: Words) -> impl DoubleEndedIterator<Item = usize> {
    (0..32 * words.len()).filter(move |&bit| has(&words, bit))
}

pub fn count(words: &Words) -> u32 {
    words.iter().map(|word| word.count_ones()).sum()
}

pub fn combine(a: Words, b: Words, operation: impl Fn(u32, u32) -> u32) -> Words {
    std::array::from_fn(|at| operation(a[at], b[at]))
}

/// `words`, with the bits under `mask` taken from `other`.
pub fn blend(words: Words, other: Words, mask: Words) -> Words {
    std::array::from_fn(|at| words[at] & !mask[at] | other[at] & mask[at])
}

pub fn overlap(a: Words, b: Words) -> bool {
    combine(a, b, |a, b| a & b) != Words::default()
}

/// Runs of neighbouring bits within a word, as a first bit and a count. The longest comes first.
pub fn runs(words: Words) -> Vec<(usize, usize)> {
    let mut runs: Vec<(usize, usize)> = Vec::new();
    for bit in ones(words) {
        match runs.last_mut() {
            Some((first, count)) if *first + *count == bit && bit % 32 != 0 => *count += 1,
            _ => runs.push((bit, 1)),
        }
    }
    if let Some(longest) = (0..runs.len()).rev().max_by_key(|&index| runs[index].1) {
        runs[..=longest].rotate_right(1);
    }
    runs
}

/// As the tables spell them.
pub fn spell(words: &[u32]) -> String {
    Vec::from_iter(words.iter().map(|word| format!("{word:x}"))).join("_")
}
