//! `isascope graph`: lists, compares and draws the graphs that are stored in files.

pub(super) mod engine;
mod json;
pub(super) mod parallel;
mod pick;
pub(super) mod source;
mod table;
mod view;
mod write;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::ValueEnum;
use isascope_rocroller::graphs::{self, Serialized};

use self::engine::EngineChoice;
use self::pick::Pick;
use self::source::Source;
use self::view::Selection;
use self::write::Writer;
use super::diagnostics::Diagnostics;
use super::input;
use super::shared::Shared;

const EXAMPLES: &str = "\
Formats: text (a table), dot, svg, pdf, json, and yaml for rocRoller's serialized graph.

Examples:
  isascope graph rocroller.log                           list the graphs and what each changed
  isascope graph rocroller.log --changed -o passes.pdf   a page for each transform's changes
  isascope graph gemm.s --around 'Multiply(8)' -o m.svg  one node and its neighbours
  isascope graph old.s new.s --pick last -o change.svg   one kernel against its earlier build";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// rocRoller assembly, a rocRoller log or DOT; - is standard input
    #[arg(required_unless_present = "lay_out", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only these graphs, by their number in the table: 3, 2-5 or last
    #[arg(long, value_delimiter = ',', value_name = "NUMBERS")]
    pick: Vec<Pick>,
    #[command(flatten)]
    selection: Selection,
    /// Who lays graphs out: the built-in port of Graphviz (own), or an installed dot
    #[arg(long, value_enum, default_value_t = EngineChoice::Own)]
    engine: EngineChoice,
    /// How long one layout may take before a rougher one is tried
    #[arg(long, value_name = "SECONDS", default_value = engine::DEFAULT_SECONDS, value_parser = engine::seconds)]
    time_limit: Duration,
    /// Be the child process that lays one graph out
    #[arg(long = engine::CHILD_FLAG, hide = true, value_parser = engine::seconds)]
    lay_out: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    #[value(alias = "txt")]
    Text,
    #[value(alias = "gv")]
    Dot,
    Svg,
    Pdf,
    Json,
    #[value(alias = "yml")]
    Yaml,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        if let Some(time_limit) = self.lay_out {
            return engine::serve(time_limit);
        }
        let format = match (shared.format()?, shared.output_file()) {
            (Some(format), _) => format,
            (None, Some(path)) if path.extension().is_some() => {
                bail!(
                    "cannot tell the format of {}: use .svg, .pdf, .dot, .json, .yaml or --format",
                    path.display()
                )
            }
            (None, _) => Format::Text,
        };
        let files = self.paths.iter().map(|path| input::text(path)).collect::<Result<Vec<_>>>()?;
        let mut texts = Vec::new();
        for (path, bytes) in self.paths.iter().zip(&files) {
            source::refuse_binary(path, bytes)?;
            texts.push(graphs::decode(bytes));
        }
        let serialized = if format == Format::Yaml { Serialized::Read } else { Serialized::Skip };
        let mut sources = Vec::new();
        for (path, text) in self.paths.iter().zip(&texts) {
            sources.extend(source::read(path, text, serialized)?);
        }
        let wanted = self.wanted(shared, &sources)?;
        let mut writer = Writer { shared, inputs: &self.paths, diagnostics };
        if format == Format::Yaml {
            return writer.serialized(&sources, &wanted);
        }
        let views =
            self.selection.views(&sources, &wanted, shared.threads(), writer.diagnostics)?;
        match format {
            Format::Svg => writer.svg(&views, &self.engine.with_limit(self.time_limit)?),
            Format::Pdf => writer.pdf(&views, &self.engine.with_limit(self.time_limit)?),
            Format::Dot => writer.dot(&views),
            Format::Json => writer.whole(&json::document(&views)),
            Format::Text | Format::Yaml => writer.whole(&table::table(&views, shared.paint())),
        }
    }

    /// The numbers of the graphs that `--pick` and `-k` leave.
    fn wanted(&self, shared: &Shared, sources: &[Source<'_>]) -> Result<Vec<usize>> {
        let mut wanted = pick::numbers(&self.pick, sources.len())?;
        let filter = shared.reader().filter;
        wanted.retain(|&number| {
            filter.wants_name(sources[number].kernel.as_deref().unwrap_or_default())
        });
        if wanted.is_empty() {
            bail!(
                "no kernel matches {}; `isascope graph` without it lists the graphs",
                shared.describe_filter()
            );
        }
        Ok(wanted)
    }
}
