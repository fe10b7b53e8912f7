//! A comparison as one page.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use isascope_analysis::diff::Status;
use isascope_page::{Packed, Page};
use isascope_render::diff::{Summary, page_index};
use isascope_render::page::key;

use super::study::{Compared, Studier};
use crate::diagnostics::Diagnostics;
use crate::output::Output;
use crate::report::{Budget, describe_errors};
use isascope_library::workers::Workers;

/// `all` has the worst first.
pub(super) fn write(
    mut output: Output,
    title: String,
    (studier, workers): (&Arc<Studier>, &Workers),
    all: &[Compared],
    budget: Budget,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    let outcomes = all.iter().map(|it| &it.outcome).filter(|it| it.status != Status::Identical);
    let with_code = Vec::from_iter(
        outcomes
            .clone()
            .filter(|it| it.code_status >= Some(Status::RenamedRegisters))
            .map(|it| it.pair),
    );
    let wanted = with_code.iter().take(budget.max_kernels).copied().collect();
    let packed = studier.compare_all(workers, wanted, true).map(|(compared, _)| {
        let name = |it: &Compared| format!("diff/{}", key(studier.row(&it.outcome).latest().id));
        Vec::from_iter(compared.map(|it| Packed::new(&name(&it), &it.rendered)))
    });
    let mut documents = Vec::new();
    let count = budget.fill(&mut documents, packed);
    Budget::note(count, with_code.len(), diagnostics);

    let held = HashSet::<_>::from_iter(with_code[..count].iter().map(|pair| pair.kernels));
    let rows = Vec::from_iter(outcomes.map(|outcome| studier.row(outcome)));
    let held = Vec::from_iter(rows.iter().map(|row| held.contains(&row.outcome.pair.kernels)));
    let summary =
        Summary { title: None, rows: &rows, identical: all.len() - rows.len(), without_hunks: 0 };
    let errors = describe_errors(diagnostics);
    documents.push(Packed::new(
        "index",
        &page_index(summary, &held, &errors, diagnostics.withheld.note().as_deref()),
    ));
    output.write(Page { title, documents, ..Page::default() }.html().as_bytes())?;
    output.finish()
}
