//! Nodes, edges and subgraphs. Each has all of its attributes itself: there are no defaults and no inheritance.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::Attributes;

/// A node of one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) usize);

/// A subgraph of one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SubgraphId(pub(crate) usize);

/// How a node or an edge differs from the graph before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    /// The graph before did not have it.
    Added,
    /// Only the graph before has it.
    Removed,
    /// Its attributes differ, or a node is in another cluster.
    Changed,
}

impl Change {
    /// Every kind of change.
    pub const ALL: [Self; 3] = [Self::Added, Self::Removed, Self::Changed];

    /// The word for it.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node<'text> {
    /// Its attributes.
    pub attributes: Attributes<'text>,
    /// What a comparison found.
    pub change: Option<Change>,
    /// The attributes that a changed node had before.
    pub before: Option<Attributes<'text>>,
    /// How many edges into it were cut off.
    pub cut_in: usize,
    /// How many edges out of it were cut off.
    pub cut_out: usize,
}

/// An edge. Its ports are the attributes `tailport` and `headport`.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge<'text> {
    /// Where it starts.
    pub tail: NodeId,
    /// Where it ends.
    pub head: NodeId,
    /// Its attributes.
    pub attributes: Attributes<'text>,
    /// What a comparison found.
    pub change: Option<Change>,
}

/// A set of nodes that are boxed or ranked together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subgraph<'text> {
    /// Its name. One that starts with `cluster` makes it a box.
    pub name: Option<Cow<'text, str>>,
    /// Its attributes.
    pub attributes: Attributes<'text>,
    pub(crate) parent: Option<SubgraphId>,
    /// Those of the subgraphs within it too.
    pub(crate) nodes: IndexSet<NodeId, FxBuildHasher>,
}

impl Subgraph<'_> {
    fn is_cluster(&self) -> bool {
        let prefix = self.name.as_deref().and_then(|name| name.get(.."cluster".len()));
        prefix.is_some_and(|prefix| prefix.eq_ignore_ascii_case("cluster"))
            || self.attributes.text("cluster") == "true"
    }
}

/// A graph, which may borrow from the text that it was read from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph<'text> {
    /// Its name.
    pub name: Option<Cow<'text, str>>,
    /// Whether its edges have a direction.
    pub is_directed: bool,
    /// Its own attributes.
    pub attributes: Attributes<'text>,
    pub(crate) nodes: IndexMap<Cow<'text, str>, Node<'text>, FxBuildHasher>,
    pub(crate) edges: Vec<Edge<'text>>,
    /// A parent comes before its children.
    pub(crate) subgraphs: Vec<Subgraph<'text>>,
}

impl<'text> Graph<'text> {
    /// An empty directed graph.
    pub fn directed() -> Self {
        Self { is_directed: true, ..Self::default() }
    }

    /// The node with this name, which is added if it is new.
    pub fn add_node(&mut self, name: impl Into<Cow<'text, str>>) -> NodeId {
        let entry = self.nodes.entry(name.into());
        let id = NodeId(entry.index());
        entry.or_default();
        id
    }

    /// Adds an edge, even if there is one between these nodes already.
    pub fn add_edge(&mut self, tail: NodeId, head: NodeId) -> &mut Edge<'text> {
        self.edges.push_mut(Edge { tail, head, attributes: Attributes::default(), change: None })
    }

    /// Adds an empty subgraph, at the top or within another.
    pub fn add_subgraph(
        &mut self,
        name: Option<Cow<'text, str>>,
        parent: Option<SubgraphId>,
    ) -> SubgraphId {
        self.subgraphs.push(Subgraph { name, parent, ..Subgraph::default() });
        SubgraphId(self.subgraphs.len() - 1)
    }

    /// Puts a node into a subgraph, and so into those around it.
    pub fn place(&mut self, node: NodeId, subgraph: SubgraphId) {
        let mut next = Some(subgraph);
        while let Some(subgraph) = next
            && self[subgraph].nodes.insert(node)
        {
            next = self[subgraph].parent;
        }
    }

    /// The node with this name.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes.get_index_of(name).map(NodeId)
    }

    /// A node's name.
    pub fn name_of(&self, node: NodeId) -> &str {
        self.nodes.get_index(node.0).expect("the node is one of this graph").0
    }

    /// A node's label, which is its name unless it has another.
    pub fn label_of(&self, node: NodeId) -> &str {
        let label = self[node].attributes.get("label").filter(|label| label.text != r"\N");
        label.map_or_else(|| self.name_of(node), |label| &label.text)
    }

    /// The nodes, in the order in which they were added.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = (NodeId, &Node<'text>)> {
        self.nodes.values().enumerate().map(|(index, node)| (NodeId(index), node))
    }

    /// The edges, in the order in which they were added.
    pub fn edges(&self) -> &[Edge<'text>] {
        &self.edges
    }

    pub(crate) fn subgraphs(&self) -> impl Iterator<Item = (SubgraphId, &Subgraph<'text>)> {
        self.subgraphs.iter().enumerate().map(|(index, subgraph)| (SubgraphId(index), subgraph))
    }

    /// The ends of an edge, in an order that is the same for all edges that lead the same way.
    pub(crate) fn ends(&self, tail: NodeId, head: NodeId) -> (NodeId, NodeId) {
        if self.is_directed || tail < head { (tail, head) } else { (head, tail) }
    }

    /// The name of the innermost cluster of each node, in the order of [`nodes`](Self::nodes).
    pub fn cluster_names(&self) -> Vec<Option<&str>> {
        self.clusters().into_iter().map(|cluster| self[cluster?].name.as_deref()).collect()
    }

    pub(crate) fn clusters(&self) -> Vec<Option<SubgraphId>> {
        let mut clusters = vec![None; self.nodes.len()];
        for (id, subgraph) in self.subgraphs().filter(|(_, subgraph)| subgraph.is_cluster()) {
            subgraph.nodes.iter().for_each(|node| clusters[node.0] = Some(id));
        }
        clusters
    }

    /// How many nodes and how many edges have this change.
    pub fn count(&self, change: Change) -> (usize, usize) {
        let nodes = self.nodes.values().filter(|node| node.change == Some(change));
        (nodes.count(), self.edges.iter().filter(|edge| edge.change == Some(change)).count())
    }
}

impl<'text> Index<NodeId> for Graph<'text> {
    type Output = Node<'text>;

    fn index(&self, node: NodeId) -> &Node<'text> {
        &self.nodes[node.0]
    }
}

impl IndexMut<NodeId> for Graph<'_> {
    fn index_mut(&mut self, node: NodeId) -> &mut Self::Output {
        &mut self.nodes[node.0]
    }
}

impl<'text> Index<SubgraphId> for Graph<'text> {
    type Output = Subgraph<'text>;

    fn index(&self, subgraph: SubgraphId) -> &Subgraph<'text> {
        &self.subgraphs[subgraph.0]
    }
}

impl IndexMut<SubgraphId> for Graph<'_> {
    fn index_mut(&mut self, subgraph: SubgraphId) -> &mut Self::Output {
        &mut self.subgraphs[subgraph.0]
    }
}
