//! Control flow: basic blocks, dominators and loop nests.

mod blocks;
mod dominators;
mod loops;
mod search;

use std::sync::OnceLock;

use isascope_model::{BlockId, Flow, InstId, LoopId};

pub use self::blocks::Blocks;
pub use self::loops::Loop;
use self::search::Search;

/// The blocks of a kernel, and how they nest.
///
/// A call does not end a block, and has no edge to its callee. A function within the code is
/// therefore a part of the graph that no edge leads to.
#[derive(Clone, Debug)]
pub struct ControlFlow {
    /// The graph.
    pub blocks: Blocks,
    /// In order of their headers.
    pub loops: Vec<Loop>,
    search: Search,
    /// A listing needs the loops alone.
    dominators: OnceLock<Vec<Option<BlockId>>>,
    innermost_loops: Vec<Option<LoopId>>,
    is_reachable: Vec<bool>,
}

impl ControlFlow {
    /// Works out all of it, in time that grows about linearly.
    pub fn new(flow: &Flow) -> Self {
        let blocks = Blocks::new(flow);
        let (search, is_reachable) = (Search::new(&blocks), blocks.reachable(flow));
        let (loops, innermost_loops) = loops::find(&blocks, &search, &is_reachable);
        Self { is_reachable, blocks, loops, search, dominators: OnceLock::new(), innermost_loops }
    }

    /// The nearest block that every path to this one passes. The start of a function has none.
    pub fn dominator(&self, block: BlockId) -> Option<BlockId> {
        self.dominators.get_or_init(|| dominators::immediate(&self.blocks, &self.search))[block]
    }

    /// False if no path or call can lead to it, as to the branch that closes NVIDIA's code.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.is_reachable[block]
    }

    /// The innermost loop that has a block. Code that cannot run is in no loop.
    pub fn loop_of(&self, block: BlockId) -> Option<LoopId> {
        self.innermost_loops[block]
    }

    /// The loops that have a block, from the innermost outwards.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.loop_of(block), |&inner| self.loops[inner].parent)
    }

    /// Whether a block is in a loop, or in one inside that.
    pub fn is_in_loop(&self, block: BlockId, id: LoopId) -> bool {
        self.loops_around(block).any(|it| it == id)
    }

    /// The blocks that the entries lead to, each before its successors unless the edge closes a loop.
    pub(crate) fn reverse_postorder(&self) -> Vec<BlockId> {
        let (mut order, mut is_seen) =
            (Vec::with_capacity(self.blocks.len()), vec![false; self.blocks.len()]);
        let mut path = Vec::from_iter(self.blocks.entries().iter().map(|&it| (it, 0)));
        while let Some((block, done)) = path.pop() {
            if done == 0 && std::mem::replace(&mut is_seen[block], true) {
                continue;
            }
            match self.blocks.successors(block).get(done) {
                Some(&next) => path.extend([(block, done + 1), (next, 0)]),
                None => order.push(block),
            }
        }
        order.reverse();
        order
    }

    /// The innermost loop that has an instruction.
    pub fn loop_at(&self, index: impl Into<InstId>) -> Option<LoopId> {
        self.loop_of(self.blocks.block_at(index))
    }

    /// How many loops an instruction is in, within its function.
    pub fn depth_at(&self, index: impl Into<InstId>) -> u32 {
        self.loop_at(index).map_or(0, |inner| self.loops[inner].depth)
    }
}
