//! One row of a comparison, as text.

use isascope_analysis::diff::{Change, Row, Status};
use isascope_results::hunks::Hunks;
use isascope_results::name::elide;

use crate::paint::{Screen, Tone};

/// Remarks line up after instructions no longer than this.
const TEXT_WIDTH: usize = 64;

/// Whether the new text alone shows it.
fn is_one_line(hunks: Hunks<'_>, row: &Row) -> bool {
    let (side, index) = Hunks::latest(row);
    let operation = hunks.places[side].code.effects.at(index).operation;
    matches!(row.change, Change::Moved | Change::Relocated | Change::Unproven)
        || (row.change == Change::Retimed && !operation.only_schedules)
}

/// Changes less than `least` are written as context.
pub(super) fn write_unified(screen: &mut Screen<'_>, hunks: Hunks<'_>, row: &Row, least: Status) {
    let lines: &[_] = match row.change.status() {
        status if status < least => &[(' ', Tone::Plain, 1, row.new)],
        _ if is_one_line(hunks, row) => &[('~', Tone::Label, 1, row.new)],
        _ => &[('-', Tone::Removed, 0, row.old), ('+', Tone::Remark, 1, row.new)],
    };
    for &(sign, tone, side, index) in lines {
        let Some(index) = index else { continue };
        let text = format!("{sign} {}", hunks.instruction(side, index));
        let remark = remark(hunks, row, matches!(sign, '+' | '~'));
        let width = if remark.is_empty() { 0 } else { TEXT_WIDTH };
        screen.parts(&[(tone, &format!("{text:width$}")), (Tone::Faint, &remark)]);
    }
}

fn remark(hunks: Hunks<'_>, row: &Row, is_shown: bool) -> String {
    hunks.remark(row).filter(|_| is_shown).map(|it| format!("  // {it}")).unwrap_or_default()
}

pub(super) fn write_beside(
    screen: &mut Screen<'_>,
    hunks: Hunks<'_>,
    row: &Row,
    least: Status,
    width: usize,
) {
    let (sign, tones) = match (row.old, row.new) {
        _ if row.change.status() < least => (' ', [Tone::Plain; 2]),
        (None, _) => ('>', [Tone::Remark; 2]),
        (_, None) => ('<', [Tone::Removed; 2]),
        _ if is_one_line(hunks, row) => ('~', [Tone::Label; 2]),
        _ => ('|', [Tone::Removed, Tone::Remark]),
    };
    let [old, new] = [(0, row.old), (1, row.new)]
        .map(|(side, it)| it.map(|it| hunks.instruction(side, it)).unwrap_or_default());
    screen.parts(&[
        (tones[0], &format!("  {:width$}", elide(&old, width))),
        (tones[1], format!(" {sign} {new}").trim_end()),
        (Tone::Faint, &remark(hunks, row, sign != ' ')),
    ]);
}
