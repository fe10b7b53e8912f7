//! Finds the graphs of a file, whichever of the three kinds it is.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use isascope_graph::{Graph, dot};
use isascope_library::input;
use isascope_results::subject::Subject;
use isascope_rocroller::graphs::{self, Kernel, Serialized};

use crate::peeked::{self, Peeked};

/// One graph as its file has it.
pub(crate) struct Source<'text> {
    pub(super) file: String,
    pub(super) line: usize,
    /// Set for assembly, where the graph is a string in YAML and its lines are not the file's.
    pub(crate) kernel: Option<String>,
    /// What a log says before the graph, on the same line.
    pub(super) caption: &'text str,
    /// Only a kernel can be without it.
    pub(crate) dot: Option<Cow<'text, str>>,
    pub(super) serialized: Option<String>,
}

impl<'text> Source<'text> {
    pub(crate) fn of_kernel(path: &Path, kernel: Kernel) -> Self {
        let Kernel { name, line, dot, serialized } = kernel;
        let (file, kernel) = (input::name(path), Some(name.unwrap_or_default()));
        Self { file, line, kernel, caption: "", dot: dot.map(Cow::Owned), serialized }
    }

    /// A graph that was made from a kernel's code, and is on no line of its file.
    pub(super) fn of_code(subject: &Subject<'_>, dot: String) -> Self {
        let (file, kernel) = (subject.origin.to_string(), Some(subject.id.to_owned()));
        Self { file, line: 0, kernel, caption: "", dot: Some(dot.into()), serialized: None }
    }

    /// The graphs at these places in `text`, which are in order.
    pub(crate) fn at(path: &Path, text: &'text str, ranges: &[Range<usize>]) -> Vec<Self> {
        let (mut line, mut counted, mut previous_end) = (1, 0, 0);
        let source = |range: &Range<usize>| {
            line += graphs::count_lines(&text[counted..range.start]);
            let caption =
                text[previous_end..range.start].rsplit('\n').next().unwrap_or_default().trim();
            (counted, previous_end) = (range.start, range.end);
            let dot = Some(text[range.clone()].into());
            Self { file: input::name(path), line, kernel: None, caption, dot, serialized: None }
        };
        ranges.iter().map(source).collect()
    }

    /// What it or its graph is called, if anything.
    pub(crate) fn title(&self, graph: &Graph<'_>) -> Option<String> {
        let label = Some(graph.attributes.text("label"));
        let titles = [self.kernel.as_deref(), label, graph.name.as_deref(), Some(self.caption)];
        titles.into_iter().flatten().find(|title| !title.is_empty()).map(str::to_owned)
    }

    /// The file and line where the graph starts.
    pub(crate) fn place(&self) -> String {
        match (self.line, &self.kernel) {
            (0, Some(kernel)) => format!("{}: {kernel}", self.file),
            (line, _) => format!("{}: line {line}", self.file),
        }
    }

    pub(crate) fn parse(&self) -> Result<Graph<'_>> {
        self.parse_as(self.dot.as_deref().ok_or_else(|| anyhow!(self.why_no_dot()))?)
    }

    /// Parses this graph's text, or a version of it with the same lines.
    pub(crate) fn parse_as<'dot>(&self, text: &'dot str) -> Result<Graph<'dot>> {
        dot::parse(text).map_err(|dot::SyntaxError { line, cause }| match self.kernel {
            Some(_) => anyhow!("{}: in line {line} of this graph: {cause}", self.place()),
            None => anyhow!("{}: line {}: {cause}", self.file, self.line + line - 1),
        })
    }

    pub(crate) fn why_no_dot(&self) -> String {
        self.why_no(".kernel_graph_dot", "ROCROLLER_SERIALIZE_KERNEL_GRAPH_DOT")
    }

    pub(super) fn why_no_serialized(&self) -> String {
        self.why_no(".kernel_graph", "ROCROLLER_SERIALIZE_KERNEL_GRAPH")
    }

    fn why_no(&self, key: &str, setting: &str) -> String {
        let Some(name) = &self.kernel else {
            return format!(
                "{}: only rocRoller's assembly has a {key}; try --format json",
                self.file
            );
        };
        let place = self.place();
        format!("{place}: kernel {name} has no {key}, which rocRoller writes with {setting}=1")
    }
}

/// Whether a file has graphs in it, as DOT, a log and rocRoller's assembly do, and is not just code.
pub(crate) fn stores_graphs(bytes: &[u8]) -> bool {
    if peeked::is_binary(bytes) {
        return false;
    }
    let text = graphs::decode(bytes);
    match graphs::is_assembly(&text) {
        _ if dot::starts_with_graph(&text) => true,
        true => text.contains(".kernel_graph"),
        false => !graphs::graphs_in_log(&text).is_empty(),
    }
}

/// Calls `work` with the graphs of all the inputs, which borrow from their texts.
pub(super) fn with_all<T>(
    inputs: &[Peeked],
    serialized: Serialized,
    work: impl FnOnce(Vec<Source<'_>>) -> Result<T>,
) -> Result<T> {
    let files = inputs.iter().map(|it| it.text().map_or_else(|| input::text(&it.path), Ok));
    let files = files.collect::<Result<Vec<_>>>()?;
    let texts = Vec::from_iter(files.iter().map(|bytes| graphs::decode(bytes)));
    let mut sources = Vec::new();
    for (input, text) in inputs.iter().zip(&texts) {
        sources.extend(read(&input.path, text, serialized)?);
    }
    work(sources)
}

/// The graphs of a file. There is at least one.
fn read<'text>(
    path: &Path,
    text: &'text str,
    serialized: Serialized,
) -> Result<Vec<Source<'text>>> {
    let name = || input::name(path);
    let ranges = if dot::starts_with_graph(text) {
        dot::split(text)
            .or_else(|error| log_that_starts_with_graph(text).ok_or(error))
            .with_context(name)?
    } else if graphs::is_assembly(text) {
        let kernels = graphs::kernels(text, serialized).with_context(name)?;
        return Ok(kernels.into_iter().map(|kernel| Source::of_kernel(path, kernel)).collect());
    } else {
        graphs::graphs_in_log(text)
    };
    if ranges.is_empty() {
        bail!(
            "{} has no graph: it is not GPU code, DOT, a log with `digraph {{` in it, or rocRoller's assembly",
            name()
        );
    }
    Ok(Source::at(path, text, &ranges))
}

/// The graphs of a text that has log lines after its first graph. A `}` in those means broken DOT instead.
fn log_that_starts_with_graph(text: &str) -> Option<Vec<Range<usize>>> {
    let ranges = graphs::graphs_in_log(text);
    let [first, second, ..] = &ranges[..] else { return None };
    let between = &text[first.end..second.start];
    (text[..first.start].trim().is_empty() && !between.trim().is_empty() && !between.contains('}'))
        .then_some(ranges)
}
