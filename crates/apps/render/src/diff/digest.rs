//! Many changes on one screen: grouped by what they are and by source line, with an example of each.

use std::cmp::Reverse;

use indexmap::IndexMap;
use isascope_analysis::diff::{Change, Row, Status};
use isascope_model::SourceLine;
use isascope_results::hunks::Hunks;
use isascope_results::name::elide;
use isascope_results::places::mnemonic;
use isascope_results::words::{counted, grouped};

use super::lines;
use crate::paint::{Screen, Tone};

const MAX_EXAMPLES: usize = 4;
const MAX_GROUPS: usize = 12;

/// The changes of one sort at one source line.
pub(crate) struct Group<'a> {
    pub(crate) what: String,
    pub(crate) line: Option<SourceLine<'a>>,
    pub(crate) count: usize,
    /// The first of their rows.
    pub(crate) row: usize,
}

pub(super) fn write(screen: &mut Screen<'_>, hunks: Hunks<'_>, least: Status) {
    let groups = groups(hunks, least);
    let (shown, rest) = groups.split_at(groups.len().min(MAX_GROUPS));
    let digits = groups.iter().map(|it| grouped(it.count as u64).len()).max().unwrap_or(0);
    let phrase_width = shown.iter().map(|it| it.what.chars().count()).max().unwrap_or(0);
    for (rank, Group { what, line, count, row }) in shown.iter().enumerate() {
        let (row, count) = (&hunks.rows[*row], grouped(*count as u64));
        let start = format!("  {count:>digits$} × {what:phrase_width$}");
        if line.is_some() {
            let place = format!("  {}", hunks.places[Hunks::latest(row).0].quoted(*line));
            let place = elide(place.trim_end(), screen.room(start.chars().count(), 24));
            screen.parts(&[(Tone::Strong, &start), (Tone::Faint, &place)]);
        } else {
            screen.line(Tone::Strong, start.trim_end());
        }
        if rank < MAX_EXAMPLES {
            lines::write_unified(screen, hunks, row, least);
        }
    }
    let more = match rest.iter().map(|it| it.count).sum() {
        0 => String::new(),
        rest => format!("… and {}. ", counted(rest, "more change")),
    };
    screen.line(Tone::Faint, &format!("  {more}--format unified shows each one."));
}

pub(crate) fn groups(hunks: Hunks<'_>, least: Status) -> Vec<Group<'_>> {
    let mut groups = IndexMap::new();
    for (at, row) in hunks.rows.iter().enumerate().filter(|(_, row)| row.change.status() >= least) {
        groups.entry((describe(hunks, row), hunks.line_of(row))).or_insert((0, at)).0 += 1;
    }
    let group = |((what, line), (count, row))| Group { what, line, count, row };
    let mut groups = Vec::from_iter(groups.into_iter().map(group));
    // Other instructions say more than the same ones in another arrangement.
    groups.sort_by_key(|it| Reverse((hunks.rows[it.row].change >= Change::Replaced, it.count)));
    groups
}

fn describe(hunks: Hunks<'_>, row: &Row) -> String {
    let [old, new] = [(0, row.old), (1, row.new)]
        .map(|(side, it)| it.map(|it| mnemonic(hunks.places[side].code, it)));
    match (old, new, row.change) {
        (Some(old), Some(new), _) if old != new => format!("{old} → {new}"),
        (None, Some(new), _) => format!("{new} added"),
        (Some(old), None, _) => format!("{old} removed"),
        (_, new, change) => {
            let what = match change {
                Change::Retimed => "with other waits or controls",
                Change::Moved => "moved",
                Change::Relocated => "moved past a label or a barrier",
                Change::Swapped => "with swapped operands",
                Change::Rewired => "with other data flow",
                Change::Retargeted => "with another target",
                Change::Unproven => "whose registers are not known",
                _ => "with other operands",
            };
            format!("{} {what}", new.unwrap_or_default())
        }
    }
}
