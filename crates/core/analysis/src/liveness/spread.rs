//! The one dataflow solver: bits spread along edges until a block stops them.
//!
//! It solves a word at a time and visits only the blocks that the word's bits reach. Its cost
//! therefore follows the size of the answer, and not blocks times registers, which matters for
//! virtual registers.

use std::collections::BinaryHeap;

use super::TooLarge;
use crate::lists::Lists;

/// About a gigabyte while it is sorted.
const MAX_ENTRIES: usize = 1 << 25;

/// Some bits of one word.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bits {
    pub(super) word: u32,
    pub(super) bits: u64,
}

/// What a block does to the bits of one word.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Passage {
    pub(super) block: u32,
    pub(super) word: u32,
    /// They arrive at the block from nowhere.
    pub(super) given: u64,
    /// They leave the block whatever arrives.
    pub(super) made: u64,
    /// They do not get through.
    pub(super) stopped: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Forwards,
    Backwards,
}

#[derive(Clone, Copy, Default)]
struct State {
    arrived: u64,
    made: u64,
    stopped: u64,
    is_queued: bool,
    is_seen: bool,
}

/// What arrives at each block, by word. `next` has the blocks that each passes its bits on to.
pub(super) fn spread(
    next: &Lists<u32>,
    way: Way,
    words: usize,
    passages: &[Passage],
) -> Result<Lists<Bits>, TooLarge> {
    // The queue gives the greatest first, and most edges lead to later blocks.
    let rank = |block: u32| if way == Way::Backwards { block } else { !block };
    let by_word = Lists::grouped(words, passages.iter().map(|passage| (passage.word, *passage)));
    let mut states = vec![State::default(); next.len()];
    let (mut queue, mut seen, mut found) = (BinaryHeap::new(), Vec::new(), Vec::new());
    for word in 0..words {
        for passage in by_word.of(word) {
            let state = &mut states[passage.block as usize];
            state.arrived |= passage.given;
            state.made |= passage.made;
            state.stopped |= passage.stopped;
            if !std::mem::replace(&mut state.is_seen, true) {
                seen.push(passage.block);
            }
            if passage.given | passage.made != 0 && !std::mem::replace(&mut state.is_queued, true) {
                queue.push(rank(passage.block));
            }
        }
        while let Some(block) = queue.pop().map(rank) {
            let state = &mut states[block as usize];
            state.is_queued = false;
            let leaving = state.made | state.arrived & !state.stopped;
            for &neighbour in next.of(block as usize) {
                let state = &mut states[neighbour as usize];
                if leaving & !state.arrived == 0 {
                    continue;
                }
                state.arrived |= leaving;
                if !std::mem::replace(&mut state.is_seen, true) {
                    seen.push(neighbour);
                }
                if !std::mem::replace(&mut state.is_queued, true) {
                    queue.push(rank(neighbour));
                }
            }
        }
        for block in seen.drain(..) {
            let bits = std::mem::take(&mut states[block as usize]).arrived;
            found.extend((bits != 0).then_some((block, Bits { word: word as u32, bits })));
        }
        if found.len() > MAX_ENTRIES {
            return Err(TooLarge);
        }
    }
    Ok(Lists::grouped(next.len(), found.iter().copied()))
}

/// The bits of one word in a set that is in order of word.
pub(super) fn bits_in(set: &[Bits], word: u32) -> u64 {
    set.binary_search_by_key(&word, |each| each.word).map_or(0, |at| set[at].bits)
}
