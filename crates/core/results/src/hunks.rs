//! A kernel in two builds, and their instructions side by side.

use std::ops::Range;

use isascope_analysis::diff::{Change, Row as Pair, Status};
use isascope_check::Outcome;
use isascope_model::{Controls, InstId, Referent, SourceLine, SymbolRefs};
use itertools::Itertools;

use crate::places::{Places, labelled_text, position};
use crate::subject::Subject;

/// So many changes can be read one by one.
pub const FEW_CHANGES: usize = 12;

/// One kernel, in the builds that have it.
#[derive(Clone, Copy, Debug)]
pub struct Row<'kernel> {
    /// The old and the new.
    pub kernels: [Option<Subject<'kernel>>; 2],
    /// What became of it.
    pub outcome: &'kernel Outcome,
}

impl<'kernel> Row<'kernel> {
    /// The new one, unless it was removed.
    pub fn latest(&self) -> Subject<'kernel> {
        self.kernels[1].or(self.kernels[0]).expect("a row has a kernel of at least one build")
    }
}

/// The instructions of a pair of kernels.
#[derive(Clone, Copy, Debug)]
pub struct Hunks<'kernel> {
    /// The old code and the new.
    pub places: [Places<'kernel>; 2],
    /// What their operands stand for.
    pub symbol_refs: [&'kernel SymbolRefs; 2],
    /// All of both.
    pub rows: &'kernel [Pair],
}

impl<'kernel> Hunks<'kernel> {
    /// The new instruction, or else the old, with its side.
    pub fn latest(row: &Pair) -> (usize, InstId) {
        row.new.map_or((0, row.old.unwrap_or_default()), |new| (1, new))
    }

    pub fn line_of(self, row: &Pair) -> Option<SourceLine<'kernel>> {
        let (side, index) = Self::latest(row);
        self.places[side].own_line(index)
    }

    /// Its place and text, with the label that it names and what its operands stand for.
    pub fn instruction(self, side: usize, index: InstId) -> String {
        format!("{}  {}", position(self.places[side].code, index), self.text(side, index))
    }

    /// The same without its place.
    pub fn text(self, side: usize, index: InstId) -> String {
        let code = self.places[side].code;
        let is_encoded = !code.listing.code()[index].encoding.bytes().is_empty();
        let mut text = labelled_text(code, index).into_owned();
        for reference in self.symbol_refs[side].references_at(index) {
            if let Referent::Named(name) = &reference.referent
                && !name.is_empty()
                && is_encoded
            {
                text += &format!("  ({name})");
            }
        }
        text
    }

    /// Why a row is shown, where its texts may not tell.
    pub fn remark(self, row: &Pair) -> Option<String> {
        let moved = || Some(format!("moved from {}", position(self.places[0].code, row.old?)));
        let controls = || {
            let of = |side: usize, index: Option<InstId>| {
                self.places[side].code.listing.code()[index?].controls
            };
            Some(describe_controls(of(0, row.old)?, of(1, row.new)?))
        };
        Some(match row.change {
            Change::Retimed => controls()?,
            Change::Moved => moved()?,
            Change::Relocated => moved()? + ", past a label, a barrier or what it may depend on",
            Change::Swapped => "operands in another order".to_owned(),
            Change::Rewired => "other data flow".to_owned(),
            Change::Retargeted => "another target".to_owned(),
            Change::Unproven => "not known, so it may use a register that was renamed".to_owned(),
            _ => return None,
        })
    }

    /// The least change that is shown. One edit can move hundreds of instructions, which would bury it.
    pub fn least_shown(self, scheduling: bool) -> Status {
        let count = |status| self.rows.iter().filter(|row| row.change.status() == status).count();
        let is_buried = count(Status::Changed) > 0 && count(Status::Rescheduled) > FEW_CHANGES / 2;
        if is_buried && !scheduling { Status::Changed } else { Status::Rescheduled }
    }

    /// The runs of rows that are shown, with so many more around each.
    pub fn runs(self, least: Status, context: usize) -> Vec<Range<usize>> {
        let mut runs = Vec::<Range<usize>>::new();
        for at in self.rows.iter().positions(|row| row.change.status() >= least) {
            let run =
                at.saturating_sub(context)..(at + 1).saturating_add(context).min(self.rows.len());
            match runs.last_mut() {
                Some(last) if last.end >= run.start => last.end = run.end,
                _ => runs.push(run),
            }
        }
        runs
    }
}

/// Such as `stall 2 → 4, write scoreboard 1 → none`.
fn describe_controls(old: Controls, new: Controls) -> String {
    let fields = |it: Controls| {
        let scoreboard = |number: Option<u8>| number.map_or("none".to_owned(), |it| it.to_string());
        let awaited = (0..6).filter(|n| it.wait_mask >> n & 1 == 1).join("");
        [
            ("stall", it.stall.to_string()),
            ("yield", if it.yields { "yes" } else { "no" }.to_owned()),
            ("waits for", if awaited.is_empty() { "none".to_owned() } else { awaited }),
            ("read scoreboard", scoreboard(it.read_scoreboard)),
            ("write scoreboard", scoreboard(it.write_scoreboard)),
        ]
    };
    let changed = fields(old).into_iter().zip(fields(new)).filter(|(old, new)| old != new);
    let phrases = changed.map(|((name, old), (_, new))| format!("{name} {old} → {new}")).join(", ");
    if phrases.is_empty() { "other operands are reused".to_owned() } else { phrases }
}
