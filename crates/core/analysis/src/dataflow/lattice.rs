//! A worklist solver for any lattice of finite height.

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
    let (count, mut state) = (graph.len(), A::Lattice::default());
    // Going round in order settles all loops together. A block's rank is its place in a round.
    let rank = |at: usize| if A::DIRECTION == Direction::Forward { at } else { count - 1 - at };
    let (mut is_pending, mut next_round) = (vec![true; count], 0..count);
    while !next_round.is_empty() {
        let mut round = std::mem::replace(&mut next_round, count..0);
        while let Some(own) = round.find(|&it| is_pending[it]) {
            let block = BlockId::new(rank(own));
            is_pending[own] = false;
            state.clone_from(&arriving[block]);
            analysis.transfer(block, &mut state);
            for &neighbour in graph.neighbours(block, A::DIRECTION) {
                if analysis.meet(&mut arriving[neighbour], &state) {
                    let other = rank(neighbour.as_usize());
                    is_pending[other] = true;
                    let due = if other > own { &mut round } else { &mut next_round };
                    *due = due.start.min(other)..due.end.max(other + 1);
                }
            }
        }
    }
    arriving
}
