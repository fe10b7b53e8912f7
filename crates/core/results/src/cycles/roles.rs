//! The roles of a warp-specialised kernel.

use std::collections::BTreeSet;

use isascope_analysis::cycles::{self as analysis, Barrier};
use isascope_model::{BlockId, RegisterFile, SpillKind};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::Bounds;

/// Code that only some warps of a block run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Role {
    /// What its code does: `multiplies`, `loads`, `stores` or `computes`.
    pub does: Vec<&'static str>,
    /// The warps that can reach it.
    pub warps: Vec<u32>,
    /// False if data decides which of those warps do, or if the block size is not known.
    pub exact_warps: bool,
    /// The registers that `setmaxnreg` gives it, or else the kernel's.
    pub budget: Option<u32>,
    /// The most registers that are live in it.
    pub peak: Option<u32>,
    /// How many of its instructions spill to memory or reload.
    pub spills: usize,
    /// The index in `loops` of its heaviest loop.
    pub main_loop: Option<usize>,
    /// The barriers that it arrives at, such as `bar 1` or `mbarrier 0x38400`.
    pub signals: Vec<String>,
    /// The barriers that it waits for.
    pub awaits: Vec<String>,
}

impl Bounds<'_> {
    pub fn roles(self) -> Vec<Role> {
        self.cycles.roles.iter().map(|it| self.role(it)).collect()
    }

    fn role(self, role: &analysis::Role) -> Role {
        use isascope_model::{Class, Space};
        let (context, flow) = (self.context, self.context.control_flow());
        let all = || role.blocks.iter().flat_map(|&it| flow.blocks.instructions(it));
        let has = |test: &dyn Fn(Class, Option<Space>) -> bool| {
            all().map(|at| context.code.effects.at(at).operation).any(|it| test(it.class, it.space))
        };
        let multiplies = has(&|class, _| class == Class::Matrix);
        let does = [
            (has(&|class, space| (class, space) == (Class::Copy, Some(Space::Shared))), "loads"),
            (multiplies, "multiplies"),
            (!multiplies && has(&|class, _| class == Class::Float), "computes"),
            (
                has(&|class, space| {
                    matches!(class, Class::Copy | Class::Store) && space == Some(Space::Global)
                }),
                "stores",
            ),
        ];
        let files = [RegisterFile::R, RegisterFile::Vgpr, RegisterFile::Agpr];
        let live = context.liveness().ok().map(|it| files.map(|file| it.counts(file)));
        let is_own = |block: BlockId| role.blocks.binary_search(&block).is_ok();
        let spills = context
            .idioms()
            .spills
            .iter()
            .filter(|it| matches!(it.kind, SpillKind::Memory | SpillKind::Shared));
        Role {
            does: does.iter().filter(|it| it.0).map(|it| it.1).collect(),
            warps: (0..u32::BITS).filter(|it| role.warps >> it & 1 == 1).collect(),
            exact_warps: role.has_exact_warps && self.cycles.block_warps.is_some(),
            budget: role.budget.or(context.kernel.resources.registers),
            peak: live.and_then(|files| {
                all().map(|at| files.iter().filter_map(|it| it.get(at)).sum()).max()
            }),
            spills: spills.filter(|it| is_own(flow.blocks.block_at(it.index))).count(),
            main_loop: role.main_loop.map(|it| it.as_usize()),
            signals: names(&role.signals),
            awaits: names(&role.awaits),
        }
    }
}

fn names(barriers: &BTreeSet<Barrier>) -> Vec<String> {
    let name = |barrier: &Barrier| match barrier {
        Barrier::Numbered(number) => format!("bar {number}"),
        Barrier::InMemory(address) => format!("mbarrier {address:#x}"),
    };
    barriers.iter().map(name).collect()
}

impl Role {
    /// Such as `0-3, 8`, or `some of 4-7`.
    pub fn warps_in_words(&self) -> String {
        let run = |all: &[u32]| match all {
            [first, .., last] => format!("{first}-{last}"),
            _ => all.iter().join(""),
        };
        let runs = self.warps.chunk_by(|a, b| a + 1 == *b).map(run).join(", ");
        if self.exact_warps || self.warps.len() == 1 { runs } else { format!("some of {runs}") }
    }
}

/// Such as `bar 1, 3; mbarrier 0x400, 0x408`.
pub fn barriers_in_words(barriers: &[String]) -> String {
    let parts = barriers.iter().filter_map(|it| it.split_once(' ')).chunk_by(|it| it.0);
    parts
        .into_iter()
        .map(|(kind, all)| format!("{kind} {}", all.map(|it| it.1).join(", ")))
        .join("; ")
}
