//! Pairs the writes of EXEC that switch lanes off with those that switch them on again.
//!
//! Only pairs with no branch between are wanted. Where a branch skips the masked code, it shows the way
//! of the lanes that rest.

use isascope_model::operand::Operands;
use isascope_model::{Access, Effect, InstId, LaneChange, RegisterFile};

/// A deeper change is taken for a part of the one around it, which bounds the time of a search.
const MAX_DEPTH: usize = 32;

/// A register that holds a mask.
type Saved = (RegisterFile, u32);

/// An instruction that switched lanes off.
struct Narrowing {
    index: InstId,
    /// Where the mask from before it is kept.
    saved: Option<Saved>,
    swaps: Vec<InstId>,
    /// How many of [`Lanes::block_ends`] come before it.
    block_ends_before: usize,
}

#[derive(Default)]
pub(crate) struct Lanes {
    open: Vec<Narrowing>,
    /// A copy of the mask as it still is.
    copy: Option<Saved>,
    /// The last instructions before the labels that have been passed with lanes switched off.
    block_ends: Vec<InstId>,
    changes: Vec<(InstId, LaneChange)>,
}

fn holder(mut accesses: impl Iterator<Item = Access>) -> Option<Saved> {
    let found = accesses.find(|it| matches!(it.file, RegisterFile::Sgpr | RegisterFile::Vcc));
    found.map(|access| (access.file, access.first))
}

impl Lanes {
    /// Ends a run of straight code.
    pub(crate) fn cut(&mut self) {
        self.open.clear();
        self.copy = None;
    }

    /// Passes a place that other paths lead to.
    pub(crate) fn cross(&mut self, index: InstId) {
        if !self.open.is_empty() {
            self.block_ends.push(InstId(index.0 - 1));
        }
    }

    pub(crate) fn step(&mut self, index: InstId, effect: Effect<'_>, operands: Operands<'_>) {
        let is_mask = |access: Access| access.file == RegisterFile::Exec;
        let opcode = effect.operation.opcode.as_str();
        if !effect.writes().any(is_mask) {
            if opcode.starts_with("s_mov_b") && effect.reads().any(is_mask) {
                self.copy = holder(effect.writes());
            }
            return;
        }
        let (source, destination) = (holder(effect.reads()), holder(effect.writes()));
        let copy = self.copy.take();
        let matching = self.open.iter().rposition(|it| it.saved.is_some() && it.saved == source);
        let is_else =
            opcode.starts_with("s_andn2_saveexec") || opcode.starts_with("s_and_not1_saveexec");
        let sets_all = || operands.unbound(index).last().and_then(|it| it.integer()) == Some(-1);
        match matching {
            Some(at) if is_else && at + 1 == self.open.len() => {
                self.open[at].swaps.push(index);
                self.open[at].saved = destination;
            }
            _ if opcode.starts_with("s_or_") || opcode.starts_with("s_wqm") => {
                self.rejoin(matching.unwrap_or(0), index);
                self.copy = destination;
            }
            Some(at) if opcode.starts_with("s_mov_b") => self.rejoin(at, index),
            _ if opcode.starts_with("s_mov_b") && sets_all() => self.rejoin(0, index),
            None if opcode.starts_with("s_mov_b") && copy.is_some() && copy == source => {}
            _ => {
                let saved = destination.filter(|_| opcode.starts_with("s_")).or(copy);
                let (swaps, block_ends_before) = (Vec::new(), self.block_ends.len());
                if self.open.len() < MAX_DEPTH {
                    self.open.push(Narrowing { index, saved, swaps, block_ends_before });
                }
            }
        }
    }

    fn rejoin(&mut self, at: usize, index: InstId) {
        let Some(first) = self.open.drain(at..).next() else { return };
        self.changes.push((first.index, LaneChange::Split));
        self.changes.extend(first.swaps.into_iter().map(|swap| (swap, LaneChange::Swap)));
        let ends = self.block_ends[first.block_ends_before..].iter().copied().chain([index]);
        self.changes.extend(ends.map(|end| (end, LaneChange::Rejoin)));
    }

    pub(crate) fn finish(mut self) -> Vec<(InstId, LaneChange)> {
        // A block's last instruction makes its own change before the lanes rejoin for its end.
        self.changes.sort_by_key(|&(index, change)| (index, change == LaneChange::Rejoin));
        self.changes
    }
}
