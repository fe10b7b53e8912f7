//! What changed from one graph to another. Nodes pair by name, and edges by the names of their ends, so the order of
//! the statements makes no difference.

use rustc_hash::FxHashMap;

use crate::{Change, Edge, Graph, Node, NodeId};

impl<'text> Graph<'text> {
    /// This graph with each change since `old` noted, and with what only `old` has put back as removed.
    ///
    /// Invisible edges only steer the layout, so they are never a change.
    pub fn compared_with(mut self, old: &Graph<'text>) -> Self {
        self.compare_nodes(old);
        let places = self.restore_nodes(old);
        self.compare_edges(old, &places);
        self
    }

    fn compare_nodes(&mut self, old: &Graph<'text>) {
        let (clusters, old_clusters) = (self.cluster_names(), old.cluster_names());
        let differences = self.nodes().filter_map(|(id, node)| {
            let Some(was) = old.find(self.name_of(id)) else {
                return Some((id, Change::Added, None));
            };
            let differs =
                old[was].attributes != node.attributes || old_clusters[was.0] != clusters[id.0];
            differs.then(|| (id, Change::Changed, Some(old[was].attributes.clone())))
        });
        for (id, change, before) in Vec::from_iter(differences) {
            (self[id].change, self[id].before) = (Some(change), before);
        }
    }

    /// Adds the removed nodes, each to its cluster if that is still there. Returns where all of `old`'s nodes are.
    fn restore_nodes(&mut self, old: &Graph<'text>) -> Vec<NodeId> {
        let named = self.subgraphs().filter_map(|(id, it)| Some((it.name.clone()?, id)));
        let subgraphs = FxHashMap::from_iter(named);
        let places = old.nodes.iter().zip(old.cluster_names()).map(|((name, node), cluster)| {
            self.find(name).unwrap_or_else(|| {
                let id = self.add_node(name.clone());
                self[id] = Node { change: Some(Change::Removed), ..node.clone() };
                if let Some(&cluster) = cluster.and_then(|name| subgraphs.get(name)) {
                    self.place(id, cluster);
                }
                id
            })
        });
        places.collect()
    }

    fn compare_edges(&mut self, old: &Graph<'text>, places: &[NodeId]) {
        let ends = |tail, head| self.ends(tail, head);
        let old_ends = |edge: &Edge<'_>| ends(places[edge.tail.0], places[edge.head.0]);
        let mut new = visible(&self.edges, |edge| ends(edge.tail, edge.head));
        let mut gone = visible(&old.edges, old_ends);

        // Of several edges between two nodes, the equal ones pair first.
        pair_off(&mut new, &mut gone, |(ends, _, edge)| (ends, &edge.attributes));
        let changed = pair_off(&mut new, &mut gone, |(ends, ..)| ends);
        let added = Vec::from_iter(new.iter().map(|&(_, index, _)| index));
        gone.sort_unstable_by_key(|&(_, index, _)| index);
        let removed = Vec::from_iter(gone.iter().map(|&(_, _, edge)| Edge {
            tail: places[edge.tail.0],
            head: places[edge.head.0],
            attributes: edge.attributes.clone(),
            change: Some(Change::Removed),
        }));

        changed.into_iter().for_each(|index| self.edges[index].change = Some(Change::Changed));
        added.into_iter().for_each(|index| self.edges[index].change = Some(Change::Added));
        self.edges.extend(removed);
    }
}

/// An edge's ends, its index and itself.
type Candidate<'graph, 'text> = ((NodeId, NodeId), usize, &'graph Edge<'text>);

fn visible<'graph, 'text>(
    edges: &'graph [Edge<'text>],
    ends: impl Fn(&Edge<'_>) -> (NodeId, NodeId),
) -> Vec<Candidate<'graph, 'text>> {
    let edges = edges.iter().enumerate().filter(|(_, edge)| !edge.attributes.is_invisible());
    edges.map(|(index, edge)| (ends(edge), index, edge)).collect()
}

/// Takes pairs with equal keys out of both lists. Returns the indexes of the edges that left `new`.
fn pair_off<'graph, 'text, Key: Ord>(
    new: &mut Vec<Candidate<'graph, 'text>>,
    old: &mut Vec<Candidate<'graph, 'text>>,
    key: impl Fn(Candidate<'graph, 'text>) -> Key,
) -> Vec<usize> {
    new.sort_by_key(|&edge| key(edge));
    old.sort_by_key(|&edge| key(edge));
    let mut candidates = std::mem::take(old).into_iter().peekable();
    let mut paired = Vec::new();
    new.retain(|&edge| {
        old.extend(std::iter::from_fn(|| candidates.next_if(|&other| key(other) < key(edge))));
        let partner = candidates.next_if(|&other| key(other) == key(edge));
        paired.extend(partner.map(|_| edge.1));
        partner.is_none()
    });
    old.extend(candidates);
    paired
}

#[cfg(test)]
mod tests {
    use crate::dot::parse;

    fn changes(old: &str, new: &str) -> Vec<String> {
        let graph = parse(new).unwrap().compared_with(&parse(old).unwrap());
        let nodes = graph.nodes().filter_map(|(id, node)| {
            Some(format!("{} {}", node.change?.name(), graph.name_of(id)))
        });
        let edges = graph.edges().iter().filter_map(|edge| {
            Some(format!(
                "{} {}>{}",
                edge.change?.name(),
                graph.name_of(edge.tail),
                graph.name_of(edge.head)
            ))
        });
        nodes.chain(edges).collect()
    }

    #[test]
    fn spelling_and_order_are_no_change() {
        let old = "digraph { a [shape=box, label=x]; b [shape=box]; a -> b -> c }";
        let new = r#"digraph { c; node [shape="box"]; b -> c; "a" [label=x]; a -> b; a -> c [style=invis] }"#;
        assert_eq!(changes(old, new), [""; 0]);
        assert_eq!(changes("graph { a -- b }", "graph { b -- a }"), [""; 0]);
    }

    #[test]
    fn finds_each_kind_of_change() {
        let old = "digraph { a -> b -> c; subgraph cluster_1 { e } }";
        let new = "digraph { a [label=A]; a -> b [color=red]; b -> d; e }";
        let expected = [
            "changed a",
            "added d",
            "changed e",
            "removed c",
            "changed a>b",
            "added b>d",
            "removed b>c",
        ];
        assert_eq!(changes(old, new), expected);
    }

    #[test]
    fn equal_parallel_edges_pair_first() {
        let old = "digraph { a -> b [label=1]; a -> b [label=2]; a -> b [label=2] }";
        assert_eq!(changes(old, "digraph { a -> b [label=2]; a -> b [label=1] }"), ["removed a>b"]);
    }
}
