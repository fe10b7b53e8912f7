//! Which kernels there are, for which GPUs, with what resources.

pub(crate) mod occupancy;
pub(crate) mod text;
mod variants;

use std::io;

use isascope_library::list::{Keep, SortKey};
use isascope_library::{GivenLaunch, Log, Scan};
use isascope_results::kernel::{self, KernelInfo};

use crate::document::{Document, Format};

/// More rows than this are folded by template, unless the options ask about single kernels.
const MAX_UNFOLDED_ROWS: usize = 200;

/// Rows of data are made in runs of this many.
const RUN: usize = 256;

#[derive(Clone, Default)]
pub struct Options {
    pub launch: GivenLaunch,
    pub sort: Option<SortKey>,
    /// A row for every kernel, with its whole name.
    pub long: bool,
    /// A row for every template.
    pub fold: bool,
}

pub fn write(
    document: &mut Document<'_>,
    scan: Scan,
    options: Options,
    log: &mut Log,
) -> io::Result<()> {
    document.begin("kernels", Some(&kernel::table(&[])))?;
    let wants_kernels =
        options.long || options.sort.is_some() || !scan.reader.filter.patterns.is_empty();
    let keep = match document.format {
        Format::Text => Keep::Resources,
        Format::Csv | Format::Parquet => Keep::Ids,
        Format::Json => Keep::Parameters,
    };
    let inventory = scan.list((keep, &options.launch), log);
    let entries = inventory.entries(&options.launch, options.sort);
    if document.format == Format::Text && !entries.is_empty() {
        let (mut out, mut layout) = (Vec::new(), document.layout);
        layout.width.take_if(|_| options.long);
        let is_folded = options.fold || (entries.len() > MAX_UNFOLDED_ROWS && !wants_kernels);
        text::write(&mut layout.on(&mut out), &entries, [is_folded, options.long]);
        return document.write(&out);
    }
    entries.chunks(RUN).try_for_each(|run| {
        let run = Vec::from_iter(run.iter().map(|it| KernelInfo {
            tuning: it.tuning.cloned(),
            ..KernelInfo::new(it.subject, it.occupancy.as_ref())
        }));
        match document.format {
            Format::Json => run.iter().try_for_each(|kernel| document.write_item(kernel)),
            _ => document.write_table(&kernel::table(&run)),
        }
    })
}
