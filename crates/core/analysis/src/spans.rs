//! Runs of blocks that no backward edge leaves, so that control only ever passes to a later one.
//!
//! A virtual register is mostly used within a few of them, and a search for it can stop there.

use isascope_model::BlockId;

use crate::graph::{Direction, Graph};

#[derive(Debug)]
pub(crate) struct Spans {
    /// For each block, the last block of its run.
    ends: Vec<BlockId>,
    is_reached: Vec<bool>,
}

impl Spans {
    pub(crate) fn new(graph: &Graph) -> Self {
        let mut ends = vec![BlockId(0); graph.len()];
        let (mut first, mut last) = (BlockId(u32::MAX), BlockId(0));
        for block in BlockId::up_to(graph.len()).rev() {
            last = if block < first { block } else { last };
            first = graph
                .neighbours(block, Direction::Forward)
                .iter()
                .copied()
                .fold(first.min(block), Ord::min);
            ends[block] = last;
        }
        Self { ends, is_reached: graph.reached(BlockId::up_to(graph.len().min(1)).collect()) }
    }

    /// If so, no path leads from `other` to `block`, nor from any block after `other`.
    #[inline]
    pub(crate) fn is_before(&self, block: BlockId, other: BlockId) -> bool {
        self.ends[block] < other
    }

    /// Whether a path from the kernel's start also leads to it.
    #[inline]
    pub(crate) fn is_on_way_to(&self, block: BlockId, other: BlockId) -> bool {
        self.is_before(block, other) && self.is_reached[block]
    }
}
