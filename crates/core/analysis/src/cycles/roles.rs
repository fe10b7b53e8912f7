//! The roles of a warp-specialised kernel: which warps run which code, and how they signal each other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use isascope_model::work::{BarrierUse, Work};
use isascope_model::{BlockId, Destination, InstId, LoopId};

use crate::known_bits::{KnownBits, View};
use crate::{Context, budgets};

/// Code with no loop is a role only from this many instructions on.
const MIN_INSTRUCTIONS: usize = 64;

/// A barrier of the hardware by its number, or an mbarrier by its address the first time round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the variants are told above")]
pub enum Barrier {
    Numbered(u32),
    InMemory(u32),
}

/// Code that only some warps of a block run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Role {
    /// A bit for each warp that can get there.
    pub warps: u32,
    /// False if data chooses among those warps.
    pub has_exact_warps: bool,
    /// The registers that `setmaxnreg` gives it.
    pub budget: Option<u32>,
    /// Its code, in order.
    pub blocks: Vec<BlockId>,
    /// Its heaviest loop.
    pub main_loop: Option<LoopId>,
    /// What it arrives at.
    pub signals: BTreeSet<Barrier>,
    /// What it waits for.
    pub awaits: BTreeSet<Barrier>,
}

/// The warps that can reach a block, their budget, and the arm of a switch between roles.
type Key = (u32, Option<u32>, Option<BlockId>);

/// Empty unless the kernel is specialised. `working` has the loops that do more than wait.
pub(super) fn find(
    context: &Context<'_>,
    work: &Work,
    known: &mut KnownBits<'_>,
    (order, warps): (&[BlockId], u32),
    working: &[LoopId],
) -> Vec<Role> {
    let (flow, idioms) = (context.control_flow(), context.idioms());
    let is_named = |it: &BarrierUse| it.is_in_memory || it.name != Default::default();
    let hands_over = work.barriers.iter().any(|it| is_named(&it.1));
    let outermost = working.iter().filter(|&&it| flow.loops[it].parent.is_none()).count();
    let may_be =
        hands_over || (!work.barriers.is_empty() && !work.products.is_empty() && outermost > 1);
    if idioms.register_budgets.is_empty() && !(may_be && working.len() > 1) {
        return Vec::new();
    }
    let (masks, arms) =
        (reaching_warps(context, known, order, warps), arms(context, order, working));
    let budgets = budgets::by_instruction(idioms, flow, context.code.len());
    let key = |block: BlockId| -> Key {
        (masks[block], budgets[flow.blocks.instructions(block).end - 1], arms[block])
    };
    let mut sizes = BTreeMap::<Key, (bool, usize)>::new();
    for &block in
        order.iter().filter(|&&it| masks[it] != 0 && key(it) != (masks[BlockId(0)], None, None))
    {
        let size = sizes.entry(key(block)).or_default();
        size.0 |= flow.loop_of(block).is_some_and(|it| {
            working.binary_search(&it).is_ok() && !has_role_change(context, it, &arms)
        });
        size.1 += flow.blocks.instructions(block).len();
    }
    let covers = |outer: Key, inner: Key| {
        inner.0 & !outer.0 == 0 && (outer.1, outer.2) == (inner.1, inner.2)
    };
    let mut candidates =
        Vec::from_iter(sizes.into_iter().filter(|(_, it)| it.0 || it.1 >= MIN_INSTRUCTIONS));
    candidates.sort_by_key(|&(key, (has_loop, size))| {
        Reverse((has_loop, key.0.count_ones() * u32::from(has_loop), size))
    });
    let mut keys = Vec::<Key>::new();
    for (key, (has_loop, _)) in candidates {
        let is_taken =
            |&other: &Key| if has_loop { covers(other, key) } else { other.0 & key.0 != 0 };
        keys.extend((!keys.iter().any(is_taken)).then_some(key));
    }
    keys.sort_by_key(|it| (it.0.trailing_zeros(), it.2, it.1));
    known.look_as(View::FirstTime);
    let role = |&own: &Key| {
        let blocks =
            Vec::from_iter(flow.blocks.iter().filter(|&it| masks[it] != 0 && covers(own, key(it))));
        let has_exact_warps = keys.iter().all(|&other| other == own || other.0 & own.0 == 0);
        let mut role =
            Role { warps: own.0, has_exact_warps, budget: own.1, blocks, ..Role::default() };
        for &(index, used) in work
            .barriers
            .iter()
            .filter(|it| role.blocks.binary_search(&flow.blocks.block_at(it.0)).is_ok())
        {
            let parts =
                used.name.registers.into_iter().flatten().map(|it| known.before(index, it).value);
            let name = parts.fold(used.name.constant, u32::wrapping_add);
            // The high byte of an address chooses a block of the cluster.
            let barrier = if used.is_in_memory {
                Barrier::InMemory(name & 0xff_ffff)
            } else {
                Barrier::Numbered(name & 15)
            };
            role.signals.extend(used.signals.then_some(barrier));
            role.awaits.extend(used.awaits.then_some(barrier));
        }
        role
    };
    let roles = Vec::from_iter(keys.iter().map(role));
    let in_touch = roles
        .iter()
        .filter(|it| it.budget.is_some() || !it.signals.is_empty() || !it.awaits.is_empty());
    if in_touch.count() > 1 { roles } else { Vec::new() }
}

/// Whether it is the loop in which Triton's workers wait to be given a role.
fn has_role_change(context: &Context<'_>, id: LoopId, arms: &[Option<BlockId>]) -> bool {
    let flow = context.control_flow();
    let (header, changes) = (flow.loops[id].header, &context.idioms().register_budgets);
    let is_inside = |it: BlockId| flow.is_in_loop(it, id);
    changes.iter().any(|it| is_inside(flow.blocks.block_at(it.0)))
        || flow
            .blocks
            .predecessors(header)
            .iter()
            .any(|&it| arms[it] != arms[header] && is_inside(it))
}

/// For each block, the warps that no branch on the number of a thread keeps from it.
fn reaching_warps(
    context: &Context<'_>,
    known: &mut KnownBits<'_>,
    order: &[BlockId],
    warps: u32,
) -> Vec<u32> {
    let (code, blocks) = (&context.code, &context.control_flow().blocks);
    let mut masks = vec![0; blocks.len()];
    for warp in 0..warps.min(u32::BITS) {
        known.look_as(View::Warp(warp));
        let mut stack = Vec::from_iter(order.first().map(|_| BlockId(0)));
        while let Some(block) = stack.pop() {
            if masks[block] >> warp & 1 == 1 {
                continue;
            }
            masks[block] |= 1 << warp;
            let last = InstId::new(blocks.instructions(block).end - 1);
            let branch =
                code.flow.transfer_at(last).filter(|it| it.is_conditional && !it.is_call());
            let (is_taken, successors) =
                (branch.and_then(|_| known.is_taken(last)), blocks.successors(block));
            let is_jump = branch.is_some_and(|it| matches!(it.destination, Destination::Jump(_)));
            let follows = |next: &BlockId| {
                is_taken.is_none_or(|it| {
                    it != (*next == block.next()) || (is_jump && successors.len() == 1)
                })
            };
            stack.extend(successors.iter().copied().filter(follows));
        }
    }
    masks
}

/// For each block, its arm of the first switch of which several arms have a working loop.
fn arms(context: &Context<'_>, order: &[BlockId], working: &[LoopId]) -> Vec<Option<BlockId>> {
    let flow = context.control_flow();
    let mut arms = vec![None; flow.blocks.len()];
    for &switch in order.iter().filter(|&&it| flow.blocks.successors(it).len() > 2).take(4) {
        for &block in order {
            let is_arm = flow.dominator(block) == Some(switch)
                && flow.blocks.successors(switch).contains(&block);
            arms[block] =
                if is_arm { Some(block) } else { flow.dominator(block).and_then(|it| arms[it]) };
        }
        if BTreeSet::from_iter(working.iter().filter_map(|&it| arms[flow.loops[it].header])).len()
            > 1
        {
            return arms;
        }
    }
    vec![None; flow.blocks.len()]
}
