//! `isascope waits`: what each wait waits for, and the uses that no wait covers.

use anyhow::Result;
use isascope_render::waits;

use super::diagnostics::Diagnostics;
use super::shared::{Inputs, Shared, USUAL_FORMATS};

const EXAMPLES: &str = "\
Formats: text, json, csv

Examples:
  isascope waits gemm.s                    each s_waitcnt with the loads behind it
  isascope waits libkernels.so --missing   only the uses that no wait covers
  isascope disasm k.cubin --deps           the same beside the listing";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Only the uses that no wait covers, and only the kernels that have one
    #[arg(long)]
    missing: bool,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format = shared.format(&USUAL_FORMATS)?;
        self.inputs.document(shared, format, diagnostics, self.missing, waits::write)
    }
}
