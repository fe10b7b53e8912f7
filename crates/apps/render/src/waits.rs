//! What each wait waits for, and the uses that no wait covers.

use std::borrow::Cow;

use isascope_analysis::{Awaited, ControlFlow, Hazard, Uncertainty, Wait, Waits};
use isascope_model::{Code, Counter, Unfinished};
use serde::Serialize;

use crate::csv::{cell, write_rows};
use crate::inventory::Layout;
use crate::json::{Identity, UncertaintyItem, write_item};
use crate::number::counted;
use crate::places::{PlaceItem, mnemonic, position, register_name, short, text_line};
use crate::table::{Align, Table};
use crate::{Places, Subject, Tone, heading};

/// The first line of CSV. A wait has a row for each operation, and a use without one has `missing`.
pub const CSV_HEADING: &str = "kernel,offset,line,loop_depth,counter,allowed,awaited_offset,awaited_line,awaited_instruction,distance,for\n";

/// A note names no more operations than this.
const MAX_NAMED: usize = 4;

/// The waits of one kernel.
#[derive(Clone, Copy, Debug)]
pub struct Report<'kernel> {
    /// Its code and lines.
    pub places: Places<'kernel>,
    /// Its loops.
    pub flow: &'kernel ControlFlow,
    /// Its waits.
    pub waits: &'kernel Waits,
    /// What they are not sure of.
    pub uncertainty: Uncertainty,
    /// Whether to show only the uses that no wait covers.
    pub only_missing: bool,
}

impl<'kernel> Report<'kernel> {
    fn shown(self) -> &'kernel [Wait] {
        if self.only_missing { &[] } else { &self.waits.waits }
    }
}

/// Such as `vmcnt(2)`, `SB0` or `SB0<=1`.
fn condition(counter: Counter, allowed: u8) -> String {
    match (counter, allowed) {
        (Counter::Scoreboard(_) | Counter::Warpgroup, 0) => counter.name().to_owned(),
        (Counter::Scoreboard(_) | Counter::Warpgroup, _) => {
            format!("{}<={allowed}", counter.name())
        }
        _ => format!("{}({allowed})", counter.name()),
    }
}

fn part(unfinished: Unfinished) -> &'static str {
    if unfinished == Unfinished::Sources { "sources" } else { "results" }
}

/// Such as `SB0 for LDG.E at 0x0040 (3 back)`. The nearest operations are named.
pub(crate) fn describe_wait(code: &Code, wait: &Wait) -> String {
    let mut nearest = wait.awaited.clone();
    nearest.sort_by_key(|awaited| awaited.distance);
    let name = |&Awaited { index, distance, unfinished }: &Awaited| {
        let part = if unfinished == Unfinished::Sources { "the sources of " } else { "" };
        format!("{part}{} at {} ({distance} back)", mnemonic(code, index), position(code, index))
    };
    let mut names = Vec::from_iter(nearest.iter().take(MAX_NAMED).map(name));
    names
        .extend((nearest.len() > MAX_NAMED).then(|| format!("{} more", nearest.len() - MAX_NAMED)));
    let names = if names.is_empty() { "nothing".to_owned() } else { names.join(", ") };
    format!("{} for {names}", condition(wait.counter, wait.allowed))
}

/// Such as `reads v4 before global_load_dword at 0x0004 is done: needs vmcnt(2) (3 back)`.
pub(crate) fn describe_hazard(code: &Code, hazard: &Hazard) -> String {
    format!(
        "{}{} {} before {} at {} is done: needs {} ({} back)",
        if hazard.is_certain { "" } else { "on some path " },
        if hazard.is_read { "reads" } else { "overwrites" },
        late_value(code, hazard),
        mnemonic(code, hazard.producer),
        position(code, hazard.producer),
        condition(hazard.counter, hazard.allowed),
        hazard.distance,
    )
}

fn late_value(code: &Code, hazard: &Hazard) -> String {
    hazard.register.map_or("LDS".to_owned(), |register| register_name(code, register))
}

/// Why there may be more missing waits than were found.
pub fn open_questions(is_cut: bool, undecided_reads: usize) -> Vec<String> {
    let cut = is_cut
        .then(|| "some operations were not followed: too many, or into a subroutine".to_owned());
    let reads = (undecided_reads > 0).then(|| {
        let reads = counted(undecided_reads, "read");
        format!("{reads} of LDS may or may not need a load into it that is still under way")
    });
    cut.into_iter().chain(reads).collect()
}

/// Each wait with each of its operations, or with none. The flag marks a wait's first row.
fn rows(waits: &[Wait]) -> impl Iterator<Item = (&Wait, Option<&Awaited>, bool)> + Clone {
    waits.iter().flat_map(|wait| {
        (0..wait.awaited.len().max(1)).map(move |at| (wait, wait.awaited.get(at), at == 0))
    })
}

/// Writes a heading, the uses that no wait covers, and a table of the waits.
pub fn write_text(out: &mut Vec<u8>, layout: Layout, subject: &Subject<'_>, report: Report<'_>) {
    let (Report { places, flow, waits, uncertainty, .. }, paint) = (report, layout.paint);
    let code = places.code;
    heading::write_with_uncertainty(out, paint, subject, uncertainty);
    for question in open_questions(waits.is_cut, waits.undecided_reads) {
        paint.line(out, Tone::Label, &format!("  uncertain: {question}"));
    }
    let uncovered = match waits.hazards.len() {
        0 if waits.is_complete() => "every use is covered".to_owned(),
        0 => "no use is known to lack one".to_owned(),
        count => format!("{} that no wait covers", counted(count, "use")),
    };
    paint.line(out, Tone::Plain, &format!("  {}; {uncovered}", counted(waits.waits.len(), "wait")));
    for hazard in &waits.hazards {
        paint.text(out, Tone::Alarm, "  missing wait");
        paint.line(
            out,
            Tone::Plain,
            &format!(": {} {}", places.brief(hazard.index), describe_hazard(code, hazard)),
        );
    }
    out.push(b'\n');
    if report.shown().is_empty() {
        return;
    }
    let mut table = Table::indented(2);
    let mut add = |heading, align, text: &dyn Fn(&Wait) -> Option<String>| {
        let cells =
            rows(report.shown()).map(|(wait, _, is_first)| is_first.then(|| text(wait)).flatten());
        table.plain(heading, align, cells.map(Option::unwrap_or_default));
    };
    add("AT", Align::Left, &|wait| Some(position(code, wait.index)));
    add("SOURCE", Align::Left, &|wait| places.own_line(wait.index).map(short));
    add("LOOPS", Align::Right, &|wait| {
        flow.loop_at(wait.index).map(|it| flow.loops[it].depth.to_string())
    });
    add("WAIT", Align::Left, &|wait| Some(condition(wait.counter, wait.allowed)));
    let mut add = |heading, align, text: &dyn Fn(&Awaited) -> Option<String>| {
        let cells =
            rows(report.shown()).map(|(_, awaited, _)| awaited.and_then(text).unwrap_or_default());
        table.plain(heading, align, cells);
    };
    add("BACK", Align::Right, &|awaited| Some(awaited.distance.to_string()));
    add("FROM", Align::Left, &|awaited| Some(position(code, awaited.index)));
    add("SOURCE", Align::Left, &|awaited| places.own_line(awaited.index).map(short));
    let texts = Vec::from_iter(rows(report.shown()).map(|(_, awaited, _)| match awaited {
        None => Cow::from("(nothing that is not done already)"),
        Some(it) if it.unfinished == Unfinished::Sources => {
            format!("(sources of) {}", code.text(it.index)).into()
        }
        Some(it) => code.text(it.index).into(),
    }));
    table.write_under(out, paint, layout.width, "FOR", texts.iter().map(|text| &**text));
    out.push(b'\n');
}

/// Writes a kernel's rows.
pub fn write_csv(out: &mut Vec<u8>, id: &str, report: Report<'_>) {
    let Report { places, flow, waits, .. } = report;
    let code = places.code;
    let row = |index,
               counter: Counter,
               allowed: u8,
               other: Option<usize>,
               distance: Option<u32>,
               part: &'static str| {
        [
            id.into(),
            cell(Some(code.offset(index))),
            cell(text_line(code, index)),
            cell(Some(flow.depth_at(index))),
            counter.name().into(),
            cell(Some(allowed)),
            cell(other.map(|other| code.offset(other))),
            cell(other.and_then(|other| text_line(code, other))),
            other.map_or("", |other| code.text(other)).into(),
            cell(distance),
            part.into(),
        ]
    };
    let missing = waits.hazards.iter().map(|it| {
        row(it.index, it.counter, it.allowed, Some(it.producer), Some(it.distance), "missing")
    });
    let present = rows(report.shown()).map(|(wait, awaited, _)| {
        let (other, distance) = awaited.map(|it| (it.index, it.distance)).unzip();
        row(
            wait.index,
            wait.counter,
            wait.allowed,
            other,
            distance,
            awaited.map_or("", |it| part(it.unfinished)),
        )
    });
    write_rows(out, missing.chain(present));
}

#[derive(Serialize)]
struct KernelItem<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    uncertain: Option<UncertaintyItem>,
    cut: bool,
    undecided_reads: usize,
    missing_waits: Vec<HazardItem<'a>>,
    waits: Vec<WaitItem<'a>>,
}

#[derive(Serialize)]
struct WaitItem<'a> {
    #[serde(flatten)]
    place: PlaceItem<'a>,
    loop_depth: u32,
    counter: &'static str,
    allowed: u8,
    awaited: Vec<AwaitedItem<'a>>,
}

#[derive(Serialize)]
struct AwaitedItem<'a> {
    #[serde(flatten)]
    place: PlaceItem<'a>,
    distance: u32,
    #[serde(rename = "for")]
    part: &'static str,
}

#[derive(Serialize)]
struct HazardItem<'a> {
    #[serde(flatten)]
    place: PlaceItem<'a>,
    register: String,
    reads: bool,
    certain: bool,
    producer: PlaceItem<'a>,
    distance: u32,
    counter: &'static str,
    allowed: u8,
}

/// Writes an item of `kernels`.
pub fn write_json(out: &mut Vec<u8>, subject: &Subject<'_>, report: Report<'_>) {
    let Report { places, flow, waits, uncertainty, .. } = report;
    let awaited = |it: &Awaited| AwaitedItem {
        place: places.item(it.index),
        distance: it.distance,
        part: part(it.unfinished),
    };
    let wait = |wait: &Wait| WaitItem {
        place: places.item(wait.index),
        loop_depth: flow.depth_at(wait.index),
        counter: wait.counter.name(),
        allowed: wait.allowed,
        awaited: wait.awaited.iter().map(awaited).collect(),
    };
    let hazard = |hazard: &Hazard| HazardItem {
        place: places.item(hazard.index),
        register: late_value(places.code, hazard),
        reads: hazard.is_read,
        certain: hazard.is_certain,
        producer: places.item(hazard.producer),
        distance: hazard.distance,
        counter: hazard.counter.name(),
        allowed: hazard.allowed,
    };
    let item = KernelItem {
        identity: Identity::new(subject),
        uncertain: UncertaintyItem::new(uncertainty),
        cut: waits.is_cut,
        undecided_reads: waits.undecided_reads,
        missing_waits: waits.hazards.iter().map(hazard).collect(),
        waits: report.shown().iter().map(wait).collect(),
    };
    write_item(out, &item);
}
