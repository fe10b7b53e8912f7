//! `isascope live`: how many registers are in use, and where they peak.

use anyhow::{Result, ensure};
use isascope_analysis::Attribution;
use isascope_render::Format;
use isascope_render::liveness::{self, View};

use super::diagnostics::Diagnostics;
use super::shared::{Formats, Inputs, Shared};
use crate::live_file;
use crate::output::Output;
use crate::peeked::{self, Peeked};

const EXAMPLES: &str = "\
Formats: text, json, csv, and live for rocRoller's.

Examples:
  isascope live k.cubin                        a chart, and the values that are live at the peak
  isascope live k.hsaco --source               instructions, spills and registers by source line
  isascope live libkernels.so --format csv     the counts at every instruction
  isascope live k.s -k gemm -o gemm.live       a .live file for any AMD kernel
  isascope live gemm.s.live                    what rocRoller recorded";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Show a row for each source line, with its instructions, spills and most live registers
    #[arg(long)]
    source: bool,
    /// Count inlined code at its own lines, and not at the call in the kernel's file
    #[arg(long, requires = "source")]
    inlined: bool,
    /// In a .live file, leave out comment lines, and the rows that hold nothing else
    #[arg(long, alias = "filter_comments")]
    filter_comments: bool,
}

const FORMATS: &Formats<(Format, View)> = &[
    ("text", (Format::Text, View::Instructions)),
    ("json", (Format::Json, View::Instructions)),
    ("csv", (Format::Csv, View::Instructions)),
    ("live", (Format::Text, View::Rocroller)),
];

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let ((format, view), paths) = (shared.format(FORMATS)?, &self.inputs.paths);
        let inputs = Peeked::all(paths);
        if let [input] = &inputs[..]
            && let Some(text) =
                live_file::text(input).or_else(|| input.text().filter(|_| input.is_other_text()))
        {
            let name = input.name();
            ensure!(!self.source, "{name} is not GPU code, so it has no source lines");
            ensure!(
                view != View::Rocroller,
                "{name} is not GPU code, so no .live file can be made of it"
            );
            let rows = live_file::rows(shared, input, &text, self.filter_comments)?;
            let output = Output::open(shared, paths, diagnostics)?;
            return output.document(shared, format, diagnostics, |out, _| {
                live_file::write(out, input, &rows)
            });
        }
        ensure!(!self.source || view != View::Rocroller, "--source has no .live format");
        let attribution = if self.inlined { Attribution::Innermost } else { Attribution::Own };
        let view = if self.source { View::Lines(attribution) } else { view };
        let output = Output::open(shared, paths, diagnostics)?;
        let scan = shared.scan(peeked::into_inputs(inputs));
        output
            .document(shared, format, diagnostics, |out, log| liveness::write(out, scan, view, log))
    }
}
