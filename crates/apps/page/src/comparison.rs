//! A comparison as one page.

use std::collections::HashSet;

use isascope_analysis::diff::Status;
use isascope_library::Log;
use isascope_library::diff::{Comparison, Wanted};
use isascope_render::diff::Summary;
use isascope_render::page::comparison::{self, Pair, standings};
use isascope_render::page::{Index, key};
use isascope_results::hunks::{Hunks, Row};

use crate::data::Packed;
use crate::options::{Budget, with_leaders};
use crate::page::Page;
use crate::{errors, files};

/// The page, and whether any kernel differs. `None` if there is none, and the log says why.
pub fn compare(
    comparison: &Comparison,
    title: String,
    (budget, scheduling): (Budget, bool),
    log: &mut Log,
) -> Option<(Page, bool)> {
    let all = comparison.all(Wanted::Outcome, log, |_, _| ());
    all.first()?;
    let outcomes = all.iter().map(|it| &it.0).filter(|it| it.status != Status::Identical);
    let with_code = outcomes.clone().filter(|it| it.code_status >= Some(Status::RenamedRegisters));
    let with_code = Vec::from_iter(with_code);
    let order = with_leaders(&Vec::from_iter(0..with_code.len()), |at| standings(with_code[at]));
    let with_code = Vec::from_iter(order.into_iter().map(|at| with_code[at].pair));
    let pack = move |row: Row<'_>, hunks: Option<Hunks<'_>>| {
        let name = format!("diff/{}", key(row.latest()));
        Some(Packed::of(&name, &Pair::new(&row, hunks?, scheduling)))
    };
    let wanted = with_code.iter().take(budget.max_kernels).copied().collect();
    let packed = comparison
        .each(wanted, Wanted::Hunks, pack)
        .map(|(it, _)| Vec::from_iter(it.and_then(|it| it.1)));
    let mut documents = Vec::new();
    let count = budget.fill(&mut documents, packed);
    Budget::note(count, with_code.len(), log);

    let held = HashSet::<_>::from_iter(with_code[..count].iter().map(|pair| pair.kernels));
    let rows = Vec::from_iter(outcomes.map(|outcome| comparison.row(outcome)));
    let summary =
        Summary { title: None, rows: &rows, identical: all.len() - rows.len(), without_hunks: 0 };
    let mut told = log.errors().to_vec();
    told.extend(log.warnings().cloned());
    let (inputs, problems) =
        (comparison.roots().map(|it| files::title(it, " ")), errors::problems_alone(&told));
    let is_held = |row: &Row<'_>| held.contains(&row.outcome.pair.kernels);
    let every_row = all.iter().map(|it| comparison.row(&it.0));
    let overview =
        comparison::Comparison::new(summary, every_row, is_held, inputs, problems, log.withheld());
    documents.push(Packed::of("index", &Index::Compare(overview)));
    Some((Page { title, documents, ..Page::default() }, !rows.is_empty()))
}
