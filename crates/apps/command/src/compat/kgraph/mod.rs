//! rocRoller's `kgraph.py`: saves and draws the graph in an assembly file, or those in a log.
//!
//! It needs no Graphviz. As in the original, only the first kernel is read, and the normalized assembly goes to the
//! current folder.

mod colour;
mod difflib;

use std::num::NonZeroUsize;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{slice, thread};

use anyhow::{Context, Result, bail};
use clap::Parser;
use isascope_graph::Drawing;
use isascope_library::files::staged::write_file;
use isascope_library::input;
use isascope_rocroller::graphs::{self, Serialized};

use crate::diagnostics::Diagnostics;
use crate::graph::engine::{self, EngineChoice};
use crate::graph::parallel;
use crate::graph::source::Source;
use crate::output::Output;

/// The original waits for ever, and has no flag by which to ask for longer.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// Saves and draws the kernel graphs in rocRoller's assembly or log
#[derive(Parser)]
#[command(name = "kgraph")]
pub(super) struct Arguments {
    /// A .s or a .log file
    file: PathBuf,
    /// Write no PDF and no YAML
    #[arg(short, long)]
    dot_only: bool,
    /// The name that the outputs are named after [default: FILE]
    #[arg(short, long, value_name = "BASE")]
    output: Option<PathBuf>,
    /// Keep the comments after code in the normalized assembly
    #[arg(short, long)]
    keep_trailing: bool,
    /// Do not colour what differs between the graphs of a log
    #[arg(long = "omit_diff")]
    omit_diff: bool,
    /// Open each PDF with xdg-open
    #[arg(short, long)]
    xdg_open: bool,
    /// Open each .dot file with code
    #[arg(short, long)]
    code_open: bool,
}

pub(super) fn run(arguments: Arguments, diagnostics: &mut Diagnostics) -> Result<()> {
    let file = tidied(&arguments.file);
    let base = arguments.output.as_deref().map_or_else(|| file.clone(), tidied);
    let convert = match file.extension().and_then(|extension| extension.to_str()) {
        Some("s") => Run::assembly,
        Some("log") => Run::log,
        _ => {
            bail!("Unknown file extension: {} is neither a .s nor a .log file", file.display())
        }
    };
    let bytes = input::text(&file)?;
    convert(&mut Run { arguments, file, base, diagnostics }, &graphs::decode(&bytes))
}

/// The path as Python's `pathlib` spells it.
fn tidied(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// The path with text added to its last part.
fn extended(path: &Path, text: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(text);
    path.into()
}

struct Run<'run> {
    arguments: Arguments,
    file: PathBuf,
    base: PathBuf,
    diagnostics: &'run mut Diagnostics,
}

impl Run<'_> {
    fn assembly(&mut self, text: &str) -> Result<()> {
        let serialized = if self.arguments.dot_only { Serialized::Skip } else { Serialized::Read };
        let mut kernel = graphs::kernels(text, serialized)
            .with_context(|| input::name(&self.file))?
            .swap_remove(0);
        let yaml = kernel.serialized.take();
        let source = Source::of_kernel(&self.file, kernel);
        let stem = self.base.with_extension("");
        match source.dot.as_deref() {
            Some(dot) => {
                let drawing = self.draw(&[(&source, dot)])?.pop();
                self.emit(&stem, dot, drawing)?;
            }
            None => self.diagnostics.warning(&source.why_no_dot()),
        }
        if let Some(yaml) = yaml {
            self.save(&extended(&stem, ".yaml"), yaml.as_bytes())?;
        }
        let normalized =
            extended(Path::new(self.file.file_stem().unwrap_or_default()), "_normalized.s");
        self.save(&normalized, graphs::normalize(text, self.arguments.keep_trailing).as_bytes())
    }

    fn log(&mut self, text: &str) -> Result<()> {
        let ranges = graphs::graphs_in_log(text);
        let starts = [0].into_iter().chain(ranges.iter().map(|graph| graph.end));
        let ends = ranges.iter().map(|graph| graph.start).chain([text.len()]);
        let clean = String::from_iter(starts.zip(ends).map(|(start, end)| &text[start..end]));
        let clean_path = extended(&self.base, "_clean.log");
        write_file(&clean_path, slice::from_ref(&self.file), clean.as_bytes())?;

        let dots = Vec::from_iter(ranges.iter().map(|range| &text[range.clone()]));
        let marks = if self.arguments.omit_diff {
            vec![Vec::new(); dots.len()]
        } else {
            colour::marks(&dots)
        };
        let coloured = dots.iter().zip(&marks).map(|(dot, marks)| colour::apply(dot, marks));
        let mut drawings = Vec::new();
        if !self.arguments.dot_only {
            let (sources, coloured) =
                (Source::at(&self.file, text, &ranges), Vec::from_iter(coloured.clone()));
            drawings =
                self.draw(&Vec::from_iter(sources.iter().zip(coloured.iter().map(AsRef::as_ref))))?;
        }
        let mut drawings = drawings.into_iter();
        for (index, dot) in coloured.enumerate() {
            self.emit(&extended(&self.base, &format!("_{index:04}")), &dot, drawings.next())?;
        }
        Ok(())
    }

    /// A drawing or an error for each graph, or nothing with `-d`.
    fn draw(&self, graphs: &[(&Source<'_>, &str)]) -> Result<Vec<Result<Drawing>>> {
        if self.arguments.dot_only {
            return Ok(Vec::new());
        }
        let engine = EngineChoice::Own.with_limit(TIME_LIMIT)?;
        let threads = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Ok(parallel::map(graphs, threads, Some("drawing"), |(source, dot)| {
            engine::draw_for_pdf(&engine, source, source.parse_as(dot)?)
        }))
    }

    /// Saves a graph as `STEM.dot` and `STEM.pdf`. One that could not be drawn does not stop the others.
    fn emit(&mut self, stem: &Path, dot: &str, drawing: Option<Result<Drawing>>) -> Result<()> {
        let [dot_path, pdf_path] = [".dot", ".pdf"].map(|extension| extended(stem, extension));
        self.save(&dot_path, dot.as_bytes())?;
        if self.arguments.code_open {
            self.open_with("code", &dot_path);
        }
        match drawing {
            Some(Ok(Drawing { page, warnings })) => {
                warnings.iter().for_each(|warning| self.diagnostics.warning(warning));
                self.save(&pdf_path, &isascope_drawing::pdf(&[page]))?;
                if self.arguments.xdg_open {
                    self.open_with("xdg-open", &pdf_path);
                }
            }
            Some(Err(error)) => self.diagnostics.error(&format!("{error:#}"), None, None),
            None => {}
        }
        Ok(())
    }

    fn save(&self, path: &Path, content: &[u8]) -> Result<()> {
        write_file(path, slice::from_ref(&self.file), content)?;
        // The files are the result, so a reader that has left does not stop the rest of them.
        let _ = Output::stdout().finish_with(format!("Wrote {}\n", path.display()).as_bytes());
        Ok(())
    }

    fn open_with(&mut self, program: &str, path: &Path) {
        let looks_like_flag = path.as_os_str().as_encoded_bytes().starts_with(b"-");
        let path = if looks_like_flag { Path::new(".").join(path) } else { path.to_owned() };
        if let Err(error) = Command::new(program).arg(path).status() {
            self.diagnostics.error(&format!("cannot run {program}: {error}"), None, None);
        }
    }
}
