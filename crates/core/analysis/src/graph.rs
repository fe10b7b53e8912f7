//! Edges between blocks, to be followed either way.

use crate::index::BlockId;
use crate::lists::Lists;

/// Along the edges, or against them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    pub(crate) successors: Lists<u32>,
    pub(crate) predecessors: Lists<u32>,
}

impl Graph {
    pub(crate) fn new(successors: Lists<u32>) -> Self {
        let reversed = successors.pairs().map(|(from, &to)| (to, from));
        Self { predecessors: Lists::grouped(successors.len(), reversed), successors }
    }

    /// The same with more edges, each from a block to one that can come next.
    pub(crate) fn with_edges(&self, more: &[(BlockId, BlockId)]) -> Self {
        let own = self.successors.pairs().map(|(from, &to)| (from, to));
        let edges = own.chain(more.iter().map(|(from, to)| (from.0, to.0)));
        Self::new(Lists::grouped(self.len(), edges))
    }

    pub(crate) fn len(&self) -> usize {
        self.successors.len()
    }

    pub(crate) fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.len()).map(BlockId::new)
    }

    /// For each block, whether a path leads to it from one of some blocks.
    pub(crate) fn reached(&self, mut stack: Vec<u32>) -> Vec<bool> {
        let mut is_reached = vec![false; self.len()];
        while let Some(block) = stack.pop().map(|block| block as usize) {
            if !std::mem::replace(&mut is_reached[block], true) {
                stack.extend(self.successors.of(block));
            }
        }
        is_reached
    }

    #[inline]
    pub(crate) fn neighbours(
        &self,
        block: BlockId,
        direction: Direction,
    ) -> impl ExactSizeIterator<Item = BlockId> {
        let lists = match direction {
            Direction::Forward => &self.successors,
            Direction::Backward => &self.predecessors,
        };
        lists.of(block.index()).iter().copied().map(BlockId)
    }
}
