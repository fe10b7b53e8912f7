//! Many changes on one screen: grouped by what they are and by source line, with an example of each.

use std::cmp::Reverse;
use std::collections::HashMap;

use isascope_analysis::diff::{Change, Row, Status};
use isascope_model::SourceLine;
use isascope_results::hunks::Hunks;
use isascope_results::name::elide;
use isascope_results::places::mnemonic;
use isascope_results::words::{counted, grouped};

use super::lines;
use crate::paint::{Layout, Tone};

const MAX_EXAMPLES: usize = 4;
const MAX_GROUPS: usize = 12;

pub(crate) fn write(
    out: &mut Vec<u8>,
    Layout { paint, width }: Layout,
    hunks: Hunks<'_>,
    least: Status,
) {
    let groups = groups(hunks, least);
    let digits =
        groups.iter().map(|(_, (count, _))| grouped(*count as u64).len()).max().unwrap_or(0);
    let phrase_width = groups
        .iter()
        .take(MAX_GROUPS)
        .map(|((what, _), _)| what.chars().count())
        .max()
        .unwrap_or(0);
    for (rank, ((what, line), (count, Reverse(first)))) in
        groups.iter().take(MAX_GROUPS).enumerate()
    {
        let (row, count) = (&hunks.rows[*first], grouped(*count as u64));
        let place = line.map(|_| hunks.places[Hunks::latest(row).0].quoted(*line));
        let start = format!("  {count:>digits$} × {what:phrase_width$}");
        paint.text(out, Tone::Strong, if place.is_some() { &start } else { start.trim_end() });
        let room =
            width.map_or(usize::MAX, |width| width.saturating_sub(start.chars().count()).max(24));
        paint.line(
            out,
            Tone::Faint,
            &place
                .map(|it| elide(&format!("  {}", it.trim_end()), room).into_owned())
                .unwrap_or_default(),
        );
        if rank < MAX_EXAMPLES {
            lines::write_unified(hunks, out, paint, row, least);
        }
    }
    let rest: usize = groups.iter().skip(MAX_GROUPS).map(|(_, (count, _))| count).sum();
    let more = if rest > 0 {
        format!("… and {}. ", counted(rest, "more change"))
    } else {
        String::new()
    };
    paint.line(out, Tone::Faint, &format!("  {more}--format unified shows each one."));
}

/// What they are and their source line, with their count and their first row.
type Group<'a> = ((String, Option<SourceLine<'a>>), (usize, Reverse<usize>));

pub(crate) fn groups(hunks: Hunks<'_>, least: Status) -> Vec<Group<'_>> {
    let mut groups = HashMap::<_, (usize, Reverse<usize>)>::new();
    for (at, row) in hunks.rows.iter().enumerate().filter(|(_, row)| row.change.status() >= least) {
        groups.entry((describe(hunks, row), hunks.line_of(row))).or_insert((0, Reverse(at))).0 += 1;
    }
    let mut groups = Vec::from_iter(groups);
    // Other instructions say more than the same ones in another arrangement.
    groups
        .sort_by_key(|(_, rank)| Reverse((hunks.rows[rank.1.0].change >= Change::Replaced, *rank)));
    groups
}

fn describe(hunks: Hunks<'_>, row: &Row) -> String {
    let [old, new] = [(0, row.old), (1, row.new)]
        .map(|(side, it)| it.map(|it| mnemonic(hunks.places[side].code, it as usize)));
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
