//! Graph extraction, and layout beside Graphviz's `dot`, on generated files in rocRoller's style.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use anyhow::Result;
use fastrand::Rng;

use super::Bench;

const NODE_KINDS: [&str; 6] =
    ["MacroTileNumber", "SubDimension", "Workitem", "LoadLDSTile", "Multiply", "Assign"];
const EDGE_KINDS: [&str; 4] = ["Sequence", "PassThrough", "Tile", "DataFlow"];

pub fn run(bench: &Bench) -> Result<()> {
    let mut random = Rng::with_seed(1);
    let isascope = |arguments: &str| {
        let mut command = bench.isascope();
        command.args(arguments.split(' '));
        (format!("isascope {arguments}"), command)
    };
    fs::write(bench.scratch().join("gemm.s"), assembly(&mut random))?;
    bench.compare_stand_in("gemm.s", "kgraph -d gemm.s", &[])?;
    fs::write(bench.scratch().join("passes.log"), log(&mut random))?;
    bench.compare_stand_in("passes.log", "kgraph -d -o pass passes.log", &[])?;

    for operations in [150, 1000] {
        let input = format!("kernel{operations}.dot");
        fs::write(
            bench.scratch().join(&input),
            KernelGraph::new(&mut random, operations).dot("kernel"),
        )?;
        for format in ["svg", "pdf"] {
            let mut dot = Command::new("dot");
            dot.args([&format!("-T{format}"), &input]);
            let ours = isascope(&format!("graph --format {format} {input}"));
            bench.compare(&input, [(format!("dot -T{format} {input}"), dot), ours])?;
        }
    }
    Ok(())
}

/// 60,000 instructions and a graph of 5,000 operations and dimensions: about 5 MB.
fn assembly(random: &mut Rng) -> String {
    let mut text = String::new();
    for index in 0..60_000 {
        let [to, from] = [random.u8(..), random.u8(..)];
        text += &format!("v_add_u32 v{to}, v{from}, v{to} // offset of element {index}\n");
    }
    let graph = KernelGraph::new(random, 5000);
    text += ".amdgpu_metadata\n---\namdhsa.kernels:\n  - .name: gemm\n    .kernel_graph:\n";
    for (name, part) in [("control", &graph.control), ("coordinates", &graph.coordinates)] {
        text += &format!("      {name}:\n{}", part.yaml());
    }
    text + &format!("    .kernel_graph_dot: {:?}\n...\n.end_amdgpu_metadata\n", graph.dot("gemm"))
}

/// 30 graphs of 3,000 operations and dimensions, with 160 edits from each to the next: about 14 MB.
fn log(random: &mut Rng) -> String {
    let mut graph = KernelGraph::new(random, 3000);
    let entry = |pass| {
        graph.coordinates.edit(random, 40);
        graph.control.edit(random, 40);
        format!("[rr/debug] transform {pass}, post: {}\n", graph.dot(&format!("transform {pass}")))
    };
    (0..30).map(entry).collect()
}

struct KernelGraph {
    coordinates: Hypergraph,
    control: Hypergraph,
}

impl KernelGraph {
    fn new(random: &mut Rng, nodes: usize) -> Self {
        // Only dimensions are joined from two sources.
        let [coordinates, control] = [0.25, 0.0].map(|join_rate| {
            let mut graph = Hypergraph { elements: BTreeMap::new(), join_rate };
            graph.grow(random, nodes / 2);
            graph
        });
        Self { coordinates, control }
    }

    fn dot(&self, title: &str) -> String {
        let (coordinates, control) = (self.coordinates.dot("coord"), self.control.dot("cntrl"));
        format!(
            "digraph {{\nlabel=\"{title}\";\n{coordinates}subgraph clusterCF {{label = \"Control\";\n{control}}}\n}}\n"
        )
    }
}

/// Each node has an odd id, and the hyperedge that leads to it has the next.
struct Hypergraph {
    elements: BTreeMap<usize, Element>,
    join_rate: f64,
}

struct Element {
    node_kind: usize,
    edge_kind: usize,
    sources: Vec<usize>,
}

impl Hypergraph {
    fn grow(&mut self, random: &mut Rng, count: usize) {
        for _ in 0..count {
            let recent = Vec::from_iter(self.elements.keys().rev().take(10).copied());
            let id = recent.first().map_or(1, |last| last + 2);
            let fan_in = 1 + usize::from(random.f64() < self.join_rate);
            let (node_kind, edge_kind) =
                (random.usize(..NODE_KINDS.len()), random.usize(..EDGE_KINDS.len()));
            self.elements.insert(
                id,
                Element { node_kind, edge_kind, sources: random.choose_multiple(recent, fan_in) },
            );
        }
    }

    /// Removes `count` nodes, and relabels and adds as many again.
    fn edit(&mut self, random: &mut Rng, count: usize) {
        for id in random.choose_multiple(self.elements.keys().copied(), count) {
            self.elements.remove(&id);
            self.elements
                .values_mut()
                .for_each(|element| element.sources.retain(|&source| source != id));
        }
        for element in random.choose_multiple(self.elements.values_mut(), count) {
            element.node_kind = (element.node_kind + 1) % NODE_KINDS.len();
        }
        self.grow(random, count);
    }

    fn incidence(&self) -> impl Iterator<Item = (usize, usize)> {
        self.elements.iter().flat_map(|(&id, element)| {
            element.sources.iter().map(move |&source| (source, id + 1)).chain([(id + 1, id)])
        })
    }

    fn dot(&self, prefix: &str) -> String {
        let elements = self.elements.iter().map(|(id, element)| {
            let (node, edge, next) = (NODE_KINDS[element.node_kind], EDGE_KINDS[element.edge_kind], id + 1);
            format!("\"{prefix}{id}\"[label=\"{node}({id})\"];\n\"{prefix}{next}\"[label=\"{edge}({next})\",shape=box];\n")
        });
        let edges =
            self.incidence().map(|(from, to)| format!("\"{prefix}{from}\" -> \"{prefix}{to}\"\n"));
        let ranks = self.elements.values().filter_map(|element| {
            let [left, right] = element.sources[..] else { return None };
            Some(format!("{{\nrank=same\n\"{prefix}{left}\"->\"{prefix}{right}\"[style=invis]\nrankdir=LR\n}}\n"))
        });
        elements.chain(edges).chain(ranks).collect()
    }

    fn yaml(&self) -> String {
        let mut lines = vec!["elements:".to_owned()];
        for (id, element) in &self.elements {
            lines.extend([
                format!("  - id: {id}"),
                format!("    type: Node.{}", NODE_KINDS[element.node_kind]),
            ]);
            lines.extend(["    size:", "      is-null: true"].map(str::to_owned));
            lines.extend([
                format!("  - id: {}", id + 1),
                format!("    type: Edge.{}", EDGE_KINDS[element.edge_kind]),
            ]);
        }
        lines.push("incidence:".to_owned());
        lines.extend(
            self.incidence()
                .map(|(from, to)| format!("  - {{src: {from}, dst: {to}, edgeOrder: 0}}")),
        );
        lines.iter().map(|line| format!("        {line}\n")).collect()
    }
}
