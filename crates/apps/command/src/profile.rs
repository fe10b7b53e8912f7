//! `isascope profile`: what a profiler measured, with the stalls charged to their causes.

use anyhow::Result;
use isascope_render::profile;

use super::diagnostics::Diagnostics;
use super::shared::{Inputs, Shared, USUAL_FORMATS};

const EXAMPLES: &str = "\
Formats: text, json, csv

It reads Nsight Compute's .ncu-rep, .ncu-repz and source page as CSV, and rocprofv3's thread
traces, code.json and PC samples as JSON. Code that is given beside a profile is joined to it.

Examples:
  isascope profile report.ncu-rep              what each launch waits for
  isascope profile report.ncu-rep --launch 12  one launch of many
  isascope profile trace.csv saxpy.hsaco       a trace, on the code that ran
  isascope disasm report.ncu-rep -k reduce     the samples beside the listing
  isascope diff old.ncu-rep new.ncu-rep        where the time moved";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Only the launches with these numbers
    #[arg(long, value_name = "N", value_delimiter = ',')]
    launch: Vec<u64>,
    /// Show each launch on its own, as JSON and CSV always do. Otherwise more than four launches, and AMD's samples, are added up by kernel
    #[arg(long)]
    each: bool,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format = shared.format(&USUAL_FORMATS)?;
        let options = profile::Options { launches: self.launch, each: self.each };
        self.inputs.document(shared, format, diagnostics, options, profile::write)
    }
}
