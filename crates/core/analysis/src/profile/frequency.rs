//! How often each block and edge ran, and so which way a warp is likely to have come.

use std::collections::BTreeMap;

use isascope_model::profile::{Count, Counts};
use isascope_model::{BlockId, Code, Destination, InstId, LoopId};
use rustc_hash::FxHashSet;

use crate::{ControlFlow, Loop};

/// With no counts, a loop is taken to run this many times.
const ASSUMED_TRIPS: f64 = 8.0;

/// With no counts, a block with no sample is taken to run this much less often.
const UNSAMPLED_WEIGHT: f64 = 0.1;

/// A search backwards gives up after so many blocks.
const MAX_VISITS: usize = 1024;

/// An instruction that a warp passed last of some.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Passed {
    pub(super) index: InstId,
    /// On which part of the ways.
    pub(super) share: f64,
    /// How many instructions back, on the shortest of them.
    pub(super) distance: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Frequencies {
    blocks: Vec<f64>,
    /// For each block, those of the edges from its predecessors. `None` where the counts leave it open.
    edges: Vec<Vec<Option<f64>>>,
}

impl Frequencies {
    pub(super) fn new(
        code: &Code,
        flow: &ControlFlow,
        counts: &[Counts],
        is_counted: bool,
    ) -> Self {
        let of_block = |block| {
            let own = &counts[flow.blocks.instructions(block)];
            if !is_counted {
                let depth = flow.loop_of(block).map_or(0, |it| flow.loops[it].depth.min(16));
                let is_sampled = own.iter().any(|it| !it.stalls.is_empty());
                return ASSUMED_TRIPS.powi(depth as i32)
                    * if is_sampled { 1.0 } else { UNSAMPLED_WEIGHT };
            }
            // A trace counts a barrier twice and a hint never.
            let mut executed =
                Vec::from_iter(own.iter().map(|it| it[Count::Executed]).filter(|&it| it > 0));
            executed.sort_unstable();
            executed.get(executed.len().saturating_sub(1) / 2).map_or(0.0, |&it| it as f64)
        };
        let edges =
            flow.blocks.iter().map(|block| vec![None; flow.blocks.predecessors(block).len()]);
        let mut own =
            Self { blocks: flow.blocks.iter().map(of_block).collect(), edges: edges.collect() };
        if is_counted {
            // A branch whose guard no lane passed was never taken.
            let has_guards = counts.iter().any(|it| it[Count::TrueLanes] > 0);
            own.solve(code, flow, |branch| has_guards && counts[branch][Count::TrueLanes] == 0);
        }
        own
    }

    /// What enters a block, and what leaves it, is how often it ran. Where one edge of either is
    /// open, that settles it. Divergence bends this rule, so what holds for any warp comes first.
    fn solve(&mut self, code: &Code, flow: &ControlFlow, is_untaken: impl Fn(usize) -> bool) {
        let blocks = &flow.blocks;
        let slot = |from: BlockId, to: BlockId| {
            (to, blocks.predecessors(to).partition_point(|&it| it < from))
        };
        let may_end = |block| {
            let last = code.flow.transfer_at(blocks.instructions(block).end - 1);
            last.is_some_and(|it| matches!(it.destination, Destination::Exit | Destination::Return))
        };
        for to in blocks.iter() {
            for (at, &from) in blocks.predecessors(to).iter().enumerate() {
                let is_only_entry = blocks.predecessors(to).len() == 1 && to != BlockId(0);
                self.edges[to][at] = match () {
                    () if self.blocks[from] == 0.0 || self.blocks[to] == 0.0 => Some(0.0),
                    () if to != from.next() && is_untaken(blocks.instructions(from).end - 1) => {
                        Some(0.0)
                    }
                    () if is_only_entry => Some(self.blocks[to]),
                    () if blocks.successors(from).len() == 1 && !may_end(from) => {
                        Some(self.blocks[from])
                    }
                    () => None,
                };
            }
        }
        let mut open = Vec::from_iter(blocks.iter().rev());
        while let Some(block) = open.pop() {
            let incoming = blocks.predecessors(block).iter().map(|&from| (from, block));
            let outgoing = blocks.successors(block).iter().map(|&to| (block, to));
            let is_entry = blocks.entries().binary_search(&block).is_ok();
            let sides = [
                (!is_entry).then(|| Vec::from_iter(incoming)),
                (!may_end(block)).then(|| outgoing.collect()),
            ];
            for side in sides.into_iter().flatten() {
                let value = |&(from, to): &(BlockId, BlockId)| self.edges[to][slot(from, to).1];
                let mut unknown = side.iter().filter(|it| value(it).is_none());
                if let (Some(&(from, to)), None) = (unknown.next(), unknown.next()) {
                    let rest = self.blocks[block] - side.iter().filter_map(value).sum::<f64>();
                    let most = self.blocks[from].min(self.blocks[to]);
                    self.edges[to][slot(from, to).1] = Some(rest.clamp(0.0, most));
                    open.extend([from, to]);
                }
            }
        }
    }

    pub(super) fn of_block(&self, block: BlockId) -> f64 {
        self.blocks[block]
    }

    /// How often a loop was entered, and whether that is exact or only the most that it can be.
    pub(super) fn entries(&self, flow: &ControlFlow, inner: LoopId) -> Option<(f64, bool)> {
        let Loop { header, is_irreducible, .. } = flow.loops[inner];
        let edges = flow.blocks.predecessors(header).iter().zip(&self.edges[header]);
        let outer = Vec::from_iter(edges.filter(|it| !flow.is_in_loop(*it.0, inner)));
        let sum: f64 = outer.iter().map(|&(&from, it)| it.unwrap_or(self.blocks[from])).sum();
        let is_exact = outer.iter().all(|it| it.1.is_some());
        (sum > 0.0 && !is_irreducible).then_some((sum.min(self.blocks[header]), is_exact))
    }

    /// Goes backwards from just before an instruction, along each way until it meets a mark.
    ///
    /// `last_mark` gives the last mark within some instructions. A loop with none is gone round once.
    pub(super) fn last_passed(
        &self,
        flow: &ControlFlow,
        start: InstId,
        last_mark: impl Fn(std::ops::Range<usize>) -> Option<InstId>,
    ) -> Vec<Passed> {
        let (blocks, first) = (&flow.blocks, flow.blocks.block_at(start));
        let (mut found, mut crossed) = (Vec::<Passed>::new(), FxHashSet::default());
        let mut open = BTreeMap::<BlockId, (f64, u32)>::new();
        let mut next = Some((first, start.as_usize(), 1.0, 0_u32));
        for _ in 0..MAX_VISITS {
            let Some((block, end, share, distance)) = next else { break };
            let range = blocks.instructions(block).start..end;
            if let Some(index) = last_mark(range.clone()) {
                let distance = distance.saturating_add((end - index.as_usize()) as u32);
                match found.iter_mut().find(|it| it.index == index) {
                    Some(known) => {
                        (known.share, known.distance) =
                            (known.share + share, known.distance.min(distance))
                    }
                    None => found.push(Passed { index, share, distance }),
                }
            } else {
                crossed.extend((end == blocks.instructions(block).end).then_some(block));
                let edges = blocks.predecessors(block).iter().zip(&self.edges[block]);
                let edges = edges.filter(|it| *it.0 < block || !crossed.contains(it.0));
                let edges = edges.map(|(&from, it)| {
                    (from, it.unwrap_or(self.blocks[from].min(self.blocks[block])))
                });
                let (sum, distance) = (
                    edges.clone().map(|it| it.1).sum::<f64>(),
                    distance.saturating_add(range.len() as u32),
                );
                for (from, count) in edges.filter(|it| it.1 > 0.0) {
                    let way = open.entry(from).or_insert((0.0, distance));
                    *way = (way.0 + share * count / sum, way.1.min(distance));
                }
            }
            next = open
                .pop_last()
                .map(|(block, way)| (block, blocks.instructions(block).end, way.0, way.1));
        }
        found
    }
}

/// The last of some instructions, which are in order, that lies in a range.
pub(super) fn last_within(marks: &[InstId], range: std::ops::Range<usize>) -> Option<InstId> {
    let before = &marks[..marks.partition_point(|it| it.as_usize() < range.end)];
    before.last().copied().filter(|it| it.as_usize() >= range.start)
}
