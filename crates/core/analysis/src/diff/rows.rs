//! Puts the instructions of both builds into one list, and tells which have moved.

use std::ops::Range;

use isascope_model::{Certainty, InstId};

use super::align::longest_ascending;
use super::build::NONE;
use super::change::{Change, Row, Status};
use super::outline::Outline;
use super::pairing::Pairing;

pub(super) fn build(
    outlines: &[Outline<'_>; 2],
    pairing: &Pairing,
    changes: &[Change],
) -> Vec<Row> {
    let [before, after] = outlines;
    let mut lister = Lister {
        outlines,
        is_removed: vec![None; before.hashes.len()],
        arrivals: vec![None; after.hashes.len()],
        rows: Vec::with_capacity(after.hashes.len()),
    };
    for (step, &index) in before.steps.iter().enumerate() {
        lister.is_removed[index as usize] = Some(pairing.0[0][step] == NONE);
    }
    // What has passed an instruction whose registers are not known may depend on it.
    let has_unknown = outlines.iter().any(|outline| {
        outline.build.code.effects.iter().any(|effect| effect.certainty == Certainty::Unknown)
    });
    let moved = if has_unknown { Change::Relocated } else { Change::Moved };
    for (&index, &old) in after.steps.iter().zip(&pairing.0[1]) {
        let (old, change) = match old {
            NONE => (None, Change::Added),
            _ => (Some(before.steps[old as usize]), changes[old as usize].max(moved)),
        };
        lister.arrivals[index as usize] = Some(row(old, Some(index), change));
    }

    let pairs =
        Vec::from_iter(pairing.pairs().filter(|&(old, _)| changes[old] != Change::Relocated));
    let (mut old_start, mut new_start) = (0, 0);
    for (old_step, new_step) in longest_ascending(&pairs) {
        let (old, new) = (before.steps[old_step], after.steps[new_step]);
        lister.add_between(old_start..old, new_start..new);
        lister.add_in_place(old, new, changes[old_step]);
        (old_start, new_start) = (old + 1, new + 1);
    }
    lister.add_between(old_start..before.hashes.len() as u32, new_start..after.hashes.len() as u32);
    lister.rows
}

fn row(old: Option<u32>, new: Option<u32>, change: Change) -> Row {
    Row { old: old.map(InstId), new: new.map(InstId), change }
}

struct Lister<'a> {
    outlines: &'a [Outline<'a>; 2],
    /// For each old instruction, unless it only schedules.
    is_removed: Vec<Option<bool>>,
    /// Likewise for each new one: its row if it is not in place.
    arrivals: Vec<Option<Row>>,
    rows: Vec<Row>,
}

impl Lister<'_> {
    fn add_in_place(&mut self, old: u32, new: u32, mut change: Change) {
        let [before, after] = [(0, old), (1, new)].map(|(side, index)| {
            let outline = &self.outlines[side];
            let controls = outline.build.code.listing.code()[index as usize].controls;
            (controls, outline.hashes[index as usize].hints)
        });
        let has_other_controls = before.0.zip(after.0).is_some_and(|(a, b)| a != b);
        if change.status() < Status::Rescheduled && (has_other_controls || before.1 != after.1) {
            change = Change::Retimed;
        }
        self.rows.push(row(Some(old), Some(new), change));
    }

    /// Adds what lies between two pairs that are in place.
    fn add_between(&mut self, old: Range<u32>, new: Range<u32>) {
        let [before, after] = self.outlines;
        // A wait means something else on the other side of a label.
        let key = |outline: &Outline<'_>, start: u32, index: u32| {
            let since_start = &outline.is_named[start as usize..=index as usize];
            let has_label = since_start.iter().rev().take(8).any(|&it| it);
            (outline.hashes[index as usize].shape, has_label)
        };
        let (old_start, new_start, mut olds) = (old.start, new.start, old.peekable());
        for index in new {
            while let Some(at) = olds.next_if(|&at| self.is_removed[at as usize].is_some()) {
                self.add_old(at);
            }
            if let Some(row) = self.arrivals[index as usize] {
                self.rows.push(row);
                continue;
            }
            match olds.next() {
                Some(at) if key(before, old_start, at) == key(after, new_start, index) => {
                    self.add_in_place(at, index, Change::Same)
                }
                old => self.rows.push(row(old, Some(index), Change::Retimed)),
            }
        }
        olds.for_each(|at| self.add_old(at));
    }

    /// One that has moved is listed at its new place.
    fn add_old(&mut self, index: u32) {
        let change = match self.is_removed[index as usize] {
            Some(false) => return,
            Some(true) => Change::Removed,
            None => Change::Retimed,
        };
        self.rows.push(row(Some(index), None, change));
    }
}
