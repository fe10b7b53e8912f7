//! `isascope live`: how many registers are in use, and where they peak.

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use isascope_analysis::Attribution;
use isascope_render::Format as Frame;
use isascope_render::liveness::{self, View};

use super::diagnostics::Diagnostics;
use super::shared::{Inputs, Shared};
use crate::live_file::{self, LiveFile, NAMED_AS_IN_ROCROLLER, NAMED_AS_IN_TABLES};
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
    /// A row for each source line, with its instructions, spills and most live registers
    #[arg(long)]
    source: bool,
    /// Count inlined code at its own lines, and not at the call in the kernel's file
    #[arg(long, requires = "source")]
    inlined: bool,
    /// In a .live file, leave out comment lines, and the rows that hold nothing else
    #[arg(long, alias = "filter_comments")]
    filter_comments: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Live,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let (format, paths) = (shared.format::<Format>()?.unwrap_or_default(), &self.inputs.paths);
        let frame = match format {
            Format::Json => Frame::Json,
            Format::Csv => Frame::Csv,
            Format::Text | Format::Live => Frame::Text,
        };
        let inputs = Peeked::all(paths);
        if let [input] = &inputs[..]
            && let Some(text) =
                live_file::text(input).or_else(|| input.text().filter(|_| input.is_other_text()))
        {
            let name = input.name();
            ensure!(!self.source, "{name} is not GPU code, so it has no source lines");
            ensure!(
                format != Format::Live,
                "{name} is not GPU code, so no .live file can be made of it"
            );
            live_file::refuse_filter(shared)?;
            let file = LiveFile { path: paths[0].clone(), filter_comments: self.filter_comments };
            let rows = file.rows(&text)?;
            let files =
                if frame == Frame::Text { NAMED_AS_IN_ROCROLLER } else { NAMED_AS_IN_TABLES };
            let live_in = |index: usize| {
                let row = &rows[index];
                files.into_iter().flat_map(move |(class, _)| {
                    row.live_in(class).map(move |it| (class.prefix(), it))
                })
            };
            return Output::open(shared, paths, diagnostics)?.document(
                shared,
                frame,
                diagnostics,
                |out, _| {
                    liveness::recorded::write(
                        out,
                        (&file.id(), &name),
                        &live_file::pressure(&rows, files),
                        live_in,
                    )
                },
            );
        }
        let view = match (self.source, format) {
            (true, Format::Live) => bail!("--source has no .live format"),
            (true, _) => {
                View::Lines(if self.inlined { Attribution::Innermost } else { Attribution::Own })
            }
            (_, Format::Live) => View::Rocroller,
            _ => View::Instructions,
        };
        let (output, scan) =
            (Output::open(shared, paths, diagnostics)?, shared.scan(peeked::into_inputs(inputs)));
        output
            .document(shared, frame, diagnostics, |out, log| liveness::write(out, scan, view, log))
    }
}
