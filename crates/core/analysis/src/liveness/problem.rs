//! A kernel as a dataflow problem, and the questions that are put to it.

use isascope_model::{Flow, LaneChange};

use super::TooLarge;
use super::layout::Layout;
use super::spread::{Bits, Passage, Way, spread};
use super::touches::Touch;
use super::walker::Walker;
use crate::flow::Blocks;
use crate::lists::Lists;

pub(super) struct Problem<'flow> {
    pub(super) flow: &'flow Flow,
    pub(super) blocks: Blocks,
    pub(super) layout: Layout,
    /// By instruction.
    pub(super) touches: Lists<Touch>,
    /// By block, the words that its instructions touch.
    pub(super) words: Lists<u32>,
}

impl<'flow> Problem<'flow> {
    pub(super) fn new(flow: &'flow Flow, layout: Layout, touches: Lists<Touch>) -> Self {
        let blocks = Blocks::cut_at_calls(flow);
        let mut words = Lists::with_capacity(blocks.len(), 3 * blocks.len());
        let mut last_block = vec![usize::MAX; layout.words()];
        for block in 0..blocks.len() {
            for touch in touches.of_all(blocks.instructions(block)) {
                if std::mem::replace(&mut last_block[touch.word as usize], block) != block {
                    words.push(touch.word);
                }
            }
            words.close();
        }
        Self { flow, blocks, layout, touches, words }
    }

    /// The changes of lanes in a block, last first.
    pub(super) fn lane_changes(
        &self,
        block: usize,
    ) -> impl Iterator<Item = (usize, LaneChange)> + use<'flow> {
        let (all, range) = (&self.flow.lane_changes, self.blocks.instructions(block));
        let position = |index| all.partition_point(|(at, _)| (*at as usize) < index);
        let own = &all[position(range.start)..position(range.end)];
        own.iter().rev().map(|&(index, change)| (index as usize, change))
    }

    fn walk(&self, walker: &mut Walker, block: usize) {
        let mut range = self.blocks.instructions(block);
        let step = |walker: &mut Walker, range| {
            self.touches.of_all(range).iter().rev().for_each(|touch| walker.step_over(touch));
        };
        for (index, change) in self.lane_changes(block) {
            step(walker, index + 1..range.end);
            walker.change_lanes(change);
            range.end = index + 1;
        }
        step(walker, range);
    }

    /// What each of some blocks does to liveness: found by walking it with nothing live, and with all.
    pub(super) fn passages(&self, blocks: impl Iterator<Item = usize>) -> Vec<Passage> {
        let (mut walker, mut passages) = (Walker::new(&self.layout), Vec::new());
        for block in blocks {
            let (words, first) = (self.words.of(block), passages.len());
            self.walk(&mut walker, block);
            for &word in words {
                let made = walker.take(word);
                passages.push(Passage { block: block as u32, word, made, ..Passage::default() });
            }
            words.iter().for_each(|&word| walker.set(word, u64::MAX));
            self.walk(&mut walker, block);
            passages[first..].iter_mut().for_each(|each| each.stopped = !walker.take(each.word));
        }
        passages
    }

    /// What is live after each block. Each of the `more` edges is from a block to one after it.
    pub(super) fn live_out(
        &self,
        passages: &[Passage],
        more: &[(u32, u32)],
    ) -> Result<Lists<Bits>, TooLarge> {
        let edges = self.edges().chain(more.iter().copied()).map(|(from, to)| (to, from));
        let before = Lists::grouped(self.blocks.len(), edges);
        spread(&before, Way::Backwards, self.layout.words(), passages)
    }

    /// What can hold at the start of each block. `step` gives the bits that a touch stops and makes.
    pub(super) fn forwards(
        &self,
        at_entry: &[u64],
        step: impl Fn(&Touch) -> (u64, u64),
    ) -> Result<Lists<Bits>, TooLarge> {
        let given = (0..).zip(at_entry);
        let mut passages = Vec::from_iter(given.map(|(word, &given)| Passage {
            word,
            given,
            ..Passage::default()
        }));
        let mut current = vec![Passage::default(); self.layout.words()];
        for block in 0..self.blocks.len() {
            for touch in self.touches.of_all(self.blocks.instructions(block)) {
                let (passage, (stopped, made)) = (&mut current[touch.word as usize], step(touch));
                passage.made = passage.made & !stopped | made;
                passage.stopped |= stopped;
            }
            passages.extend(self.words.of(block).iter().map(|&word| Passage {
                block: block as u32,
                word,
                ..std::mem::take(&mut current[word as usize])
            }));
        }
        let after = Lists::grouped(self.blocks.len(), self.edges());
        spread(&after, Way::Forwards, self.layout.words(), &passages)
    }

    fn edges(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        let from =
            |block: usize| self.blocks.successors(block).iter().map(move |&to| (block as u32, to));
        (0..self.blocks.len()).flat_map(from)
    }
}
