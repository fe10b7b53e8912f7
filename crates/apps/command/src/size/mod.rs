//! `isascope size`: where the bytes of GPU code go, and how that changed between two builds.

mod measure;

use std::path::PathBuf;
use std::slice;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use isascope_render::Subject;
use isascope_render::size::{self as view, Build, Report};
use isascope_size::Dimension;

pub(super) use self::measure::measure;
use super::diagnostics::Diagnostics;
use super::input;
use super::output::Output;
use super::shared::{Inputs, Shared, by_name};
use isascope_library::id::Ids;

const EXAMPLES: &str = "\
Formats: text, json, csv, markdown

Examples:
  isascope size pkg.whl                          totals, what each GPU costs, templates, duplicates
  isascope size lib.so --by arch,family,kernel   a tree, with a level for each word
  isascope size lib.so -k gemm --by section      what one template is made of
  isascope size new.so --against old.so          what grew; --format markdown for a pull request

A stored size marked ~ is a share of a compressed stream, not a measurement.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Show a tree with these levels; a target is an architecture and a kind [default: a summary]
    #[arg(long, value_name = "LEVEL", value_delimiter = ',', value_parser = by_name(Dimension::ALL, Dimension::name))]
    by: Vec<Dimension>,
    /// Show the N largest rows of each level and add up the rest; 0 shows all [default: 20 in a tree; all in JSON and CSV]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Show the change since this earlier build
    #[arg(long, value_name = "OLD")]
    against: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format: Format = shared.format()?.unwrap_or_default();
        let (paths, by) = (&self.inputs.paths, &self.by);
        if let Some(level) = (1..by.len()).find(|&at| by[..at].contains(&by[at])) {
            bail!("--by has {} twice", by[level].name());
        }
        let all_paths = [paths, self.against.as_slice()].concat();
        let stdin_uses = all_paths.iter().filter(|path| path.as_os_str() == "-").count();
        ensure!(stdin_uses < 2, "standard input can be read only once");
        let mut output = Output::open(shared, &all_paths, diagnostics)?;

        let reader = shared.reader();
        let mut read = |paths: &[PathBuf]| {
            let mut is_whole = true;
            let account = measure(&reader, paths, |error| {
                is_whole = false;
                diagnostics.unreadable(error);
            });
            // An input of which nothing could be read is not one of size 0.
            (is_whole || account.total().bytes.unpacked.is_some()).then_some(account)
        };
        let Some(account) = read(paths) else { return Ok(()) };
        let old = match &self.against {
            None => None,
            Some(path) => {
                let Some(old) = read(slice::from_ref(path)) else { return Ok(()) };
                Some((input::name(path), old))
            }
        };
        if account.images.is_empty() && old.as_ref().is_none_or(|(_, old)| old.images.is_empty()) {
            diagnostics.nothing_found(shared, "code object");
            return Ok(());
        }

        let name = Vec::from_iter(paths.iter().map(|path| input::name(path))).join(", ");
        let report = Report {
            build: Build { name: &name, account: &account },
            against: old.as_ref().map(|(name, account)| Build { name, account }),
            by,
            top: self.top.map(|top| if top == 0 { usize::MAX } else { top }),
        };
        let mut text = Vec::new();
        match format {
            Format::Json => return write_json(output, report, diagnostics),
            Format::Csv => view::write_csv(&mut text, report),
            Format::Markdown => report.write_markdown(&mut text),
            Format::Text => report.write_text(&mut text, shared.layout()),
        }
        output.write(&text)?;
        output.finish()
    }
}

/// The kernels are written one at a time, as their names can add up to hundreds of megabytes.
fn write_json(mut output: Output, report: Report<'_>, diagnostics: &Diagnostics) -> Result<()> {
    let account = report.build.account;
    let (start, mut skipped) = view::json_start(report);
    output.write(start.as_bytes())?;
    let (mut ids, mut item) = (Ids::default(), Vec::new());
    for function in &account.functions {
        let kernel = account.kernel(function);
        let subject = Subject {
            kernel: &kernel,
            id: &ids.next(&kernel),
            demangled: &account.name(function).demangled,
            origin: &account.images[function.image].origin,
        };
        item.clear();
        view::write_kernel(&mut item, &subject, account, function);
        output.write(&item[std::mem::take(&mut skipped)..])?;
    }
    output.write(isascope_render::json::end(&diagnostics.errors, None).as_bytes())?;
    output.finish()
}
