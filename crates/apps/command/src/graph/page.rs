//! The documents of the graphs in rocRoller's log or assembly, or in DOT.

use std::time::Duration;

use anyhow::{Result, ensure};
use isascope_graph::{Change, DrawError, Drawing, Engine, Node};
use isascope_library::Log;
use isascope_page::{Packed, Source as Documents, problems_alone};
use isascope_render::json;
use isascope_render::page::{self, Index, PassGraph, Passes, Problems, failure};
use isascope_results::words::counted;
use isascope_rocroller::graphs::Serialized;

use crate::diagnostics::Diagnostics;
use crate::graph::engine::EngineChoice;
use crate::graph::parallel;
use crate::graph::source::{self, Source};
use crate::peeked::Peeked;
use crate::shared::Shared;

const TIME_LIMIT: Duration = Duration::from_secs(20);

/// Of a larger graph, a saved page has only the part around its changes.
const MAX_SAVED_NODES: usize = 1500;

struct Pass {
    summary: page::Pass,
    dot: String,
    /// The one that its changes are from.
    earlier: Option<usize>,
}

pub(crate) struct Graphs {
    passes: Vec<Pass>,
    /// The graphs that are left out.
    problems: Problems,
    engine: Engine,
}

impl Graphs {
    /// A graph that is broken, as the last of a log that was cut short, goes to the log.
    pub(crate) fn read(shared: &Shared, inputs: &[Peeked], log: &mut Log) -> Result<Self> {
        source::with_all(inputs, Serialized::Skip, |sources| Self::new(shared, sources, log))
    }

    fn new(shared: &Shared, mut sources: Vec<Source<'_>>, log: &mut Log) -> Result<Self> {
        let why_none = sources.first().map(Source::why_no_dot).unwrap_or_default();
        sources.retain(|it| it.dot.is_some());
        ensure!(!sources.is_empty(), why_none);
        let filter = shared.reader().filter;
        sources.retain(|it| filter.wants_name(it.kernel.as_deref().unwrap_or_default()));
        ensure!(!sources.is_empty(), "no kernel matches {}", filter.describe());
        let passes = Self::passes(shared, &sources).or_else(|_| {
            let faults = parallel::map(&sources, shared.threads(), None, |it| it.parse().err());
            let mut are_whole = faults.iter().map(Option::is_none);
            sources.retain(|_| are_whole.next() == Some(true));
            for fault in faults.into_iter().flatten() {
                ensure!(!sources.is_empty(), fault);
                log.error(&format!("{fault}, so this graph is left out"), None, None);
            }
            Self::passes(shared, &sources)
        })?;
        let problems = problems_alone(log.errors());
        Ok(Self { passes, problems, engine: EngineChoice::Own.with_limit(TIME_LIMIT)? })
    }

    fn passes(shared: &Shared, sources: &[Source<'_>]) -> Result<Vec<Pass>> {
        let numbers = Vec::from_iter(0..sources.len());
        let passes = parallel::map(&numbers, shared.threads(), None, |&number| {
            let (source, graph) = (&sources[number], sources[number].parse()?);
            let earlier = sources[..number].iter().rposition(|it| it.kernel == source.kernel);
            let compared = earlier
                .map(|at| sources[at].parse().map(|old| graph.clone().compared_with(&old)))
                .transpose()?;
            let count =
                |change| compared.as_ref().map_or(0, |it| it.count(change).0 + it.count(change).1);
            let summary = page::Pass {
                title: source.title(&graph).unwrap_or_else(|| format!("Graph {number}")),
                nodes: graph.nodes().len(),
                edges: graph.edges().len(),
                changes: Change::ALL.map(count),
            };
            Ok(Pass { summary, dot: source.dot.as_deref().unwrap_or_default().to_owned(), earlier })
        });
        passes.into_iter().collect()
    }

    fn index(&self) -> Vec<u8> {
        let passes = self.passes.iter().map(|it| it.summary.clone()).collect();
        json::to_vec(&Index::Graphs(Passes { passes, problems: self.problems.clone() }))
    }

    /// All of one, or the part around its changes.
    fn draw(&self, number: usize, is_part: bool) -> Result<Vec<u8>> {
        let parse = |number: usize| isascope_graph::dot::parse(&self.passes[number].dot);
        let mut graph = parse(number)?;
        if let Some(earlier) = self.passes[number].earlier {
            graph = graph.compared_with(&parse(earlier)?);
        }
        if is_part {
            graph = graph.around(&graph.changed_nodes(), 1);
        }
        let status = |(id, node): (_, &Node<'_>)| {
            (graph.name_of(id).to_owned(), node.change.map(Change::name))
        };
        let nodes = graph.nodes().map(status).collect();
        // The page has a heading and a legend of its own.
        graph.attributes.set("label", "");
        let Drawing { page, warnings } = self.engine.draw(graph, false)?;
        Ok(json::to_vec(&PassGraph { picture: page.into(), nodes, warnings }))
    }

    pub(crate) fn documents(&self, shared: &Shared, diagnostics: &mut Diagnostics) -> Vec<Packed> {
        let wanted = self.passes.iter().enumerate().flat_map(|(number, pass)| {
            let forms = [
                (false, pass.summary.nodes <= MAX_SAVED_NODES),
                (true, pass.summary.changes != [0; 3]),
            ];
            forms.into_iter().filter(|it| it.1).map(move |(is_part, _)| (number, is_part))
        });
        let large = self.passes.iter().filter(|pass| pass.summary.nodes > MAX_SAVED_NODES).count();
        if large > 0 {
            let graphs = counted(large, "graph");
            diagnostics.note(&format!("of {graphs} with over {MAX_SAVED_NODES} nodes, the page holds only the changes; --serve has all"));
        }
        let pack = |&(number, is_part): &(usize, bool)| {
            let name = format!("graph/{number}/{}", if is_part { "changes" } else { "all" });
            let drawn = self.draw(number, is_part);
            // A layout that only takes too long is told on the page. One that failed may have run out of memory.
            let is_fault =
                |it: &&anyhow::Error| !matches!(it.downcast_ref(), Some(DrawError::TooSlow(_)));
            let fault =
                drawn.as_ref().err().filter(is_fault).map(|it| format!("graph {number}: {it}"));
            (Packed::new(&name, &drawn.unwrap_or_else(failure)), fault)
        };
        let drawn = parallel::map(&Vec::from_iter(wanted), shared.threads(), Some("drawing"), pack);
        let (mut documents, faults): (Vec<_>, Vec<_>) = drawn.into_iter().unzip();
        faults.iter().flatten().for_each(|fault| diagnostics.error(fault, None, None));
        documents.push(Packed::new("index", &self.index()));
        documents
    }
}

impl Documents for Graphs {
    fn document(&self, name: &str) -> Option<Vec<u8>> {
        match Vec::from_iter(name.split('/'))[..] {
            ["index"] => Some(self.index()),
            ["graph", number, form @ ("all" | "changes")] => {
                let number = number.parse().ok().filter(|&number| number < self.passes.len())?;
                Some(self.draw(number, form == "changes").unwrap_or_else(failure))
            }
            _ => None,
        }
    }
}
