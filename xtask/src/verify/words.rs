//! Compares single words, real or mutated, with `nvdisasm -b`.

use anyhow::{Result, ensure};
use isascope_model::Arch;

use super::tally::{self, Tally};
use crate::tools;

/// Bounds the memory that the answers take.
const CHUNK: usize = 1_000_000;

pub fn check(arch: Arch, words: &[u128]) -> Result<Tally> {
    let (table, (nvdisasm, _)) = (super::table(arch)?, tools::nvdisasm_for(arch)?);
    let mut tally = Tally::default();
    for words in words.chunks(CHUNK) {
        for (&word, answer) in words.iter().zip(nvdisasm.disassemble(words)?) {
            match answer {
                Some(answer) if answer.undefined_fields() == 0 => {
                    tally.compare(table, word, answer.offset, &answer.line);
                }
                _ => {
                    tally.unchecked += 1;
                    if let Some(ours) = tally::line(table, word, 0) {
                        tally.lenient.add(word, || ours);
                    }
                }
            }
        }
    }
    Ok(tally)
}

/// Flips any one to four bits of random `words` until the oracle has accepted `wanted` results.
pub fn check_flips(arch: Arch, words: &[u128], wanted: usize, seed: u64) -> Result<Tally> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut tally = Tally::default();
    while tally.compared() < wanted {
        let mut flipped = || {
            let word = words[rng.usize(..words.len())];
            (0..rng.u8(1..=4)).fold(word, |word, _| word ^ 1 << rng.u8(..128))
        };
        // About two in three are accepted.
        let count = (wanted - tally.compared()) * 3 / 2 + 1000;
        let batch = check(arch, &Vec::from_iter((0..count).map(|_| flipped())))?;
        ensure!(batch.compared() > 0, "nvdisasm accepts no flipped word for {arch}");
        tally.merge(batch);
    }
    Ok(tally)
}
