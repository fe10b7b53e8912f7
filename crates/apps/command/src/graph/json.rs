//! The graphs as a JSON document.

use isascope_graph::{Attributes, Change, Edge, Graph};
use isascope_render::json;
use serde::{Serialize, Serializer};

use super::view::View;

#[derive(Serialize)]
struct GraphItem<'view> {
    number: usize,
    title: &'view str,
    kernel: Option<&'view str>,
    file: &'view str,
    line: usize,
    directed: bool,
    attributes: Map<'view>,
    nodes: Vec<NodeItem<'view>>,
    edges: Vec<EdgeItem<'view>>,
    compared_with: Option<usize>,
    removed_nodes: Option<Vec<NodeItem<'view>>>,
    removed_edges: Option<Vec<EdgeItem<'view>>>,
}

#[derive(Serialize)]
struct NodeItem<'view> {
    id: &'view str,
    label: &'view str,
    cluster: Option<&'view str>,
    attributes: Map<'view>,
    status: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Map<'view>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut_in: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut_out: Option<usize>,
}

#[derive(Serialize)]
struct EdgeItem<'view> {
    from: &'view str,
    to: &'view str,
    attributes: Map<'view>,
    status: Option<&'static str>,
}

struct Map<'view>(&'view Attributes<'view>);

impl Serialize for Map<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, &value.text)))
    }
}

pub(super) fn document(views: &[View<'_>]) -> Vec<u8> {
    let mut out = json::start("graphs").into_bytes();
    for (index, view) in views.iter().enumerate() {
        out.extend_from_slice(if index == 0 { b"\n" } else { b",\n" });
        out.extend(json::to_vec(&item(view)));
    }
    out.extend(json::end(&[], None));
    out
}

fn item<'view>(view: &'view View<'_>) -> GraphItem<'view> {
    let graph: &Graph<'view> = &view.graph;
    let status = |change: Option<Change>| {
        view.compared_with.map(|_| change.map_or("unchanged", Change::name))
    };
    let removed = Some(Change::Removed.name());
    let nodes = graph.nodes().zip(graph.cluster_names()).map(|((id, node), cluster)| NodeItem {
        id: graph.name_of(id),
        label: graph.label_of(id),
        cluster,
        attributes: Map(&node.attributes),
        status: status(node.change),
        before: node.before.as_ref().map(Map),
        cut_in: view.is_part.then_some(node.cut_in),
        cut_out: view.is_part.then_some(node.cut_out),
    });
    let edges = graph.edges().iter().map(|Edge { tail, head, attributes, change }| EdgeItem {
        from: graph.name_of(*tail),
        to: graph.name_of(*head),
        attributes: Map(attributes),
        status: status(*change),
    });
    let (removed_nodes, nodes) = nodes.partition(|node| node.status == removed);
    let (removed_edges, edges) = edges.partition(|edge| edge.status == removed);
    GraphItem {
        number: view.number,
        title: &view.title,
        kernel: view.source.kernel.as_deref(),
        file: &view.source.file,
        line: view.source.line,
        directed: graph.is_directed,
        attributes: Map(&graph.attributes),
        nodes,
        edges,
        compared_with: view.compared_with,
        removed_nodes: view.compared_with.map(|_| removed_nodes),
        removed_edges: view.compared_with.map(|_| removed_edges),
    }
}
