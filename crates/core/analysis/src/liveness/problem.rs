//! A kernel as a dataflow problem, and the questions that are put to it.

use isascope_model::{BlockId, Flow, LaneChange};

use super::layout::Layout;
use super::use_def::UseDef;
use super::walker::Walker;
use crate::dataflow::bits::{self, Bits, GenKill, TooLarge};
use crate::flow::Blocks;
use crate::graph::{Direction, Graph};
use crate::lists::Lists;
use crate::spans::Spans;

pub(super) struct Problem<'flow> {
    pub(super) flow: &'flow Flow,
    pub(super) blocks: Blocks,
    /// The blocks' graph with the edges from returns, once there are any.
    pub(super) with_returns: Option<Graph>,
    pub(super) layout: Layout,
    /// By instruction.
    pub(super) use_defs: Lists<UseDef>,
    /// By block, the words that its instructions touch.
    pub(super) words: Lists<u32>,
    /// By word, the first and the last block that touch it.
    pub(super) windows: Vec<Option<(BlockId, BlockId)>>,
    pub(super) spans: Spans,
}

impl<'flow> Problem<'flow> {
    pub(super) fn new(flow: &'flow Flow, layout: Layout, use_defs: Lists<UseDef>) -> Self {
        let blocks = Blocks::cut_at_calls(flow, []);
        let mut words = Lists::with_capacity(blocks.len(), 3 * blocks.len());
        let mut windows = vec![None; layout.words()];
        for block in blocks.iter() {
            for use_def in use_defs.of_all(blocks.instructions(block)) {
                let window = &mut windows[use_def.word as usize];
                if window.is_none_or(|(_, last)| last != block) {
                    *window = Some((window.map_or(block, |(first, _)| first), block));
                    words.push(use_def.word);
                }
            }
            words.close();
        }
        let spans = Spans::new(&blocks.graph);
        Self { flow, blocks, with_returns: None, layout, use_defs, words, windows, spans }
    }

    pub(super) fn add_edges(&mut self, returns: &[(BlockId, BlockId)]) {
        if !returns.is_empty() {
            self.spans =
                Spans::new(self.with_returns.insert(self.blocks.graph.with_edges(returns)));
        }
    }

    /// The changes of lanes in a block, last first.
    pub(super) fn lane_changes(
        &self,
        block: BlockId,
    ) -> impl Iterator<Item = (usize, LaneChange)> + use<'flow> {
        let (all, range) = (&self.flow.lane_changes, self.blocks.instructions(block));
        let position = |index| all.partition_point(|(at, _)| at.as_usize() < index);
        let own = &all[position(range.start)..position(range.end)];
        own.iter().rev().map(|&(index, change)| (index.as_usize(), change))
    }

    fn walk(&self, walker: &mut Walker, block: BlockId) {
        let mut range = self.blocks.instructions(block);
        let step = |walker: &mut Walker, range| {
            self.use_defs.of_all(range).iter().rev().for_each(|use_def| walker.step_over(use_def));
        };
        for (index, change) in self.lane_changes(block) {
            step(walker, index + 1..range.end);
            walker.change_lanes(change);
            range.end = index + 1;
        }
        step(walker, range);
    }

    /// What each of some blocks does to liveness: found by walking it with nothing live, and with all.
    pub(super) fn gen_kills(&self, blocks: impl Iterator<Item = BlockId>) -> Vec<GenKill> {
        let (mut walker, mut gen_kills) = (Walker::new(&self.layout), Vec::new());
        for block in blocks {
            let (words, first) = (self.words.of(block), gen_kills.len());
            self.walk(&mut walker, block);
            for &word in words {
                let gen_bits = walker.take(word);
                gen_kills.push(GenKill { block, word, gen_bits, ..GenKill::default() });
            }
            words.iter().for_each(|&word| walker.set(word, u64::MAX));
            self.walk(&mut walker, block);
            gen_kills[first..].iter_mut().for_each(|each| each.kill_bits = !walker.take(each.word));
        }
        gen_kills
    }

    /// What is live after each block. The words that `skips` names go straight to the first block
    /// once no other that touches them can come before.
    pub(super) fn live_out(
        &self,
        gen_kills: &[GenKill],
        skips: &[bool],
    ) -> Result<Lists<Bits>, TooLarge> {
        let graph = self.with_returns.as_ref().unwrap_or(&self.blocks.graph);
        let shortcut = |word: usize, block| match (skips.get(word), self.windows[word]) {
            (Some(true), Some((first, _))) if self.spans.is_on_way_to(block, first) => {
                Some(BlockId(0))
            }
            _ => Some(block),
        };
        bits::solve(graph, Direction::Backward, self.layout.words(), gen_kills, shortcut)
    }

    /// What can hold at the start of each block that can lead to a use of the word.
    /// `step` gives what an instruction kills and generates.
    pub(super) fn forwards(
        &self,
        at_entry: &[u64],
        step: impl Fn(&UseDef) -> (u64, u64),
    ) -> Result<Lists<Bits>, TooLarge> {
        let boundary = (0..).zip(at_entry);
        let mut gen_kills = Vec::from_iter(
            boundary.map(|(word, &boundary)| GenKill::at_boundary(BlockId(0), word, boundary)),
        );
        let mut current = vec![GenKill::default(); self.layout.words()];
        for block in self.blocks.iter() {
            for use_def in self.use_defs.of_all(self.blocks.instructions(block)) {
                let (gen_kill, (kill_bits, gen_bits)) =
                    (&mut current[use_def.word as usize], step(use_def));
                gen_kill.gen_bits = gen_kill.gen_bits & !kill_bits | gen_bits;
                gen_kill.kill_bits |= kill_bits;
            }
            gen_kills.extend(self.words.of(block).iter().map(|&word| GenKill {
                block,
                word,
                ..std::mem::take(&mut current[word as usize])
            }));
        }
        let shortcut = |word: usize, block| {
            self.windows[word]
                .filter(|&(_, last)| !self.spans.is_before(last, block))
                .map(|_| block)
        };
        bits::solve(
            &self.blocks.graph,
            Direction::Forward,
            self.layout.words(),
            &gen_kills,
            shortcut,
        )
    }
}
