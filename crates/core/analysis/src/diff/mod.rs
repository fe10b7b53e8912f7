//! What changed between two builds of a kernel.
//!
//! Each instruction has a *shape*: its text without register numbers and addresses. Blocks are
//! aligned by their shapes, and instructions are paired along the flow of values. That pairing is
//! a guess, so `verdicts` then checks it: two instructions count as the same only if every
//! register that they read holds the result of instructions that are paired too. A poor guess can
//! therefore show more than has changed, and never less.

mod align;
mod build;
mod change;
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

use isascope_model::{Certainty, Code, InstId, Operation};

pub use self::build::Build;
pub use self::change::{Change, Row, Status};
pub use self::likeness::Fingerprint;
use self::outline::{Outline, sum};
use self::pairing::Pairing;
use self::values::{Side, Values};
use crate::TooLarge;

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
        build.code.effects.certainties().filter(|&it| it == Certainty::Unknown).count()
    });
    let result =
        |status, rows| Comparison { status, rows, unknown_instructions: unknown[0] + unknown[1] };
    if is_same_text(builds) || listing::is_of_binary(builds) {
        let all = InstId::up_to(builds[0].code.len()).filter(|_| wants_rows);
        let rows = all.map(|at| Row { old: Some(at), new: Some(at), change: Change::Same });
        return Ok(result(Status::Identical, rows.collect()));
    }
    let is_step = |it: &Operation| !it.only_schedules;
    if !wants_rows && opcode_counts(builds.map(|it| it.code), is_step).values().any(|&it| it != 0) {
        return Ok(result(Status::Changed, Vec::new()));
    }
    // Saved text may lack the bits that tell registers. It can be compared only with text.
    let is_literal =
        (0..2).any(|side| unknown[side] > 0 && unknown[side] == builds[side].code.len());
    let outlines = builds.map(|build| Outline::new(build, is_literal));
    if !wants_rows && sum(&outlines[0].shapes) != sum(&outlines[1].shapes) {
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
    let changed = opcode_counts(codes, |_| true).into_iter().filter(|(_, count)| *count != 0);
    let mut changes = Vec::from_iter(changed.map(|(opcode, count)| (opcode.to_owned(), count)));
    changes.sort_by_key(|(_, count)| (-count.abs(), *count));
    changes
}

/// The same for each opcode that passes a test, in order of name.
fn opcode_counts(codes: [&Code; 2], test: impl Fn(&Operation) -> bool) -> BTreeMap<&str, i64> {
    let mut counts = BTreeMap::<&str, i64>::new();
    for (code, sign) in codes.into_iter().zip([-1, 1]) {
        for (operation, uses) in code.effects.uses().filter(|it| test(it.0)) {
            *counts.entry(&operation.opcode).or_default() += sign * uses as i64;
        }
    }
    counts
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
