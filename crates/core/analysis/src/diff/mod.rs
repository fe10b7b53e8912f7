//! What changed between two builds of a kernel.
//!
//! Each instruction has a *shape*: its text without register numbers and addresses. Blocks are
//! aligned by their shapes, and instructions are paired along the flow of values. That pairing is
//! a guess, so `verdicts` then checks it: two instructions count as the same only if every
//! register that they read holds the result of instructions that are paired too. A poor guess can
//! therefore show more than has changed, and never less.

mod align;
mod likeness;
mod listing;
mod memory;
mod outline;
mod pairing;
mod rows;
mod shapes;
mod values;
mod verdicts;
mod webs;

use std::collections::BTreeMap;

use isascope_model::{Certainty, Code, Kernel, SymbolRefs};

pub use self::likeness::Fingerprint;
use self::outline::Outline;
use self::pairing::Pairing;
use self::values::Values;
use crate::TooLarge;

/// Stands for no step, block or value.
const NONE: u32 = u32::MAX;

/// One build of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Build<'kernel> {
    /// Its resources.
    pub kernel: &'kernel Kernel,
    /// Its instructions.
    pub code: &'kernel Code,
    /// What in them does not count.
    pub symbol_refs: &'kernel SymbolRefs,
}

/// How far two kernels differ, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// At most in addresses and made-up names.
    Identical,
    /// The same instructions in the same order pass the same values in other registers.
    RenamedRegisters,
    /// They do that in another order within their blocks, or with other waits or controls.
    Rescheduled,
    /// Only the old build has it.
    Removed,
    /// Only the new build has it.
    Added,
    /// Anything else.
    Changed,
}

impl Status {
    /// From the least.
    pub const ALL: [Self; 6] = [
        Self::Identical,
        Self::RenamedRegisters,
        Self::Rescheduled,
        Self::Removed,
        Self::Added,
        Self::Changed,
    ];

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Identical => "identical",
            Self::RenamedRegisters => "renamed-registers",
            Self::Rescheduled => "rescheduled",
            Self::Removed => "removed",
            Self::Added => "added",
            Self::Changed => "changed",
        }
    }
}

/// What became of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Change {
    /// Nothing.
    Same,
    /// It has other registers for the same values.
    Renamed,
    /// Its controls differ, or it only schedules and was added, removed or changed.
    Retimed,
    /// It has another place within its block.
    Moved,
    /// It is in another block, or has passed something that it may depend on.
    Relocated,
    /// It reads the same values in another order.
    Swapped,
    /// It reads another value, or its result goes elsewhere.
    Rewired,
    /// It leads to another block.
    Retargeted,
    /// Its registers or targets are not known, and registers around it were renamed.
    Unproven,
    /// Another opcode, modifier or constant took its part.
    Replaced,
    /// Only the old build has it.
    Removed,
    /// Only the new build has it.
    Added,
}

impl Change {
    /// The name that output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Renamed => "renamed",
            Self::Retimed => "retimed",
            Self::Moved => "moved",
            Self::Relocated => "relocated",
            Self::Swapped => "swapped",
            Self::Rewired => "rewired",
            Self::Retargeted => "retargeted",
            Self::Unproven => "unproven",
            Self::Replaced => "replaced",
            Self::Removed => "removed",
            Self::Added => "added",
        }
    }

    /// That of a kernel with no other change.
    pub fn status(self) -> Status {
        match self {
            Self::Same => Status::Identical,
            Self::Renamed => Status::RenamedRegisters,
            Self::Retimed | Self::Moved => Status::Rescheduled,
            _ => Status::Changed,
        }
    }
}

/// An instruction of either build, or one of each. They are given by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// The old one.
    pub old: Option<u32>,
    /// The new one.
    pub new: Option<u32>,
    /// How they differ.
    pub change: Change,
}

/// Two builds of a kernel, side by side.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// That of their instructions.
    pub status: Status,
    /// Every instruction of both, in the order of the new build. Empty if they were not asked for.
    pub rows: Vec<Row>,
    /// The instructions of both whose registers are not known, which are compared as text.
    pub unknown_instructions: usize,
}

/// Compares two builds. Without `wants_rows`, it stops as soon as the status is known.
pub fn compare(builds: [Build<'_>; 2], wants_rows: bool) -> Result<Comparison, TooLarge> {
    let unknown = builds.map(|build| {
        build.code.effects.iter().filter(|it| it.certainty == Certainty::Unknown).count()
    });
    let result =
        |status, rows| Comparison { status, rows, unknown_instructions: unknown[0] + unknown[1] };
    if is_same_text(builds) || listing::is_of_binary(builds) {
        let all = (0..builds[0].code.len() as u32).filter(|_| wants_rows);
        let rows = all.map(|at| Row { old: Some(at), new: Some(at), change: Change::Same });
        return Ok(result(Status::Identical, rows.collect()));
    }
    // Saved text may lack the bits that tell registers. It can be compared only with text.
    let is_literal =
        (0..2).any(|side| unknown[side] > 0 && unknown[side] == builds[side].code.len());
    let outlines = builds.map(|build| Outline::new(build, is_literal));
    if !wants_rows && outlines[0].sum_of_shapes() != outlines[1].sum_of_shapes() {
        return Ok(result(Status::Changed, Vec::new()));
    }
    let values = [Values::new(&outlines[0])?, Values::new(&outlines[1])?];
    let sides = [0, 1].map(|side| Side { outline: &outlines[side], values: &values[side] });
    let blocks = align::blocks(&outlines);
    let judge = |pairing: Pairing| {
        let changes = verdicts::judge(sides, &blocks, &pairing);
        (changes.iter().filter(|it| it.status() == Status::Changed).count(), pairing, changes)
    };
    // Where the shapes are in the same order, the plainest pairing is usually right.
    let (_, pairing, changes) = match Pairing::in_order(sides).map(judge) {
        Some(plain @ (0, ..)) => plain,
        plain => {
            let traced = judge(Pairing::trace(sides, &blocks));
            plain.filter(|plain| plain.0 <= traced.0).unwrap_or(traced)
        }
    };
    let rows = rows::build(&outlines, &pairing, &changes);
    let status = rows.iter().map(|row| row.change.status()).max().unwrap_or(Status::Identical);
    Ok(result(status, rows))
}

/// How many more of each opcode the new build has, the greatest change first.
pub fn opcode_changes(codes: [&Code; 2]) -> Vec<(String, i64)> {
    let mut counts = BTreeMap::<&str, i64>::new();
    for (effects, sign) in codes.map(|code| &code.effects).into_iter().zip([-1, 1]) {
        let mut uses = vec![0; effects.operations().len()];
        effects.iter().for_each(|effect| uses[effect.operation_index] += sign);
        for (operation, uses) in effects.operations().iter().zip(uses) {
            *counts.entry(&operation.opcode).or_default() += uses;
        }
    }
    let changed = counts.into_iter().filter(|(_, count)| *count != 0);
    let mut changes = Vec::from_iter(changed.map(|(opcode, count)| (opcode.to_owned(), count)));
    changes.sort_by_key(|(_, count)| (-count.abs(), *count));
    changes
}

/// All that is worked out about one build.
#[derive(Clone, Copy)]
struct Side<'a> {
    outline: &'a Outline<'a>,
    values: &'a Values,
}

fn is_same_text([old, new]: [Build<'_>; 2]) -> bool {
    let (before, after) = (&old.code.listing, &new.code.listing);
    before.code().len() == after.code().len()
        && before.code().iter().zip(after.code()).all(|(a, b)| {
            (a.controls, a.target, before.text_bytes(a))
                == (b.controls, b.target, after.text_bytes(b))
        })
        && old.symbol_refs.references == new.symbol_refs.references
        && old.code.flow.transfers == new.code.flow.transfers
}

/// Adds a number to a hash.
#[inline]
fn mix(hash: u64, value: u64) -> u64 {
    let product =
        u128::from(hash ^ 0x243f_6a88_85a3_08d3) * u128::from(value ^ 0x9e37_79b9_7f4a_7c15);
    (product >> 64) as u64 ^ product as u64
}
