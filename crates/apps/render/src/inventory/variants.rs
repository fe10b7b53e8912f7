//! The columns of `ls` that tell Triton's variants apart.

use isascope_analysis::cycles::Per;
use isascope_library::list::Entry;
use isascope_model::Launch;
use isascope_results::cycles::Tuning;
use isascope_results::cycles::words::number;
use itertools::Itertools;

use super::occupancy::Row;
use super::text::add_range;
use crate::paint::{Screen, Tone};
use crate::table::Align::{Left, Right};
use crate::table::{Table, known};

pub(super) fn launch<'a>(entry: &Entry<'a>) -> Option<&'a Launch> {
    entry.subject.kernel.launch.as_deref()
}

/// What Triton and its autotuner recorded of the kernel of each row.
pub(super) fn add_columns(table: &mut Table<'_, Row<'_>>, entries: &[Entry<'_>]) {
    let launches = || entries.iter().filter_map(launch);
    if launches().any(|it| it.tile.is_some()) {
        table.toned("TILE", Right, |row| {
            known(launch(row[0]).and_then(|it| it.tile).map(|tile| tile.iter().join("x")))
        });
    }
    add_range(table, "WARPS", |it| it.launch.as_ref()?.warps.map(u64::from));
    add_range(table, "STAGES", |it| it.launch.as_ref()?.stages.map(u64::from));
    add_range(table, "DYNAMIC", |it| it.launch.as_ref()?.dynamic_shared_bytes);
    if entries.iter().any(|it| it.tuning.is_some()) {
        add_tuning(table, entries);
    }
    if launches().any(|it| it.is_winner.is_some()) {
        table.toned("WINNER", Left, |row| match launch(row[0]).and_then(|it| it.is_winner) {
            Some(true) => (Tone::Remark, "yes".to_owned()),
            Some(false) => (Tone::Faint, "no".to_owned()),
            None => known(None),
        });
    }
}

/// What the code of each row's hot loop shows.
fn add_tuning(table: &mut Table<'_, Row<'_>>, entries: &[Entry<'_>]) {
    table.plain("MATRIX", Left, |row| row[0].tuning?.matrix());
    table.toned("LOADS", Left, |row| match row[0].tuning.filter(|it| it.is_awaited()) {
        Some(tuning) => (Tone::Label, tuning.loads().unwrap_or_default()),
        None => known(row[0].tuning.and_then(Tuning::loads)),
    });
    table.toned("CONFLICTS", Right, |row| match row[0].tuning.and_then(|it| it.conflict_ways) {
        Some(1) => (Tone::Faint, "no".to_owned()),
        Some(ways) => (Tone::Alarm, format!("{ways}-way")),
        None => known(None),
    });
    let only_unit = entries.iter().filter_map(|it| it.tuning?.per).all_equal_value().ok();
    let unit_of = |per: &str| per.parse().map_or("", Per::unit);
    let heading = only_unit
        .map_or("CYCLES".to_owned(), |it| format!("CYCLES/{}", unit_of(it).to_uppercase()));
    table.toned(&heading, Right, |row| {
        known(row[0].tuning.and_then(|it| {
            let (figures, per) = it.figures.zip(it.per)?;
            let cycles = number(figures.likely().1);
            Some(if only_unit.is_some() { cycles } else { format!("{cycles}/{}", unit_of(per)) })
        }))
    });
    table.toned("BOUND", Left, |row| {
        known(row[0].tuning.and_then(|it| Some(it.figures?.likely().0.to_owned())))
    });
}

pub(super) fn write_note(screen: &mut Screen<'_>, entries: &[Entry<'_>]) {
    if entries.iter().any(|it| it.tuning.is_some()) {
        let note = "CYCLES is a lower bound on the SM or CU cycles of the hot loop, not a time. --sort bound puts the lowest first.";
        screen.line(Tone::Faint, note);
    }
}
