//! The table's columns for occupancy, and the notes under it.

use isascope_analysis::occupancy::{Limiter, Occupancy};
use isascope_library::list::Entry;
use isascope_model::Kernel;
use isascope_results::words::counted;
use isascope_results::{name, occupancy};
use itertools::Itertools;

use crate::paint::{Screen, Tone};
use crate::table::{Align, Table, known};

const ASSUMED: char = '*';

/// So that a library which fails as a whole does not print twice.
const MAX_REFUSALS: usize = 5;

/// The kernels that share a row.
pub(super) type Row<'a> = Vec<&'a Entry<'a>>;

/// What an entry's occupancy rests on.
#[derive(Default, PartialEq)]
struct Assumptions {
    block_size: Option<u32>,
    no_dynamic_shared: bool,
    no_callees: bool,
}

/// Whether an occupancy rests on anything that the file does not say.
pub(crate) fn is_assumed(kernel: &Kernel, own: Option<&Occupancy>) -> bool {
    assumptions(kernel, own) != Assumptions::default()
}

fn assumptions(kernel: &Kernel, own: Option<&Occupancy>) -> Assumptions {
    let Some(own) = own.filter(|it| it.cannot_launch.is_none()) else {
        return Assumptions::default();
    };
    Assumptions {
        block_size: own.threads_from.is_assumed().then_some(own.threads),
        no_dynamic_shared: occupancy::lacks_dynamic_shared(kernel, own),
        no_callees: kernel.gaps.lacks_callees,
    }
}

/// Waves out of the most, and what limits them. A folded row has a range of percentages instead, as
/// a template's kernels are for different GPUs.
pub(super) fn add_columns(table: &mut Table<'_, Row<'_>>, entries: &[Entry<'_>], is_folded: bool) {
    if entries.iter().all(|entry| entry.occupancy.is_none()) {
        return;
    }
    let is_assumed = |it: &Entry<'_>| is_assumed(it.subject.kernel, it.occupancy.as_ref());
    let has_marks = entries.iter().any(is_assumed);
    table.toned("OCCUPANCY", Align::Right, |row| {
        let all = || row.iter().filter_map(|entry| entry.occupancy.as_ref());
        let percentages = all().map(|it| 100 * it.waves / it.max_waves).minmax().into_option();
        let (tone, mut text) = known(match percentages {
            _ if !is_folded => all().next().map(|it| format!("{}/{}", it.waves, it.max_waves)),
            Some((least, most)) if least < most => Some(format!("{least}-{most}%")),
            _ => percentages.map(|(only, _)| format!("{only}%")),
        });
        let is_marked = row.iter().copied().any(is_assumed);
        text.extend(has_marks.then_some(if is_marked { ASSUMED } else { ' ' }));
        (if all().any(|it| it.cannot_launch.is_some()) { Tone::Alarm } else { tone }, text)
    });
    if !is_folded {
        table.toned("LIMIT", Align::Left, |row| {
            row[0].occupancy.as_ref().map_or(known(None), limit)
        });
    }
}

fn limit(occupancy: &Occupancy) -> (Tone, String) {
    match occupancy.limiters.iter().map(|&each| short_name(each)).join("+") {
        _ if occupancy.cannot_launch.is_some() => (Tone::Alarm, "no launch".to_owned()),
        names if occupancy.waves == occupancy.max_waves => (Tone::Faint, names),
        names => (Tone::Plain, names),
    }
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
pub(super) fn write_notes(screen: &mut Screen<'_>, entries: &[Entry<'_>]) {
    let assumed = || entries.iter().map(|it| assumptions(it.subject.kernel, it.occupancy.as_ref()));
    let mut what = match assumed().filter_map(|it| it.block_size).all_equal_value() {
        Ok(size) => vec![format!("{} per block", counted(size as usize, "thread"))],
        Err(Some(_)) => vec!["a block size".to_owned()],
        Err(None) => Vec::new(),
    };
    if assumed().any(|it| it.no_dynamic_shared) {
        what.push("no dynamic shared memory".to_owned());
    }
    if !what.is_empty() {
        let remedy = "Set the launch with --threads and --dynamic-shared.";
        screen.line(Tone::Faint, &format!("{ASSUMED} Assumes {}. {remedy}", what.join(" and ")));
    }
    if assumed().any(|it| it.no_callees) {
        let note = "Before linking, a kernel's figures lack the functions that it calls.";
        screen.line(Tone::Faint, &format!("{ASSUMED} {note}"));
    }
    let all = entries.iter().filter_map(|entry| Some((entry.subject, entry.occupancy.as_ref()?)));
    let mut refused = all.filter(|(_, each)| each.cannot_launch.is_some());
    for (subject, each) in refused.by_ref().take(MAX_REFUSALS) {
        let (kernel, why) = (subject.kernel, occupancy::sentence(subject.kernel, each));
        let arch = kernel.arch.map(|arch| format!(" for {arch}")).unwrap_or_default();
        let variant = kernel.launch.as_ref().map(|launch| format!(" ({})", launch.variant));
        let (name, variant) = (name::family(subject.demangled), variant.unwrap_or_default());
        screen.line(Tone::Alarm, &format!("{name}{variant}{arch} {why}"));
    }
    if let more @ 1.. = refused.count() {
        screen.line(Tone::Alarm, &format!("{} cannot launch either", counted(more, "more kernel")));
    }
}
