//! Edges between blocks, to be followed either way.

use isascope_model::BlockId;

use crate::lists::Lists;

/// Along the edges, or against them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    successors: Lists<BlockId>,
    predecessors: Lists<BlockId>,
}

impl Graph {
    pub(crate) fn new(successors: Lists<BlockId>) -> Self {
        let reversed = successors.pairs().map(|(from, to)| (to.0, BlockId(from)));
        Self { predecessors: Lists::grouped(successors.len(), reversed), successors }
    }

    /// The same with more edges, each from a block to one that can come next.
    pub(crate) fn with_edges(&self, more: &[(BlockId, BlockId)]) -> Self {
        let own = self.successors.pairs().map(|(from, &to)| (from, to));
        Self::new(Lists::grouped(
            self.len(),
            own.chain(more.iter().map(|&(from, to)| (from.0, to))),
        ))
    }

    pub(crate) fn len(&self) -> usize {
        self.successors.len()
    }

    /// For each block, whether a path leads to it from one of some blocks.
    pub(crate) fn reached(&self, mut stack: Vec<BlockId>) -> Vec<bool> {
        let mut is_reached = vec![false; self.len()];
        while let Some(block) = stack.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                stack.extend(self.successors.of(block));
            }
        }
        is_reached
    }

    #[inline]
    pub(crate) fn neighbours(&self, block: BlockId, direction: Direction) -> &[BlockId] {
        match direction {
            Direction::Forward => self.successors.of(block),
            Direction::Backward => self.predecessors.of(block),
        }
    }
}
