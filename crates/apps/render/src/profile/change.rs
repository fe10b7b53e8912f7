//! Where the time moved between two profiles.

use isascope_results::hunks::Row;
use isascope_results::profile::TimeChange;
use itertools::Itertools;

use crate::diff::summary::title;
use crate::markdown;
use crate::paint::{Screen, Tone};
use crate::table::Align::{Left, Right};
use crate::table::Table;

pub(crate) const ESTIMATE_NOTE: &str =
    "~ marks an estimate: the total is shared out by the samples of each cause.";

/// The kernels that were profiled in both builds, the greatest change first.
pub(crate) fn changes<'a>(rows: impl Iterator<Item = Row<'a>>) -> Vec<(Row<'a>, TimeChange)> {
    let amount = |it: &TimeChange| it.old.zip(it.new).map_or(0.0, |(old, new)| (new - old).abs());
    let all = rows.filter_map(|row| Some((row, TimeChange::new(row.outcome.time.as_ref()?))));
    all.sorted_by(|a, b| amount(&b.1).total_cmp(&amount(&a.1))).collect()
}

pub(crate) fn write_text(screen: &mut Screen<'_>, changes: &[(Row<'_>, TimeChange)]) {
    let mut has_estimates = false;
    for (row, change) in changes {
        screen.blank();
        screen.parts(&[
            (Tone::Strong, &title(row, str::to_owned)),
            (Tone::Plain, &format!(": {}", change.headline())),
        ]);
        let rows = change.rows();
        if !rows.is_empty() {
            let mut table = Table::new(&rows, 2);
            table.toned("CHANGE", Right, |it| {
                (if it[0].contains('+') { Tone::Removed } else { Tone::Remark }, it[0].clone())
            });
            table.plain("OLD", Right, |it| &it[1]);
            table.plain("NEW", Right, |it| &it[2]);
            table.plain("SPENT ON", Left, |it| &it[3]);
            table.write(screen, "MOST AT", |it| &it[4]);
            has_estimates = true;
        }
        change.notes.iter().for_each(|note| screen.wrapped(Tone::Faint, "  ", Tone::Faint, note));
    }
    if has_estimates {
        screen.line(Tone::Faint, ESTIMATE_NOTE);
    }
}

/// The same for a pull request, as blocks.
pub(crate) fn markdown(changes: &[(Row<'_>, TimeChange)]) -> Vec<String> {
    let mut blocks = Vec::new();
    for (row, change) in changes {
        blocks.push(format!("{}: {}", title(row, markdown::name), change.headline()));
        // A tilde would strike text through.
        let rows = change
            .rows()
            .into_iter()
            .map(|cells| Vec::from_iter(cells.iter().map(|it| markdown::code(it))));
        blocks.extend(markdown::table(&["Change:", "Old:", "New:", "Spent on", "Most at"], rows));
        blocks.extend(change.notes.iter().map(|it| markdown::code(it)));
    }
    blocks.extend(
        changes.iter().any(|it| !it.1.rows().is_empty()).then(|| ESTIMATE_NOTE.replace('~', "`~`")),
    );
    blocks
}
