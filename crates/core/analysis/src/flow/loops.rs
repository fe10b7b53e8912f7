//! Loop nests, after Havlak: inner loops are found first, and then stand for all their blocks.

use isascope_model::{BlockId, LoopId};

use super::blocks::Blocks;
use super::search::Search;
use crate::sets::Sets;

/// A cycle of blocks. Cycles that share their header are one loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    /// The block at which each iteration starts.
    pub header: BlockId,
    /// The loop around it.
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Its instructions, with those of inner loops.
    pub instructions: usize,
    /// Whether it can be entered elsewhere too. The header is then just the entry found first.
    pub is_irreducible: bool,
}

/// The loops in order of their headers, and each block's innermost one.
pub(super) fn find(
    graph: &Blocks,
    search: &Search,
    is_reachable: &[bool],
) -> (Vec<Loop>, Vec<Option<LoopId>>) {
    let count = graph.len();
    // The outermost loops so far. A header has the least number in its loop, and so is the root.
    let mut outermost = Sets::new(count as u32);
    // By number: the header of the loop that took it in, and for a header whether it is irreducible.
    let (mut owners, mut headers) = (vec![None; count], vec![None; count]);
    // By number: the edges that enter its loop from the side, which an outer loop has to follow.
    let mut side_entries: Vec<Vec<u32>> = vec![Vec::new(); count];
    let runs = |number: &u32| is_reachable[search.blocks[*number as usize].as_usize()];
    for header in (0..count as u32).rev().filter(runs) {
        let is_inside = |number: &u32| search.is_under(header, *number);
        let mut stack = Vec::from_iter(search.predecessors(graph, header).filter(is_inside));
        if stack.is_empty() {
            continue;
        }
        let mut from_outside = Vec::new();
        while let Some(number) = stack.pop().map(|number| outermost.root(number)) {
            if !is_inside(&number) {
                from_outside.push(number);
            } else if number != header {
                outermost.unite(header, number);
                owners[number as usize] = Some(header);
                stack.extend(search.predecessors(graph, number).filter(runs));
                stack.append(&mut side_entries[number as usize]);
            }
        }
        from_outside.sort_unstable();
        from_outside.dedup();
        headers[header as usize] = Some(!from_outside.is_empty());
        side_entries[header as usize] = from_outside;
    }
    nest(graph, search, &owners, &headers)
}

fn nest(
    graph: &Blocks,
    search: &Search,
    owners: &[Option<u32>],
    headers: &[Option<bool>],
) -> (Vec<Loop>, Vec<Option<LoopId>>) {
    let (mut loops, mut innermost) = (Vec::new(), vec![None; graph.len()]);
    for (header, &number) in graph.iter().zip(&search.numbers) {
        if let Some(is_irreducible) = headers[number as usize] {
            innermost[header] = Some(LoopId::new(loops.len()));
            loops.push(Loop { header, parent: None, depth: 1, instructions: 0, is_irreducible });
        }
    }
    // In the order of the search, a header comes before all that its loop has.
    for (&block, owner) in search.blocks.iter().zip(owners) {
        let around = owner.and_then(|owner| innermost[search.blocks[owner as usize]]);
        match (innermost[block], around) {
            (Some(own), Some(parent)) => {
                let depth = loops[parent].depth + 1;
                let own = &mut loops[own];
                (own.parent, own.depth) = (Some(parent), depth);
            }
            (None, _) => innermost[block] = around,
            (Some(_), None) => {}
        }
    }
    for &block in search.blocks.iter().rev() {
        let Some(own) = innermost[block].map(|own| &mut loops[own]) else { continue };
        own.instructions += graph.instructions(block).len();
        if let Loop { parent: Some(parent), instructions, header, .. } = *own
            && header == block
        {
            loops[parent].instructions += instructions;
        }
    }
    (loops, innermost)
}
