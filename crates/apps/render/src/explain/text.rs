//! The findings for people: a few lines each, the weightiest first.

use indexmap::IndexMap;
use isascope_analysis::findings::{Demand, Detail, Finding, Severity, Spills};
use isascope_analysis::occupancy::{Occupancy, Source};
use isascope_model::{InstId, Kind, SourceLine};
use isascope_results::explain::{Report, words};
use isascope_results::places::{Places, mnemonic, position, short};
use isascope_results::profile::ProfileSummary;
use isascope_results::words::counted;
use isascope_results::{cycles, occupancy};

use crate::heading;
use crate::paint::{Screen, Tone};
use crate::profile::text as measured;
use crate::table::Align::{Left, Right};
use crate::table::Table;

const INDENT: usize = 5;
const TABLE_INDENT: usize = INDENT + 2;

/// A table shows no more rows than this. JSON has them all.
const MAX_ROWS: usize = 6;

/// `isascope profile` shows more.
const MAX_CAUSES: usize = 3;

/// Writes a kernel's heading, what bounds it, its findings, and what was not checked.
pub(super) fn write(screen: &mut Screen<'_>, report: Report<'_>, profile: Option<&ProfileSummary>) {
    let Report { subject, places, explanation, .. } = report;
    heading::write(screen, subject, None, explanation.uncertainty);
    // A profile's own answer comes first, and is the better one.
    let summary = report.bounds.map(cycles::words::summary);
    let write_summary = |screen: &mut Screen<'_>| {
        summary.iter().for_each(|it| screen.wrapped(Tone::Plain, "  ", Tone::Strong, it))
    };
    if profile.is_none() {
        write_summary(screen);
    }
    if let Some(profile) = profile {
        measured::write_launch(screen, profile);
    }
    // A profile has told it, unless a flag gives another launch.
    let is_told = |it: &Occupancy| {
        profile.is_some_and(|own| own.occupancy.is_some())
            && ![it.threads_from, it.dynamic_shared_from].contains(&Source::Flag)
    };
    if let Some(own) =
        explanation.occupancy.as_ref().filter(|it| it.cannot_launch.is_none() && !is_told(it))
    {
        let sentence = occupancy::sentence(subject.kernel, own);
        screen.line(Tone::Plain, &format!("  occupancy: {sentence}"));
    }
    if subject.kernel.kind == Kind::Ptx {
        screen.line(
            Tone::Faint,
            "  PTX shows no spills, waits, costs of accesses or occupancy until it is compiled",
        );
    }
    if let Some(profile) = profile {
        measured::write_causes(screen, profile, MAX_CAUSES);
        profile.notes.iter().for_each(|note| screen.wrapped(Tone::Faint, "  ", Tone::Faint, note));
        measured::write_command(screen, profile);
        write_summary(screen);
    }
    if let Some(bounds) = report.bounds {
        crate::cycles::text::write_roles(screen, bounds);
    }
    for (finding, number) in explanation.findings.iter().zip(1..) {
        write_finding(screen, report, number, finding);
    }
    let closing = words::closing(report);
    let has_parts = !explanation.findings.is_empty()
        || report.bounds.is_some_and(|it| !it.cycles.roles.is_empty());
    let has_more = explanation.findings.is_empty()
        || !explanation.minor.is_empty()
        || !closing.is_empty()
        || explanation.never_ran > 0;
    if has_parts && has_more {
        screen.blank();
    }
    if let Some(minor) = words::minor(explanation) {
        let lead =
            if explanation.findings.is_empty() { "no finding that matters, and" } else { "and" };
        screen.wrapped(Tone::Faint, "  ", Tone::Faint, &format!("{lead} {minor}"));
    } else if explanation.findings.is_empty() && !explanation.has_gaps {
        let has_causes = profile.is_some_and(|it| it.total() > 0);
        screen.line(
            Tone::Remark,
            if has_causes { "  no further findings in the code" } else { "  no findings" },
        );
    }
    if let count @ 1.. = explanation.never_ran {
        screen
            .line(Tone::Faint, &format!("  left out: {} that never ran", counted(count, "place")));
    }
    if let Some(inner) = explanation.inner_loop.as_ref().filter(|_| report.bounds.is_none()) {
        let line =
            places.own_line(inner.repeat).map_or(String::new(), |it| format!(", {}", short(it)));
        let [start, end] = [inner.start, inner.repeat].map(|it| position(places.code, it));
        let size = counted(inner.instructions, "instruction");
        let facts = format!(": {start} to {end}{line}, depth {}, {size}", inner.depth);
        screen.blank();
        screen.parts(&[(Tone::Strong, "  Inner loop"), (Tone::Plain, &facts)]);
        words::of_loop(inner).iter().for_each(|line| write_sentence(screen, "", line));
    }
    closing.iter().for_each(|it| screen.wrapped(Tone::Label, "  not checked: ", Tone::Plain, it));
    screen.blank();
}

/// On a terminal, it is wrapped.
fn write_sentence(screen: &mut Screen<'_>, lead: &str, text: &str) {
    let tone = if lead.is_empty() { Tone::Plain } else { Tone::Remark };
    screen.wrapped(tone, &format!("{:INDENT$}{lead}", ""), Tone::Plain, text);
}

pub(super) fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error | Severity::High => Tone::Alarm,
        Severity::Medium => Tone::Label,
        Severity::Low => Tone::Faint,
    }
}

fn write_finding(screen: &mut Screen<'_>, report: Report<'_>, number: u32, finding: &Finding<'_>) {
    let words = words::describe(report, finding);
    let cost =
        words::cost(report.explanation, finding).map_or(String::new(), |it| format!(", {it}"));
    let tags = format!("  [{}, {}{cost}]", finding.severity.name(), finding.detail.name());
    screen.out.extend(format!("\n{number:3}. ").bytes());
    screen.parts(&[(Tone::Strong, &words.title), (tone(finding.severity), &tags)]);
    words.evidence.iter().for_each(|line| write_sentence(screen, "", line));
    if let Detail::Spills(spills) = &finding.detail {
        write_spills(screen, report.places, spills);
        if let Some(demand) = &spills.demand {
            write_sentence(screen, "cause: ", &words::cause(report, demand));
            write_makers(screen, report.places, demand);
        }
    } else if !finding.sites.is_empty() && finding.caused_by.is_none() {
        // Otherwise its cause has the places that matter.
        write_sites(screen, report, finding);
    }
    write_sentence(screen, "try: ", &words.advice);
}

/// Says what a table has left out, if anything.
fn write_rest(screen: &mut Screen<'_>, rest: String) {
    if !rest.starts_with("0 ") {
        screen.line(Tone::Faint, &format!("{:TABLE_INDENT$}and {rest}", ""));
    }
}

/// What some sites of a finding have in common.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Likeness<'a> {
    pub(crate) line: Option<SourceLine<'a>>,
    opcode: Option<&'a str>,
    pub(crate) loop_depth: u32,
    pub(crate) remark: Option<String>,
}

/// The instructions of the sites that are alike. Without `by_opcode`, those of one line can differ
/// in that.
pub(crate) fn alike_sites<'a>(
    report: Report<'a>,
    finding: &Finding<'_>,
    by_opcode: bool,
) -> Vec<(Likeness<'a>, Vec<InstId>)> {
    let (places, mut groups) = (report.places, IndexMap::<_, Vec<InstId>>::new());
    for (number, site) in finding.sites.iter().enumerate() {
        let (line, remark) = (places.own_line(site.index), words::remark(report, finding, number));
        let opcode = (by_opcode || line.is_none()).then(|| mnemonic(places.code, site.index));
        let likeness = Likeness { line, opcode, loop_depth: site.loop_depth, remark };
        groups.entry(likeness).or_default().push(site.index);
    }
    groups.into_iter().collect()
}

fn write_sites(screen: &mut Screen<'_>, report: Report<'_>, finding: &Finding<'_>) {
    let (places, groups) = (report.places, alike_sites(report, finding, false));
    let (shown, rest) = groups.split_at(groups.len().min(MAX_ROWS));
    let mut table = Table::new(shown, TABLE_INDENT);
    if shown.iter().any(|(_, sites)| sites.len() > 1) {
        table.plain("COUNT", Right, |(_, sites)| sites.len());
    }
    let place =
        |index| format!("{} {}", position(places.code, index), mnemonic(places.code, index));
    table.plain("LOOPS", Right, |(it, _)| it.loop_depth);
    table.plain("AT", Left, |(_, sites)| place(sites[0]));
    table.plain("", Left, |(it, _)| it.remark.as_ref());
    match places.source.map.is_empty() {
        true => table.write(screen, "", |_| ""),
        false => table.write(screen, "SOURCE", |(it, _)| places.quoted(it.line)),
    }
    write_rest(screen, format!("{} more", rest.iter().map(|it| it.1.len()).sum::<usize>()));
}

fn write_spills(screen: &mut Screen<'_>, places: Places<'_>, Spills { lines, .. }: &Spills<'_>) {
    if places.source.map.is_empty() || lines.is_empty() {
        return;
    }
    // The most spills can be outside the loops, so those keep some rows.
    let (inside, outside) = lines.split_at(lines.partition_point(|it| it.loop_depth > 0));
    let mut shown = Vec::from_iter(inside.iter().take(MAX_ROWS));
    shown.extend(outside.iter().take((MAX_ROWS - shown.len()).max(2)));
    let mut table = Table::new(&shown, TABLE_INDENT);
    table.plain("LOOPS", Right, |it| it.loop_depth);
    table.plain("SPILLS", Right, |it| it.count.stores);
    table.plain("RELOADS", Right, |it| it.count.loads);
    table.write(screen, "SOURCE", |it| places.quoted(it.line));
    write_rest(screen, counted(lines.len() - shown.len(), "more line"));
}

fn write_makers(screen: &mut Screen<'_>, places: Places<'_>, demand: &Demand<'_>) {
    let (shown, rest) = demand.makers.split_at(demand.makers.len().min(MAX_ROWS));
    let (mut table, code) = (Table::new(shown, TABLE_INDENT), places.code);
    table.plain("REGISTERS", Right, |it| it.registers);
    table.plain("SPILLED", Right, |it| (demand.spilled() > 0).then_some(it.spilled));
    table.plain("MADE BY", Left, |it| it.index.map_or("(the start)", |it| mnemonic(code, it)));
    let has_lines = !places.source.map.is_empty();
    let heading = if has_lines { "SOURCE" } else { "FOR EXAMPLE AT" };
    table.write(screen, heading, |maker| match (maker.line, maker.used_at) {
        _ if !has_lines => maker.index.map_or(String::new(), |index| position(code, index)),
        (None, Some(used)) => format!("(no line; used at {})", short(used)),
        (line, _) => places.quoted(line),
    });
    write_rest(screen, format!("{} more", rest.iter().map(|it| it.registers).sum::<u32>()));
}
