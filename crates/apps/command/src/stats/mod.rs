//! `isascope stats`: the instruction mix of kernels, or the features of each instruction.

mod render;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use isascope_analysis::Mix;
use isascope_render::stats::{self, Counted, Grouping};
use isascope_render::{counted, csv};

use self::render::{Rendered, Renderer};
use super::batch::{self, Batch};
use super::diagnostics::Diagnostics;
use super::document::Document;
use super::output::Output;
use super::shared::{self, Inputs, Shared};
use super::tally::{Event, Tally};
use isascope_library::Error;
use isascope_library::module::Unpack;

const EXAMPLES: &str = "\
Formats: text, json, csv, parquet, and svg or pdf for bar charts.

Examples:
  isascope stats kernel.ptx                               the mix of each kernel
  isascope stats libkernels.so --arch sm_90 --sum         of all kernels together
  isascope stats libkernels.so -k gemm -o mix.pdf         a chart for each kernel
  isascope stats kernel.ptx --sequence -o features.csv    a row for each instruction
  isascope stats corpus -o mix.parquet --errors bad.csv   a data set, and what is not in it";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// What to count by; JSON always has all [default: all, or opcode for charts]
    #[arg(long, value_delimiter = ',', value_parser = shared::by_name(&Grouping::ALL, Grouping::name))]
    by: Vec<Grouping>,
    /// Add up the kernels of each instruction set
    #[arg(long)]
    sum: bool,
    /// Show each instruction with its class, type, memory space and nearest producer
    #[arg(long, conflicts_with_all = ["sum", "by"])]
    sequence: bool,
    /// Also list what could not be read, as CSV
    #[arg(long, value_name = "FILE")]
    errors: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Parquet,
    Svg,
    Pdf,
}

impl Format {
    fn is_chart(self) -> bool {
        matches!(self, Self::Svg | Self::Pdf)
    }
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format: Format = shared.format()?.unwrap_or_default();
        ensure!(!(self.sequence && format.is_chart()), "--sequence has no chart");
        ensure!(
            format != Format::Pdf || !shared.writes_to_terminal(),
            "a PDF is not for a terminal; name a file with -o"
        );
        let mut document = self.document(shared, format, diagnostics)?;
        let taken = [&self.inputs.paths[..], shared.output.as_slice()].concat();
        ensure!(
            self.errors.as_ref().is_none_or(|path| !taken.contains(path)),
            "--errors needs a file of its own"
        );
        let list = self.errors.as_ref().map(|path| Output::file(path, &taken)).transpose()?;
        let renderer = Arc::new(Renderer {
            format,
            groupings: self.groupings(format),
            sums: self.sum,
            with_sequence: self.sequence,
            decoder: shared.decoder(),
            layout: shared.layout(),
        });
        let (reader, worker) = (shared.reader(), Arc::clone(&renderer));
        let modules = reader.modules(self.inputs.walks(), Unpack::Instructions, Arc::new);
        let batches = batch::all(shared, modules, !self.sum)
            .map(|batch| (batch.as_ref().map_or(0, Batch::code_bytes), batch));
        let work = move |batch: Result<Batch, _>| batch.map(|batch| worker.render(&batch));

        let (mut tally, mut whole) = (Tally::default(), Rendered::default());
        let mut totals: BTreeMap<&str, (usize, Mix)> = BTreeMap::new();
        for rendered in reader.workers.map(batches, batch::AHEAD_BYTES, work) {
            let rendered = rendered.unwrap_or_else(|error: Error| Rendered {
                file: error.origin().file().to_owned(),
                events: vec![Event::Failed(error)],
                ..Rendered::default()
            });
            diagnostics.advance(&rendered.file, rendered.kernels)?;
            rendered.events.into_iter().for_each(|event| tally.add(event, diagnostics));
            document.write(&rendered.text)?;
            whole.charts.extend(rendered.charts);
            if rendered.kernels > 0 {
                let (kernels, mix) = totals.entry(rendered.instruction_set).or_default();
                *kernels += rendered.kernels;
                mix.add(&rendered.total);
            }
        }
        tally.report(diagnostics);
        warn_of_unknown(totals.values().map(|(_, mix)| mix), diagnostics);
        if totals.is_empty() {
            diagnostics.nothing_found(shared, "kernel with instructions");
        }
        for (instruction_set, (kernels, mix)) in totals.iter().filter(|_| self.sum) {
            let counted = Counted::Total { instruction_set, kernels: *kernels };
            renderer.write_mix(&mut whole, counted, mix);
        }
        document.write(&match format {
            _ if totals.is_empty() => Vec::new(),
            Format::Svg => isascope_drawing::svg(&stats::on_sheet(&whole.charts)).into_bytes(),
            Format::Pdf => isascope_drawing::pdf(&stats::on_pages(&whole.charts)),
            _ => whole.text,
        })?;
        document.finish(diagnostics)?;
        list.map_or(Ok(()), |mut list| {
            list.write(&csv::errors(&diagnostics.errors))?;
            list.finish()
        })
    }

    fn groupings(&self, format: Format) -> Vec<Grouping> {
        match format {
            _ if !self.by.is_empty() => self.by.clone(),
            Format::Svg | Format::Pdf => vec![Grouping::Opcode],
            // Beside the opcodes, the operations would be nearly the same table again.
            Format::Text => {
                Grouping::ALL.into_iter().filter(|by| *by != Grouping::Operation).collect()
            }
            Format::Json | Format::Csv | Format::Parquet => Grouping::ALL.into(),
        }
    }

    fn document(
        &self,
        shared: &Shared,
        format: Format,
        diagnostics: &mut Diagnostics,
    ) -> Result<Document> {
        let frame = match format {
            Format::Json => shared::Format::Json,
            Format::Csv => shared::Format::Csv,
            _ => shared::Format::Text,
        };
        let list = if self.sum { "totals" } else { "kernels" };
        let heading = if self.sequence { stats::SEQUENCE_CSV } else { stats::MIX_CSV };
        let output = Output::open(shared, &self.inputs.paths, diagnostics)?;
        match format {
            Format::Parquet => Document::parquet(output, shared, heading),
            _ => Ok(Document::new(output, frame, list, heading)),
        }
    }
}

fn warn_of_unknown<'mix>(totals: impl Iterator<Item = &'mix Mix>, diagnostics: &mut Diagnostics) {
    let unknown: u64 = totals.map(|mix| mix.unknown).sum();
    if unknown > 0 {
        let count = counted(unknown as usize, "instruction");
        diagnostics.warning(&format!(
            "{count} of a kind that isascope does not know: counted by opcode, with class unknown"
        ));
    }
}
