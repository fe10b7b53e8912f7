//! `isascope ls`: which kernels are in here, for which GPUs, with what resources.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use clap::ValueEnum;
use isascope_model::{Kernel, Origin};
use isascope_views::inventory::{self, Layout};
use isascope_views::{Subject, csv, json};

use super::diagnostics::Diagnostics;
use super::document::Document;
use super::output::Output;
use super::shared::{Format, Inputs, Shared};
use crate::Reader;
use crate::demangle::demangle;
use crate::id::Ids;
use crate::module::{Module, Unpack};

/// More rows than this are folded by template, unless the flags ask about single kernels.
const MAX_UNFOLDED_ROWS: usize = 200;

/// Names are demangled in runs of this many.
const NAMES_PER_TASK: usize = 64;

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Order the kernels; numbers come largest first
    #[arg(long, value_enum, value_name = "KEY")]
    sort: Option<SortKey>,
    /// A row for every kernel, with its whole name
    #[arg(short, long)]
    long: bool,
    /// A row for every template [default: past 200 kernels, without -k or --sort]
    #[arg(long, conflicts_with_all = ["long", "sort"])]
    fold: bool,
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
    Origin,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format: Format = shared.format()?.unwrap_or_default();
        let output = Output::open(shared, &self.inputs.paths, diagnostics)?;
        let mut document = Document::new(output, format, "kernels", csv::KERNELS);
        let reader = shared.reader();
        let keep_headers = move |mut module: Module| {
            // Only JSON shows them, and in a large library they outweigh all else.
            if format != Format::Json {
                module.kernels.iter_mut().for_each(|kernel| kernel.arguments = None);
            }
            (module.object.origin.clone(), std::mem::take(&mut module.kernels))
        };
        let modules = reader.modules(self.inputs.walks(), Unpack::Everything, keep_headers);
        let modules: Vec<(Origin, Vec<Kernel>)> = modules
            .filter_map(|module| module.inspect_err(|error| diagnostics.unreadable(error)).ok())
            .collect();
        let kernels = || {
            modules
                .iter()
                .flat_map(|(origin, kernels)| kernels.iter().map(move |kernel| (origin, kernel)))
        };

        let demangled = demangle_all(&reader, kernels().map(|(_, kernel)| kernel.name.as_str()));
        let mut ids = Ids::default();
        let needs_ids = format != Format::Text;
        let ids: Vec<String> = kernels()
            .map(|(_, kernel)| if needs_ids { ids.next(kernel) } else { String::new() })
            .collect();
        let mut subjects: Vec<Subject<'_>> = kernels()
            .zip(&ids)
            .map(|((origin, kernel), id)| Subject {
                kernel,
                id,
                demangled: &demangled[kernel.name.as_str()],
                origin,
            })
            .collect();
        if let Some(key) = self.sort {
            sort(&mut subjects, key);
        }

        if subjects.is_empty() {
            diagnostics.nothing_found(shared, "kernel");
        } else if format == Format::Text {
            document.write(&self.table(shared, &subjects, !reader.filter.patterns.is_empty()))?;
        } else {
            let mut item = Vec::new();
            for subject in &subjects {
                item.clear();
                match format {
                    Format::Csv => csv::write_kernel(&mut item, subject),
                    _ => json::write_kernel(&mut item, subject, None),
                }
                document.write(&item)?;
            }
        }
        document.finish(diagnostics)
    }

    fn table(&self, shared: &Shared, subjects: &[Subject<'_>], has_pattern: bool) -> Vec<u8> {
        let layout = Layout { paint: shared.paint(), width: shared.width().filter(|_| !self.long) };
        let wants_kernels = self.long || self.sort.is_some() || has_pattern;
        let mut text = Vec::new();
        if self.fold || (subjects.len() > MAX_UNFOLDED_ROWS && !wants_kernels) {
            inventory::write_families(&mut text, subjects, layout);
        } else {
            inventory::write_kernels(&mut text, subjects, layout);
        }
        text
    }
}

/// A library repeats each name for every architecture, so each is demangled only once.
fn demangle_all<'name>(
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
fn sort(subjects: &mut [Subject<'_>], key: SortKey) {
    let mut largest_first =
        |value: fn(&Kernel) -> Option<u64>| subjects.sort_by_key(|s| Reverse(value(s.kernel)));
    match key {
        SortKey::Registers => largest_first(|kernel| kernel.resources.registers.map(u64::from)),
        SortKey::Shared => largest_first(|kernel| {
            let dynamic = kernel.launch.as_ref().and_then(|launch| launch.dynamic_shared_bytes);
            Some(kernel.resources.shared_bytes?.saturating_add(dynamic.unwrap_or(0)))
        }),
        SortKey::Stack => largest_first(|kernel| kernel.resources.stack_bytes),
        SortKey::Code => largest_first(|kernel| kernel.resources.code_bytes),
        SortKey::Name => {
            subjects.sort_by_key(|s| s.demangled.strip_prefix("void ").unwrap_or(s.demangled))
        }
        SortKey::Arch => subjects.sort_by_key(|s| (s.kernel.arch.is_none(), s.kernel.arch)),
        SortKey::Origin => subjects.sort_by_key(|s| s.origin.file()),
    }
}
