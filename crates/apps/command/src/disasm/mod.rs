//! `isascope disasm`: the instructions of kernels, or those that a search finds.
//!
//! Modules are cut into batches, which threads decode and render while this one writes in order.

mod analyses;
mod headings;
mod job;
mod objdump;
mod render;

use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use isascope_render::csv;
use regex::bytes::Regex;

use self::job::Job;
use self::render::{Layout, Renderer};
use super::diagnostics::Diagnostics;
use super::document::Document;
use super::output::Output;
use super::shared::{Format, Inputs, Shared};
use super::tally::{Event, Tally};
use super::{batch, heap};
use isascope_library::error::Cause;
use isascope_library::module::{Module, Unpack};
use isascope_library::{Kind, filter};

const EXAMPLES: &str = "\
Formats: text, json, csv

Examples:
  isascope disasm pkg.whl -k gemm --arch sm_90     one kernel, straight from a wheel
  isascope disasm k.cubin --source --live          with source lines and live ranges
  isascope disasm libkernels.so --grep 'STL|LDL'   which kernels have this instruction
  isascope disasm k.cubin --style vendor           as cuobjdump or llvm-objdump prints it";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// The layout of the text
    #[arg(long, value_enum, default_value_t = Style::Default)]
    style: Style,
    /// Only the instructions that match this regular expression, under their kernels' names
    #[arg(long, value_name = "REGEX", value_parser = filter::regex, allow_hyphen_values = true)]
    grep: Option<Regex>,
    /// Show the source line of each instruction, and the calls that it was inlined at
    #[arg(long)]
    source: bool,
    #[command(flatten)]
    analyses: analyses::Wanted,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Style {
    /// For people: labels, scheduling controls, parameter names and spill marks
    Default,
    /// As Triton's get_sass
    Triton,
    /// As cuobjdump -sass, or llvm-objdump -d
    Vendor,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format: Format = shared.format()?.unwrap_or_default();
        let layout = self.layout(shared, format)?;
        if shared.caller.is_none() {
            heap::prepare_for(&self.inputs.paths);
        }
        let output = Output::open(shared, &self.inputs.paths, diagnostics)?;
        let heading = csv::instructions_heading(self.source);
        let mut document = Document::new(output, format, "kernels", &heading);
        let (reader, decoder, is_search) = (shared.reader(), shared.decoder(), self.grep.is_some());
        let renderer = Arc::new(Renderer::new(
            layout,
            decoder,
            self.grep,
            self.source.then(|| shared.source_text()),
            self.analyses,
        ));

        let prepare = move |module: Module| {
            module.sass().iter().for_each(|sass| sass.prepare(decoder));
            Arc::new(module)
        };
        let unpack = match layout {
            Layout::Vendor | Layout::Triton => Unpack::MachineCode,
            _ => Unpack::Instructions,
        };
        let modules = reader.modules(self.inputs.walks(), unpack, prepare);
        let jobs =
            batch::all(shared, modules, format != Format::Text).map(|batch| batch.map(Job::new));
        let jobs: Box<dyn Iterator<Item = _>> = match layout {
            Layout::Vendor => Box::new(job::align(jobs, &reader.workers, decoder)),
            _ => Box::new(jobs),
        };
        let worker = Arc::clone(&renderer);
        let render = move |job: Result<Job, _>| job.map(|job| worker.render(job));

        let mut tally = Tally::default();
        let (mut kernels, mut shown, mut other_code) = (0, 0, None);
        // Headings wait for the first kernel, so that a run that fails writes nothing.
        let mut pending = Vec::new();
        for rendered in reader.workers.map(jobs.map(job::with_size), batch::AHEAD_BYTES, render) {
            let rendered = match rendered {
                Ok(rendered) => rendered,
                Err(error) => {
                    tally.add(Event::Failed(error), diagnostics);
                    continue;
                }
            };
            kernels += rendered.kernels;
            shown += rendered.shown;
            other_code = other_code.or(rendered.other_code);
            rendered.events.into_iter().for_each(|event| tally.add(event, diagnostics));
            if shown == 0 {
                pending.extend_from_slice(&rendered.text);
            } else {
                document.write(&std::mem::take(&mut pending))?;
                document.write(&rendered.text)?;
            }
            renderer.recycle(rendered.text);
        }
        tally.report(diagnostics);
        match other_code {
            _ if shown > 0 => {}
            _ if kernels > 0 && is_search => diagnostics.note("no instruction matches"),
            Some(error) if kernels == 0 && diagnostics.errors.is_empty() => {
                let help = match error.cause() {
                    Cause::NotMachineCode(Kind::Ptx) => {
                        "without --style, `isascope disasm` shows it"
                    }
                    _ => "`isascope ls` lists it, and `isascope extract` saves it as a file",
                };
                diagnostics.error(&error.cause().to_string(), Some(error.origin()), Some(help));
            }
            _ => diagnostics.nothing_found(shared, "kernel"),
        }
        if diagnostics.errors.is_empty() {
            document.write(&pending)?;
        }
        document.finish(diagnostics)
    }

    fn layout(&self, shared: &Shared, format: Format) -> Result<Layout> {
        ensure!(
            self.style == Style::Default || format == Format::Text,
            "--style is only for --format text"
        );
        ensure!(
            self.style == Style::Default || !(self.source || self.analyses.is_any()),
            "--source, --live and --deps are only for the default style"
        );
        ensure!(
            !self.analyses.live || format == Format::Text,
            "--live is for text; `isascope live` has JSON and CSV"
        );
        ensure!(
            !self.analyses.deps || format != Format::Csv,
            "--deps is for text and JSON; `isascope waits` has CSV"
        );
        Ok(match (format, self.style) {
            (Format::Json, _) => Layout::Json,
            (Format::Csv, _) => Layout::Csv,
            (Format::Text, Style::Default) => Layout::People(shared.paint()),
            (Format::Text, Style::Triton) => Layout::Triton,
            (Format::Text, Style::Vendor) => Layout::Vendor,
        })
    }
}
