//! One screen for a launch: its time, what limits it, and its stalls by cause.

use isascope_analysis::Uncertainty;
use isascope_results::profile::ProfileSummary;
use isascope_results::profile::words::{mean, of_kind, of_launch, of_unit, percent};
use isascope_results::subject::Subject;
use isascope_results::words::grouped;
use itertools::Itertools;

use crate::heading;
use crate::paint::{Screen, Tone};
use crate::table::Align::{Left, Right};
use crate::table::Table;

const INDENT: usize = 4;
const MAX_CAUSES: usize = 5;
const MAX_ROWS: usize = 3;
const MAX_RATES: usize = 5;

/// What has less than this part of the samples is only counted.
const LEAST_DIVISOR: u64 = 50;

pub(crate) const ESTIMATE_NOTE: &str =
    "~ marks an estimate: a stall with several causes is shared out among them.";

pub(super) fn write(screen: &mut Screen<'_>, subject: Subject<'_>, summary: &ProfileSummary) {
    heading::write(screen, subject, None, Uncertainty::default());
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
    let mut fact = |lead, text: String| {
        if !text.is_empty() {
            screen.wrapped(Tone::Faint, lead, Tone::Plain, &text);
        }
    };
    let highest = |a: &(_, &f64), b: &(_, &f64)| b.1.total_cmp(a.1);
    let rates =
        summary.utilization.iter().filter(|it| *it.1 >= 1.0 && !["memory", "sm"].contains(it.0));
    let rates =
        rates.map(|(unit, rate)| (of_unit(unit)[0], rate)).sorted_by(highest).take(MAX_RATES);
    fact("  of peak: ", rates.map(|(unit, rate)| format!("{unit} {rate:.0}%")).join(", "));
    let achieved = summary.achieved_occupancy.map(|it| format!("{it:.0}% measured"));
    let allowed = summary.occupancy_words.as_ref().map(|it| format!("room for {it}"));
    fact("  occupancy: ", achieved.into_iter().chain(allowed).join("; "));
    let executed = summary
        .executed
        .or(summary.reported_executed)
        .map(|it| format!("{} instructions", grouped(it)));
    let lanes = [
        (summary.active_lanes, "lanes active"),
        (
            summary.true_lanes.filter(|&it| Some(mean(it)) != summary.active_lanes.map(mean)),
            "lanes with a true guard",
        ),
    ];
    fact(
        "  executed: ",
        executed
            .into_iter()
            .chain(
                lanes
                    .iter()
                    .filter_map(|(count, what)| Some(format!("{} {what}", mean((*count)?)))),
            )
            .join(", "),
    );
    let (states, total) = (
        summary.warp_states.iter().map(|(name, warps)| (&**name, warps)),
        summary.warp_states.values().sum::<f64>(),
    );
    if summary.total() == 0 && total > 0.0 {
        let states = states.sorted_by(highest).take(MAX_RATES).filter(|it| *it.1 >= total / 100.0);
        fact(
            "  warp states: ",
            states.map(|(name, warps)| format!("{name} {:.0}%", 100.0 * warps / total)).join(", "),
        );
    }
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
    write_title(screen, "Stalls by cause", &format!(", of {} {}", grouped(total), summary.unit));
    let (shown, rest) = causes.split_at(
        causes.iter().take(most).take_while(|it| it.samples > total / LEAST_DIVISOR).count(),
    );
    for cause in shown {
        let share =
            format!("{}{}", if cause.estimated { "~" } else { "" }, percent(cause.samples, total));
        screen.wrapped(
            Tone::Number,
            &format!("{share:>width$}  ", width = INDENT + 4),
            Tone::Plain,
            &cause.sentence,
        );
        // Without its text, a line would only be named twice.
        if let Some((_, text)) =
            cause.quote.as_ref().and_then(|it| it.split_once("  ")).filter(|it| !it.1.is_empty())
        {
            let text = isascope_results::name::elide(text, screen.room(INDENT + 6, 20));
            screen.line(Tone::Faint, &format!("{:width$}{text}", "", width = INDENT + 6));
        }
    }
    if !rest.is_empty() {
        let (others, breakdown) = (
            rest.iter().map(|it| it.samples).sum(),
            isascope_results::profile::Breakdown { causes: rest.to_vec(), ..Default::default() },
        );
        let kinds = breakdown
            .kinds()
            .into_iter()
            .enumerate()
            .filter(|(at, it)| *at < MAX_ROWS || it.0 == "uncharged");
        let kinds = kinds
            .map(|(_, (kind, samples))| format!("{} {}", of_kind(kind), percent(samples, total)))
            .join(", ");
        let lead = format!("{:>width$}  ", percent(others, total), width = INDENT + 4);
        screen.wrapped(
            Tone::Faint,
            &lead,
            Tone::Faint,
            &format!("are spread over the rest: {kinds}"),
        );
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
    table.plain("TRIPS", Right, |it| it.trips.map(mean));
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
    let shown =
        Vec::from_iter(all.iter().filter(|it| it.actual - it.ideal > it.ideal / 10).take(MAX_ROWS));
    if shown.is_empty() {
        return;
    }
    write_title(screen, "Accesses that take more than they need", "");
    let mut table = Table::new(&shown, INDENT);
    let unit = |space| if space == "shared" { "wavefronts" } else { "sectors" };
    table.plain("EXCESS", Right, |it| grouped(it.actual - it.ideal));
    table.plain("", Left, |it| unit(it.space));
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
