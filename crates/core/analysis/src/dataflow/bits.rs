//! The solver for gen and kill sets of bits, whose meet is their union.
//!
//! It solves a word at a time and visits only the blocks that the word's bits reach. Its cost
//! therefore follows the size of the answer, and not blocks times registers, which matters for
//! virtual registers.

use std::collections::BinaryHeap;

use isascope_model::BlockId;

use crate::graph::{Direction, Graph};
use crate::lists::Lists;

/// About a gigabyte while it is sorted.
const MAX_ENTRIES: usize = 1 << 25;

/// The answer would not fit into a reasonable amount of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("too many registers are live across too many blocks to be worked out")]
pub struct TooLarge;

/// Some bits of one word.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bits {
    pub(crate) word: u32,
    pub(crate) bits: u64,
}

/// The numbers of the bits that are set, in order.
#[inline]
pub(crate) fn each_bit(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        bit
    })
}

/// What a block does to the bits of one word.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GenKill {
    pub(crate) block: BlockId,
    pub(crate) word: u32,
    /// They arrive at the block whatever its neighbours pass on.
    pub(crate) boundary: u64,
    /// They leave the block whatever arrives.
    pub(crate) gen_bits: u64,
    /// They do not get through.
    pub(crate) kill_bits: u64,
}

impl GenKill {
    /// One that does nothing but have some bits arrive.
    pub(crate) fn at_boundary(block: BlockId, word: u32, boundary: u64) -> Self {
        Self { block, word, boundary, ..Self::default() }
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    arrived: u64,
    gen_bits: u64,
    kill_bits: u64,
    is_queued: bool,
    is_seen: bool,
}

/// What arrives at each block, by word.
///
/// `shortcut` says where a word's bits go in place of a block: to that one, further on or nowhere.
pub(crate) fn solve(
    graph: &Graph,
    direction: Direction,
    words: usize,
    gen_kills: &[GenKill],
    shortcut: impl Fn(usize, BlockId) -> Option<BlockId>,
) -> Result<Lists<Bits>, TooLarge> {
    // The queue gives the greatest first, and most edges lead to later blocks.
    let rank = |block: u32| if direction == Direction::Backward { block } else { !block };
    let by_word =
        Lists::grouped(words, gen_kills.iter().map(|gen_kill| (gen_kill.word, *gen_kill)));
    let mut states = vec![State::default(); graph.len()];
    let (mut queue, mut seen, mut found) = (BinaryHeap::new(), Vec::new(), Vec::new());
    for word in 0..words {
        for gen_kill in by_word.of(word) {
            let state = &mut states[gen_kill.block];
            state.arrived |= gen_kill.boundary;
            state.gen_bits |= gen_kill.gen_bits;
            state.kill_bits |= gen_kill.kill_bits;
            if !std::mem::replace(&mut state.is_seen, true) {
                seen.push(gen_kill.block);
            }
            if gen_kill.boundary | gen_kill.gen_bits != 0
                && !std::mem::replace(&mut state.is_queued, true)
            {
                queue.push(rank(gen_kill.block.0));
            }
        }
        while let Some(block) = queue.pop().map(rank).map(BlockId) {
            let state = &mut states[block];
            state.is_queued = false;
            let leaving = state.gen_bits | state.arrived & !state.kill_bits;
            let neighbours = graph.neighbours(block, direction);
            for neighbour in neighbours.iter().filter_map(|&it| shortcut(word, it)) {
                let state = &mut states[neighbour];
                if leaving & !state.arrived == 0 {
                    continue;
                }
                state.arrived |= leaving;
                if !std::mem::replace(&mut state.is_seen, true) {
                    seen.push(neighbour);
                }
                if !std::mem::replace(&mut state.is_queued, true) {
                    queue.push(rank(neighbour.0));
                }
            }
        }
        for block in seen.drain(..) {
            let bits = std::mem::take(&mut states[block]).arrived;
            found.extend((bits != 0).then_some((block.0, Bits { word: word as u32, bits })));
        }
        if found.len() > MAX_ENTRIES {
            return Err(TooLarge);
        }
    }
    Ok(Lists::grouped(graph.len(), found.iter().copied()))
}

/// The bits of one word in a set that is in order of word.
pub(crate) fn bits_in(set: &[Bits], word: u32) -> u64 {
    set.binary_search_by_key(&word, |each| each.word).map_or(0, |at| set[at].bits)
}
