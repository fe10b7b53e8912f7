//! `isascope size`: where the bytes of GPU code go, and how that changed between two builds.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use isascope_library::Input;
use isascope_library::size::{Measured, SizeOptions};
use isascope_render::size::{self as view, Format};
use isascope_size::Dimension;

use super::diagnostics::Diagnostics;
use super::output::Output;
use super::shared::{Formats, Inputs, Shared, by_name};

const EXAMPLES: &str = "\
Formats: text, json, csv, markdown

Examples:
  isascope size pkg.whl                          totals, what each GPU costs, templates, duplicates
  isascope size lib.so --by arch,family,kernel   a tree, with a level for each word
  isascope size lib.so -k gemm --by section      what one template is made of
  isascope size new.so --against old.so          what grew; --format markdown for a pull request

A stored size marked ~ is a share of a compressed stream, not a measurement.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Show a tree with these levels, in any order. A target is an architecture and a kind, and a family is a template [default: a summary]
    #[arg(long, value_name = "LEVEL", value_delimiter = ',', value_parser = by_name(Dimension::ALL, Dimension::name))]
    by: Vec<Dimension>,
    /// Show the N largest rows of each level and add up the rest; 0 shows all [default: 20 in a tree; all in JSON and CSV]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Show the change since this earlier build
    #[arg(long, value_name = "OLD")]
    against: Option<PathBuf>,
}

const FORMATS: &Formats<Format> = &[
    ("text", Format::Text),
    ("json", Format::Json),
    ("csv", Format::Csv),
    ("markdown md", Format::Markdown),
];

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format = shared.format(FORMATS)?;
        let all_paths = [&self.inputs.paths, self.against.as_slice()].concat();
        let stdin_uses = all_paths.iter().filter(|path| path.as_os_str() == "-").count();
        ensure!(stdin_uses < 2, "standard input can be read only once");
        let mut output = Output::open(shared, &all_paths, diagnostics)?;
        let against = self.against.as_deref().map(Input::argument);
        let options = SizeOptions { by: self.by, top: self.top, against };
        let measured = Measured::new(&shared.reader(), self.inputs.all(), &options, diagnostics)?;
        let Some(measured) = measured else { return Ok(()) };
        view::write(&mut output, &measured, (format, shared.layout()), diagnostics)?;
        output.finish()
    }
}
