//! `isascope stats`: the instruction mix of kernels, or the features of each instruction.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use isascope_library::stats::Each;
use isascope_render::stats::{self, Charts};
use isascope_render::{Format, csv};
use isascope_results::diagnostic;
use isascope_results::mix::Grouping;

use super::diagnostics::Diagnostics;
use super::output::Output;
use super::shared::{self, Formats, Inputs, Shared};
use crate::flags::SelectionFlags;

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
    /// What to count by. JSON always has every count [default: all, or opcode for charts]
    #[arg(long, value_delimiter = ',', value_parser = shared::by_name(Grouping::ALL, Grouping::name))]
    by: Vec<Grouping>,
    /// Add up the kernels of each instruction set
    #[arg(long)]
    sum: bool,
    /// Show each instruction with its class, type, memory space and nearest producer
    #[arg(long, conflicts_with_all = ["sum", "by"])]
    sequence: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    /// Also write what could not be read to this file, as CSV
    #[arg(long, value_name = "FILE")]
    errors: Option<PathBuf>,
}

const FORMATS: &Formats<(Format, Option<Charts>)> = &[
    ("text", (Format::Text, None)),
    ("json", (Format::Json, None)),
    ("csv", (Format::Csv, None)),
    ("parquet", (Format::Parquet, None)),
    ("svg", (Format::Text, Some(Charts::Svg))),
    ("pdf", (Format::Text, Some(Charts::Pdf))),
];

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let (format, charts) = shared.format(FORMATS)?;
        ensure!(!self.sequence || charts.is_none(), "--sequence has no chart");
        ensure!(
            charts != Some(Charts::Pdf) || !shared.writes_to_terminal(),
            "a PDF is not for a terminal; name a file with -o"
        );
        let output = Output::open(shared, &self.inputs.paths, diagnostics)?;
        let scan = shared.scan(self.inputs.all());
        let taken = [&self.inputs.paths[..], shared.output.as_slice()].concat();
        ensure!(
            self.errors.as_ref().is_none_or(|path| !taken.contains(path)),
            "--errors needs a file of its own"
        );
        let list = self.errors.as_ref().map(|path| Output::file(path, &taken)).transpose()?;
        let options = stats::Options {
            by: self.by,
            each: Each::new(self.sum, self.sequence),
            charts,
            selection: self.selection.into(),
        };
        output.document(shared, format, diagnostics, |out, log| {
            stats::write(out, scan, options, log)
        })?;
        let faults = || csv::whole(&diagnostic::table(diagnostics.errors()));
        list.map_or(Ok(()), |list| list.finish_with(&faults()))
    }
}
