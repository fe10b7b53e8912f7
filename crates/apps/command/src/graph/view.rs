//! What is shown of each graph: its changes, and the part that was asked for.

use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use clap::ValueEnum;
use isascope_graph::Graph;

use super::parallel;
use super::source::Source;
use crate::diagnostics::Diagnostics;

#[derive(clap::Args)]
pub(super) struct Selection {
    /// Only what is near this node. Give its name, such as bb12, or text in its label. Can be repeated
    #[arg(long, value_name = "NODE", group = "part")]
    around: Vec<String>,
    /// Only what is near the changes, and only the graphs that have some
    #[arg(long, group = "part")]
    changed: bool,
    /// How many edges away counts as near [default: 2 for --around, 1 for --changed]
    #[arg(long, value_name = "EDGES", requires = "part")]
    depth: Option<usize>,
    /// Which graphs to mark with what changed since an earlier one
    #[arg(long, value_enum, value_name = "WHEN", default_value_t = Diff::Auto)]
    diff: Diff,
}

#[derive(Clone, Copy, ValueEnum)]
enum Diff {
    /// Each against the one before, but a kernel only against one of its name
    Auto,
    /// Each against the one before
    Always,
    /// None
    Never,
}

/// A graph that is ready to be written.
pub(super) struct View<'source> {
    pub(super) number: usize,
    pub(super) source: &'source Source<'source>,
    pub(super) title: String,
    pub(super) graph: Graph<'source>,
    /// The number of the graph that its changes are from.
    pub(super) compared_with: Option<usize>,
    /// Whether `graph` is only a part.
    pub(super) is_part: bool,
}

impl Selection {
    /// The views of the `wanted` graphs that have something to show. There is at least one, unless nothing changed.
    pub(super) fn views<'source>(
        &self,
        sources: &'source [Source<'source>],
        wanted: &[usize],
        threads: NonZeroUsize,
        diagnostics: &mut Diagnostics,
    ) -> Result<Vec<View<'source>>> {
        let has_dot = |source: &Source<'_>| source.dot.is_some();
        let wanted = having(sources, wanted, has_dot, Source::why_no_dot, diagnostics)?;
        if self.changed && wanted.iter().all(|&number| self.earlier(sources, number).is_none()) {
            bail!(
                "--changed needs an earlier graph to compare with; `--diff always` also compares different kernels"
            );
        }
        let views = parallel::map(&wanted, threads, None, |&number| self.view(sources, number));
        let views = views.into_iter().filter_map(Result::transpose).collect::<Result<Vec<_>>>()?;
        if views.is_empty() && !self.around.is_empty() {
            bail!("no node is named {0} or has it in its label", self.around.join(" or "));
        }
        if views.is_empty() {
            diagnostics.note("nothing changed");
        }
        Ok(views)
    }

    /// Whether only a part of each graph is wanted.
    pub(super) fn is_part(&self) -> bool {
        self.changed || !self.around.is_empty()
    }

    fn earlier(&self, sources: &[Source<'_>], number: usize) -> Option<usize> {
        sources[..number].iter().rposition(|earlier| match self.diff {
            Diff::Auto => earlier.dot.is_some() && earlier.kernel == sources[number].kernel,
            Diff::Always => earlier.dot.is_some(),
            Diff::Never => false,
        })
    }

    fn view<'source>(
        &self,
        sources: &'source [Source<'source>],
        number: usize,
    ) -> Result<Option<View<'source>>> {
        let source = &sources[number];
        let mut graph = source.parse()?;
        let title = source.title(&graph).unwrap_or_else(|| source.file.clone());
        let compared_with = self.earlier(sources, number);
        if let Some(earlier) = compared_with {
            graph = graph.compared_with(&sources[earlier].parse()?);
        }
        let is_part = self.is_part();
        if is_part {
            let (centres, usual_depth) = if self.changed {
                (graph.changed_nodes(), 1)
            } else {
                // rocRoller's hyperedges are nodes too, so the next operation is two edges away.
                (self.around.iter().flat_map(|text| graph.search(text)).collect(), 2)
            };
            if centres.is_empty() {
                return Ok(None);
            }
            graph = graph.around(&centres, self.depth.unwrap_or(usual_depth));
        }
        Ok(Some(View { number, source, title, graph, compared_with, is_part }))
    }
}

/// The `wanted` graphs that have what is needed. The others are warned of, and it is an error if none has it.
pub(super) fn having<'text>(
    sources: &[Source<'text>],
    wanted: &[usize],
    has: impl Fn(&Source<'text>) -> bool,
    why_not: impl Fn(&Source<'text>) -> String,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<usize>> {
    let (with, without): (Vec<usize>, Vec<usize>) =
        wanted.iter().partition(|&&number| has(&sources[number]));
    if let ([], [first, ..]) = (&with[..], &without[..]) {
        bail!(why_not(&sources[*first]));
    }
    without.iter().for_each(|&number| diagnostics.warning(&why_not(&sources[number])));
    Ok(with)
}
