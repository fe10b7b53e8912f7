//! The graph as an item of `kernels`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::FlowGraph;
use crate::json::{Identity, UncertaintyItem, write_item};
use crate::places::text_line;

#[derive(Serialize)]
struct KernelItem<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    uncertain: Option<UncertaintyItem>,
    blocks: Vec<BlockItem<'a>>,
    loops: Vec<LoopItem>,
}

#[derive(Serialize)]
struct BlockItem<'a> {
    offset: u32,
    line: Option<u32>,
    instructions: usize,
    successors: &'a [u32],
    ends: Option<&'static str>,
    calls: Vec<usize>,
    reconverges_at: Vec<usize>,
    reachable: bool,
    dominator: Option<usize>,
    #[serde(rename = "loop")]
    inner_loop: Option<usize>,
    loop_depth: u32,
    live: Option<BTreeMap<&'static str, u32>>,
}

#[derive(Serialize)]
struct LoopItem {
    header: usize,
    parent: Option<usize>,
    depth: u32,
    instructions: usize,
    irreducible: bool,
}

/// Writes the item.
pub fn write_json(out: &mut Vec<u8>, graph: FlowGraph<'_>) {
    let (flow, code) = (graph.flow, graph.places.code);
    let block = |block: usize| {
        let range = graph.instructions(block);
        BlockItem {
            offset: code.offset(range.start),
            line: text_line(code, range.start),
            instructions: range.len(),
            successors: flow.blocks.successors(block),
            ends: graph.ending(block),
            calls: graph.callees(block),
            reconverges_at: graph.reconvergence(block),
            reachable: flow.is_reachable(block),
            dominator: flow.dominator(block),
            inner_loop: flow.loop_of(block),
            loop_depth: flow.depth_at(range.start),
            live: graph
                .liveness
                .map(|_| graph.pressure(block).map(|(file, peak)| (file.name(), peak)).collect()),
        }
    };
    let loops = flow.loops.iter().map(|it| LoopItem {
        header: it.header,
        parent: it.parent,
        depth: it.depth,
        instructions: it.instructions,
        irreducible: it.is_irreducible,
    });
    let item = KernelItem {
        identity: Identity::new(&graph.subject),
        uncertain: UncertaintyItem::new(graph.uncertainty),
        blocks: (0..flow.blocks.len()).map(block).collect(),
        loops: loops.collect(),
    };
    write_item(out, &item);
}
