//! `isascope live`: how many registers are in use, and where they peak.

mod kernels;
mod recorded;
pub(super) mod source;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use isascope_analysis::Attribution;

use self::source::LiveFile;
use super::diagnostics::Diagnostics;
use super::input::Peeked;
use super::shared::{self, Inputs, Shared};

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

impl Format {
    fn frame(self) -> shared::Format {
        match self {
            Self::Json => shared::Format::Json,
            Self::Csv => shared::Format::Csv,
            Self::Text | Self::Live => shared::Format::Text,
        }
    }
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let (format, paths) = (shared.format::<Format>()?.unwrap_or_default(), &self.inputs.paths);
        let inputs = Peeked::all(shared, paths);
        if let [input] = &inputs[..]
            && let Some(text) = recorded_text(input)
        {
            let name = input.name();
            ensure!(!self.source, "{name} is not GPU code, so it has no source lines");
            ensure!(
                format != Format::Live,
                "{name} is not GPU code, so no .live file can be made of it"
            );
            let file = LiveFile { path: paths[0].clone(), filter_comments: self.filter_comments };
            return recorded::run(shared, (&file, &text), format.frame(), diagnostics);
        }
        ensure!(!(self.source && format == Format::Live), "--source has no .live format");
        let attribution = if self.inlined { Attribution::Innermost } else { Attribution::Own };
        let view = kernels::View { format, by_line: self.source.then_some(attribution) };
        kernels::run(shared, (paths, inputs), view, diagnostics)
    }
}

/// The text of what is a `.live` file, or can be nothing else.
fn recorded_text(input: &Peeked) -> Option<isascope_containers::Bytes> {
    super::report::live::text(input).or_else(|| input.text().filter(|_| input.is_other_text()))
}
