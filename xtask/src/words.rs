//! The SASS words of real libraries.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use isascope_model::Arch;
use isascope_sass_decode::word;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cubins;

/// Older code has 64-bit words.
pub const OLDEST_SM: u16 = 70;

/// The 128-bit words of some code.
pub fn of(code: &[u8]) -> impl Iterator<Item = u128> {
    code.as_chunks().0.iter().map(|&bytes| u128::from_le_bytes(bytes))
}

/// The distinct words in the files, sorted, for each architecture.
pub fn distinct(files: &[PathBuf]) -> Result<BTreeMap<Arch, Vec<u128>>> {
    let mut sets: BTreeMap<Arch, FxHashSet<u128>> = BTreeMap::new();
    for found in files.iter().flat_map(|file| cubins::walk(file)) {
        let found = found?;
        if found.cubin.arch.sm_number() >= Some(OLDEST_SM) {
            let words = found.cubin.functions.iter().flat_map(|function| of(found.code(function)));
            sets.entry(found.cubin.arch).or_default().extend(words);
        }
    }
    let sorted = |(arch, set): (Arch, FxHashSet<u128>)| {
        let mut words = Vec::from_iter(set);
        words.sort_unstable();
        (arch, words)
    };
    Ok(sets.into_iter().map(sorted).collect())
}

/// At most `count` words for each combination of opcode, modifiers and constant operands.
pub fn varied(words: &[u128], count: usize) -> Vec<u128> {
    const MODIFIERS: u128 = ((1 << 30) - 1) << 72;
    let mut shuffled = words.to_vec();
    fastrand::Rng::with_seed(0).shuffle(&mut shuffled);
    let mut taken: FxHashMap<_, usize> = FxHashMap::default();
    shuffled.retain(|&word| {
        let constants = [16, 24, 32, 64].map(|low| (word >> low) as u8 == 0xff);
        let immediate = ((word >> 32) as u32).count_ones().min(2);
        let taken = taken
            .entry((word & (word::OPCODE_MASK | MODIFIERS), constants, immediate))
            .or_default();
        *taken += 1;
        *taken <= count
    });
    shuffled
}
