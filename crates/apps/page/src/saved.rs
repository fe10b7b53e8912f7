//! The documents of a saved page: a row for every kernel, and as many in full as fit.

use std::cmp::Reverse;
use std::sync::Arc;

use isascope_library::{Build, Kernel, Log};
use isascope_render::page::{Index, Part, failure, key};

use crate::data::Packed;
use crate::errors;
use crate::files::{FileNames, input_names, title};
use crate::kernels::{Documents, is_ptx_of};
use crate::options::{Budget, ReportOptions, with_leaders};
use crate::page::Page;

/// Of one kernel's graph. A served page has any other.
const MAX_REGIONS: usize = 40;

/// A build as one page. `None` if it has no kernel, and the log says why.
pub fn report(build: &Build, options: &ReportOptions, log: &mut Log) -> Option<Page> {
    let (kernels, workers) = (build.kernels(), &build.reader.workers);
    let loader = build.reader.loader(&options.quote, log);
    let maker = Arc::new(Documents { loader, launch: options.launch.clone() });
    let weighted = |at: usize| (kernels[at].weight(), at);
    let (own, all) = (Arc::clone(&maker), build.clone());
    let summarise = move |at: usize| {
        let (kernel, mut events) = (&all.kernels()[at], Vec::new());
        (own.row(kernel), own.findings(kernel, &mut events), events)
    };
    let (mut rows, mut findings) = (Vec::new(), Vec::new());
    for (row, found, events) in workers.map_kernels((0..kernels.len()).map(weighted), summarise) {
        rows.push(row);
        findings.push(found);
        log.add(events);
    }
    log.sum_up();
    if rows.is_empty() {
        log.nothing_found(&build.reader.filter, "kernel");
        return None;
    }
    let mut documents = vec![
        Packed::of("rows/0", &Part { items: &rows, is_done: true }),
        Packed::of(
            "findings/0",
            &Part { items: &Vec::from_iter(findings.iter().enumerate()), is_done: true },
        ),
    ];
    let mut order = Vec::from_iter(0..kernels.len());
    let time = |at: usize| kernels[at].model().launches.as_ref().map(|it| it.duration_ns);
    order.sort_by_key(|&at| Reverse((time(at), findings[at].counts, kernels[at].bytes())));
    let order = with_leaders(&order, |at| rows[at].standings(&findings[at]));
    let all = build.clone();
    let pack = move |at: usize| {
        let kernel = &all.kernels()[at];
        let ptx = all.kernels().iter().find(|other| is_ptx_of(kernel, other));
        match maker.all(kernel, ptx, MAX_REGIONS) {
            Ok(own) => (own.iter().map(|(name, json)| Packed::new(name, json)).collect(), None),
            Err(error) => {
                let name = format!("kernel/{}", key(kernel.subject()));
                (vec![Packed::new(&name, &failure(errors::describe_cause(&error)))], Some(error))
            }
        }
    };
    let wanted = order.iter().take(options.budget.max_kernels).copied().map(weighted);
    let packed = workers.map_kernels(wanted, pack).map(|(own, error)| {
        error.iter().for_each(|it| errors::report_once(it, log));
        own
    });
    let count = options.budget.fill(&mut documents, packed);
    Budget::note(count, kernels.len(), log);
    log.report_changed_files();

    let mut told = build.errors_with(log.errors());
    told.extend(log.warnings().cloned());
    let origins = || kernels.iter().map(Kernel::origin);
    let files = FileNames::new(origins().chain(told.iter().filter_map(|it| it.origin.as_ref())));
    let held = (count < order.len())
        .then(|| order[..count].iter().map(|&at| rows[at].key.clone()).collect());
    documents.extend([
        Packed::of("problems", &errors::problems(&told, &files)),
        Packed::of("namesakes", &files.namesakes(origins())),
        Packed::of("index", &Index::Kernels { held, inputs: input_names(&build.roots) }),
    ]);
    Some(Page { title: title(&build.roots, ", "), documents, ..Page::default() })
}
