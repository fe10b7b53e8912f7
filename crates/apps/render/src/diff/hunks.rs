//! The instructions of one kernel that differ, for people.

use isascope_analysis::diff::{Change, Status};
use isascope_results::diff::describe_opcodes;
use isascope_results::hunks::{FEW_CHANGES, Hunks, Row};
use isascope_results::name::elide;
use isascope_results::places::position;
use isascope_results::words::{counted, grouped};

use super::look::{Look, Style};
use super::summary::describe_measures;
use super::{digest, lines};
use crate::markdown;
use crate::paint::Tone;

/// Writes a kernel's heading and its changes.
pub(super) fn write(out: &mut Vec<u8>, look: Look, row: &Row<'_>, hunks: Hunks<'_>) {
    if look.style == Style::Markdown {
        return write_markdown(out, look, row, hunks);
    }
    let (paint, name) = (look.layout.paint, row.latest());
    let width = look.layout.width.filter(|_| !look.is_long).unwrap_or(usize::MAX);
    out.push(b'\n');
    paint.line(out, Tone::Strong, &elide(&name.title(), width));
    let mut facts = vec![name.target(), row.outcome.status.name().to_owned()];
    facts.extend(describe_measures(row.outcome));
    paint.line(out, Tone::Plain, &format!("  {}", facts.join(", ")));
    write_body(out, look, row, hunks);
}

/// The same as a block of code in Markdown.
fn write_markdown(out: &mut Vec<u8>, look: Look, row: &Row<'_>, hunks: Hunks<'_>) {
    let name = row.latest();
    out.extend(
        format!("\n#### {} for {}\n\n```diff\n", markdown::name(&name.title()), name.target())
            .bytes(),
    );
    // No line of the body starts with a backtick, so none can close the block.
    write_body(out, look, row, hunks);
    out.extend_from_slice(b"```\n");
}

fn write_body(out: &mut Vec<u8>, look: Look, row: &Row<'_>, hunks: Hunks<'_>) {
    let (paint, least) = (look.layout.paint, hunks.least_shown(look.scheduling));
    if !row.outcome.opcodes.is_empty() {
        paint.line(
            out,
            Tone::Plain,
            &format!("  opcodes: {}", describe_opcodes(row.outcome, FEW_CHANGES)),
        );
    }
    if row.outcome.unknown_instructions > 0 {
        let count = counted(row.outcome.unknown_instructions, "instruction");
        paint.line(
            out,
            Tone::Label,
            &format!("  uncertain: {count} whose registers are not known, compared as text"),
        );
    }
    let shown = hunks.rows.iter().filter(|row| row.change.status() >= least).count();
    if look.style.is_brief() && shown > FEW_CHANGES {
        digest::write(out, look.layout, hunks, least);
    } else {
        write_runs(out, look, hunks, least);
    }
    if least == Status::Changed {
        let count =
            |change| grouped(hunks.rows.iter().filter(|row| row.change == change).count() as u64);
        let (moved, retimed) = (count(Change::Moved), count(Change::Retimed));
        let text = format!(
            "  Also {moved} moved and {retimed} with other waits or controls; --scheduling shows them."
        );
        paint.line(out, Tone::Faint, &text);
    }
}

fn write_runs(out: &mut Vec<u8>, look: Look, hunks: Hunks<'_>, least: Status) {
    let (paint, runs) = (look.layout.paint, hunks.runs(least, look.context));
    let all = runs.iter().flat_map(|run| &hunks.rows[run.clone()]);
    let width = (look.style == Style::SideBySide).then(|| {
        let needed = all.map(|row| lines::old_width(hunks, row)).max().unwrap_or(0);
        needed.min(
            look.layout.width.map_or(usize::MAX, |width| (width / 2).saturating_sub(3).max(24)),
        )
    });
    for run in runs {
        let rows = &hunks.rows[run];
        let Some(first) = rows.iter().find(|row| row.change.status() >= least) else { continue };
        let (side, index) = Hunks::latest(first);
        paint.text(
            out,
            Tone::Register,
            &format!("@@ {} @@", position(hunks.places[side].code, index)),
        );
        let place = hunks
            .line_of(first)
            .map(|line| format!(" {}", hunks.places[side].quoted(Some(line)).trim_end()));
        paint.line(out, Tone::Faint, &place.unwrap_or_default());
        for row in rows {
            match width {
                Some(width) => lines::write_beside(hunks, out, paint, row, least, width),
                None => lines::write_unified(hunks, out, paint, row, least),
            }
        }
    }
}
