//! One screen for a launch: its time, what limits it, and its stalls by cause.

use isascope_analysis::Uncertainty;
use isascope_results::name::elide;
use isascope_results::profile::words::{mean, of_kind, of_launch, of_unit, percent};
use isascope_results::profile::{HotLoop, ProfileSummary, StallCause};
use isascope_results::subject::Subject;
use isascope_results::words::{counted, grouped};
use itertools::Itertools;

use crate::heading;
use crate::paint::{Screen, Tone};
use crate::table::Align::{Left, Right};
use crate::table::Table;

const INDENT: usize = 4;
const MAX_CAUSES: usize = 5;
const MAX_ROWS: usize = 3;
const MAX_RATES: usize = 5;

/// A template's name alone can fill a screen.
const MAX_NAME_WIDTH: usize = 240;

/// What has less than this part of the samples is only counted.
const LEAST_DIVISOR: u64 = 50;

pub(crate) const ESTIMATE_NOTE: &str = "~ marks an estimate: the profile says where warps waited, and the cause is read from the code.";

pub(super) fn write(screen: &mut Screen<'_>, subject: Subject<'_>, summary: &ProfileSummary) {
    let demangled = &elide(subject.demangled, MAX_NAME_WIDTH);
    heading::write(screen, Subject { demangled, ..subject }, None, Uncertainty::default());
    write_launch(screen, summary);
    let mut has_estimates = write_causes(screen, summary, MAX_CAUSES);
    write_loops(screen, summary);
    has_estimates |= write_lines(screen, summary);
    write_excess(screen, summary);
    let notes = Vec::from_iter(
        summary.notes.iter().map(String::as_str).chain(has_estimates.then_some(ESTIMATE_NOTE)),
    );
    if !notes.is_empty() {
        screen.blank();
    }
    notes.iter().for_each(|note| screen.wrapped(Tone::Faint, "  ", Tone::Faint, note));
    write_command(screen, summary);
    screen.blank();
}

pub(crate) fn write_command(screen: &mut Screen<'_>, summary: &ProfileSummary) {
    if let Some(command) = &summary.collect {
        screen.parts(&[(Tone::Faint, "  To collect the rest: "), (Tone::Remark, command)]);
    }
}

/// Its time, what limits it, and the rates of the whole kernel.
pub(crate) fn write_launch(screen: &mut Screen<'_>, summary: &ProfileSummary) {
    screen.wrapped(Tone::Plain, "  ", Tone::Plain, &of_launch(summary));
    if let Some(limiter) = &summary.limiter {
        screen.wrapped(Tone::Strong, "  limited by ", Tone::Strong, &limiter.sentence);
    }
    for (name, text) in facts(summary) {
        screen.wrapped(Tone::Faint, &format!("  {name}: "), Tone::Plain, &text);
    }
}

/// The figures of the whole kernel, each under a name.
pub(crate) fn facts(summary: &ProfileSummary) -> Vec<(&'static str, String)> {
    let highest = |all: Vec<(&str, f64)>| {
        let all = all.into_iter().filter(|it| it.1 >= 1.0).sorted_by(|a, b| b.1.total_cmp(&a.1));
        all.take(MAX_RATES).map(|(name, percent)| format!("{name} {percent:.0}%")).join(", ")
    };
    let rates = summary.utilization.iter().filter(|it| !["memory", "sm"].contains(it.0));
    let achieved = summary.achieved_occupancy.map(|it| format!("{it:.0}% measured"));
    let allowed = summary.occupancy_words.as_ref().map(|it| format!("room for {it}"));
    let executed = summary.executed.or(summary.reported_executed);
    let (active, with_guard) = (summary.active_lanes.map(mean), summary.true_lanes.map(mean));
    let work = [
        executed.map(|it| format!("{} instructions", grouped(it))),
        active.as_ref().map(|it| format!("{it} lanes active")),
        with_guard
            .filter(|it| Some(it) != active.as_ref())
            .map(|it| format!("{it} lanes with a true guard")),
    ];
    // Samples tell the same, and more.
    let states = summary.warp_states.iter().filter(|_| summary.total() == 0);
    let warps: f64 = summary.warp_states.values().sum();
    let facts = [
        ("of peak", highest(rates.map(|(unit, &rate)| (of_unit(unit)[0], rate)).collect())),
        ("occupancy", achieved.into_iter().chain(allowed).join("; ")),
        (if executed.is_some() { "executed" } else { "sampled" }, work.iter().flatten().join(", ")),
        ("warp states", highest(states.map(|(name, it)| (&**name, 100.0 * it / warps)).collect())),
    ];
    facts.into_iter().filter(|it| !it.1.is_empty()).collect()
}

/// Such as `64`, or `≥31`.
pub(crate) fn trips(it: &HotLoop) -> Option<String> {
    Some(format!("{}{}", if it.trips_at_least { "≥" } else { "" }, mean(it.trips?)))
}

fn write_title(screen: &mut Screen<'_>, title: &str, rest: &str) {
    screen.blank();
    screen.wrapped(Tone::Strong, &format!("  {title}"), Tone::Plain, rest);
}

/// Returns whether it has shown an estimate.
pub(crate) fn write_causes(screen: &mut Screen<'_>, summary: &ProfileSummary, most: usize) -> bool {
    let (total, causes) = (summary.total(), &summary.breakdown.causes);
    if total == 0 {
        return false;
    }
    write_title(
        screen,
        "Stalls by cause",
        &format!(", of {}", counted(total as usize, summary.unit.trim_end_matches('s'))),
    );
    // Issuing is no stall, so it comes last and takes the place of none.
    let (issue, stalls) = causes.iter().cloned().partition::<Vec<_>, _>(|it| it.kind == "issue");
    let count =
        stalls.iter().take(most).take_while(|it| it.samples > total / LEAST_DIVISOR).count();
    let (shown, rest) = stalls.split_at(count);
    let share = |samples, is_estimate| {
        let share = format!("{}{}", if is_estimate { "~" } else { "" }, percent(samples, total));
        format!("{share:>width$}  ", width = INDENT + 4)
    };
    for cause in shown {
        screen.wrapped(
            Tone::Number,
            &share(cause.samples, cause.estimated),
            Tone::Plain,
            &cause.sentence,
        );
        // Without its text, a line would only be named twice.
        if let Some((_, text)) =
            cause.quote.as_ref().and_then(|it| it.split_once("  ")).filter(|it| !it.1.is_empty())
        {
            let text = elide(text, screen.room(INDENT + 6, 20));
            screen.line(Tone::Faint, &format!("{:width$}{text}", "", width = INDENT + 6));
        }
    }
    if !rest.is_empty() {
        let kinds = StallCause::kinds(rest).into_iter().enumerate();
        let kinds = kinds.filter(|(at, it)| *at < MAX_ROWS || it.0 == "uncharged");
        let kinds = kinds
            .map(|(_, (kind, samples))| format!("{} {}", of_kind(kind), percent(samples, total)))
            .join(", ");
        let lead = share(rest.iter().map(|it| it.samples).sum(), false);
        screen.wrapped(Tone::Faint, &lead, Tone::Faint, &format!("are other stalls: {kinds}"));
    }
    if let Some(first) = issue.first() {
        let lead = share(issue.iter().map(|it| it.samples).sum(), false);
        screen.wrapped(Tone::Faint, &lead, Tone::Faint, &first.sentence);
    }
    shown.iter().any(|it| it.estimated)
}

fn write_loops(screen: &mut Screen<'_>, summary: &ProfileSummary) {
    let (total, loops) = (summary.total(), &summary.breakdown.loops);
    let shown = &loops[..loops
        .iter()
        .take(MAX_ROWS)
        .take_while(|it| it.own_samples >= total / LEAST_DIVISOR)
        .count()];
    if shown.is_empty() {
        return;
    }
    write_title(screen, "Hottest loops", "");
    let mut table = Table::new(shown, INDENT);
    table.plain(&summary.unit.to_uppercase(), Right, |it| {
        (total > 0).then(|| percent(it.own_samples, total))
    });
    table.plain("WITH INNER", Right, |it| {
        (it.samples > it.own_samples).then(|| percent(it.samples, total))
    });
    table.plain("TRIPS", Right, trips);
    table.plain("LANES", Right, |it| it.active_lanes.map(mean));
    table.plain("AT", Left, |it| &it.words[0]);
    table.write(
        screen,
        if shown.iter().all(|it| it.words[1].is_empty()) { "" } else { "SOURCE" },
        |it| &it.words[1],
    );
}

/// Returns whether there are any.
fn write_lines(screen: &mut Screen<'_>, summary: &ProfileSummary) -> bool {
    let (total, lines) = (summary.total(), &summary.breakdown.lines);
    let shown = &lines
        [..lines.iter().take(MAX_ROWS).take_while(|it| it.caused > total / LEAST_DIVISOR).count()];
    if !shown.is_empty() {
        write_title(screen, "Hottest lines", "");
        let mut table = Table::new(shown, INDENT);
        table.plain("CAUSED", Right, |it| format!("~{}", percent(it.caused, total)));
        table.plain(&summary.unit.to_uppercase(), Right, |it| percent(it.samples, total));
        table.plain("LANES", Right, |it| it.active_lanes.map(mean));
        table.write(screen, "SOURCE", |it| &it.quote);
    }
    !shown.is_empty()
}

fn write_excess(screen: &mut Screen<'_>, summary: &ProfileSummary) {
    let all = &summary.breakdown.excess;
    let shown = Vec::from_iter(all.iter().filter(|it| it.is_wasteful()).take(MAX_ROWS));
    if shown.is_empty() {
        return;
    }
    write_title(screen, "Accesses with more wavefronts or sectors than they need", "");
    let mut table = Table::new(&shown, INDENT);
    table.plain("EXCESS", Right, |it| grouped(it.actual - it.ideal));
    table.plain("", Left, |it| it.unit());
    let each = |sum: u64, requests: u64| (requests > 0).then(|| mean(sum as f64 / requests as f64));
    table.plain("A REQUEST", Right, |it| each(it.actual, it.requests));
    table.plain("IDEAL", Right, |it| each(it.ideal, it.requests));
    table.plain("AT", Left, |it| &it.words[0]);
    table.write(
        screen,
        if shown.iter().all(|it| it.words[1].is_empty()) { "" } else { "SOURCE" },
        |it| &it.words[1],
    );
}
