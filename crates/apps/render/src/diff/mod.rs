//! What changed between two builds: a summary of the kernels, and their instructions.

pub(crate) mod digest;
mod hunks;
mod lines;
mod look;
mod roll_up;
pub(crate) mod summary;

use std::io;

use isascope_analysis::diff::Status;
use isascope_check::Outcome;
use isascope_library::Log;
use isascope_library::diff::{Comparison, Wanted};
use isascope_results::diff::{self, KernelDiff};
use isascope_results::hunks::{Hunks, Row};

pub use self::look::{Look, Style};
pub use self::summary::Summary;
use crate::document::{Document, Format};
use crate::profile::change;
use crate::{csv, json, markdown};

/// How many unchanged instructions usually surround a change.
pub const CONTEXT: usize = 2;

/// Without [`Look::is_long`], people are shown the instructions of so many kernels.
const MAX_DETAILED_KERNELS: usize = 5;

fn has_hunks(outcome: &Outcome) -> bool {
    outcome.code_status >= Some(Status::Rescheduled)
}

/// Returns whether any kernel differs. `title` says what was compared, if the user has not.
pub fn write(
    document: &mut Document<'_>,
    comparison: &Comparison,
    (mut look, title): (Look, Option<&str>),
    log: &mut Log,
) -> io::Result<bool> {
    document.begin("kernels", Some(&diff::table(&[])))?;
    let format = document.format;
    look.is_alone = comparison.pairs.len() == 1;
    look.is_chosen = comparison.is_chosen();
    match look.style == Style::Markdown {
        true => document.quote = markdown::code,
        false => look.layout = document.layout,
    }
    let show = move |row: Row<'_>, hunks: Option<Hunks<'_>>| {
        let mut out = Vec::new();
        match (format, hunks) {
            (Format::Json, _) => {
                json::write_item(&mut out, &KernelDiff::new(row, hunks, look.scheduling))
            }
            (Format::Csv, _) => csv::write_rows(&mut out, &diff::table(&[row])),
            (_, Some(hunks)) if has_hunks(row.outcome) => hunks::write(&mut out, look, &row, hunks),
            _ => {}
        }
        out
    };
    // Which few to show is known only once all have been compared.
    let is_selective = format == Format::Text
        && look.style.is_brief()
        && !look.is_long
        && comparison.pairs.len() > MAX_DETAILED_KERNELS;
    let wanted = match format {
        Format::Text if look.is_summary || is_selective => Wanted::Outcome,
        _ if look.is_summary || format == Format::Csv => Wanted::Names,
        _ => Wanted::Hunks,
    };
    let mut all = comparison.all(wanted, log, show);
    look.is_summary |=
        look.is_only_roll_up(all.iter().filter(|it| it.0.status != Status::Identical).count());
    if is_selective && !look.is_summary {
        let worst =
            Vec::from_iter(all.iter_mut().filter(|it| has_hunks(&it.0)).take(MAX_DETAILED_KERNELS));
        let detailed =
            comparison.each(worst.iter().map(|it| it.0.pair).collect(), Wanted::Hunks, show);
        for (brief, (full, _)) in worst.into_iter().zip(detailed) {
            brief.1 = full.map(|it| it.1).unwrap_or_default();
        }
    }
    let changed = all.iter().map(|it| &it.0).filter(|it| it.status != Status::Identical);
    if format == Format::Text && !all.is_empty() {
        let rows = Vec::from_iter(changed.clone().map(|it| comparison.row(it)));
        let hidden =
            all.iter().filter(|(it, text)| has_hunks(it) && text.is_empty() && !look.is_summary);
        let (identical, without_hunks) = (all.len() - rows.len(), hidden.count());
        let summary = Summary { title, rows: &rows, identical, without_hunks };
        let mut times = change::changes(all.iter().map(|it| comparison.row(&it.0)));
        times.truncate(if look.is_long { usize::MAX } else { MAX_DETAILED_KERNELS });
        document.write(&match look.style {
            Style::Markdown => markdown::document(
                [summary.markdown(look), change::markdown(&times)].concat(),
                log.errors(),
            ),
            _ => {
                let mut out = summary.text(look);
                change::write_text(&mut look.layout.on(&mut out), &times);
                out
            }
        })?;
    }
    all.iter().try_for_each(|(_, text)| document.write(text))?;
    Ok(changed.count() > 0)
}
