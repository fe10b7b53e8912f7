//! The table's columns for occupancy, and the notes under it.

use isascope_analysis::occupancy::{Limiter, Occupancy};
use isascope_library::list::Entry;
use isascope_results::words::counted;
use isascope_results::{name, occupancy};

use crate::paint::{Paint, Tone};
use crate::table::{Align, Table, known};

const ASSUMED: char = '*';

/// So that a library which fails as a whole does not print twice.
const MAX_REFUSALS: usize = 5;

/// What an entry's occupancy rests on.
#[derive(Default)]
struct Assumptions {
    block_size: bool,
    no_dynamic_shared: bool,
    no_callees: bool,
}

fn assumptions(entry: &Entry<'_>) -> Assumptions {
    let (kernel, own) = (entry.subject.kernel, entry.occupancy.as_ref());
    own.filter(|it| it.cannot_launch.is_none()).map_or_else(Assumptions::default, |it| {
        Assumptions {
            block_size: it.threads_from.is_assumed(),
            no_dynamic_shared: occupancy::lacks_dynamic_shared(kernel, it),
            no_callees: kernel.gaps.lacks_callees,
        }
    })
}

/// An occupancy, and whether it rests on an assumption.
type Figure<'a> = (&'a Occupancy, bool);

fn figure<'a>(entry: &'a Entry<'_>) -> Option<Figure<'a>> {
    let Assumptions { block_size, no_dynamic_shared, no_callees } = assumptions(entry);
    Some((entry.occupancy.as_ref()?, block_size || no_dynamic_shared || no_callees))
}

/// Waves out of the most, and what limits them.
pub(super) fn add_for_kernels(table: &mut Table, entries: &[Entry<'_>]) {
    let occupancies = || entries.iter().map(|entry| entry.occupancy.as_ref());
    let rows = Vec::from_iter(entries.iter().map(|entry| Vec::from_iter(figure(entry))));
    if !add_figures(table, &rows, |row| format!("{}/{}", row[0].0.waves, row[0].0.max_waves)) {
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
    let rows = families.iter().map(|row| row.iter().filter_map(|entry| figure(entry)));
    add_figures(table, &Vec::from_iter(rows.map(Vec::from_iter)), |row| {
        let percentages = row.iter().map(|(each, _)| 100 * each.waves / each.max_waves);
        match percentages.fold((100, 0), |(least, most), each| (each.min(least), each.max(most))) {
            (least, most) if least < most => format!("{least}-{most}%"),
            (only, _) => format!("{only}%"),
        }
    });
}

/// Returns whether there is any figure, and so a column.
fn add_figures(
    table: &mut Table,
    rows: &[Vec<Figure<'_>>],
    figure: impl Fn(&[Figure<'_>]) -> String,
) -> bool {
    let has_marks = rows.iter().flatten().any(|it| it.1);
    let cell = |row: &Vec<Figure<'_>>| {
        let (tone, mut text) = known((!row.is_empty()).then(|| figure(row)));
        let is_marked = row.iter().any(|it| it.1);
        text.extend(has_marks.then_some(if is_marked { ASSUMED } else { ' ' }));
        (if row.iter().any(|it| it.0.cannot_launch.is_some()) { Tone::Alarm } else { tone }, text)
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
        Limiter::TensorMemory => "tmem",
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
    let assuming = |what: fn(Assumptions) -> bool| {
        entries.iter().filter(move |entry| what(assumptions(entry)))
    };
    let mut sizes =
        assuming(|it| it.block_size).filter_map(|entry| Some(entry.occupancy.as_ref()?.threads));
    let size = sizes.next().map(|first| match sizes.all(|size| size == first) {
        true => format!("{} per block", counted(first as usize, "thread")),
        false => "a block size".to_owned(),
    });
    let shared =
        assuming(|it| it.no_dynamic_shared).next().map(|_| "no dynamic shared memory".to_owned());
    let what = Vec::from_iter(size.into_iter().chain(shared)).join(" and ");
    if !what.is_empty() {
        line(
            Tone::Faint,
            &format!(
                "{ASSUMED} Assumes {what}. Set the launch with --threads and --dynamic-shared."
            ),
        );
    }
    if assuming(|it| it.no_callees).next().is_some() {
        line(
            Tone::Faint,
            &format!(
                "{ASSUMED} Before linking, a kernel's figures lack the functions that it calls."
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
