//! One row of a comparison, as text.

use isascope_analysis::diff::{Change, Row, Status};
use isascope_results::hunks::Hunks;
use isascope_results::name::elide;

use crate::paint::{Paint, Tone};

/// Remarks line up after instructions no longer than this.
const TEXT_WIDTH: usize = 64;

/// Whether the new text alone shows it.
fn is_one_line(hunks: Hunks<'_>, row: &Row) -> bool {
    let (side, index) = Hunks::latest(row);
    let only_schedules = hunks.places[side].code.effects.at(index).operation.only_schedules;
    matches!(row.change, Change::Moved | Change::Relocated | Change::Unproven)
        || (row.change == Change::Retimed && !only_schedules)
}

/// Changes less than `least` are written as context.
pub(super) fn write_unified(
    hunks: Hunks<'_>,
    out: &mut Vec<u8>,
    paint: Paint,
    row: &Row,
    least: Status,
) {
    let lines: &[_] = match row.change.status() {
        status if status < least => &[(' ', Tone::Plain, 1, row.new)],
        _ if is_one_line(hunks, row) => &[('~', Tone::Label, 1, row.new)],
        _ => &[('-', Tone::Removed, 0, row.old), ('+', Tone::Remark, 1, row.new)],
    };
    for &(sign, tone, side, index) in lines {
        let Some(index) = index else { continue };
        let text = format!("{sign} {}", hunks.instruction(side, index));
        match hunks.remark(row).filter(|_| matches!(sign, '+' | '~')) {
            Some(remark) => {
                paint.text(out, tone, &format!("{text:TEXT_WIDTH$}"));
                paint.line(out, Tone::Faint, &format!("  // {remark}"));
            }
            None => paint.line(out, tone, &text),
        }
    }
}

/// The length of a row's old half.
pub(super) fn old_width(hunks: Hunks<'_>, row: &Row) -> usize {
    row.old.map_or(0, |old| hunks.instruction(0, old).chars().count())
}

pub(super) fn write_beside(
    hunks: Hunks<'_>,
    out: &mut Vec<u8>,
    paint: Paint,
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
    paint.text(out, tones[0], &format!("  {:width$}", elide(&old, width)));
    paint.text(out, tones[1], format!(" {sign} {new}").trim_end());
    let remark = hunks.remark(row).filter(|_| sign != ' ').map(|remark| format!("  // {remark}"));
    paint.line(out, Tone::Faint, &remark.unwrap_or_default());
}
