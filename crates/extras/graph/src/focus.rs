//! The part of a graph that is near some of its nodes.

use crate::{Edge, Graph, NodeId};

impl Graph<'_> {
    /// The node with this name, or else all whose label has this text in it.
    pub fn search(&self, text: &str) -> Vec<NodeId> {
        let by_label = || {
            self.nodes().map(|(id, _)| id).filter(|&id| self.label_of(id).contains(text)).collect()
        };
        self.find(text).map_or_else(by_label, |node| vec![node])
    }

    /// The nodes that have a change, and the ends of the edges that have one.
    pub fn changed_nodes(&self) -> Vec<NodeId> {
        let nodes = self.nodes().filter(|(_, node)| node.change.is_some()).map(|(id, _)| id);
        let edges = self.edges.iter().filter(|edge| edge.change.is_some());
        nodes.chain(edges.flat_map(|edge| [edge.tail, edge.head])).collect()
    }

    /// The nodes within `depth` visible edges of `centres`, in either direction, and the edges between them.
    /// Each node counts the edges that it lost.
    pub fn around(&self, centres: &[NodeId], depth: usize) -> Self {
        let is_near = self.near(centres, depth);
        let mut part = Self {
            name: self.name.clone(),
            is_directed: self.is_directed,
            attributes: self.attributes.clone(),
            ..Self::default()
        };
        let places =
            Vec::from_iter(self.nodes.iter().zip(is_near).map(|((name, node), is_near)| {
                is_near.then(|| NodeId(part.nodes.insert_full(name.clone(), node.clone()).0))
            }));
        for edge in &self.edges {
            match (places[edge.tail.0], places[edge.head.0]) {
                (Some(tail), Some(head)) => part.edges.push(Edge { tail, head, ..edge.clone() }),
                _ if edge.attributes.is_invisible() => {}
                (Some(tail), None) => part[tail].cut_out += 1,
                (None, Some(head)) => part[head].cut_in += 1,
                (None, None) => {}
            }
        }
        for subgraph in &self.subgraphs {
            let copy = part.add_subgraph(subgraph.name.clone(), subgraph.parent);
            part[copy].attributes = subgraph.attributes.clone();
            part[copy].nodes.extend(subgraph.nodes.iter().filter_map(|node| places[node.0]));
        }
        part
    }

    fn near(&self, centres: &[NodeId], depth: usize) -> Vec<bool> {
        let mut neighbours = vec![Vec::new(); self.nodes.len()];
        for edge in self.edges.iter().filter(|edge| !edge.attributes.is_invisible()) {
            neighbours[edge.tail.0].push(edge.head);
            neighbours[edge.head.0].push(edge.tail);
        }
        let mut is_near = vec![false; self.nodes.len()];
        let mut ring = centres.to_vec();
        for _ in 0..=depth.min(self.nodes.len()) {
            ring.retain(|node| !std::mem::replace(&mut is_near[node.0], true));
            ring = ring.iter().flat_map(|node| &neighbours[node.0]).copied().collect();
        }
        is_near
    }
}

#[cfg(test)]
mod tests {
    use crate::dot::parse;

    #[test]
    fn keeps_the_neighbourhood_and_counts_the_cuts() {
        let graph =
            parse("digraph { a -> b -> c -> d -> {e f}; c -> g [style=invis]; b -> d }").unwrap();
        let part = graph.around(&graph.search("c"), 1);
        let nodes = Vec::from_iter(
            part.nodes().map(|(id, node)| (part.name_of(id), node.cut_in, node.cut_out)),
        );
        assert_eq!(nodes, [("b", 1, 0), ("c", 0, 0), ("d", 0, 2)]);
        assert_eq!(part.edges().len(), 3);
        assert_eq!(graph.around(&graph.search("c"), usize::MAX).nodes().len(), 6);
    }
}
