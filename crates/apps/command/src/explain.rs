//! `isascope explain`: what is likely to cost time, and at which source line.

use anyhow::Result;
use isascope_analysis::findings::Severity;
use isascope_render::explain;
use isascope_results::explain::kinds::{About, KINDS};

use super::diagnostics::Diagnostics;
use super::output::Output;
use super::shared::{self, Inputs, Shared, USUAL_FORMATS};
use crate::flags::ArgumentFlags;

const EXAMPLES: &str = "\
Formats: text, json, csv

Examples:
  isascope explain ~/.triton/cache                     what slows each Triton variant down
  isascope explain k.cubin --threads 256               with the block size for occupancy
  isascope explain libkernels.so --min-severity high   only the worst of a library
  isascope explain --about bank-conflicts              what a finding means, and how to mend it";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("paths", |paths| paths.required(false).required_unless_present("about")))]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Say what this kind of finding means and how to mend it. Without a kind, list them all
    #[arg(long, value_name = "KIND", value_parser = shared::by_name(&KINDS, |it| it.kind), hide_possible_values = true, conflicts_with = "paths")]
    about: Option<Option<About>>,
    /// Only findings of this severity or higher, and only the kernels that have one
    #[arg(long, value_name = "LEVEL", value_parser = shared::by_name(&Severity::ALL, Severity::name))]
    min_severity: Option<Severity>,
    /// Show the minor findings too, and every kernel of a library. Without this or -k, more than 25 kernels are summed up by template
    #[arg(short, long)]
    long: bool,
    #[command(flatten)]
    launch: ArgumentFlags,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        if let Some(about) = self.about {
            shared.named_format(&USUAL_FORMATS[..1])?;
            let text = explain::about::text(shared.layout(), about);
            return Output::open(shared, &[], diagnostics)?.finish_with(&text);
        }
        let format = shared.format(&USUAL_FORMATS)?;
        let options = explain::Options {
            launch: self.launch.given(),
            least: self.min_severity,
            long: self.long,
        };
        self.inputs.document(shared, format, diagnostics, options, explain::write)
    }
}
