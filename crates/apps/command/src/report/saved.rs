//! The documents of a saved page: a row for every kernel, and as many in full as fit.

use std::cmp::Reverse;
use std::sync::Arc;

use isascope_page::Packed;
use isascope_render::page::{key, to_json};
use isascope_render::{counted, grouped};
use serde_json::json;

use super::kernels::{Analyst, describe_cause, describe_errors, failure, is_ptx_of};
use crate::diagnostics::Diagnostics;
use crate::tally::Tally;
use isascope_library::Reader;
use isascope_library::catalog::{self, Entry};

/// Of one kernel's graph. A served page has any other.
const MAX_REGIONS: usize = 40;

/// How much of a build a saved page holds in full.
#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Budget {
    /// A saved page holds no more kernels in full than this, the worst first
    #[arg(long, value_name = "N", default_value_t = 200)]
    pub(crate) max_kernels: usize,
    /// …and no more once it has this many megabytes
    #[arg(long, value_name = "MB", default_value_t = 20)]
    max_size: usize,
}

impl Budget {
    /// Takes the documents of one kernel after another for as long as there is room. Returns how many.
    pub(crate) fn fill(
        self,
        documents: &mut Vec<Packed>,
        kernels: impl Iterator<Item = Vec<Packed>>,
    ) -> usize {
        let (mut bytes, mut count) = (documents.iter().map(Packed::bytes).sum::<usize>(), 0);
        for own in kernels {
            bytes += own.iter().map(Packed::bytes).sum::<usize>();
            if count > 0 && bytes > self.max_size.saturating_mul(1_000_000) {
                break;
            }
            documents.extend(own);
            count += 1;
        }
        count
    }

    pub(crate) fn note(held: usize, all: usize, diagnostics: &mut Diagnostics) {
        if held < all {
            let (held, all) = (grouped(held as u64), counted(all, "kernel"));
            diagnostics.note(&format!("the page holds the worst {held} of {all} in full; choose with -k and --arch, or raise --max-kernels and --max-size"));
        }
    }
}

/// `None` if there is no kernel.
pub(super) fn documents(
    analyst: Analyst,
    (reader, entries): (&Reader, Arc<[Entry]>),
    budget: Budget,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Packed>> {
    let (analyst, weighted) = (Arc::new(analyst), |at: usize| (entries[at].weight(), at));
    let (own, all) = (Arc::clone(&analyst), Arc::clone(&entries));
    let summarise = move |at: usize| {
        let mut events = Vec::new();
        ((own.row(&all[at]), own.findings(&all[at], &mut events)), events)
    };
    let mut tally = Tally::default();
    let summaries = catalog::map(&reader.workers, (0..entries.len()).map(weighted), summarise).map(
        |(summary, events)| {
            events.into_iter().for_each(|event| tally.add(event, diagnostics));
            summary
        },
    );
    let (rows, findings): (Vec<_>, Vec<_>) = summaries.unzip();
    tally.report(diagnostics);
    rows.first()?;

    diagnostics.report_changed_files();
    let errors = describe_errors(diagnostics);
    let mut documents = vec![
        Packed::new("rows/0", &to_json(&json!({"items": rows, "isDone": true, "errors": errors}))),
        Packed::new(
            "findings/0",
            &to_json(&json!({"items": findings, "isDone": true, "errors": []})),
        ),
    ];
    let mut order = Vec::from_iter(0..entries.len());
    order.sort_by_key(|&at| Reverse((findings[at].counts, entries[at].bytes)));
    let all = Arc::clone(&entries);
    let pack = move |at: usize| {
        let ptx = all.iter().find(|other| is_ptx_of(&all[at], other));
        let failed = |error: isascope_library::Error| {
            vec![(format!("kernel/{}", key(&all[at].id)), failure(describe_cause(&error)))]
        };
        let own = analyst.documents(&all[at], ptx, MAX_REGIONS).unwrap_or_else(failed);
        Vec::from_iter(own.iter().map(|(name, json)| Packed::new(name, json)))
    };
    let wanted = order.iter().take(budget.max_kernels).copied().map(weighted);
    let count = budget.fill(&mut documents, catalog::map(&reader.workers, wanted, pack));
    Budget::note(count, entries.len(), diagnostics);
    let held = (count < order.len())
        .then(|| Vec::from_iter(order[..count].iter().map(|&at| &rows[at].key)));
    documents.push(Packed::new("index", &to_json(&json!({"kind": "kernels", "held": held}))));
    Some(documents)
}
