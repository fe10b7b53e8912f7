//! `isascope graph`: lists and draws the control flow of kernels, or the graphs stored in files.

pub(super) mod engine;
pub(crate) mod json;
pub(super) mod page;
pub(super) mod parallel;
mod pick;
pub(super) mod source;
mod table;
mod view;
mod write;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use isascope_library::analysis::{Analysis, Detail};
use isascope_render::{Format as Frame, flow};
use isascope_rocroller::graphs::Serialized;

use self::engine::EngineChoice;
use self::pick::Pick;
use self::source::Source;
use self::view::Selection;
use self::write::Writer;
use super::diagnostics::Diagnostics;
use super::shared::{Formats, Shared};
use crate::output::Output;
use crate::peeked::{self, Peeked};

const EXAMPLES: &str = "\
Formats: text (a table), dot, svg, pdf, json, and yaml for rocRoller's serialized graph.

Examples:
  isascope graph k.cubin                                 a kernel's blocks, loops and registers
  isascope graph libkernels.so -k gemm -o gemm.pdf       a page for each kernel's control flow
  isascope graph rocroller.log                           list the graphs and what each changed
  isascope graph rocroller.log --changed -o passes.pdf   a page for each transform's changes
  isascope graph copy.s --around 'Assign(8)' -o a.svg    one node and its neighbours
  isascope graph old.s new.s --pick last -o change.svg   one kernel against its earlier build";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// Files or folders with GPU code, or else rocRoller's assembly or log, or a DOT file. Use - for standard input
    #[arg(required_unless_present = "lay_out", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show the control flow, even of assembly that has rocRoller's graphs in it
    #[arg(long)]
    flow: bool,
    /// The most instructions to show in a block of control flow
    #[arg(long, value_name = "N", default_value_t = 8)]
    instructions: usize,
    /// Only these graphs, by their numbers in the table, such as 0,2-5,last. Each is still compared with the one before it
    #[arg(long, value_delimiter = ',', value_name = "NUMBERS")]
    pick: Vec<Pick>,
    #[command(flatten)]
    selection: Selection,
    /// Lay graphs out with the built-in port of Graphviz (own), or with an installed dot
    #[arg(long, value_enum, default_value_t = EngineChoice::Own)]
    engine: EngineChoice,
    /// How long one layout may take before a rougher one is tried
    #[arg(long, value_name = "SECONDS", default_value = engine::DEFAULT_SECONDS, value_parser = engine::seconds)]
    time_limit: Duration,
    /// Be the child process that lays one graph out
    #[arg(long = engine::CHILD_FLAG, hide = true, value_parser = engine::seconds)]
    lay_out: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Text,
    Dot,
    Svg,
    Pdf,
    Json,
    Yaml,
}

const FORMATS: &Formats<Format> = &[
    ("text txt", Format::Text),
    ("dot gv", Format::Dot),
    ("svg", Format::Svg),
    ("pdf", Format::Pdf),
    ("json", Format::Json),
    ("yaml yml", Format::Yaml),
];

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        if let Some(time_limit) = self.lay_out {
            return engine::serve(time_limit);
        }
        let format = match (shared.implied_format(FORMATS)?, shared.output_file()) {
            (Some(format), _) => format,
            (None, Some(path)) if path.extension().is_some() => {
                bail!(
                    "cannot tell the format of {}: use .svg, .pdf, .dot, .json, .yaml or --format",
                    path.display()
                )
            }
            (None, _) => Format::Text,
        };
        let inputs = Peeked::all(&self.paths);
        let stores_graphs =
            inputs.iter().filter_map(Peeked::text).any(|it| source::stores_graphs(&it))
                || inputs.iter().any(Peeked::is_other_text);
        if self.flow || !(stores_graphs || format == Format::Yaml) {
            return self.of_code(shared, inputs, format, diagnostics);
        }
        let serialized = if format == Format::Yaml { Serialized::Read } else { Serialized::Skip };
        source::with_all(&inputs, serialized, |sources| {
            let wanted = self.wanted(shared, &sources)?;
            self.write(shared, (&sources, &wanted), format, diagnostics)
        })
    }

    fn of_code(
        &self,
        shared: &Shared,
        inputs: Vec<Peeked>,
        format: Format,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let scan = shared.scan(peeked::into_inputs(inputs));
        let listed = match format {
            Format::Yaml => bail!("control flow has no YAML; try --format json"),
            Format::Text => Frame::Text,
            Format::Json => Frame::Json,
            Format::Dot | Format::Svg | Format::Pdf => {
                let (mut sources, most) = (Vec::new(), self.instructions);
                let draw = move |it: &Analysis<'_>| {
                    Ok(Source::of_code(&it.subject, flow::dot(it.flow_graph()?, most)))
                };
                scan.analyse(Detail::Named, diagnostics, draw, |source| {
                    sources.push(source);
                    anyhow::Ok(())
                })?;
                if sources.is_empty() {
                    return Ok(());
                }
                let wanted = pick::numbers(&self.pick, sources.len())?;
                return self.write(shared, (&sources, &wanted), format, diagnostics);
            }
        };
        ensure!(
            self.pick.is_empty() && !self.selection.is_part(),
            "--pick, --around and --changed are for drawings of control flow; -k and --arch choose kernels"
        );
        let output = Output::open(shared, &self.paths, diagnostics)?;
        output.document(shared, listed, diagnostics, |out, log| flow::write(out, scan, log))
    }

    fn write(
        &self,
        shared: &Shared,
        (sources, wanted): (&[Source<'_>], &[usize]),
        format: Format,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let mut writer = Writer { shared, inputs: &self.paths, diagnostics };
        if format == Format::Yaml {
            return writer.serialized(sources, wanted);
        }
        let views = self.selection.views(sources, wanted, shared.threads(), writer.diagnostics)?;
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
                filter.describe()
            );
        }
        Ok(wanted)
    }
}
