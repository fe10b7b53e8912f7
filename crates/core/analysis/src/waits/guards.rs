//! Instructions that no thread runs both of.

use isascope_model::{BlockId, Effects, Flow, InstId};

use crate::flow::Blocks;

/// Whether two instructions have opposite guards, and the second is reached only by way of the
/// first, with the predicate as it was there. No call may lie between them.
pub(super) fn exclude_each_other(
    effects: &Effects,
    flow: &Flow,
    blocks: &Blocks,
    first: InstId,
    second: InstId,
) -> bool {
    let (Some(one), Some(other)) = (flow.guard_at(first), flow.guard_at(second)) else {
        return false;
    };
    let changes = |index| effects.at(index).writes().any(|it| it.contains(one.register));
    let is_inside = |index: usize| (first..second).contains(&index.into());
    let is_entered_from_outside = |block: BlockId| {
        let mut before = blocks.predecessors(block).iter();
        before.any(|&it| !is_inside(blocks.instructions(it).end - 1))
    };
    first < second
        && one.register == other.register
        && one.is_negated != other.is_negated
        && !(first.as_usize()..second.as_usize()).any(changes)
        && !(blocks.block_at(first).0 + 1..=blocks.block_at(second).0)
            .map(BlockId)
            .any(is_entered_from_outside)
}
