//! What a profiler measured of each launch, with the stalls charged to their causes.

pub(crate) mod change;
pub(crate) mod text;

use std::cmp::Reverse;
use std::io;

use isascope_library::profile::Choice;
use isascope_library::{Log, Scan};
use isascope_model::target::Vendor;
use isascope_results::profile::words::{duration, percent};
use isascope_results::profile::{self, Profile};
use isascope_results::subject::Subject;
use isascope_results::words::{counted, grouped};

use crate::document::{Document, Format};
use crate::paint::{Screen, Tone};
use crate::table::Align::Right;
use crate::table::Table;
use crate::{csv, json};

/// More launches than this are folded by kernel.
const MAX_UNFOLDED: usize = 4;

/// Of those kernels, so many are listed, and so many are answered.
const MAX_LISTED: usize = 20;
const MAX_ANSWERED: usize = 5;

/// Which launches are answered.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Only those with these numbers.
    pub launches: Vec<u64>,
    /// Each alone, however many there are. Data always has that.
    pub each: bool,
}

pub fn write(
    document: &mut Document<'_>,
    scan: Scan,
    options: Options,
    log: &mut Log,
) -> io::Result<()> {
    document.begin("kernels", Some(&profile::table("", None)))?;
    let (format, layout, profiled) =
        (document.format, document.layout, scan.launches(&options.launches, log));
    let count: usize = profiled.kernels.iter().map(|it| it.launches.len()).sum();
    let is_folded = format == Format::Text
        && !options.each
        && options.launches.is_empty()
        && (count > MAX_UNFOLDED || profiled.kernels.iter().any(has_scattered_samples));
    let choices: Box<dyn Iterator<Item = Choice>> = match is_folded {
        true => {
            let ranked = ranked(&profiled.kernels);
            let mut out = Vec::new();
            write_overview(&mut layout.on(&mut out), &ranked, count);
            document.write(&out)?;
            Box::new(
                Vec::from_iter(ranked.rows.iter().take(MAX_ANSWERED).map(|it| it.0.clone()))
                    .into_iter(),
            )
        }
        false => Box::new(profiled.each()),
    };
    let work = move |subject: Subject<'_>, profile: Profile| {
        let mut out = Vec::new();
        match format {
            Format::Text => text::write(&mut layout.on(&mut out), subject, &profile.summary),
            Format::Json => json::write_kernel(&mut out, subject, &profile),
            _ => csv::write_rows(&mut out, &profile::table(subject.id, Some(&profile))),
        }
        out
    };
    profiled.answer(choices, format != Format::Text, log, work, |out| document.write(&out))
}

/// rocprofv3 samples a whole run, which leaves few samples to each launch.
fn has_scattered_samples(it: &Choice) -> bool {
    it.launches.len() > 1 && it.kernel.model().vendor() == Vendor::Amd
}

/// Kernels with their weights, the heaviest first.
struct Ranked<'a> {
    rows: Vec<(&'a Choice, u64)>,
    /// Whether those are times, and not samples.
    is_timed: bool,
}

fn ranked(kernels: &[Choice]) -> Ranked<'_> {
    let is_timed = kernels.iter().all(|it| it.duration_ns().is_some());
    let weight = |it: &Choice| if is_timed { it.duration_ns() } else { it.samples() }.unwrap_or(0);
    let mut rows = Vec::from_iter(kernels.iter().map(|it| (it, weight(it))));
    rows.sort_by_key(|it| Reverse(it.1));
    Ranked { rows, is_timed }
}

fn write_overview(
    screen: &mut Screen<'_>,
    Ranked { rows, is_timed }: &Ranked<'_>,
    launches: usize,
) {
    let (total, shown) = (
        rows.iter().fold(0_u64, |sum, it| sum.saturating_add(it.1)),
        &rows[..rows.len().min(MAX_LISTED)],
    );
    let time =
        if *is_timed { format!(", {} in all", duration(total as f64)) } else { String::new() };
    screen.line(
        Tone::Strong,
        &format!(
            "{} launches of {}{time}",
            grouped(launches as u64),
            counted(rows.len(), "kernel")
        ),
    );
    let mut table = Table::new(shown, 2);
    table.plain("SHARE", Right, |it| (total > 0).then(|| percent(it.1, total)));
    table.plain("TIME", Right, |it| is_timed.then(|| duration(it.1 as f64)));
    table.plain("LAUNCHES", Right, |it| grouped(it.0.launches.len() as u64));
    let times = |it: &'_ Choice| Vec::from_iter(it.launches.iter().filter_map(|it| it.duration_ns));
    if launches > rows.len() {
        table.plain("SHORTEST", Right, |it| Some(duration(times(it.0).into_iter().min()? as f64)));
        table.plain("LONGEST", Right, |it| Some(duration(times(it.0).into_iter().max()? as f64)));
    }
    table.plain("FIRST", Right, |it| it.0.launches[0].number);
    table.write(screen, "NAME", |it| it.0.kernel.subject().short_name());
    if let more @ 1.. = rows.len() - shown.len() {
        screen.line(Tone::Faint, &format!("  and {}", counted(more, "more kernel")));
    }
    let which = if rows.len() > MAX_ANSWERED {
        format!("The first {MAX_ANSWERED} follow; -k chooses others. ")
    } else {
        String::new()
    };
    screen
        .line(Tone::Faint, &format!("{which}--launch N shows one launch, and --each all of them."));
    screen.blank();
}
