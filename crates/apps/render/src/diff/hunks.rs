//! The instructions of one kernel that differ, for people.

use isascope_analysis::cycles::Verdict;
use isascope_analysis::diff::{Change, Status};
use isascope_results::cycles;
use isascope_results::diff::describe_opcodes;
use isascope_results::hunks::{FEW_CHANGES, Hunks, Row};
use isascope_results::name::elide;
use isascope_results::places::position;
use isascope_results::words::{counted, grouped};

use super::look::{Look, Style};
use super::summary::describe_measures;
use super::{digest, lines};
use crate::paint::{Screen, Tone};
use crate::{heading, markdown};

/// Writes a kernel's heading and its changes.
pub(super) fn write(out: &mut Vec<u8>, look: Look, row: &Row<'_>, hunks: Hunks<'_>) {
    let (screen, name) = (&mut look.layout.on(out), row.latest());
    if look.style == Style::Markdown {
        let (title, target) = (markdown::name(&name.title()), name.target());
        screen.out.extend(format!("\n#### {title} for {target}\n\n```diff\n").bytes());
        // No line of the body starts with a backtick, so none can close the block.
        write_body(screen, look, row, hunks);
        return screen.out.extend_from_slice(b"```\n");
    }
    let width = screen.width.filter(|_| !look.is_long).unwrap_or(usize::MAX);
    screen.blank();
    screen.line(Tone::Strong, &elide(&name.title(), width));
    let mut facts = vec![name.target(), row.outcome.status.name().to_owned()];
    facts.extend(describe_measures(row.outcome));
    screen.line(Tone::Plain, &format!("  {}", facts.join(", ")));
    write_body(screen, look, row, hunks);
}

fn write_body(screen: &mut Screen<'_>, look: Look, row: &Row<'_>, hunks: Hunks<'_>) {
    let (outcome, least) = (row.outcome, hunks.least_shown(look.scheduling));
    if let Some(change) =
        outcome.pace.as_deref().filter(|it| !look.is_alone && it.verdict() != Verdict::Same)
    {
        screen.wrapped(Tone::Plain, "  ", Tone::Plain, &cycles::change::sentence(change));
    }
    if !outcome.opcodes.is_empty() {
        screen.line(Tone::Plain, &format!("  opcodes: {}", describe_opcodes(outcome, FEW_CHANGES)));
    }
    if outcome.unknown_instructions > 0 {
        let count = counted(outcome.unknown_instructions, "instruction");
        let doubt = format!("{count} whose registers are not known, compared as text");
        heading::write_doubts(screen, [doubt]);
    }
    let shown = hunks.rows.iter().filter(|row| row.change.status() >= least).count();
    if look.style.is_brief() && shown > FEW_CHANGES {
        digest::write(screen, hunks, least);
    } else {
        write_runs(screen, look, hunks, least);
    }
    if least == Status::Changed {
        let count =
            |change| grouped(hunks.rows.iter().filter(|row| row.change == change).count() as u64);
        let (moved, retimed) = (count(Change::Moved), count(Change::Retimed));
        let text = format!(
            "  Also {moved} moved and {retimed} with other waits or controls; --scheduling shows them."
        );
        screen.line(Tone::Faint, &text);
    }
}

fn write_runs(screen: &mut Screen<'_>, look: Look, hunks: Hunks<'_>, least: Status) {
    let runs = hunks.runs(least, look.context);
    let width = (look.style == Style::SideBySide).then(|| {
        let olds = runs.iter().flat_map(|run| &hunks.rows[run.clone()]).filter_map(|row| row.old);
        let needed = olds.map(|old| hunks.instruction(0, old).chars().count()).max().unwrap_or(0);
        needed.min(screen.width.map_or(usize::MAX, |width| (width / 2).saturating_sub(3).max(24)))
    });
    for run in runs {
        let rows = &hunks.rows[run];
        let Some(first) = rows.iter().find(|row| row.change.status() >= least) else { continue };
        let (side, index) = Hunks::latest(first);
        let start = format!("@@ {} @@", position(hunks.places[side].code, index));
        let place =
            hunks.line_of(first).map(|it| format!(" {}", hunks.places[side].quoted(Some(it))));
        screen.parts(&[
            (Tone::Register, &start),
            (Tone::Faint, place.unwrap_or_default().trim_end()),
        ]);
        for row in rows {
            match width {
                Some(width) => lines::write_beside(screen, hunks, row, least, width),
                None => lines::write_unified(screen, hunks, row, least),
            }
        }
    }
}
