//! Blocks, dominators and loops, against their definitions.

use std::collections::BTreeSet;

use isascope_analysis::{Blocks, ControlFlow};
use isascope_model::BlockId;

use crate::program::{Features, Program};

type Set = BTreeSet<BlockId>;

/// The programs with calls have several functions.
fn graphs() -> impl Iterator<Item = (String, Program, ControlFlow)> {
    (0..1500).map(|seed| {
        let program =
            Program::random(seed, Features { calls: seed % 3 == 0, ..Features::default() });
        let graph = ControlFlow::new(&program.flow);
        (format!("seed {seed}"), program, graph)
    })
}

fn entries(program: &Program, blocks: &Blocks) -> Set {
    program.calls().map(|(_, entry)| blocks.block_at(entry)).chain([BlockId(0)]).collect()
}

/// The blocks that a depth-first search finds without leaving `allowed`, in its order.
fn search(
    blocks: &Blocks,
    starts: impl IntoIterator<Item = BlockId>,
    allowed: &Set,
) -> Vec<BlockId> {
    let (mut found, mut stack) = (Vec::new(), Vec::from_iter(starts));
    stack.reverse();
    while let Some(block) = stack.pop() {
        if allowed.contains(&block) && !found.contains(&block) {
            found.push(block);
            stack.extend(blocks.successors(block).iter().rev());
        }
    }
    found
}

#[test]
fn blocks_have_the_edges_of_their_instructions() {
    for (seed, program, ControlFlow { blocks, .. }) in graphs() {
        for block in blocks.iter() {
            let range = blocks.instructions(block);
            for index in range.start..range.end - 1 {
                assert_eq!(program.next(index), [index + 1], "{seed}\n{program}");
            }
            let starts = blocks.successors(block).iter().map(|&it| blocks.instructions(it).start);
            let expected = BTreeSet::from_iter(program.next(range.end - 1));
            assert_eq!(Vec::from_iter(starts), Vec::from_iter(expected), "{seed}\n{program}");
            let leads_here = |&from: &BlockId| blocks.successors(from).contains(&block);
            let expected = Vec::from_iter(blocks.iter().filter(leads_here));
            assert_eq!(blocks.predecessors(block), expected, "{seed}\n{program}");
        }
    }
}

#[test]
fn a_dominator_is_the_nearest_block_that_no_path_avoids() {
    for (seed, program, graph) in graphs() {
        let (blocks, all) = (&graph.blocks, Set::from_iter(graph.blocks.iter()));
        let reached =
            |allowed: &Set| Set::from_iter(search(blocks, entries(&program, blocks), allowed));
        let cut_off =
            Vec::from_iter(all.iter().map(|&it| &reached(&all) - &reached(&(&all - &[it].into()))));
        for block in reached(&all) {
            let dominators =
                all.iter().copied().filter(|&it| it != block && cut_off[it].contains(&block));
            let nearest = dominators.min_by_key(|&it| cut_off[it].len());
            assert_eq!(graph.dominator(block), nearest, "{seed}, block {block}\n{program}");
            assert!(graph.is_reachable(block), "{seed}, block {block}\n{program}");
        }
        if program
            .flow
            .transfers
            .iter()
            .all(|it| it.destination != isascope_model::Destination::Return)
        {
            let reachable = all.iter().copied().filter(|&block| graph.is_reachable(block));
            assert_eq!(Set::from_iter(reachable), reached(&all), "{seed}\n{program}");
        }
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Nest {
    header: BlockId,
    depth: u32,
    members: Set,
    instructions: usize,
    is_irreducible: bool,
}

/// A loop is a largest set of blocks that all reach one another. Its header is the first that the
/// search finds, and its inner loops are the loops of the rest.
fn add_loops(
    graph: &ControlFlow,
    order: &[BlockId],
    mut left: Set,
    depth: u32,
    all: &mut Vec<Nest>,
) {
    let blocks = &graph.blocks;
    for &header in order {
        let after =
            |block: BlockId| search(blocks, blocks.successors(block).iter().copied(), &left);
        let members =
            Set::from_iter(after(header).into_iter().filter(|&it| after(it).contains(&header)));
        if members.contains(&header) {
            let inner = &members - &[header].into();
            let mut sources = inner.iter().flat_map(|&it| blocks.predecessors(it)).copied();
            let is_irreducible = sources.any(|it| graph.is_reachable(it) && !members.contains(&it));
            let instructions = members.iter().map(|&it| blocks.instructions(it).len()).sum();
            add_loops(graph, order, inner, depth + 1, all);
            left = &left - &members;
            all.push(Nest { header, depth, members, instructions, is_irreducible });
        }
    }
}

#[test]
fn loops_are_the_nested_cycles() {
    let (mut deepest, mut irreducible) = (0, 0);
    for (seed, program, graph) in graphs() {
        let (blocks, all) = (&graph.blocks, graph.blocks.iter());
        let order = search(
            blocks,
            entries(&program, blocks).into_iter().chain(all.clone()),
            &all.clone().collect(),
        );
        let mut expected = Vec::new();
        add_loops(
            &graph,
            &order,
            all.clone().filter(|&it| graph.is_reachable(it)).collect(),
            1,
            &mut expected,
        );
        expected.sort();

        let around =
            |block| std::iter::successors(graph.loop_of(block), |&it| graph.loops[it].parent);
        let found = Vec::from_iter(graph.loops.iter().enumerate().map(|(at, own)| Nest {
            header: own.header,
            depth: own.depth,
            members:
                all.clone().filter(|&block| around(block).any(|it| it.as_usize() == at)).collect(),
            instructions: own.instructions,
            is_irreducible: own.is_irreducible,
        }));
        assert_eq!(found, expected, "{seed}\n{program}");
        for block in all {
            let depth = expected.iter().filter(|nest| nest.members.contains(&block)).count();
            assert_eq!(graph.depth_at(blocks.instructions(block).start) as usize, depth, "{seed}");
            deepest = deepest.max(depth);
        }
        irreducible += expected.iter().filter(|nest| nest.is_irreducible).count();
    }
    assert!(
        deepest >= 4 && irreducible >= 100,
        "the graphs are too tame: {deepest}, {irreducible}"
    );
}
