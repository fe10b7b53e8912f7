//! `isascope ls`: which kernels are in here, for which GPUs, with what resources.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::iter::repeat;

use anyhow::Result;
use clap::ValueEnum;
use isascope_analysis::occupancy::{Occupancy, occupancy};
use isascope_model::{Kernel, Origin};
use isascope_render::inventory::{self, Entry, Layout};
use isascope_render::{Subject, csv, json};

use super::diagnostics::Diagnostics;
use super::document::Document;
use super::launch::LaunchFlags;
use super::output::Output;
use super::shared::{self, Inputs, Shared};
use isascope_library::Reader;
use isascope_library::demangle::demangle;
use isascope_library::id::Ids;
use isascope_library::module::{Module, Unpack};

/// More rows than this are folded by template, unless the flags ask about single kernels.
const MAX_UNFOLDED_ROWS: usize = 200;

/// Names are demangled in runs of this many.
const NAMES_PER_TASK: usize = 64;

const EXAMPLES: &str = "\
Formats: text, json, csv, parquet

Examples:
  isascope libkernels.so                         the kernels, folded by template if they are many
  isascope ls ~/.triton/cache --sort registers   the hungriest first
  isascope ls pkg.whl -o kernels.parquet         a row for each, as a data set";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Order the kernels; numbers come largest first, and occupancy lowest first
    #[arg(long, value_enum, value_name = "KEY")]
    sort: Option<SortKey>,
    /// A row for every kernel, with its whole name
    #[arg(short, long)]
    long: bool,
    /// A row for every template [default: past 200 kernels, without -k or --sort]
    #[arg(long, conflicts_with_all = ["long", "sort"])]
    fold: bool,
    #[command(flatten)]
    launch: LaunchFlags,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Parquet,
}

#[derive(Clone, Copy, ValueEnum)]
enum SortKey {
    Name,
    Arch,
    #[value(alias = "regs")]
    Registers,
    #[value(alias = "shared_bytes")]
    Shared,
    #[value(alias = "stack_bytes")]
    Stack,
    #[value(alias = "size", alias = "code_bytes")]
    Code,
    Spills,
    Occupancy,
    Origin,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format: Format = shared.format()?.unwrap_or_default();
        let mut document = self.document(shared, format, diagnostics)?;
        let (reader, opened) = (shared.reader(), shared.opened(0));
        let (modules, ids): (Vec<_>, Vec<_>);
        let kernels: Vec<(&Origin, &Kernel, &str)> = match &opened {
            Some(all) => all.iter().map(|it| (&*it.origin, &it.kernel, &*it.id)).collect(),
            None => {
                modules = self.headers(&reader, format, diagnostics);
                let all = modules.iter().flat_map(|(origin, all)| repeat(origin).zip(all));
                let mut namer = (format != Format::Text).then(Ids::default);
                let id = |(_, kernel)| namer.as_mut().map(|it| it.next(kernel)).unwrap_or_default();
                ids = all.clone().map(id).collect();
                all.zip(&ids).map(|((origin, kernel), id)| (origin, kernel, id.as_str())).collect()
            }
        };
        let demangled = demangle_all(&reader, kernels.iter().map(|(_, it, _)| it.name.as_str()));
        let given = self.launch.given();
        let mut entries: Vec<Entry<'_>> = kernels
            .into_iter()
            .map(|(origin, kernel, id)| Entry {
                subject: Subject {
                    kernel,
                    id,
                    demangled: &demangled[kernel.name.as_str()],
                    origin,
                },
                occupancy: occupancy(kernel, &given),
            })
            .collect();
        if let Some(key) = self.sort {
            sort(&mut entries, key);
        }

        if entries.is_empty() {
            diagnostics.nothing_found(shared, "kernel");
        } else if format == Format::Text {
            document.write(&self.table(shared, &entries, !reader.filter.patterns.is_empty()))?;
        } else {
            let mut item = Vec::new();
            for Entry { subject, occupancy } in &entries {
                item.clear();
                match format {
                    Format::Json => {
                        json::write_kernel(&mut item, subject, occupancy.as_ref(), None)
                    }
                    _ => csv::write_kernel(&mut item, subject, occupancy.as_ref()),
                }
                document.write(&item)?;
            }
        }
        document.finish(diagnostics)
    }

    fn document(
        &self,
        shared: &Shared,
        format: Format,
        diagnostics: &mut Diagnostics,
    ) -> Result<Document> {
        let output = Output::open(shared, &self.inputs.paths, diagnostics)?;
        let frame = match format {
            Format::Text => shared::Format::Text,
            Format::Json => shared::Format::Json,
            Format::Csv => shared::Format::Csv,
            Format::Parquet => return Document::parquet(output, shared, csv::KERNELS),
        };
        Ok(Document::new(output, frame, "kernels", csv::KERNELS))
    }

    /// The kernels of each module, without its code.
    fn headers(
        &self,
        reader: &Reader,
        format: Format,
        diagnostics: &mut Diagnostics,
    ) -> Vec<(Origin, Vec<Kernel>)> {
        let keep_headers = move |mut module: Module| {
            // Only JSON shows them, and in a large library they outweigh all else.
            if format != Format::Json {
                module.kernels.iter_mut().for_each(|kernel| kernel.arguments = None);
            }
            (module.object.origin.clone(), std::mem::take(&mut module.kernels))
        };
        let mut headers = Vec::new();
        for module in reader.modules(self.inputs.walks(), Unpack::Everything, keep_headers) {
            let (origin, count) = match &module {
                Ok((origin, kernels)) => (origin, kernels.len()),
                Err(error) => (error.origin(), 0),
            };
            if diagnostics.advance(origin.file(), count).is_err() {
                break;
            }
            headers.extend(module.map_err(|error| diagnostics.unreadable(&error)));
        }
        headers
    }

    fn table(&self, shared: &Shared, entries: &[Entry<'_>], has_pattern: bool) -> Vec<u8> {
        let layout = Layout { paint: shared.paint(), width: shared.width().filter(|_| !self.long) };
        let wants_kernels = self.long || self.sort.is_some() || has_pattern;
        let mut text = Vec::new();
        if self.fold || (entries.len() > MAX_UNFOLDED_ROWS && !wants_kernels) {
            inventory::write_families(&mut text, entries, layout);
        } else {
            inventory::write_kernels(&mut text, entries, layout);
        }
        text
    }
}

/// A library repeats each name for every architecture, so each is demangled only once.
pub(super) fn demangle_all<'name>(
    reader: &Reader,
    names: impl Iterator<Item = &'name str>,
) -> HashMap<&'name str, String> {
    let mut demangled: HashMap<&str, String> = names.map(|name| (name, String::new())).collect();
    let distinct: Vec<&str> = demangled.keys().copied().collect();
    let tasks = distinct.chunks(NAMES_PER_TASK).map(|names| {
        let names: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
        (names.iter().map(|name| name.len() as u64).sum(), names)
    });
    let work = |names: Vec<String>| Vec::from_iter(names.iter().map(|name| demangle(name)));
    let texts: Vec<String> = reader.workers.map(tasks, u32::MAX.into(), work).flatten().collect();
    // An unchanged map gives its keys and its values in the same order.
    demangled.values_mut().zip(texts).for_each(|(slot, text)| *slot = text);
    demangled
}

/// The sort is stable, and what is not known comes last.
fn sort(entries: &mut [Entry<'_>], key: SortKey) {
    let mut largest_first = |value: fn(&Kernel) -> Option<u64>| {
        entries.sort_by_key(|e| Reverse(value(e.subject.kernel)))
    };
    match key {
        SortKey::Registers => largest_first(|kernel| kernel.resources.registers.map(u64::from)),
        SortKey::Shared => largest_first(|kernel| {
            let dynamic = kernel.launch.as_ref().and_then(|launch| launch.dynamic_shared_bytes);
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
        SortKey::Origin => entries.sort_by_key(|e| e.subject.origin.file()),
    }
}
