//! Immediate dominators, by the algorithm of Lengauer and Tarjan.
//!
//! The usual iterative one is quadratic where many branches leave for the same exit.

use isascope_model::BlockId;

use super::blocks::Blocks;
use super::search::Search;

const NONE: u32 = u32::MAX;

/// The linked part of the search tree, with paths that shorten as they are walked.
struct Forest {
    ancestors: Vec<u32>,
    /// The number with the least semidominator on the way to its ancestor.
    best: Vec<u32>,
    semidominators: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    fn evaluate(&mut self, number: u32) -> usize {
        let mut at = number as usize;
        while self.ancestors.get(self.ancestors[at] as usize).is_some_and(|&above| above != NONE) {
            self.path.push(at);
            at = self.ancestors[at] as usize;
        }
        while let Some(below) = self.path.pop() {
            let semidominator = |at: usize| self.semidominators[self.best[at] as usize];
            if semidominator(at) < semidominator(below) {
                self.best[below] = self.best[at];
            }
            self.ancestors[below] = self.ancestors[at];
            at = below;
        }
        self.best[number as usize] as usize
    }
}

/// For each block. Edges from code that its function's start does not reach are left out.
pub(super) fn immediate(graph: &Blocks, search: &Search) -> Vec<Option<BlockId>> {
    let (count, roots) = (graph.len(), search.roots());
    let identity = Vec::from_iter(0..count as u32);
    let mut forest = Forest {
        ancestors: vec![NONE; count],
        best: identity.clone(),
        semidominators: identity,
        path: Vec::new(),
    };
    let mut dominators = vec![NONE; count];
    // For each number, a linked list of those that have it for their semidominator.
    let (mut first_waiting, mut next_waiting) = (vec![NONE; count], vec![NONE; count]);
    for number in (0..count).rev().filter(|&number| roots[number] as usize != number) {
        for from in search.predecessors(graph, number as u32) {
            if roots[from as usize] == roots[number] {
                let best = forest.evaluate(from);
                let least = forest.semidominators[number].min(forest.semidominators[best]);
                forest.semidominators[number] = least;
            }
        }
        let first = &mut first_waiting[forest.semidominators[number] as usize];
        next_waiting[number] = std::mem::replace(first, number as u32);
        let parent = search.parents[number];
        forest.ancestors[number] = parent;
        let mut waiting = std::mem::replace(&mut first_waiting[parent as usize], NONE);
        while waiting != NONE {
            let (best, at) = (forest.evaluate(waiting), waiting as usize);
            let is_higher = forest.semidominators[best] < forest.semidominators[at];
            dominators[at] = if is_higher { best as u32 } else { parent };
            waiting = next_waiting[at];
        }
    }
    for number in 0..count {
        if ![NONE, forest.semidominators[number]].contains(&dominators[number]) {
            dominators[number] = dominators[dominators[number] as usize];
        }
    }
    let block = |&number: &u32| search.blocks.get(dominators[number as usize] as usize).copied();
    search.numbers.iter().map(block).collect()
}
