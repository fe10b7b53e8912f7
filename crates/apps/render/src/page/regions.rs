//! The graph as the page shows it: a region at a time, small enough to read and to lay out at once.
//!
//! In a large region each loop is folded into one node, which opens as a region of its own. If
//! that is not enough, so is each run of neighbours.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use isascope_graph::{Attributes, Graph, NodeId, SubgraphId, Value};
use isascope_results::flow::FlowGraph;
use isascope_results::name::elide;
use isascope_results::places::position;
use isascope_results::words::{counted, printable};
use schemars::JsonSchema;
use serde::Serialize;

use super::picture::Drawing;
use crate::flow::repeats;
use crate::json;

const MAX_NODES: usize = 48;
const MAX_RUNS: usize = 16;

/// The blocks and loops right inside a loop, or outside all, whose first blocks are in a range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    scope: Option<usize>,
    blocks: Range<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct RegionGraph {
    title: String,
    picture: Option<Drawing>,
    error: Option<String>,
    /// By the name of their group in the picture.
    nodes: BTreeMap<String, RegionNode>,
}

#[derive(Serialize, JsonSchema)]
struct RegionNode {
    /// Its rows, as ranges.
    spans: Vec<(usize, usize)>,
    /// The most registers that are live in it, in hundredths of the kernel's peak.
    heat: u32,
    /// The name of the region that it opens.
    region: Option<String>,
}

/// What becomes one node.
struct Part {
    blocks: Vec<usize>,
    opens: Option<Region>,
}

fn set_label(attributes: &mut Attributes<'_>, lines: impl IntoIterator<Item = String>) {
    attributes
        .set("label", Value::lines(lines))
        .set("fontname", "Helvetica")
        .set("fontsize", "11")
        .set("style", "rounded");
}

fn peak(view: FlowGraph<'_>, blocks: impl Iterator<Item = usize>) -> u32 {
    blocks.filter_map(|block| Some(view.pressure(block).next()?.1)).max().unwrap_or(0)
}

impl Region {
    /// The whole kernel.
    pub const ALL: Self = Self { scope: None, blocks: 0..u32::MAX as usize };

    /// What the page asks for it by.
    pub fn name(&self) -> String {
        match *self == Self::ALL {
            true => "all".to_owned(),
            false => format!(
                "{}-{}-{}",
                self.scope.map_or(0, |inner| inner + 1),
                self.blocks.start,
                self.blocks.end
            ),
        }
    }

    /// The one with a name.
    pub fn named(name: &str) -> Option<Self> {
        let numbers: Option<Vec<usize>> =
            name.split('-').map(|number| number.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[scope, start, end]) => {
                Some(Self { scope: scope.checked_sub(1), blocks: start..end })
            }
            _ => (name == "all").then_some(Self::ALL),
        }
    }

    /// Its document, and the regions that its nodes open, each with the most registers live in it.
    pub fn draw(&self, view: FlowGraph<'_>) -> (Vec<u8>, Vec<(u32, Self)>) {
        let (parts, top) = (self.parts(view), peak(view, view.shown_blocks()).max(1));
        let (mut graph, mut nodes, mut inner) = (Graph::directed(), BTreeMap::new(), Vec::new());
        graph.attributes.set("ranksep", "0.28").set("nodesep", "0.2");
        let (mut owners, mut frames) = (BTreeMap::new(), BTreeMap::new());
        for (number, part) in parts.iter().enumerate() {
            let (name, most) = (format!("n{number}"), peak(view, part.blocks.iter().copied()));
            let node = graph.add_node(name.clone());
            set_label(
                graph[node].attributes.set("shape", "box").set("margin", "0.1,0.05"),
                label(view, part, most),
            );
            if part.opens.is_none()
                && let Some(frame) = self.frame(&mut graph, &mut frames, view, part.blocks[0])
            {
                graph.place(node, frame);
            }
            owners.extend(part.blocks.iter().map(|&block| (block, (node, part.opens.is_some()))));
            let runs = part.blocks.chunk_by(|a, b| a + 1 == *b);
            let spans = runs.map(|run| {
                (view.instructions(run[0]).start, view.instructions(run[run.len() - 1]).end)
            });
            let region = part.opens.as_ref().map(Self::name);
            nodes.insert(
                name,
                RegionNode { spans: spans.collect(), heat: most * 100 / top, region },
            );
            inner.extend(part.opens.clone().map(|region| (most, region)));
        }
        add_edges(&mut graph, view, &owners);
        let drawing = isascope_graph::draw_small(graph);
        let error = drawing.as_ref().err().map(ToString::to_string);
        let title = self.title(view, &Vec::from_iter(owners.into_keys()));
        (
            json::to_vec(&RegionGraph {
                title,
                picture: drawing.ok().map(Drawing::from),
                error,
                nodes,
            }),
            inner,
        )
    }

    /// That of a block's innermost loop within the region. `frames` has those that have been made.
    fn frame(
        &self,
        graph: &mut Graph<'_>,
        frames: &mut BTreeMap<usize, SubgraphId>,
        view: FlowGraph<'_>,
        block: usize,
    ) -> Option<SubgraphId> {
        let around =
            std::iter::successors(view.flow.loop_of(block), |&it| view.flow.loops[it].parent);
        Vec::from_iter(around.take_while(|&it| Some(it) != self.scope)).into_iter().rev().fold(
            None,
            |outer, inner| {
                Some(*frames.entry(inner).or_insert_with(|| {
                    let frame = graph.add_subgraph(Some(format!("cluster{inner}").into()), outer);
                    set_label(graph[frame].attributes.set("labeljust", "l"), ["loop".to_owned()]);
                    frame
                }))
            },
        )
    }

    fn parts(&self, view: FlowGraph<'_>) -> Vec<Part> {
        let (flow, mut items) = (view.flow, BTreeMap::<usize, Part>::new());
        for block in view.shown_blocks() {
            let (mut around, mut outermost) = (flow.loop_of(block), None);
            while let Some(inner) = around.filter(|_| around != self.scope) {
                (outermost, around) = (Some(inner), flow.loops[inner].parent);
            }
            let first = outermost.map_or(block, |inner| flow.loops[inner].header);
            if around == self.scope && self.blocks.contains(&first) {
                let opens = outermost.map(|inner| Self { scope: Some(inner), ..Self::ALL });
                items.entry(first).or_insert(Part { blocks: Vec::new(), opens }).blocks.push(block);
            }
        }
        if items.values().map(|item| item.blocks.len()).sum::<usize>() <= MAX_NODES {
            let blocks = BTreeSet::from_iter(items.into_values().flat_map(|item| item.blocks));
            return blocks
                .into_iter()
                .map(|block| Part { blocks: vec![block], opens: None })
                .collect();
        } else if items.len() <= MAX_NODES {
            return items.into_values().collect();
        }
        let items = Vec::from_iter(items);
        let runs = items.chunks(items.len().div_ceil(MAX_RUNS).max(MAX_RUNS)).map(|run| Part {
            blocks: BTreeSet::from_iter(
                run.iter().flat_map(|(_, item)| item.blocks.iter().copied()),
            )
            .into_iter()
            .collect(),
            opens: Some(Self { scope: self.scope, blocks: run[0].0..run[run.len() - 1].0 + 1 }),
        });
        runs.collect()
    }

    fn title(&self, view: FlowGraph<'_>, blocks: &[usize]) -> String {
        match (self.scope.and_then(|inner| view.flow.loops.get(inner)), blocks) {
            (_, [first, .., last]) if self.blocks != Self::ALL.blocks => {
                format!("bb{first} to bb{last}")
            }
            (_, [only]) if self.blocks != Self::ALL.blocks => format!("bb{only}"),
            (Some(inner), _) => format!("Loop at bb{}", inner.header),
            (None, _) => "Kernel".to_owned(),
        }
    }
}

/// `owners` has each block's node, and whether that is folded.
fn add_edges(graph: &mut Graph<'_>, view: FlowGraph<'_>, owners: &BTreeMap<usize, (NodeId, bool)>) {
    let mut drawn = BTreeSet::new();
    for (&block, &(from, is_folded)) in owners {
        let next = view.flow.blocks.successors(block).iter().map(|&next| (next as usize, false));
        for (next, is_call) in
            next.chain(view.callees(block).into_iter().map(|callee| (callee, true)))
        {
            let to = owners.get(&next).map(|it| it.0).unwrap_or_else(|| {
                let outside = graph.add_node("outside");
                set_label(
                    graph[outside].attributes.set("shape", "plain"),
                    ["elsewhere".to_owned()],
                );
                outside
            });
            if (from != to || !is_folded) && drawn.insert((from, to)) {
                let edge = graph.add_edge(from, to).attributes.set("arrowsize", "0.7");
                edge.set("penwidth", if repeats(view, block, next) { "2" } else { "1" })
                    .set("style", if is_call { "dashed" } else { "solid" });
            }
        }
    }
}

fn label(view: FlowGraph<'_>, part: &Part, most: u32) -> Vec<String> {
    let (first, code) = (part.blocks[0], view.places.code);
    let instructions = counted(
        part.blocks.iter().map(|&block| view.instructions(block).len()).sum(),
        "instruction",
    );
    let live = view
        .pressure(first)
        .next()
        .map(|(file, _)| format!(", {most} {}", file.name()))
        .unwrap_or_default();
    let heading = match &part.opens {
        Some(region) => format!(
            "+ {}, {}",
            region.title(view, &part.blocks),
            counted(part.blocks.len(), "block")
        ),
        None => format!("bb{first} at {}", position(code, view.instructions(first).start)),
    };
    let ending = view
        .ending(first)
        .filter(|&it| it == "unknown" && part.opens.is_none())
        .map(|_| "goes to an unknown place".to_owned());
    let lines = view.lines(first).map(|lines| printable(&elide(&lines, 32)).replace('…', "..."));
    [heading, instructions + &live].into_iter().chain(lines).chain(ending).collect()
}
