//! The graph as DOT. A loop is a frame, and a block is the darker the more registers are live in it.

use isascope_graph::{Graph, SubgraphId, Value};
use isascope_model::{BlockId, LoopId};
use isascope_results::flow::FlowGraph;
use isascope_results::name::{elide, or_unnamed, without_signature};
use isascope_results::places::position;
use isascope_results::uncertainty::describe_uncertainty;
use isascope_results::words::{counted, printable};

/// One hue, from the fewest registers to the most, so that it reads without colour too.
const FILLS: [&str; 5] = ["#ffffff", "#fff5eb", "#fee6ce", "#fdd0a2", "#fdae6b"];
const LOOP_COLOUR: &str = "#2166ac";
const FAINT_COLOUR: &str = "#777777";

const MAX_LINE_WIDTH: usize = 64;
const MAX_TITLE_WIDTH: usize = 90;

/// Loops inside more than this many get no frame of their own.
const MAX_FRAME_DEPTH: u32 = 32;

/// The text. A block shows at most `max_instructions`: its first ones and its last.
pub fn dot(view: FlowGraph<'_>, max_instructions: usize) -> String {
    let (flow, mut graph) = (view.flow, Graph::directed());
    let file = &view.subject.kernel.kind.register_files()[..1];
    let main = |block| view.peak(file, [block]);
    let top = view.peak(file, view.shown_blocks());
    let first_peak = view.shown_blocks().find(|&block| top > 0 && main(block) == top);
    graph.attributes.set("label", Value::lines(title(view, top)));
    graph.attributes.set("labelloc", "t").set("labeljust", "l");
    graph.attributes.set("fontname", "Helvetica").set("fontsize", "12").set("ranksep", "0.3");
    let frames = add_frames(&mut graph, view);
    let mut nodes = vec![None; flow.blocks.len()];
    for block in view.shown_blocks() {
        let node = *nodes[block].insert(graph.add_node(format!("bb{block}")));
        let is_peak = Some(block) == first_peak;
        let shade = main(block) as usize * (FILLS.len() - 1) / top.max(1) as usize;
        let attributes = &mut graph[node].attributes;
        attributes.set("label", Value::lines(label(view, block, is_peak, max_instructions)));
        attributes.set("shape", "box").set("fontname", "Courier").set("fontsize", "10");
        attributes.set("style", if flow.is_reachable(block) { "filled" } else { "filled,dashed" });
        attributes.set("fillcolor", FILLS[shade]);
        attributes.set("penwidth", if is_peak { "2.5" } else { "1" });
        if let Some(frame) = flow.loop_of(block).and_then(|inner| frames[inner]) {
            graph.place(node, frame);
        }
    }
    for (block, &from) in flow.blocks.iter().zip(&nodes) {
        let Some(from) = from else { continue };
        for &next in flow.blocks.successors(block) {
            let Some(to) = nodes[next] else { continue };
            let edge = &mut graph.add_edge(from, to).attributes;
            if repeats(view, block, next) {
                edge.set("color", LOOP_COLOUR).set("penwidth", "2");
            }
        }
        for to in view.callees(block).into_iter().filter_map(|callee| nodes[callee]) {
            graph.add_edge(from, to).attributes.set("style", "dashed").set("color", FAINT_COLOUR);
        }
    }
    graph.to_dot()
}

fn title(view: FlowGraph<'_>, top: u32) -> Vec<String> {
    let (kernel, name) =
        (view.subject.kernel, printable(without_signature(view.subject.demangled)));
    let name = elide(or_unnamed(&name), MAX_TITLE_WIDTH);
    let mut facts = Vec::from_iter(kernel.arch.map(|arch| arch.to_string()));
    facts.push(counted(view.shown_blocks().count(), "block"));
    facts.push(counted(view.flow.loops.len(), "loop"));
    let file = kernel.kind.register_files()[0].name();
    facts.extend((top > 0).then(|| format!("peak {top} {file} live; darker blocks have more")));
    let uncertainty =
        describe_uncertainty(view.uncertainty).map(|phrase| format!("Uncertain: {phrase}"));
    [name.into_owned(), facts.join(", ")].into_iter().chain(uncertainty).collect()
}

/// The frame of each loop.
fn add_frames(graph: &mut Graph<'_>, view: FlowGraph<'_>) -> Vec<Option<SubgraphId>> {
    let loops = &view.flow.loops;
    let (mut order, mut frames) =
        (Vec::from_iter(LoopId::up_to(loops.len())), vec![None; loops.len()]);
    order.sort_by_key(|&inner| loops[inner].depth);
    for (number, inner) in order.into_iter().map(|number| (number, loops[number])) {
        frames[number] = inner.parent.and_then(|parent| frames[parent]);
        if inner.depth <= MAX_FRAME_DEPTH {
            let frame =
                graph.add_subgraph(Some(format!("cluster_loop{number}").into()), frames[number]);
            let entries = if inner.is_irreducible { ", several entries" } else { "" };
            let label = format!("loop, depth {}{entries}", inner.depth);
            let attributes = &mut graph[frame].attributes;
            attributes.set("label", label).set("fontsize", "10").set("style", "rounded");
            attributes.set("color", LOOP_COLOUR).set("fontcolor", LOOP_COLOUR);
            attributes.set("fontname", "Helvetica").set("labeljust", "l");
            frames[number] = Some(frame);
        }
    }
    frames
}

/// Whether an edge leads from within a loop to its header.
pub(crate) fn repeats(view: FlowGraph<'_>, from: BlockId, to: BlockId) -> bool {
    view.loops_around(from)
        .take(MAX_FRAME_DEPTH as usize)
        .any(|it| view.flow.loops[it].header == to)
}

pub(crate) fn unknown_ending(view: FlowGraph<'_>, block: BlockId) -> Option<String> {
    (view.ending(block) == Some("unknown")).then(|| "goes to an unknown place".to_owned())
}

fn label(
    view: FlowGraph<'_>,
    block: BlockId,
    is_peak: bool,
    max_instructions: usize,
) -> Vec<String> {
    let (code, range) = (view.places.code, view.instructions(block));
    let function =
        code.listing.label_at(code.offset(range.start)).filter(|label| label.is_function);
    let mut lines = Vec::from_iter(function.map(|label| format!("{}:", label.name)));
    let source = view.lines(block).map_or(String::new(), |lines| format!("  {lines}"));
    lines.push(format!("bb{block}  {}{source}", position(code, range.start)));
    let live = view.pressure(block).filter(|(_, peak)| *peak > 0);
    let live = String::from_iter(live.map(|(file, peak)| format!(", {peak} {}", file.name())));
    let mark = if is_peak { " (peak)" } else { "" };
    lines.push(format!("{}{live}{mark}", counted(range.len(), "instruction")));
    let meetings = view.reconvergence(block).into_iter().take(max_instructions.max(1));
    lines.extend(meetings.map(|meeting| format!("threads meet again in bb{meeting}")));
    lines.extend(unknown_ending(view, block));
    if max_instructions > 0 {
        let hidden = range.len().saturating_sub(max_instructions);
        let text = |index| format!("  {}", code.text(index));
        lines.extend((range.start..range.end - 1 - hidden).map(text));
        lines.extend((hidden > 0).then(|| format!("  ... {hidden} more")));
        lines.push(text(range.end - 1));
    }
    lines.iter().map(|line| elide(&printable(line), MAX_LINE_WIDTH).replace('…', "...")).collect()
}
