//! The graphs as a JSON document.

use isascope_graph::{Attributes, Change, Edge, Graph};
use isascope_render::json;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::view::View;

/// A graph of rocRoller's, or of a DOT file. Its texts keep DOT's escapes, such as `\n`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Graph")]
pub struct GraphItem<'view> {
    /// Its position among the graphs of all the inputs, from 0.
    number: usize,
    /// Its title, such as the name of the pass that made it.
    title: &'view str,
    /// The kernel that it belongs to.
    kernel: Option<&'view str>,
    /// The file that it is in.
    file: &'view str,
    /// The line at which it starts.
    line: usize,
    /// Whether its edges have a direction.
    directed: bool,
    /// Its own attributes.
    attributes: Map<'view>,
    /// Its nodes.
    nodes: Vec<NodeItem<'view>>,
    /// Its edges.
    edges: Vec<EdgeItem<'view>>,
    /// The number of the older graph that it was compared with.
    compared_with: Option<usize>,
    /// The nodes that only the older graph has.
    removed_nodes: Option<Vec<NodeItem<'view>>>,
    /// The edges that only the older graph has.
    removed_edges: Option<Vec<EdgeItem<'view>>>,
}

/// A node of a graph.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Node")]
struct NodeItem<'view> {
    /// Its name.
    id: &'view str,
    /// The text that it shows.
    label: &'view str,
    /// The cluster that it is in.
    cluster: Option<&'view str>,
    /// Its attributes, with the defaults applied.
    attributes: Map<'view>,
    /// `added`, `removed`, `changed` or `unchanged`. It is null with no comparison.
    status: Option<&'static str>,
    /// The old attributes of a changed node.
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Map<'view>>,
    /// In a part of a graph, how many of its incoming edges are left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    cut_in: Option<usize>,
    /// The same for its outgoing edges.
    #[serde(skip_serializing_if = "Option::is_none")]
    cut_out: Option<usize>,
}

/// An edge of a graph.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Edge")]
struct EdgeItem<'view> {
    /// The name of the node that it leaves.
    from: &'view str,
    /// The name of the node that it leads to.
    to: &'view str,
    /// Its attributes, with any ports as `tailport` and `headport`.
    attributes: Map<'view>,
    /// `added`, `removed`, `changed` or `unchanged`. It is null with no comparison.
    status: Option<&'static str>,
}

#[derive(JsonSchema)]
#[schemars(inline, with = "std::collections::BTreeMap<String, String>")]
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
