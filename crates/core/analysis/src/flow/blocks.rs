//! Basic blocks, and the edges between them.

use std::ops::Range;

use isascope_model::{BlockId, Destination, Flow, InstId, Transfer};

use crate::graph::{Direction, Graph};
use crate::lists::Lists;

/// Runs of instructions that are entered at the first and left at the last, in the code's order.
#[derive(Clone, Debug)]
pub struct Blocks {
    /// The first instruction of each, and the number of instructions.
    starts: Vec<InstId>,
    pub(crate) graph: Graph,
    /// The first blocks of the kernel and of the functions that it calls within its code.
    entries: Vec<BlockId>,
}

fn targets(transfer: &Transfer) -> &[InstId] {
    match &transfer.destination {
        Destination::Jump(targets) => targets,
        _ => &[],
    }
}

fn callees(flow: &Flow) -> impl Iterator<Item = InstId> {
    flow.transfers.iter().filter_map(|transfer| match transfer.destination {
        Destination::Call(entry) => Some(entry),
        _ => None,
    })
}

impl Blocks {
    /// Blocks that go on past a call.
    pub fn new(flow: &Flow) -> Self {
        Self::cut(flow, |transfer| !transfer.is_call(), [])
    }

    /// Blocks in which a call is the last instruction. `more` instructions start one too.
    pub(crate) fn cut_at_calls(flow: &Flow, more: impl IntoIterator<Item = InstId>) -> Self {
        Self::cut(flow, |_| true, more)
    }

    fn cut(
        flow: &Flow,
        ends_block: impl Fn(&Transfer) -> bool,
        more: impl IntoIterator<Item = InstId>,
    ) -> Self {
        let mut starts =
            Vec::from_iter([0, flow.overwrites.len()].map(InstId::new).into_iter().chain(more));
        for transfer in flow.transfers.iter().filter(|transfer| ends_block(transfer)) {
            starts.push(transfer.index.next());
            starts.extend(targets(transfer));
        }
        starts.extend(callees(flow));
        starts.sort_unstable();
        starts.dedup();
        let count = starts.len() - 1;
        let block_at = |index: InstId| BlockId::new(starts.partition_point(|&start| start < index));

        let mut successors = Lists::with_capacity(count, 2 * count);
        let (mut transfers, mut own) = (flow.transfers.iter().peekable(), Vec::new());
        for (next, &end) in (1..).zip(&starts[1..]) {
            let inside = std::iter::from_fn(|| transfers.next_if(|each| each.index < end));
            let last = inside.last().filter(|last| last.index.next() == end);
            let goes_on = last.is_none_or(|last| last.is_conditional || last.is_call());
            own.extend(last.map_or(&[][..], targets).iter().copied().map(block_at));
            own.extend((goes_on && next < count).then_some(BlockId::new(next)));
            own.sort_unstable();
            own.dedup();
            own.drain(..).for_each(|successor| successors.push(successor));
            successors.close();
        }
        let mut entries = Vec::from_iter((count > 0).then_some(BlockId(0)));
        entries.extend(callees(flow).map(block_at));
        entries.sort_unstable();
        entries.dedup();
        Self { starts, graph: Graph::new(successors), entries }
    }

    /// The number of blocks.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there is no code.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All of them, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = BlockId> + Clone + use<> {
        BlockId::up_to(self.len())
    }

    /// The indexes of a block's instructions. There is at least one.
    #[inline]
    pub fn instructions(&self, block: BlockId) -> Range<usize> {
        self.starts[block].as_usize()..self.starts[block.next()].as_usize()
    }

    /// The block that has an instruction.
    pub fn block_at(&self, index: impl Into<InstId>) -> BlockId {
        let index = index.into();
        BlockId::new(self.starts.partition_point(|&start| start <= index) - 1)
    }

    /// The blocks that can come next, in order.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.graph.neighbours(block, Direction::Forward)
    }

    /// The blocks that can come before, in order.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.graph.neighbours(block, Direction::Backward)
    }

    pub(crate) fn entries(&self) -> &[BlockId] {
        &self.entries
    }

    /// For each block, the first block of its function. Functions that share code count as one.
    pub(crate) fn functions(&self) -> Vec<BlockId> {
        const UNSEEN: BlockId = BlockId(u32::MAX);
        let (mut functions, mut stack) = (vec![UNSEEN; self.len()], Vec::new());
        for first in self.iter() {
            stack.push(first);
            while let Some(block) = stack.pop() {
                if functions[block] == UNSEEN {
                    functions[block] = first;
                    stack.extend(self.successors(block).iter().chain(self.predecessors(block)));
                }
            }
        }
        functions
    }

    /// Code that returns may be called through a pointer, and an unknown branch may go anywhere.
    pub(super) fn reachable(&self, flow: &Flow) -> Vec<bool> {
        let has = |wanted| flow.transfers.iter().filter(move |each| each.destination == wanted);
        let mut stack = self.entries.clone();
        if has(Destination::Unknown).next().is_some() {
            let is_trap = |block| self.predecessors(block) == [block];
            stack.extend(self.iter().filter(|&block| !is_trap(block)));
        } else if has(Destination::Return).next().is_some() {
            let functions = self.functions();
            let returning = has(Destination::Return);
            stack.extend(returning.map(|each| functions[self.block_at(each.index)]));
        }
        self.graph.reached(stack)
    }
}
