//! The way round each loop, and through the kernel, that its bound is for.
//!
//! It is the way with the most matrix work, then with the most accesses that most warps run
//! whatever the data, and then with the fewest instructions.

use isascope_model::{BlockId, Destination, LoopId};

use super::load::{Amount, Load};
use crate::Context;

/// For each block, whether it runs only on the way to a trap or a failed `assert`, or not at all.
pub(crate) fn dead_ends(context: &Context<'_>) -> Vec<bool> {
    let (flow, traps) = (context.control_flow(), &context.idioms().traps);
    let blocks = &flow.blocks;
    let mut is_dead = Vec::from_iter(blocks.iter().map(|it| !flow.is_reachable(it)));
    if traps.is_empty() {
        return is_dead;
    }
    let unguarded = traps.iter().filter(|&&it| context.code.flow.guard_at(it).is_none());
    let mut stack = Vec::from_iter(unguarded.map(|&it| blocks.block_at(it)));
    stack.iter().for_each(|&it| is_dead[it] = true);
    // What leads to a trap is doomed, unless it can also get to a proper end.
    let mut can_end = vec![false; blocks.len()];
    let mut ends = Vec::from_iter(blocks.iter().filter(|&it| ends(context, it)));
    while let Some(block) = ends.pop() {
        if !is_dead[block] && !std::mem::replace(&mut can_end[block], true) {
            ends.extend(blocks.predecessors(block));
        }
    }
    while let Some(block) = stack.pop().filter(|_| can_end[BlockId(0)]) {
        for &before in blocks.predecessors(block) {
            stack.extend(
                (!can_end[before] && !std::mem::replace(&mut is_dead[before], true))
                    .then_some(before),
            );
        }
    }
    is_dead
}

fn ends(context: &Context<'_>, block: BlockId) -> bool {
    let blocks = &context.control_flow().blocks;
    let last = context.code.flow.transfer_at(blocks.instructions(block).end - 1);
    blocks.successors(block).is_empty()
        || last.is_some_and(|it| matches!(it.destination, Destination::Exit | Destination::Return))
}

/// How much of the loop's purpose a way fulfils. The greater is the likelier.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) struct Merit([f64; 3]);

impl Merit {
    /// `purpose` is the amount that counts besides products.
    pub(super) fn of(load: &Load, purpose: Amount) -> Self {
        Self([load.matrix_work(), load[purpose], -load[Amount::Instructions]])
    }

    /// That of a loop that the kernel is there to run.
    pub(super) fn of_main_loop(self) -> Self {
        Self([self.0[0], self.0[1] + 1.0, self.0[2]])
    }

    /// That of a block that a profile saw run so often.
    pub(super) fn of_count(executed: f64) -> Self {
        Self([executed, 0.0, -1.0])
    }
}

/// Finds the ways of one kernel.
pub(super) struct Paths<'a> {
    context: &'a Context<'a>,
    is_dead: &'a [bool],
    /// For each block, the merit of the best way to it, and the block before.
    best: Vec<Option<(Merit, Option<BlockId>)>>,
}

impl<'a> Paths<'a> {
    pub(super) fn new(context: &'a Context<'a>, is_dead: &'a [bool]) -> Self {
        Self { context, is_dead, best: vec![None; is_dead.len()] }
    }

    /// `blocks` are those of the loop, or of the kernel, in reverse postorder.
    pub(super) fn main(
        &mut self,
        id: Option<LoopId>,
        blocks: &[BlockId],
        merit: impl Fn(BlockId) -> Merit,
    ) -> Vec<BlockId> {
        let flow = self.context.control_flow();
        let first = id.map_or(BlockId(0), |it| flow.loops[it].header);
        let mut last = None::<(Merit, BlockId)>;
        for &block in blocks {
            let known = flow
                .blocks
                .predecessors(block)
                .iter()
                .filter_map(|&it| Some((self.best[it]?.0, Some(it))));
            let before = match block == first {
                true => Some((Merit::default(), None)),
                false => known.reduce(|a, b| if b.0 > a.0 { b } else { a }),
            };
            let Some((Merit(sum), before)) =
                before.filter(|_| !self.is_dead[block] || self.is_dead[first])
            else {
                continue;
            };
            let own = merit(block).0;
            let sum = Merit([0, 1, 2].map(|at| sum[at] + own[at]));
            self.best[block] = Some((sum, before));
            let is_end = if id.is_some() {
                flow.blocks.successors(block).contains(&first)
            } else {
                ends(self.context, block)
            };
            if is_end && last.is_none_or(|it| sum > it.0) {
                last = Some((sum, block));
            }
        }
        let mut path =
            Vec::from_iter(std::iter::successors(last.map(|it| it.1), |&it| self.best[it]?.1));
        blocks.iter().for_each(|&it| self.best[it] = None);
        path.reverse();
        path
    }
}
