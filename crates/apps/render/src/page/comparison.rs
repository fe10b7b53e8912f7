//! A comparison as the documents of the page.

use isascope_analysis::diff::Status;
use isascope_check::{Metric, Outcome};
use isascope_results::hunks::{Hunks, Row};
use isascope_results::places::{position, short};
use isascope_results::words::printable;
use schemars::JsonSchema;
use serde::Serialize;

use super::index::Problems;
use super::overview::{Selector, key};
use crate::diff::digest::{self, Group};
use crate::diff::summary::{
    COLUMNS, Summary, cell, columns, describe_changes, describe_measures, title, verdict,
};
use crate::paint::Tone;
use crate::profile::change::{ESTIMATE_NOTE, changes};

const MAX_GROUPS: usize = 200;
const MAX_OPCODES: usize = 4;

/// The overview of two builds.
#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    totals: String,
    headings: Vec<&'static str>,
    rows: Vec<PairRow>,
    times: Vec<MovedTime>,
    /// The names of the two builds.
    inputs: [String; 2],
    problems: Problems,
    note: Option<String>,
}

/// Where the time of a kernel moved between two profiles.
#[derive(Serialize, JsonSchema)]
struct MovedTime {
    name: String,
    headline: String,
    rows: Vec<Vec<String>>,
    notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PairRow {
    key: String,
    name: String,
    target: String,
    status: &'static str,
    /// In the old build and in the new.
    selectors: [Option<Selector>; 2],
    /// Each text, whether that is `worse` or `better`, by how much it is worse, and the amount now.
    cells: Vec<(String, &'static str, Option<i64>, Option<u64>)>,
    /// What that did to its hot loop: the same two, and how many times its cycles it has now.
    verdict: Option<(String, &'static str, f64)>,
    mix: String,
    has_code: bool,
    is_held: bool,
}

/// The instructions of one pair.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pair {
    name: String,
    target: String,
    status: &'static str,
    facts: Vec<String>,
    verdict: Option<String>,
    unknown: usize,
    opcodes: Vec<(String, i64)>,
    old: Side,
    new: Side,
    changes: Vec<&'static str>,
    remarks: Vec<Option<String>>,
    lines: Vec<Option<String>>,
    shows_scheduling: bool,
    groups: Vec<ChangeGroup>,
    more_groups: usize,
}

#[derive(Serialize, JsonSchema)]
struct Side {
    places: Vec<Option<String>>,
    texts: Vec<Option<String>>,
}

#[derive(Serialize, JsonSchema)]
struct ChangeGroup {
    what: String,
    count: usize,
    row: usize,
    at: Option<String>,
    text: Option<String>,
}

fn judged((tone, text): (Tone, String)) -> (String, &'static str) {
    match tone {
        Tone::Removed => (text, "worse"),
        Tone::Remark => (text, "better"),
        _ => (text, ""),
    }
}

/// By how much a figure has got worse, if it has changed. Spills of no known size count as a byte.
fn harm(outcome: &Outcome, metric: Metric) -> Option<i64> {
    let [old, new] = &outcome.measures;
    let flag = || old.change_to(new, Metric::Spills).filter(|_| metric == Metric::SpillBytes);
    let (old, new) = old.change_to(new, metric).or_else(flag)?;
    Some(
        metric.excess(new, old).cast_signed().saturating_sub(metric.excess(old, new).cast_signed()),
    )
}

/// How many times its cycles the hot loop has now, if that has moved.
fn slowdown(outcome: &Outcome) -> Option<f64> {
    let [old, new] = &outcome.pace.as_deref().filter(|_| !verdict(outcome).1.is_empty())?.sides;
    Some(new.likely_cycles() / old.likely_cycles())
}

/// For each column of amounts, what the comparison sorts it by. The least is at the top.
pub fn standings(outcome: &Outcome) -> [Option<i64>; COLUMNS.len() + 1] {
    std::array::from_fn(|at| match COLUMNS.get(at) {
        Some(&(metric, ..)) => harm(outcome, metric).map(i64::saturating_neg),
        None => slowdown(outcome).map(|ratio| (-1e6 * ratio) as i64),
    })
}

impl Comparison {
    /// `all` has the identical kernels too. `is_held` says whether the page has a row's instructions.
    pub fn new<'a>(
        summary: Summary<'_>,
        all: impl Iterator<Item = Row<'a>>,
        is_held: impl Fn(&Row<'_>) -> bool,
        inputs: [String; 2],
        problems: Problems,
        note: Option<String>,
    ) -> Self {
        let columns = columns(summary.rows);
        let rows = summary.rows.iter().map(|row| PairRow {
            key: key(row.latest()),
            name: printable(&title(row, str::to_owned)).into_owned(),
            target: row.latest().target(),
            status: row.outcome.status.name(),
            selectors: row.kernels.map(|it| Some(Selector::new(it?.kernel))),
            cells: Vec::from_iter(columns.iter().map(|&(metric, ..)| {
                let ((text, tone), [old, new]) =
                    (judged(cell(row.outcome, metric)), &row.outcome.measures);
                let amount = new.get(metric).or(old.get(metric)).filter(|_| !text.is_empty());
                (text, tone, harm(row.outcome, metric), amount)
            })),
            verdict: slowdown(row.outcome).map(|ratio| {
                let (text, tone) = judged(verdict(row.outcome));
                (text, tone, ratio)
            }),
            mix: describe_changes(row.outcome, MAX_OPCODES),
            has_code: row.outcome.code_status >= Some(Status::RenamedRegisters),
            is_held: is_held(row),
        });
        let headings = columns.iter().map(|it| it.2.trim_end_matches(':')).collect();
        let times = changes(all).into_iter().take(MAX_GROUPS).map(|(row, change)| {
            let rows = Vec::from_iter(change.rows().into_iter().map(Vec::from));
            let (name, headline) =
                (printable(&title(&row, str::to_owned)).into_owned(), change.headline());
            let notes = change
                .notes
                .into_iter()
                .chain((!rows.is_empty()).then(|| ESTIMATE_NOTE.to_owned()));
            MovedTime { name, headline, notes: notes.collect(), rows }
        });
        Self {
            totals: summary.totals(),
            headings,
            rows: rows.collect(),
            times: times.collect(),
            inputs,
            problems,
            note,
        }
    }
}

impl Pair {
    pub fn new(row: &Row<'_>, hunks: Hunks<'_>, scheduling: bool) -> Self {
        let (rows, least) = (hunks.rows.iter(), hunks.least_shown(scheduling));
        let [old, new] = [0, 1].map(|side| {
            let (code, indexes) =
                (hunks.places[side].code, rows.clone().map(|row| [row.old, row.new][side]));
            Side {
                places: indexes.clone().map(|it| Some(position(code, it?))).collect(),
                texts: indexes.map(|it| Some(hunks.text(side, it?))).collect(),
            }
        });
        let groups = digest::groups(hunks, least);
        let more_groups = groups.len().saturating_sub(MAX_GROUPS);
        let groups = groups.into_iter().take(MAX_GROUPS).map(|Group { what, line, count, row }| {
            let text = line.and_then(hunks.places[Hunks::latest(&hunks.rows[row]).0].source.text);
            ChangeGroup { what, count, row, at: line.map(short), text }
        });
        Self {
            name: printable(&title(row, str::to_owned)).into_owned(),
            target: row.latest().target(),
            status: row.outcome.status.name(),
            facts: describe_measures(row.outcome).collect(),
            verdict: row.outcome.pace.as_deref().map(isascope_results::cycles::change::sentence),
            unknown: row.outcome.unknown_instructions,
            opcodes: row.outcome.opcodes.clone(),
            old,
            new,
            changes: rows.clone().map(|row| row.change.name()).collect(),
            remarks: rows.clone().map(|row| hunks.remark(row)).collect(),
            lines: rows.map(|row| hunks.line_of(row).map(short)).collect(),
            shows_scheduling: least == Status::Rescheduled,
            groups: groups.collect(),
            more_groups,
        }
    }
}
