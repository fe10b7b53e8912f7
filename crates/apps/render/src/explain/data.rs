//! The findings as JSON and CSV.

use std::collections::BTreeMap;

use isascope_analysis::findings::{Demand, Detail, Finding, InnerLoop, SpillCount, Spills};
use serde::Serialize;

use super::{Report, words};
use crate::csv::{cell, write_rows};
use crate::json::{Identity, SourceItem, UncertaintyItem, write_item};
use crate::occupancy;
use crate::places::PlaceItem;

/// The first line of CSV. The place is that of a finding's first site.
pub const CSV_HEADING: &str = "kernel,rank,kind,severity,loop_depth,sites,offset,source_file,source_line,title,evidence,advice\n";

/// The evidence, with the cause of any spills.
fn all_words(report: Report<'_>, finding: &Finding<'_>) -> words::Words {
    let mut words = words::describe(report, finding);
    if let Detail::Spills(spills) = &finding.detail {
        words.evidence.extend(spills.demand.iter().map(|demand| words::cause(report, demand)));
    }
    words
}

/// Writes a row for each finding.
pub fn write_csv(out: &mut Vec<u8>, report: Report<'_>) {
    let rows = report.explanation.findings.iter().zip(1..).map(|(finding, rank)| {
        let (words, index) = (all_words(report, finding), finding.sites.first().map(|it| it.index));
        let line = index.and_then(|index| report.places.own_line(index));
        [
            report.subject.id.into(),
            cell(Some(rank)),
            finding.detail.name().into(),
            finding.severity.name().into(),
            cell(finding.loop_depth()),
            cell(Some(finding.sites.len())),
            cell(index.map(|index| report.places.code.offset(index))),
            line.map_or("", |line| line.file).into(),
            cell(line.map(|line| line.line)),
            words.title.into(),
            words.evidence.join("; ").into(),
            words.advice.into(),
        ]
    });
    write_rows(out, rows);
}

#[derive(Serialize)]
struct KernelItem<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    analysis: &'static str,
    uncertain: Option<UncertaintyItem>,
    not_checked: Vec<String>,
    occupancy: occupancy::Item,
    findings: Vec<FindingItem<'a>>,
    inner_loop: Option<LoopItem<'a>>,
}

#[derive(Serialize)]
struct FindingItem<'a> {
    kind: &'static str,
    severity: &'static str,
    title: String,
    evidence: Vec<String>,
    advice: String,
    loop_depth: Option<u32>,
    source: Option<SourceItem<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spills: Option<SpillsItem<'a>>,
    sites: Vec<SiteItem<'a>>,
}

#[derive(Serialize)]
struct SiteItem<'a> {
    #[serde(flatten)]
    place: PlaceItem<'a>,
    loop_depth: u32,
    remark: Option<String>,
}

#[derive(Serialize)]
struct SpillsItem<'a> {
    inferred: bool,
    kinds: BTreeMap<&'static str, KindItem>,
    lines: Vec<SpillLineItem<'a>>,
    cause: Option<CauseItem<'a>>,
}

#[derive(Serialize)]
struct KindItem {
    in_loops: CountItem,
    outside: CountItem,
}

#[derive(Serialize)]
struct CountItem {
    stores: usize,
    loads: usize,
    store_bytes: u64,
    load_bytes: u64,
}

impl From<SpillCount> for CountItem {
    fn from(SpillCount { stores, loads, store_bytes, load_bytes }: SpillCount) -> Self {
        Self { stores, loads, store_bytes, load_bytes }
    }
}

#[derive(Serialize)]
struct SpillLineItem<'a> {
    source: Option<SourceItem<'a>>,
    loop_depth: u32,
    #[serde(flatten)]
    count: CountItem,
}

#[derive(Serialize)]
struct CauseItem<'a> {
    peak: PlaceItem<'a>,
    loop_depth: u32,
    file: &'static str,
    registers: u32,
    budget: Option<u32>,
    spilled: u32,
    values: Vec<MakerItem<'a>>,
}

#[derive(Serialize)]
struct MakerItem<'a> {
    source: Option<SourceItem<'a>>,
    registers: u32,
    spilled: u32,
    made_at: Option<PlaceItem<'a>>,
}

#[derive(Serialize)]
struct LoopItem<'a> {
    start: PlaceItem<'a>,
    repeat: PlaceItem<'a>,
    depth: u32,
    instructions: usize,
    matrix: usize,
    float: usize,
    integer: usize,
    memory: BTreeMap<String, TrafficItem>,
    work_per_access: Option<f64>,
    least_issue_cycles: Option<u64>,
}

#[derive(Serialize)]
struct TrafficItem {
    instructions: usize,
    bytes: Option<u64>,
}

/// Writes an item of `kernels`.
pub fn write_json(out: &mut Vec<u8>, report: Report<'_>) {
    let explanation = report.explanation;
    let item = KernelItem {
        identity: Identity::new(&report.subject),
        analysis: "static",
        uncertain: UncertaintyItem::new(explanation.uncertainty),
        not_checked: words::not_checked(explanation),
        occupancy: occupancy::Item::new(report.subject.kernel, explanation.occupancy.as_ref()),
        findings: explanation.findings.iter().map(|it| finding_item(report, it)).collect(),
        inner_loop: explanation.inner_loop.as_ref().map(|it| loop_item(report, it)),
    };
    write_item(out, &item);
}

fn finding_item<'a>(report: Report<'a>, finding: &Finding<'a>) -> FindingItem<'a> {
    let words::Words { title, evidence, advice } = all_words(report, finding);
    let sites = finding.sites.iter().enumerate().map(|(number, site)| SiteItem {
        place: report.places.item(site.index),
        loop_depth: site.loop_depth,
        remark: words::remark(report, finding, number),
    });
    let (source, spills) = match &finding.detail {
        Detail::Spills(spills) => {
            (spills.lines.iter().find_map(|it| it.line), Some(spills_item(report, spills)))
        }
        _ => (finding.sites.iter().find_map(|site| report.places.own_line(site.index)), None),
    };
    FindingItem {
        kind: finding.detail.name(),
        severity: finding.severity.name(),
        title,
        evidence,
        advice,
        loop_depth: finding.loop_depth(),
        source: source.map(Into::into),
        spills,
        sites: sites.collect(),
    }
}

fn spills_item<'a>(report: Report<'a>, spills: &Spills<'a>) -> SpillsItem<'a> {
    let kinds = spills.kinds.iter().map(|&(kind, inside, outside)| {
        (kind.name(), KindItem { in_loops: inside.into(), outside: outside.into() })
    });
    let lines = spills.lines.iter().map(|line| SpillLineItem {
        source: line.line.map(Into::into),
        loop_depth: line.loop_depth,
        count: line.count.into(),
    });
    let cause = spills.demand.as_ref().map(|demand| cause_item(report, demand));
    SpillsItem {
        inferred: spills.are_inferred,
        kinds: kinds.collect(),
        lines: lines.collect(),
        cause,
    }
}

fn cause_item<'a>(report: Report<'a>, demand: &Demand<'a>) -> CauseItem<'a> {
    let values = demand.makers.iter().map(|maker| MakerItem {
        source: maker.line.map(Into::into),
        registers: maker.registers,
        spilled: maker.spilled,
        made_at: maker.index.map(|index| report.places.item(index)),
    });
    CauseItem {
        peak: report.places.item(demand.index),
        loop_depth: demand.loop_depth,
        file: demand.file.name(),
        registers: demand.registers(),
        budget: demand.budget,
        spilled: demand.spilled(),
        values: values.collect(),
    }
}

fn loop_item<'a>(report: Report<'a>, inner: &InnerLoop) -> LoopItem<'a> {
    let memory = inner.traffic.iter().map(|(&memory, traffic)| {
        (
            words::memory_name(memory),
            TrafficItem { instructions: traffic.instructions, bytes: traffic.bytes },
        )
    });
    LoopItem {
        start: report.places.item(inner.start),
        repeat: report.places.item(inner.repeat),
        depth: inner.depth,
        instructions: inner.instructions,
        matrix: inner.matrix,
        float: inner.float,
        integer: inner.integer,
        memory: memory.collect(),
        work_per_access: inner.work_per_access(),
        least_issue_cycles: inner.least_cycles,
    }
}
