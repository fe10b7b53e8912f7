//! Registers that hold no value yet.
//!
//! A compiler leaves a variable unset on the paths where it is not used, and fills a register in
//! parts. Plain liveness then has that register live all the way from the kernel's start. Where it
//! is known what the start supplies, a register is instead live only where it can have been written.

use isascope_model::{Access, Register};

use super::TooLarge;
use super::problem::Problem;
use super::spread::{Bits, bits_in};
use crate::lists::Lists;

/// A read of a register that nothing supplies, and that no path has written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnsetRead {
    /// The first instruction that reads it so.
    pub index: usize,
    /// The register.
    pub register: Register,
}

/// Narrows `live_out`, and makes the first write of a register a whole one.
///
/// `suspects` are the registers that are live at the start. One with an unset read stays live.
pub(super) fn trim(
    problem: &mut Problem<'_>,
    live_out: &mut Lists<Bits>,
    mut suspects: Vec<u64>,
    supplied: &[Access],
) -> Result<Vec<UnsetRead>, TooLarge> {
    let supplied = problem.layout.set_of(supplied);
    suspects.iter_mut().zip(supplied).for_each(|(suspects, supplied)| *suspects &= !supplied);
    if suspects.iter().all(|&bits| bits == 0) {
        return Ok(Vec::new());
    }
    // A call's results are what it overwrites. A 16-bit value is often read as a whole register,
    // so a write of one half sets both.
    let layout = problem.layout.clone();
    let sets =
        |touch: &super::Touch| layout.whole(touch.word as usize, touch.written | touch.killed);
    let set_before =
        problem.forwards(&[], |touch| (0, sets(touch) & suspects[touch.word as usize]))?;
    let functions = problem.blocks.functions();
    let own_blocks = Vec::from_iter((0..functions.len()).filter(|&block| functions[block] == 0));
    let (mut set, mut unset_reads) = (vec![0; suspects.len()], Vec::new());
    let load = |set: &mut [u64], words: &[u32], block: usize| {
        words.iter().for_each(|&word| set[word as usize] = bits_in(set_before.of(block), word));
    };
    for &block in &own_blocks {
        load(&mut set, problem.words.of(block), block);
        for index in problem.blocks.instructions(block) {
            for touch in problem.touches.of(index) {
                let word = touch.word as usize;
                let unset = touch.read & suspects[word] & !set[word];
                let registers = problem.layout.registers(word, unset);
                unset_reads.extend(registers.map(|register| UnsetRead { index, register }));
                suspects[word] &= !layout.whole(word, unset);
                set[word] |= sets(touch);
            }
        }
    }
    for &block in &own_blocks {
        let live = live_out.of_mut(block);
        live.iter().for_each(|each| load(&mut set, &[each.word], block));
        load(&mut set, problem.words.of(block), block);
        for index in problem.blocks.instructions(block) {
            for touch in problem.touches.of_mut(index) {
                let word = touch.word as usize;
                touch.first_written =
                    layout.whole(word, touch.written) & suspects[word] & !set[word];
                set[word] |= sets(touch);
            }
        }
        for Bits { word, bits } in live {
            *bits &= set[*word as usize] | !suspects[*word as usize];
        }
    }
    Ok(unset_reads)
}
