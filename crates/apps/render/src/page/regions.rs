//! The graph as the page shows it: a region at a time, small enough to read and to lay out at once.
//!
//! In a large region each loop is folded into one node, which opens as a region of its own. If
//! that is not enough, so is each run of neighbours.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use isascope_drawing::Font;
use isascope_graph::{Attributes, Graph, NodeId, SubgraphId, Value};
use isascope_model::{BlockId, LoopId, RegisterFile};
use isascope_results::flow::FlowGraph;
use isascope_results::name::elide;
use isascope_results::places::position;
use isascope_results::words::{counted, printable};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::picture::Drawing;
use super::registers::main_files;
use crate::flow::{repeats, unknown_ending};
use crate::json;

const MAX_NODES: usize = 48;
const MAX_RUNS: usize = 16;

/// The drawings that a thread keeps.
const MAX_REMEMBERED: usize = 256;

const FONT: Font = Font::helvetica(11.0);

/// The blocks and loops right inside a loop, or outside all, whose first blocks are in a range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    scope: Option<LoopId>,
    blocks: Range<u32>,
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
    blocks: Vec<BlockId>,
    opens: Option<Region>,
}

fn set_label(attributes: &mut Attributes<'_>, lines: impl IntoIterator<Item = String>) {
    attributes.set("label", Value::lines(lines));
    attributes
        .set("fontname", "Helvetica")
        .set("fontsize", FONT.size.to_string())
        .set("style", "rounded");
}

/// Lines that take the same room, whatever their numbers are. All digits have one width.
fn same_size(lines: &[String]) -> Vec<String> {
    // Of other characters, the layout may take another measure than ours.
    if !lines.iter().all(|it| it.is_ascii()) {
        return lines.to_vec();
    }
    let widest = lines.iter().max_by(|a, b| FONT.width(a).total_cmp(&FONT.width(b)));
    vec![
        widest.map(|it| it.replace(|c: char| c.is_ascii_digit(), "0")).unwrap_or_default();
        lines.len()
    ]
}

/// The instances of a template have much the same graphs on every GPU, and a layout is slow.
fn draw_once(graph: Graph<'_>) -> Result<Drawing, String> {
    thread_local!(static DRAWN: RefCell<HashMap<String, Result<Drawing, String>>> = RefCell::default());
    DRAWN.with_borrow_mut(|drawn| {
        if drawn.len() >= MAX_REMEMBERED {
            drawn.clear();
        }
        let key = graph.to_dot();
        let draw =
            || isascope_graph::draw_small(graph).map(Drawing::from).map_err(|it| it.to_string());
        drawn.entry(key).or_insert_with(draw).clone()
    })
}

impl Region {
    /// The whole kernel.
    pub const ALL: Self = Self { scope: None, blocks: 0..u32::MAX };

    /// What the page asks for it by.
    pub fn name(&self) -> String {
        let (scope, Range { start, end }) = (self.scope.map_or(0, |it| it.0 + 1), &self.blocks);
        if *self == Self::ALL { "all".to_owned() } else { format!("{scope}-{start}-{end}") }
    }

    /// The one with a name.
    pub fn named(name: &str) -> Option<Self> {
        if name == "all" {
            return Some(Self::ALL);
        }
        let (scope, start, end) = name.split('-').map(|it| it.parse().ok()).collect_tuple()?;
        Some(Self { scope: u32::checked_sub(scope?, 1).map(LoopId), blocks: start?..end? })
    }

    /// Its document, and the regions that its nodes open, each with the most registers live in it.
    pub fn draw(&self, view: FlowGraph<'_>) -> (Vec<u8>, Vec<(u32, Self)>) {
        let files = view.liveness.map_or(&[][..], |it| main_files(view.subject.kernel, it).1);
        let (parts, top) = (self.parts(view), view.peak(files, view.shown_blocks()).max(1));
        let (mut graph, mut nodes, mut inner) = (Graph::directed(), BTreeMap::new(), Vec::new());
        graph.attributes.set("ranksep", "0.28").set("nodesep", "0.2");
        let (mut owners, mut frames, mut labels) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for (number, part) in parts.iter().enumerate() {
            let (name, most) =
                (format!("n{number}"), view.peak(files, part.blocks.iter().copied()));
            let node = graph.add_node(name.clone());
            let attributes = graph[node].attributes.set("shape", "box").set("margin", "0.1,0.05");
            let lines = label(view, part, most);
            set_label(attributes, same_size(&lines));
            labels.insert(name.clone(), lines);
            if part.opens.is_none()
                && let Some(frame) = self.frame(&mut graph, &mut frames, view, part.blocks[0])
            {
                graph.place(node, frame);
            }
            owners.extend(part.blocks.iter().map(|&block| (block, (node, part.opens.is_some()))));
            let runs = part.blocks.chunk_by(|a, b| a.0 + 1 == b.0);
            let spans = runs.map(|run| {
                (view.instructions(run[0]).start, view.instructions(run[run.len() - 1]).end)
            });
            let (region, heat) = (part.opens.as_ref().map(Self::name), most * 100 / top);
            nodes.insert(name, RegionNode { spans: spans.collect(), heat, region });
            inner.extend(part.opens.clone().map(|region| (most, region)));
        }
        add_edges(&mut graph, view, &owners);
        let drawing = draw_once(graph);
        let (error, mut picture) = (drawing.as_ref().err().cloned(), drawing.ok());
        picture.iter_mut().for_each(|it| it.relabel(FONT, std::mem::take(&mut labels)));
        let title = self.title(view, &Vec::from_iter(owners.into_keys()));
        (json::to_vec(&RegionGraph { title, picture, error, nodes }), inner)
    }

    /// That of a block's innermost loop within the region. `frames` has those that have been made.
    fn frame(
        &self,
        graph: &mut Graph<'_>,
        frames: &mut BTreeMap<LoopId, SubgraphId>,
        view: FlowGraph<'_>,
        block: BlockId,
    ) -> Option<SubgraphId> {
        let around =
            Vec::from_iter(view.loops_around(block).take_while(|&it| Some(it) != self.scope));
        around.into_iter().rfold(None, |outer, inner| {
            Some(*frames.entry(inner).or_insert_with(|| {
                let frame = graph.add_subgraph(Some(format!("cluster{inner}").into()), outer);
                set_label(graph[frame].attributes.set("labeljust", "l"), ["loop".to_owned()]);
                frame
            }))
        })
    }

    fn parts(&self, view: FlowGraph<'_>) -> Vec<Part> {
        let (flow, mut items) = (view.flow, BTreeMap::<u32, Part>::new());
        for block in view.shown_blocks() {
            let (mut around, mut outermost) = (flow.loop_of(block), None);
            while let Some(inner) = around.filter(|_| around != self.scope) {
                (outermost, around) = (Some(inner), flow.loops[inner].parent);
            }
            let first = outermost.map_or(block, |inner| flow.loops[inner].header).0;
            if around == self.scope && self.blocks.contains(&first) {
                let opens = outermost.map(|inner| Self { scope: Some(inner), ..Self::ALL });
                items.entry(first).or_insert(Part { blocks: Vec::new(), opens }).blocks.push(block);
            }
        }
        if items.values().map(|item| item.blocks.len()).sum::<usize>() <= MAX_NODES {
            let blocks = items.into_values().flat_map(|item| item.blocks).sorted();
            return blocks.map(|block| Part { blocks: vec![block], opens: None }).collect();
        } else if items.len() <= MAX_NODES {
            return items.into_values().collect();
        }
        let items = Vec::from_iter(items);
        let runs = items.chunks(items.len().div_ceil(MAX_RUNS).max(MAX_RUNS)).map(|run| Part {
            blocks: run.iter().flat_map(|(_, item)| &item.blocks).copied().sorted().collect(),
            opens: Some(Self { scope: self.scope, blocks: run[0].0..run[run.len() - 1].0 + 1 }),
        });
        runs.collect()
    }

    fn title(&self, view: FlowGraph<'_>, blocks: &[BlockId]) -> String {
        match (self.scope.and_then(|inner| view.flow.loops.get(inner.as_usize())), blocks) {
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
fn add_edges(
    graph: &mut Graph<'_>,
    view: FlowGraph<'_>,
    owners: &BTreeMap<BlockId, (NodeId, bool)>,
) {
    let mut drawn = BTreeSet::new();
    for (&block, &(from, is_folded)) in owners {
        let next = view.flow.blocks.successors(block).iter().map(|&next| (next, false));
        let callees = view.callees(block).into_iter().map(|callee| (callee, true));
        for (next, is_call) in next.chain(callees) {
            let to = owners.get(&next).map(|it| it.0).unwrap_or_else(|| {
                let outside = graph.add_node("outside");
                let attributes = graph[outside].attributes.set("shape", "plain");
                set_label(attributes, ["elsewhere".to_owned()]);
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
    let instructions = part.blocks.iter().map(|&block| view.instructions(block).len()).sum();
    let mut size = counted(instructions, "instruction");
    if let Some(liveness) = view.liveness {
        let (name, main) = main_files(view.subject.kernel, liveness);
        size += &format!(", {most} {name}");
        let all = part.blocks.iter().flat_map(|&block| view.pressure(block));
        let apart = all.filter(|it| it.0 == RegisterFile::Agpr && main.len() == 1 && it.1 > 0);
        size.extend(apart.max().map(|(file, most)| format!(", {most} {}", file.name())));
    }
    let blocks = counted(part.blocks.len(), "block");
    let heading = match &part.opens {
        Some(region) => format!("+ {}, {blocks}", region.title(view, &part.blocks)),
        None => format!("bb{first} at {}", position(code, view.instructions(first).start)),
    };
    let ending = unknown_ending(view, first).filter(|_| part.opens.is_none());
    let lines = view.lines(first).map(|lines| printable(&elide(&lines, 32)).replace('…', "..."));
    [heading, size].into_iter().chain(lines).chain(ending).collect()
}
