//! The parts of a warp-specialised kernel, each with the registers that `setmaxnreg` gives it.

use std::cmp::Reverse;

use isascope_model::{Idioms, RegisterFile};

use crate::{ControlFlow, Liveness};

/// Of the parts that spill, the instruction whose values pass its budget by the most, with that budget.
pub(super) fn tightest(
    idioms: &Idioms,
    flow: &ControlFlow,
    liveness: &Liveness,
    files: &[RegisterFile],
) -> Option<(usize, Option<u32>)> {
    let len = liveness.counts(files[0]).len();
    let budgets =
        (!idioms.register_budgets.is_empty()).then(|| by_instruction(idioms, flow, len))?;
    let mut spilling =
        Vec::from_iter(idioms.spills.iter().filter_map(|it| *budgets.get(it.index as usize)?));
    spilling.sort_unstable();
    spilling.dedup();
    let excess = |index: usize| {
        let budget = budgets[index].filter(|budget| spilling.contains(budget))?;
        let needed: u32 = files.iter().filter_map(|&file| liveness.counts(file).get(index)).sum();
        Some((i64::from(needed) - i64::from(budget), Reverse(index)))
    };
    let (_, Reverse(index)) = (0..len).filter_map(excess).max()?;
    Some((index, budgets[index]))
}

/// For each instruction, the registers that it was last given. `None` before any change.
fn by_instruction(idioms: &Idioms, flow: &ControlFlow, len: usize) -> Vec<Option<u32>> {
    let (blocks, mut budgets) = (&flow.blocks, vec![None; len]);
    // Code that several parts share must fit the least of their budgets.
    let least = |a: Option<u32>, b: Option<u32>| a.zip(b).map(|(a, b)| a.min(b)).or(a).or(b);
    let (mut before, mut pending) =
        (vec![None; blocks.len()], Vec::from_iter((0..blocks.len()).rev()));
    while let Some(block) = pending.pop() {
        let mut budget = before[block];
        for index in blocks.instructions(block) {
            let set = idioms.register_budgets.binary_search_by_key(&index, |it| it.0 as usize);
            budget = set.map_or(budget, |at| Some(idioms.register_budgets[at].1));
            budgets[index] = budget;
        }
        for next in blocks.successors(block).iter().map(|&next| next as usize) {
            if least(before[next], budget) != before[next] {
                before[next] = least(before[next], budget);
                pending.push(next);
            }
        }
    }
    budgets
}
