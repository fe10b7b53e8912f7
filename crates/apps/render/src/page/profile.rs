//! A kernel's profile as the page shows it: heat for each row, and the way from a stall to its cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use isascope_analysis::profile::{Charge, Measured};
use isascope_model::Code;
use isascope_results::profile::words::{of_launch, percent};
use isascope_results::profile::{ProfileSummary, StallCause};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::profile::text::{ESTIMATE_NOTE, facts, trips};

const MAX_CAUSES: usize = 12;
const MAX_PLACES: usize = 6;

/// What has less than this part of the samples is not listed.
const LEAST_DIVISOR: u64 = 200;

#[derive(Serialize, JsonSchema)]
pub(super) struct Measurements {
    /// `samples` or `cycles`.
    unit: &'static str,
    total: u64,
    /// For each row, those that were taken at it, and those that are charged to it.
    samples: Vec<u64>,
    caused: Vec<u64>,
    /// A row's stalls, the heaviest first: in words, and the other rows that they are charged to.
    stalls: BTreeMap<u32, Vec<(String, Vec<u32>)>>,
    launch: String,
    limiter: Option<String>,
    facts: Vec<(String, String)>,
    causes: Vec<Lead>,
    loops: Vec<Lead>,
    excess: Vec<Lead>,
    notes: Vec<String>,
    collect: Option<String>,
}

/// An amount and a sentence that lead to some rows.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Lead {
    amount: String,
    is_estimate: bool,
    sentence: String,
    quote: String,
    rows: Vec<u32>,
    /// The row that waits for those the most.
    waiter: Option<u32>,
}

impl Measurements {
    pub(super) fn new(code: &Code, measured: &Measured, summary: &ProfileSummary) -> Self {
        let (total, breakdown) = (summary.total(), &summary.breakdown);
        let row = |offset: u32| Some(code.listing.index_of(offset)?.0);
        let lead = |amount, sentence, quote: &str, offsets: &[u32]| Lead {
            amount,
            is_estimate: false,
            sentence,
            quote: quote.to_owned(),
            rows: offsets.iter().copied().filter_map(row).collect(),
            waiter: None,
        };
        let cause = |it: &StallCause| Lead {
            is_estimate: it.estimated,
            waiter: it.waits_at.as_ref().and_then(|it| row(it.offset)),
            ..lead(
                percent(it.samples, total),
                it.sentence.clone(),
                it.quote.as_deref().unwrap_or(""),
                &it.offsets,
            )
        };
        let is_listed = |samples: u64| samples >= total / LEAST_DIVISOR;
        let loops = breakdown.loops.iter().filter(|it| is_listed(it.own_samples)).map(|it| {
            let amount = if total > 0 { percent(it.own_samples, total) } else { String::new() };
            let sentence = it.words[0].clone()
                + &trips(it).map_or(String::new(), |it| format!(", {it} trips"));
            lead(amount, sentence, &it.words[1], &[it.start.offset, it.end.offset])
        });
        let excess = breakdown.excess.iter().filter(|it| it.is_wasteful()).map(|it| {
            let amount = format!("{:.1}×", it.actual as f64 / it.ideal.max(1) as f64);
            lead(
                amount,
                format!("the {} that would do: {}", it.unit(), it.words[0]),
                &it.words[1],
                &it.offsets,
            )
        });
        Self {
            unit: summary.unit,
            total,
            samples: measured.counts.iter().map(|it| it.samples()).collect(),
            caused: measured.caused.clone(),
            stalls: stalls(measured, total),
            launch: of_launch(summary),
            limiter: summary.limiter.as_ref().map(|it| it.sentence.clone()),
            facts: facts(summary).into_iter().map(|(name, text)| (name.to_owned(), text)).collect(),
            causes: breakdown
                .causes
                .iter()
                .filter(|it| is_listed(it.samples))
                .take(MAX_CAUSES)
                .map(cause)
                .collect(),
            loops: loops.take(MAX_PLACES).collect(),
            excess: excess.take(MAX_PLACES).collect(),
            notes: summary
                .notes
                .iter()
                .cloned()
                .chain((total > 0).then(|| ESTIMATE_NOTE.to_owned()))
                .collect(),
            collect: summary.collect.clone(),
        }
    }
}

fn stalls(measured: &Measured, total: u64) -> BTreeMap<u32, Vec<(String, Vec<u32>)>> {
    const MAX_REASONS: usize = 3;
    let of_row = |charges: &[Charge]| {
        let reasons = charges.chunk_by(|a, b| a.reason == b.reason).map(|all| {
            let causes = all
                .iter()
                .sorted_by_key(|it| Reverse(it.samples))
                .filter_map(|it| it.cause.filter(|&own| own != it.at));
            (
                all.iter().map(|it| it.samples).sum::<u64>(),
                &all[0].reason.name,
                Vec::from_iter(causes.map(|it| it.0)),
            )
        });
        let heaviest = reasons.sorted_by_key(|it| Reverse(it.0)).take(MAX_REASONS);
        let words = heaviest.map(|(samples, name, rows)| {
            (
                format!(
                    "{} {name}{}",
                    percent(samples, total),
                    if rows.is_empty() { "" } else { ", for" }
                ),
                rows,
            )
        });
        (charges[0].at.0, words.collect())
    };
    measured.charges.chunk_by(|a, b| a.at == b.at).map(of_row).collect()
}
