//! Finds the graphs of a file, whichever of the three kinds it is.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use isascope_graph::{Graph, dot};
use isascope_rocroller::graphs::{self, Kernel, Serialized};

use crate::command::input;

/// A NUL this early in a file makes it binary. A log can have some later, after a crash.
const HEAD_BYTES: usize = 512;

/// One graph as its file has it.
pub(in crate::command) struct Source<'text> {
    pub(super) file: String,
    pub(super) line: usize,
    /// Set for assembly, where the graph is a string in YAML and its lines are not the file's.
    pub(super) kernel: Option<String>,
    /// What a log says before the graph, on the same line.
    pub(super) caption: &'text str,
    /// Only a kernel can be without it.
    pub(super) dot: Option<Cow<'text, str>>,
    pub(super) serialized: Option<String>,
}

impl<'text> Source<'text> {
    pub(in crate::command) fn of_kernel(path: &Path, kernel: Kernel) -> Self {
        let Kernel { name, line, dot, serialized } = kernel;
        let kernel = Some(name.unwrap_or_default());
        Self {
            file: input::name(path),
            line,
            kernel,
            caption: "",
            dot: dot.map(Cow::Owned),
            serialized,
        }
    }

    /// The graphs at these places in `text`, which are in order.
    pub(in crate::command) fn at(
        path: &Path,
        text: &'text str,
        ranges: &[Range<usize>],
    ) -> Vec<Self> {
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

    pub(in crate::command) fn text(&self) -> Option<&str> {
        self.dot.as_deref()
    }

    /// The file and line where the graph starts.
    pub(in crate::command) fn place(&self) -> String {
        format!("{}: line {}", self.file, self.line)
    }

    pub(super) fn parse(&self) -> Result<Graph<'_>> {
        self.parse_as(self.text().ok_or_else(|| anyhow!(self.why_no_dot()))?)
    }

    /// Parses this graph's text, or a version of it with the same lines.
    pub(in crate::command) fn parse_as<'dot>(&self, text: &'dot str) -> Result<Graph<'dot>> {
        dot::parse(text).map_err(|dot::SyntaxError { line, cause }| match self.kernel {
            Some(_) => anyhow!("{}: in line {line} of this graph: {cause}", self.place()),
            None => anyhow!("{}: line {}: {cause}", self.file, self.line + line - 1),
        })
    }

    pub(in crate::command) fn why_no_dot(&self) -> String {
        self.why_no(".kernel_graph_dot", "ROCROLLER_SERIALIZE_KERNEL_GRAPH_DOT")
    }

    pub(super) fn why_no_serialized(&self) -> String {
        self.why_no(".kernel_graph", "ROCROLLER_SERIALIZE_KERNEL_GRAPH")
    }

    fn why_no(&self, key: &str, setting: &str) -> String {
        match &self.kernel {
            Some(name) => format!(
                "{}: kernel {name} has no {key}, which rocRoller writes with {setting}=1",
                self.place()
            ),
            None => {
                format!("{}: only rocRoller's assembly has a {key}; try --format json", self.file)
            }
        }
    }
}

pub(super) fn refuse_binary(path: &Path, bytes: &[u8]) -> Result<()> {
    if bytes.iter().take(HEAD_BYTES).any(|&byte| byte == 0) {
        bail!(
            "{} is a binary file: graph reads rocRoller's assembly and logs, and DOT, and does not draw machine code",
            input::name(path)
        );
    }
    Ok(())
}

/// The graphs of a file. There is at least one.
pub(super) fn read<'text>(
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
            "{} has no graph: it is not DOT, a log with `digraph {{` in it, or rocRoller's assembly",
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
