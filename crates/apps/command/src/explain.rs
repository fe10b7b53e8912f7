//! `isascope explain`: what is likely to cost time, and at which source line.

use anyhow::Result;
use isascope_analysis::findings::Severity;
use isascope_render::explain;

use super::diagnostics::Diagnostics;
use super::shared::{self, Inputs, Shared, USUAL_FORMATS};
use crate::flags::ArgumentFlags;

const EXAMPLES: &str = "\
Formats: text, json, csv

Examples:
  isascope explain ~/.triton/cache                     why do these kernels spill?
  isascope explain k.cubin --threads 256               with the block size for occupancy
  isascope explain libkernels.so --min-severity high   only the worst of a library";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Only findings of this severity or higher, and only the kernels that have one
    #[arg(long, value_name = "LEVEL", value_parser = shared::by_name(&Severity::ALL, Severity::name))]
    min_severity: Option<Severity>,
    /// Every kernel of a library, and the minor findings too
    #[arg(short, long)]
    long: bool,
    #[command(flatten)]
    launch: ArgumentFlags,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format = shared.format(&USUAL_FORMATS)?;
        let options = explain::Options {
            launch: self.launch.given(),
            least: self.min_severity,
            long: self.long,
        };
        self.inputs.document(shared, format, diagnostics, options, explain::write)
    }
}
