//! Random words for every processor and wave size, against LLVM's disassembler.

use anyhow::{Context, Result};
use fastrand::Rng;
use isascope_amdgpu_decode::{Generation, Table, WaveSize, Words};
use isascope_amdgpu_learn::{Oracle, random_word};
use rayon::prelude::*;

use super::learn::wave_sizes;
use super::shim;
use super::tally::Tally;

/// Calls `compare` on `count` words for each table.
pub fn check(
    count: usize,
    seed: u64,
    compare: fn(&Oracle, &Table, &Words, &mut Tally),
) -> Result<Vec<(String, Tally)>> {
    let llvm = shim::load()?;
    let with_sizes =
        |name| Some(wave_sizes(Generation::of(name)?).iter().map(move |size| (name, *size)));
    let targets = Vec::from_iter(Table::processors().filter_map(with_sizes).flatten());
    let check_one = |(index, &(name, wave_size)): (usize, &(&str, WaveSize))| {
        let oracle = Oracle::new(llvm, name, wave_size).context("no oracle")?;
        let table = Table::for_processor(name, wave_size).context("no table")?;
        let (mut tally, keys) = (Tally::default(), table.generation().keys());
        // The learner's own seeds are below 2^32.
        let mut random = Rng::with_seed((seed + 1) << 32 | index as u64);
        (0..count).for_each(|_| {
            compare(
                &oracle,
                table,
                &random_word(table.generation(), &keys, &mut random),
                &mut tally,
            )
        });
        let is_second = wave_size == WaveSize::Wave64 && table.generation() >= Generation::Gfx10;
        Ok((format!("{name}{}", if is_second { "/wave64" } else { "" }), tally))
    };
    targets.par_iter().enumerate().map(check_one).collect()
}

pub fn bytes(words: &Words) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The length counts as part of the text. Words that LLVM is known to misprint are left out.
pub fn compare_text(oracle: &Oracle, table: &Table, words: &Words, tally: &mut Tally) {
    let spell = |text: &[u8], len| format!("{} ({len} bytes)", String::from_utf8_lossy(text));
    let answer = oracle.llvm.decode(words);
    if answer.as_ref().is_some_and(|answer| Oracle::misprints(words, answer)) {
        return;
    }
    let theirs = answer.map(|answer| spell(answer.text(), answer.size as usize));
    let mut text = Vec::new();
    let decoded = table.decode(&bytes(words), &mut text).filter(|decoded| decoded.fit.is_legal);
    let ours = decoded.map(|decoded| spell(&text, decoded.fit.len));
    tally.compare(ours.as_deref(), theirs.as_deref().filter(|text| !text.contains("/*")), || {
        format!("{words:08x?}")
    });
}
