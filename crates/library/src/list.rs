//! Which kernels there are, from their headers. Only Triton's variants are decoded, to tell them apart.

use std::cmp::Reverse;
use std::collections::HashMap;

use isascope_analysis::occupancy::{GivenLaunch, Occupancy, occupancy};
use isascope_model::{Kernel, Origin};
use isascope_results::cycles::Tuning;
use isascope_results::subject::Subject;

use crate::analysis::{Analysis, Detail};
use crate::demangle::demangle;
use crate::id::Ids;
use crate::log::Log;
use crate::module::{Module, Unpack};
use crate::scan::{Scan, Source};
use crate::source_text::Quote;
use crate::workers::Workers;

/// Names are demangled in runs of this many.
const NAMES_PER_TASK: usize = 64;

/// Kernels without their code.
pub struct Inventory {
    modules: Vec<(Origin, Vec<Listed>)>,
    ids: Vec<String>,
    names: Names,
}

type Listed = (Kernel, Option<Box<Tuning>>);

/// What is kept of each kernel. In a large library, each step costs much.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keep {
    Resources,
    Ids,
    Parameters,
}

/// A kernel to list.
#[derive(Clone, Debug)]
pub struct Entry<'kernel> {
    pub subject: Subject<'kernel>,
    pub occupancy: Option<Occupancy>,
    pub tuning: Option<&'kernel Tuning>,
}

/// An order of kernels. Numbers come largest first, and occupancy lowest first.
#[derive(Clone, Copy)]
pub enum SortKey {
    Name,
    Arch,
    Registers,
    Shared,
    Stack,
    Code,
    Spills,
    Occupancy,
    Origin,
    /// The cycles of a variant's hot loop for its work, fewest first.
    Bound,
}

impl Scan {
    /// Each kernel of a Triton cache comes once.
    pub fn list(self, (keep, given): (Keep, &GivenLaunch), log: &mut Log) -> Inventory {
        let (mut modules, mut ids) = (Vec::new(), Vec::new());
        let (loader, given) = (self.reader.loader(&Quote::Nothing, log), given.clone());
        // A variant that cannot be decoded is listed all the same.
        let tuning = move |module: &Module, index: usize| {
            let work = |it: &Analysis<'_>| it.tuning(&given);
            let found = module.kernels[index]
                .launch
                .as_ref()
                .filter(|_| module.object.kind.is_machine_code());
            found
                .and_then(|_| {
                    loader
                        .analyse((module, index, ""), Detail::Annotated, &mut Vec::new(), work)
                        .ok()?
                })
                .map(Box::new)
        };
        match self.source {
            Source::Kernels(all) => {
                for kernel in all.iter() {
                    let module = kernel.model.launch.as_ref().and_then(|_| kernel.module().ok());
                    let own = module.and_then(|it| tuning(&it, kernel.index));
                    modules.push((kernel.origin().clone(), vec![(kernel.model.clone(), own)]));
                }
                ids.extend(all.iter().map(|it| it.id().to_owned()));
            }
            Source::Inputs(inputs) => {
                let headers = move |mut module: Module| {
                    let tunings =
                        Vec::from_iter((0..module.kernels.len()).map(|at| tuning(&module, at)));
                    if keep < Keep::Parameters {
                        module.kernels.iter_mut().for_each(|kernel| kernel.arguments = None);
                    }
                    (
                        module.object.origin.clone(),
                        Vec::from_iter(
                            std::mem::take(&mut module.kernels).into_iter().zip(tunings),
                        ),
                    )
                };
                let mut namer = Ids::default();
                let reader = self.reader.each_kernel_once(&inputs).logged(log);
                for module in reader.modules(inputs, Unpack::Everything, headers) {
                    let (origin, kernels) = module
                        .as_ref()
                        .map_or_else(|error| (error.origin(), &[][..]), |it| (&it.0, &it.1));
                    if log.advance(origin.file(), kernels.len()).is_err() {
                        break;
                    }
                    let named = kernels.iter().filter(|_| keep >= Keep::Ids);
                    ids.extend(named.map(|it| namer.next(&it.0)));
                    modules.extend(module.map_err(|error| log.unreadable(&error)));
                }
            }
        }
        let symbols = modules.iter().flat_map(|(_, all)| all).map(|it| it.0.name.as_str());
        let names = Names::demangle(&self.reader.workers, symbols);
        if names.positions.is_empty() {
            log.nothing_found(&self.reader.filter, "kernel");
        }
        Inventory { modules, ids, names }
    }
}

impl Inventory {
    pub fn entries(&self, given: &GivenLaunch, order: Option<SortKey>) -> Vec<Entry<'_>> {
        let all =
            self.modules.iter().flat_map(|(origin, all)| all.iter().map(move |it| (origin, it)));
        let mut ids = self.ids.iter().map(String::as_str);
        let mut entries = Vec::new();
        for ((origin, (kernel, tuning)), demangled) in all.zip(self.names.iter()) {
            let subject = Subject { kernel, id: ids.next().unwrap_or(""), demangled, origin };
            entries.push(Entry {
                subject,
                occupancy: occupancy(kernel, given),
                tuning: tuning.as_deref(),
            });
        }
        order.into_iter().for_each(|key| sort(&mut entries, key));
        entries
    }
}

/// Demangled names. A library repeats each for every architecture, so each is worked out once.
pub(crate) struct Names {
    distinct: Vec<String>,
    positions: Vec<usize>,
}

impl Names {
    pub(crate) fn demangle<'a>(workers: &Workers, symbols: impl Iterator<Item = &'a str>) -> Self {
        let (mut known, mut distinct) = (HashMap::new(), Vec::new());
        let positions = Vec::from_iter(symbols.map(|symbol| {
            *known.entry(symbol).or_insert_with(|| {
                distinct.push(symbol);
                distinct.len() - 1
            })
        }));
        let tasks = distinct.chunks(NAMES_PER_TASK).map(|names| {
            let names = Vec::from_iter(names.iter().map(|&name| name.to_owned()));
            (names.iter().map(|name| name.len() as u64).sum(), names)
        });
        let work = |names: Vec<String>| Vec::from_iter(names.iter().map(|name| demangle(name)));
        Self { distinct: workers.map(tasks, u32::MAX.into(), work).flatten().collect(), positions }
    }

    /// One for each symbol.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.positions.iter().map(|&at| self.distinct[at].as_str())
    }
}

/// The sort is stable, and what is not known comes last.
fn sort(entries: &mut [Entry<'_>], key: SortKey) {
    let mut largest_first = |value: fn(&Kernel) -> Option<u64>| {
        entries.sort_by_key(|e| Reverse(value(e.subject.kernel)))
    };
    match key {
        SortKey::Registers => largest_first(|kernel| kernel.resources.registers.map(u64::from)),
        SortKey::Shared => largest_first(|kernel| {
            let dynamic = kernel.dynamic_shared_bytes();
            Some(kernel.resources.shared_bytes?.saturating_add(dynamic.unwrap_or(0)))
        }),
        SortKey::Stack => largest_first(|kernel| kernel.resources.stack_bytes),
        SortKey::Code => largest_first(|kernel| kernel.resources.code_bytes),
        SortKey::Spills => entries.sort_by_key(|e| {
            let resources = e.subject.kernel.resources;
            // A spilled VGPR counts as one store and one load.
            let of_vgprs = resources.vgpr_spills.map(|count| 8 * u64::from(count));
            let bytes = [resources.spill_store_bytes, resources.spill_load_bytes, of_vgprs];
            let bytes: u64 = bytes.into_iter().flatten().sum();
            Reverse((resources.spills, bytes, resources.sgpr_spills.unwrap_or(0)))
        }),
        SortKey::Occupancy => entries.sort_by_key(|e| {
            let share = |each: &Occupancy| (each.waves << 16) / each.max_waves;
            e.occupancy.as_ref().map_or(u32::MAX, share)
        }),
        SortKey::Name => entries.sort_by_key(|e| {
            e.subject.demangled.strip_prefix("void ").unwrap_or(e.subject.demangled)
        }),
        SortKey::Arch => {
            entries.sort_by_key(|e| (e.subject.kernel.arch.is_none(), e.subject.kernel.arch))
        }
        SortKey::Bound => entries.sort_by_key(|e| {
            let rank = e.tuning.and_then(Tuning::rank);
            let cannot_launch = e.occupancy.as_ref().is_some_and(|it| it.cannot_launch.is_some());
            (cannot_launch, rank.is_none(), rank)
        }),
        SortKey::Origin => entries.sort_by_key(|e| e.subject.origin.file()),
    }
}
