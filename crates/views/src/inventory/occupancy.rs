//! The table's columns for occupancy, and the notes under it.

use isascope_analysis::occupancy::{Limiter, Occupancy};

use super::{Entry, known};
use crate::number::counted;
use crate::table::{Align, Table};
use crate::{Paint, Tone, name, occupancy};

const ASSUMED: char = '*';

/// So that a library which fails as a whole does not print twice.
const MAX_REFUSALS: usize = 5;

fn is_assumed(occupancy: &Occupancy) -> bool {
    occupancy.threads_from.is_assumed() && occupancy.cannot_launch.is_none()
}

/// Waves out of the most, and what limits them.
pub(super) fn add_for_kernels(table: &mut Table, entries: &[Entry<'_>]) {
    let occupancies = || entries.iter().map(|entry| entry.occupancy.as_ref());
    let rows = Vec::from_iter(occupancies().map(Vec::from_iter));
    if !add_figures(table, &rows, |row| format!("{}/{}", row[0].waves, row[0].max_waves)) {
        return;
    }
    let limit = |occupancy: &Occupancy| {
        let names = Vec::from_iter(occupancy.limiters.iter().map(|&each| short_name(each)));
        match names.join("+") {
            _ if occupancy.cannot_launch.is_some() => (Tone::Alarm, "no launch".to_owned()),
            names if occupancy.waves == occupancy.max_waves => (Tone::Faint, names),
            names => (Tone::Plain, names),
        }
    };
    table.column("LIMIT", Align::Left, occupancies().map(|each| each.map_or(known(None), limit)));
}

/// A range of percentages, as a template's kernels are for different GPUs.
pub(super) fn add_for_families(table: &mut Table, families: &[Vec<&Entry<'_>>]) {
    let rows = families.iter().map(|row| row.iter().filter_map(|entry| entry.occupancy.as_ref()));
    add_figures(table, &Vec::from_iter(rows.map(Vec::from_iter)), |row| {
        let percentages = row.iter().map(|each| 100 * each.waves / each.max_waves);
        match percentages.fold((100, 0), |(least, most), each| (each.min(least), each.max(most))) {
            (least, most) if least < most => format!("{least}-{most}%"),
            (only, _) => format!("{only}%"),
        }
    });
}

/// Returns whether there is any figure, and so a column.
fn add_figures(
    table: &mut Table,
    rows: &[Vec<&Occupancy>],
    figure: impl Fn(&[&Occupancy]) -> String,
) -> bool {
    let has_marks = rows.iter().flatten().copied().any(is_assumed);
    let cell = |row: &Vec<&Occupancy>| {
        let (tone, mut text) = known((!row.is_empty()).then(|| figure(row)));
        let is_marked = row.iter().copied().any(is_assumed);
        text.extend(has_marks.then_some(if is_marked { ASSUMED } else { ' ' }));
        (if row.iter().any(|each| each.cannot_launch.is_some()) { Tone::Alarm } else { tone }, text)
    };
    let has_figures = rows.iter().any(|row| !row.is_empty());
    if has_figures {
        table.column("OCCUPANCY", Align::Right, rows.iter().map(cell));
    }
    has_figures
}

fn short_name(limiter: Limiter) -> &'static str {
    match limiter {
        Limiter::Registers => "regs",
        Limiter::ScalarRegisters => "sgprs",
        Limiter::SharedMemory => "shared",
        Limiter::Barriers => "barriers",
        Limiter::BlockSlots => "blocks",
        Limiter::BlockSize => "threads",
        Limiter::Maximum => "max",
    }
}

/// What the mark means, and why kernels cannot launch.
pub(super) fn write_notes(out: &mut Vec<u8>, paint: Paint, entries: &[Entry<'_>]) {
    let mut line = |tone, text: &str| paint.line(out, tone, text);
    let all =
        || entries.iter().filter_map(|entry| Some((entry.subject, entry.occupancy.as_ref()?)));
    let mut sizes = all().filter(|(_, each)| is_assumed(each)).map(|(_, each)| each.threads);
    if let Some(first) = sizes.next() {
        let what = match sizes.all(|size| size == first) {
            true => format!("{} per block", counted(first as usize, "thread")),
            false => "a block size".to_owned(),
        };
        line(
            Tone::Faint,
            &format!(
                "{ASSUMED} Assumes {what}. Set the launch with --threads and --dynamic-shared."
            ),
        );
    }
    let mut refused = all().filter(|(_, each)| each.cannot_launch.is_some());
    for (subject, each) in refused.by_ref().take(MAX_REFUSALS) {
        let kernel = subject.kernel;
        let arch = kernel.arch.map(|arch| format!(" for {arch}")).unwrap_or_default();
        let variant = kernel.launch.as_ref().map(|launch| format!(" ({})", launch.variant));
        let (name, variant) = (name::family(subject.demangled), variant.unwrap_or_default());
        line(Tone::Alarm, &format!("{name}{variant}{arch} {}", occupancy::sentence(kernel, each)));
    }
    if let more @ 1.. = refused.count() {
        line(Tone::Alarm, &format!("{} cannot launch either", counted(more, "more kernel")));
    }
}
