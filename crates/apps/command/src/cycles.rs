//! `isascope cycles`: the least cycles of each loop, and what sets them.

use anyhow::Result;
use isascope_render::cycles;

use super::diagnostics::Diagnostics;
use super::shared::{Inputs, Shared, USUAL_FORMATS};
use crate::flags::ArgumentFlags;

const EXAMPLES: &str = "\
Formats: text, json, csv

Examples:
  isascope cycles k.cubin --threads 256    what bounds each loop, with no GPU
  isascope cycles k.hsaco --long           every loop, with all its units
  isascope cycles report.ncu-rep           the bounds beside what was measured";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Show every unit of every loop, and each chain in full
    #[arg(short, long)]
    long: bool,
    #[command(flatten)]
    launch: ArgumentFlags,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format = shared.format(&USUAL_FORMATS)?;
        let options = (self.launch.given(), self.long);
        self.inputs.document(shared, format, diagnostics, options, cycles::write)
    }
}
