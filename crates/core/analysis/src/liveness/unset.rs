//! Registers that hold no value yet.
//!
//! A compiler leaves a variable unset on the paths where it is not used, and fills a register in
//! parts. Plain liveness then has that register live all the way from the kernel's start. Where it
//! is known what the start supplies, a register is instead live only where it can have been written.

use isascope_model::{Access, BlockId, InstId, Register};

use super::problem::Problem;
use super::use_def::UseDef;
use crate::dataflow::bits::{Bits, GenKill, TooLarge, bits_in};
use crate::lists::Lists;

/// A read of a register that nothing supplies, and that no path has written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnsetRead {
    /// The first instruction that reads it so.
    pub index: InstId,
    /// The register.
    pub register: Register,
}

/// What is live after each block, and the reads that find no value.
pub(super) fn live_out(
    problem: &mut Problem<'_>,
    gen_kills: &[GenKill],
    supplied: &[Access],
) -> Result<(Lists<Bits>, Vec<UnsetRead>), TooLarge> {
    let supplied = problem.layout.set_of(supplied);
    // What would be trimmed away need not be carried through every block on the way to the start.
    let mut skips = Vec::from_iter(supplied.iter().map(|&bits| bits == 0));
    loop {
        let mut live_out = problem.live_out(gen_kills, &skips)?;
        let words = 0..supplied.len() as u32;
        let mut suspects = Vec::from_iter(words.map(|word| bits_in(live_out.of(BlockId(0)), word)));
        for GenKill { word, gen_bits, kill_bits, .. } in problem.gen_kills(BlockId::up_to(1)) {
            suspects[word as usize] = suspects[word as usize] & !kill_bits | gen_bits;
        }
        suspects.iter_mut().zip(&supplied).for_each(|(suspects, supplied)| *suspects &= !supplied);
        let reads = trim(problem, &mut live_out, suspects)?;
        // These stay live all that way after all, which takes a second round.
        let kept = reads.iter().filter_map(|read| problem.layout.bits_of(read.register));
        if kept.filter(|&(word, _)| std::mem::take(&mut skips[word as usize])).count() == 0 {
            return Ok((live_out, reads));
        }
    }
}

/// Narrows `live_out`, and makes the first write of a register a whole one.
///
/// `suspects` are the registers that are live at the start and not supplied. One with an unset read
/// stays live.
fn trim(
    problem: &mut Problem<'_>,
    live_out: &mut Lists<Bits>,
    mut suspects: Vec<u64>,
) -> Result<Vec<UnsetRead>, TooLarge> {
    if suspects.iter().all(|&bits| bits == 0) {
        return Ok(Vec::new());
    }
    // A call's results are what it overwrites. A 16-bit value is often read as a whole register,
    // so a write of one half sets both.
    let layout = problem.layout.clone();
    let sets =
        |use_def: &UseDef| layout.whole(use_def.word as usize, use_def.written | use_def.killed);
    let set_before =
        problem.forwards(&[], |use_def| (0, sets(use_def) & suspects[use_def.word as usize]))?;
    let functions = problem.blocks.functions();
    let own_blocks =
        Vec::from_iter(problem.blocks.iter().filter(|&it| functions[it] == BlockId(0)));
    let (mut set, mut unset_reads) = (vec![0; suspects.len()], Vec::new());
    let load = |set: &mut [u64], words: &[u32], block: BlockId| {
        words.iter().for_each(|&word| set[word as usize] = bits_in(set_before.of(block), word));
    };
    for &block in &own_blocks {
        load(&mut set, problem.words.of(block), block);
        for index in problem.blocks.instructions(block) {
            for use_def in problem.use_defs.of(index) {
                let word = use_def.word as usize;
                let unset = use_def.read & suspects[word] & !set[word];
                let registers = problem.layout.registers(word, unset);
                unset_reads
                    .extend(registers.map(|register| UnsetRead { index: index.into(), register }));
                suspects[word] &= !layout.whole(word, unset);
                set[word] |= sets(use_def);
            }
        }
    }
    for &block in &own_blocks {
        let live = live_out.of_mut(block);
        live.iter().for_each(|each| load(&mut set, &[each.word], block));
        load(&mut set, problem.words.of(block), block);
        for index in problem.blocks.instructions(block) {
            for use_def in problem.use_defs.of_mut(index) {
                let word = use_def.word as usize;
                use_def.first_written =
                    layout.whole(word, use_def.written) & suspects[word] & !set[word];
                set[word] |= sets(use_def);
            }
        }
        for Bits { word, bits } in live {
            *bits &= set[*word as usize] | !suspects[*word as usize];
        }
    }
    Ok(unset_reads)
}
