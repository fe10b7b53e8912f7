//! Sends each format to one file, to numbered files or to standard output.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use isascope_drawing::Page;
use isascope_graph::{Drawing, Engine, Graph, Value};
use isascope_library::files::staged::write_file;
use isascope_results::words::{counted, printable};

use super::source::Source;
use super::view::{self, View};
use super::{engine, parallel};
use crate::diagnostics::Diagnostics;
use crate::output::Output;
use crate::shared::Shared;

const DOT_LEGEND: &str =
    "// Blue is added, dashed orange is removed, and dotted black on yellow is changed.\n";

pub(super) struct Writer<'run> {
    pub(super) shared: &'run Shared,
    pub(super) inputs: &'run [PathBuf],
    pub(super) diagnostics: &'run mut Diagnostics,
}

impl Writer<'_> {
    pub(super) fn whole(&mut self, content: &[u8]) -> Result<()> {
        Output::open(self.shared, self.inputs, self.diagnostics)?.finish_with(content)
    }

    pub(super) fn serialized(&mut self, sources: &[Source<'_>], wanted: &[usize]) -> Result<()> {
        let has = |source: &Source<'_>| source.serialized.is_some();
        let wanted =
            view::having(sources, wanted, has, Source::why_no_serialized, self.diagnostics)?;
        let documents = wanted
            .into_iter()
            .filter_map(|number| Some((number, sources[number].serialized.clone()?)));
        self.each(documents.collect(), "---\n")
    }

    pub(super) fn dot(&mut self, views: &[View<'_>]) -> Result<()> {
        let texts = parallel::map(views, self.shared.threads(), None, |view| {
            let has_changes = !view.graph.changed_nodes().is_empty();
            let text = match view.source.dot.as_deref() {
                Some(text) if !has_changes && !view.is_part => {
                    text.to_owned() + if text.ends_with('\n') { "" } else { "\n" }
                }
                _ => {
                    view.graph.clone().decorated().to_dot()
                        + if has_changes { DOT_LEGEND } else { "" }
                }
            };
            (view.number, text)
        });
        self.each(texts, "")
    }

    pub(super) fn svg(&mut self, views: &[View<'_>], engine: &Engine) -> Result<()> {
        if views.len() > 1 && self.shared.output_file().is_none() {
            bail!(
                "an SVG holds one graph, and there are {}: use --pick or -k, or -o for numbered files",
                views.len()
            );
        }
        let pages =
            self.draw(views, |view| engine::draw(engine, view.source, titled(view, views)))?;
        let pictures =
            views.iter().map(|view| view.number).zip(pages.iter().map(isascope_drawing::svg));
        self.each(pictures.collect(), "")
    }

    pub(super) fn pdf(&mut self, views: &[View<'_>], engine: &Engine) -> Result<()> {
        if self.shared.writes_to_terminal() {
            bail!("a PDF is not for a terminal: name a file with -o");
        }
        let pages = self
            .draw(views, |view| engine::draw_for_pdf(engine, view.source, titled(view, views)))?;
        if pages.is_empty() { Ok(()) } else { self.whole(&isascope_drawing::pdf(&pages)) }
    }

    /// Draws all the views, or fails.
    fn draw(
        &mut self,
        views: &[View<'_>],
        draw: impl Fn(&View<'_>) -> Result<Drawing> + Sync,
    ) -> Result<Vec<Page>> {
        if let Some(path) = self.shared.output_file() {
            // A mistyped folder should show now, and not after minutes of layout.
            Output::file(path, self.inputs)?;
        }
        let results = parallel::map(views, self.shared.threads(), Some("drawing"), draw);
        let pages = results.into_iter().map(|result| {
            let Drawing { page, warnings } = result?;
            warnings.iter().for_each(|warning| self.diagnostics.warning(warning));
            Ok(page)
        });
        pages.collect()
    }

    /// Writes texts with their numbers to a file each, or one after another to standard output.
    fn each(&mut self, texts: Vec<(usize, String)>, separator: &str) -> Result<()> {
        match (self.shared.output_file(), &texts[..]) {
            (_, []) => Ok(()),
            (Some(path), [(first, _), .., (last, _)]) => {
                for (number, text) in &texts {
                    write_file(&numbered(path, *number), self.inputs, text.as_bytes())?;
                }
                let [first, last] = [first, last].map(|&number| numbered(path, number));
                let (files, first, last) =
                    (counted(texts.len(), "file"), first.display(), last.display());
                self.diagnostics.note(&format!("wrote {files}, {first} to {last}"));
                Ok(())
            }
            _ => {
                let mut text =
                    Vec::from_iter(texts.into_iter().map(|(_, text)| text)).join(separator);
                if self.shared.writes_to_terminal() {
                    let tame = |line: &str| printable(&line.replace('\t', " ")).into_owned();
                    text = Vec::from_iter(text.split('\n').map(tame)).join("\n");
                }
                self.whole(text.as_bytes())
            }
        }
    }
}

/// The graph to draw. One of several gets its title, so that they can be told apart.
fn titled<'source>(view: &View<'source>, all: &[View<'_>]) -> Graph<'source> {
    let mut graph = view.graph.clone();
    if all.len() > 1 && graph.attributes.get("label").is_none() {
        graph.attributes.set("label", Value::lines([&view.title])).set("labelloc", "t");
    }
    graph
}

/// `pass.svg` becomes `pass_0003.svg`.
fn numbered(path: &Path, number: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{number:04}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}
