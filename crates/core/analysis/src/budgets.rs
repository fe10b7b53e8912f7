//! The parts of a warp-specialised kernel, each with the registers that `setmaxnreg` gives it.

use std::cmp::Reverse;

use isascope_model::{BlockId, Idioms, InstId, RegisterFile};

use crate::dataflow::lattice::{self, Analysis};
use crate::graph::Direction;
use crate::{Blocks, ControlFlow, Liveness};

/// Of the parts that spill, the instruction whose values pass its budget by the most, with that budget.
pub(crate) fn tightest(
    idioms: &Idioms,
    flow: &ControlFlow,
    liveness: &Liveness,
    files: &[RegisterFile],
) -> Option<(usize, Option<u32>)> {
    let len = liveness.counts(files[0]).len();
    let budgets =
        (!idioms.register_budgets.is_empty()).then(|| by_instruction(idioms, flow, len))?;
    let mut spilling =
        Vec::from_iter(idioms.spills.iter().filter_map(|it| *budgets.get(it.index.as_usize())?));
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
pub(crate) fn by_instruction(idioms: &Idioms, flow: &ControlFlow, len: usize) -> Vec<Option<u32>> {
    let changes = &idioms.register_budgets;
    let mut budgets = Budgets { blocks: &flow.blocks, changes, by_instruction: vec![None; len] };
    lattice::solve(&flow.blocks.graph, &mut budgets);
    budgets.by_instruction
}

struct Budgets<'a> {
    blocks: &'a Blocks,
    changes: &'a [(InstId, u32)],
    by_instruction: Vec<Option<u32>>,
}

impl Analysis for Budgets<'_> {
    type Lattice = Option<u32>;

    const DIRECTION: Direction = Direction::Forward;

    fn transfer(&mut self, block: BlockId, budget: &mut Option<u32>) {
        for index in self.blocks.instructions(block) {
            let change = self.changes.binary_search_by_key(&index, |it| it.0.as_usize());
            *budget = change.map_or(*budget, |at| Some(self.changes[at].1));
            self.by_instruction[index] = *budget;
        }
    }

    /// Code that several parts share must fit the least of their budgets.
    fn meet(&mut self, known: &mut Option<u32>, other: &Option<u32>) -> bool {
        let least = known.iter().chain(other).min().copied();
        std::mem::replace(known, least) != least
    }
}
