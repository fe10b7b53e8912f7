//! A depth-first search of all blocks, on which dominators and loops both build.

use isascope_model::BlockId;

use super::blocks::Blocks;

/// Numbers are places in the order of the search.
#[derive(Clone, Debug)]
pub(super) struct Search {
    /// The block with each number.
    pub(super) blocks: Vec<BlockId>,
    /// The number of each block.
    pub(super) numbers: Vec<u32>,
    /// By number: that of the parent, or for the root of a tree its own.
    pub(super) parents: Vec<u32>,
    /// By number: the first number after its descendants.
    pub(super) ends: Vec<u32>,
}

impl Search {
    /// Starts at the entries, and then at whatever they did not reach.
    pub(super) fn new(graph: &Blocks) -> Self {
        let count = graph.len();
        let mut search = Self {
            blocks: Vec::with_capacity(count),
            numbers: vec![u32::MAX; count],
            parents: Vec::with_capacity(count),
            ends: vec![0; count],
        };
        let mut path = Vec::new();
        for root in graph.entries().iter().copied().chain(graph.iter()) {
            let mut next = Some(root);
            loop {
                if let Some(block) = next.filter(|&it| search.numbers[it] == u32::MAX) {
                    let number = search.blocks.len() as u32;
                    search.numbers[block] = number;
                    search.blocks.push(block);
                    search.parents.push(path.last().map_or(number, |(parent, _)| *parent));
                    path.push((number, graph.successors(block).iter()));
                }
                let Some((number, successors)) = path.last_mut() else { break };
                next = successors.next().copied();
                if next.is_none() {
                    search.ends[*number as usize] = search.blocks.len() as u32;
                    path.pop();
                }
            }
        }
        search
    }

    /// The numbers of the predecessors of the block with a number.
    pub(super) fn predecessors(&self, graph: &Blocks, number: u32) -> impl Iterator<Item = u32> {
        graph.predecessors(self.blocks[number as usize]).iter().map(|&block| self.numbers[block])
    }

    /// Whether the second number is the first or one of its descendants.
    pub(super) fn is_under(&self, ancestor: u32, number: u32) -> bool {
        (ancestor..self.ends[ancestor as usize]).contains(&number)
    }

    /// By number, that of the root of its tree.
    pub(super) fn roots(&self) -> Vec<u32> {
        let mut roots = self.parents.clone();
        for number in 0..roots.len() {
            roots[number] = roots[roots[number] as usize];
        }
        roots
    }
}
