//! `isascope memory`: what each access to shared and global memory costs.

use anyhow::Result;
use isascope_render::memory;

use super::diagnostics::Diagnostics;
use super::shared::{Inputs, Shared, USUAL_FORMATS};
use crate::flags::ArgumentFlags;

const EXAMPLES: &str = "\
Formats: text, json, csv

Examples:
  isascope memory ~/.triton/cache                        sectors and bank conflicts, with no GPU
  isascope memory k.cubin --threads 32,8                 with the block's shape
  isascope memory k.cubin --threads 32,8 --arg 1=1000    and with the second argument";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Show a row for each access, even where several of one source line are alike
    #[arg(short, long)]
    long: bool,
    #[command(flatten)]
    launch: ArgumentFlags,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format = shared.format(&USUAL_FORMATS)?;
        let options = (self.launch.given(), self.long);
        self.inputs.document(shared, format, diagnostics, options, memory::write)
    }
}
