//! Steps backwards through a block, keeping the set of live registers.
//!
//! Where lanes are switched off, each group of lanes has a set of its own. A write ends a value
//! only for the lanes that run, and a register is live if any group needs it.

use std::ops::Range;

use isascope_model::{LaneChange, RegisterFile};

use super::layout::Layout;
use super::use_def::UseDef;

pub(super) struct Walker {
    /// For the lanes that run.
    live: Vec<u64>,
    /// For each group that is switched off, innermost last, the words in `lane_words`.
    resting: Vec<Vec<u64>>,
    lane_words: Range<usize>,
}

impl Walker {
    pub(super) fn new(layout: &Layout) -> Self {
        let lane_words =
            layout.words_of(RegisterFile::Vgpr).start..layout.words_of(RegisterFile::Agpr).end;
        Self { live: vec![0; layout.words()], resting: Vec::new(), lane_words }
    }

    /// Sets a word for the end of a block.
    #[inline]
    pub(super) fn set(&mut self, word: u32, bits: u64) {
        self.live[word as usize] = bits;
    }

    /// Takes a word at the start of a block, which leaves it empty.
    #[inline]
    pub(super) fn take(&mut self, word: u32) -> u64 {
        while !self.resting.is_empty() {
            self.change_lanes(LaneChange::Split);
        }
        std::mem::take(&mut self.live[word as usize])
    }

    /// What the lanes that are switched off need.
    #[inline]
    pub(super) fn held(&self, word: u32) -> u64 {
        if self.resting.is_empty() || !self.lane_words.contains(&(word as usize)) {
            return 0;
        }
        let at = word as usize - self.lane_words.start;
        self.resting.iter().fold(0, |all, group| all | group[at])
    }

    /// What any lane needs.
    #[inline]
    pub(super) fn live(&self, word: u32) -> u64 {
        self.live[word as usize] | self.held(word)
    }

    #[inline]
    pub(super) fn step_over(&mut self, use_def: &UseDef) {
        let live = &mut self.live[use_def.word as usize];
        *live = *live & !use_def.killed | use_def.read;
    }

    /// Ends some registers for all lanes.
    pub(super) fn forget(&mut self, word: u32, bits: u64) {
        self.live[word as usize] &= !bits;
        if self.lane_words.contains(&(word as usize)) {
            let at = word as usize - self.lane_words.start;
            self.resting.iter_mut().for_each(|group| group[at] &= !bits);
        }
    }

    /// Steps back over a change. It leaves what any lane needs as it is.
    pub(super) fn change_lanes(&mut self, change: LaneChange) {
        let live = &mut self.live[self.lane_words.clone()];
        match (change, self.resting.last_mut()) {
            (LaneChange::Rejoin, _) => self.resting.push(live.to_vec()),
            (LaneChange::Swap, Some(group)) => group.swap_with_slice(live),
            (LaneChange::Split, Some(group)) => {
                live.iter_mut().zip(group).for_each(|(live, held)| *live |= *held);
                self.resting.pop();
            }
            (_, None) => {}
        }
    }
}
