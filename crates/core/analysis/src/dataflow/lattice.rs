//! A worklist solver for any lattice of finite height.

use std::collections::BTreeSet;

use isascope_model::BlockId;

use crate::graph::{Direction, Graph};

/// A dataflow problem over the blocks of a kernel.
pub(crate) trait Analysis {
    /// What is known at one point. The default is the top: no path has got there yet.
    type Lattice: Clone + Default;

    const DIRECTION: Direction;

    /// Carries a state through a block. A block's last call is with its final state.
    fn transfer(&mut self, block: BlockId, state: &mut Self::Lattice);

    /// Lowers `known` by the state on one more path. Returns whether that changed it.
    fn meet(&mut self, known: &mut Self::Lattice, other: &Self::Lattice) -> bool;
}

/// The fixed point: what arrives at each block, which is at its end for a backward analysis.
pub(crate) fn solve<A: Analysis>(graph: &Graph, analysis: &mut A) -> Vec<A::Lattice> {
    let mut arriving = vec![A::Lattice::default(); graph.len()];
    let (mut worklist, mut last) = (BTreeSet::from_iter(BlockId::up_to(graph.len())), None);
    // Going round in order settles all loops together.
    let next = |worklist: &BTreeSet<BlockId>, last: Option<BlockId>| {
        match A::DIRECTION {
            Direction::Forward => last
                .and_then(|last| worklist.range(last..).find(|&&it| it != last))
                .or(worklist.first()),
            Direction::Backward => {
                last.and_then(|last| worklist.range(..last).next_back()).or(worklist.last())
            }
        }
        .copied()
    };
    while let Some(block) = next(&worklist, last) {
        worklist.remove(&block);
        last = Some(block);
        let mut state = arriving[block].clone();
        analysis.transfer(block, &mut state);
        for &neighbour in graph.neighbours(block, A::DIRECTION) {
            if analysis.meet(&mut arriving[neighbour], &state) {
                worklist.insert(neighbour);
            }
        }
    }
    arriving
}
