//! The loop-carried chain: the cycle of dependences that takes the most time for each iteration.

use isascope_model::{Code, InstId, Register, RegisterFile};

use super::costs::Costs;
use crate::register_map::RegisterMap;

/// After so many iterations, each instruction waits for what it will always wait for.
const ROUNDS: usize = 3;

/// Instructions of which each needs the result of the one before, and the first that of the last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chain {
    /// Each with its latency.
    pub links: Vec<(InstId, f64)>,
    /// Their sum, over the iterations that the chain spans.
    pub cycles: f64,
}

/// `path` has the instructions of one iteration, in order.
pub(super) fn longest(code: &Code, costs: &Costs, path: &[InstId]) -> Option<Chain> {
    // The two ends of a range stand for all of it, as accumulators are hundreds of registers.
    let ends = |it: isascope_model::Access| {
        [it.first, it.first + it.count.max(1) - 1].map(|number| Register { file: it.file, number })
    };
    let mut writers = RegisterMap::default();
    let note = |writers: &mut RegisterMap<u32>, at: u32| {
        code.effects.at(path[at as usize]).writes().for_each(|it| writers.set(it, at));
    };
    (0..path.len() as u32).for_each(|at| note(&mut writers, at));
    let mut edges = Vec::with_capacity(3 * path.len());
    for (&index, at) in path.iter().zip(0..) {
        for read in code.effects.at(index).reads().filter(|it| it.file != RegisterFile::Exec) {
            let [first, last] = ends(read).map(|it| writers.get(it));
            edges.extend(first.map(|it| (at as usize, it as usize)));
            edges.extend(last.filter(|_| last != first).map(|it| (at as usize, it as usize)));
        }
        note(&mut writers, at);
    }
    let latencies = Vec::from_iter(path.iter().map(|&it| costs.latency(code, it)));
    let (mut done, mut critical) = (latencies.clone(), vec![None; path.len()]);
    for sources in (0..ROUNDS).flat_map(|_| edges.chunk_by(|a, b| a.0 == b.0)) {
        let (at, latest) = *sources.iter().max_by(|a, b| done[a.1].total_cmp(&done[b.1]))?;
        (done[at], critical[at]) = (done[latest] + latencies[at], Some(latest));
    }

    // Each instruction has one critical source, so a walk along those ends or runs into a cycle.
    let (mut walk_of, mut longest) = (vec![usize::MAX; path.len()], None::<Chain>);
    for start in 0..path.len() {
        let mut next = Some(start);
        while let Some(at) = next.filter(|&it| walk_of[it] == usize::MAX) {
            (walk_of[at], next) = (start, critical[at]);
        }
        let Some(first) = next.filter(|&it| walk_of[it] == start) else { continue };
        let mut cycle = Vec::from_iter(std::iter::successors(Some(first), |&it| {
            critical[it].filter(|&it| it != first)
        }));
        let iterations = cycle.iter().filter(|&&it| critical[it] >= Some(it)).count();
        let cycles = cycle.iter().map(|&it| latencies[it]).sum::<f64>() / iterations as f64;
        if longest.as_ref().is_none_or(|it| cycles > it.cycles) {
            cycle.reverse();
            let earliest = (0..cycle.len()).min_by_key(|&it| cycle[it]).unwrap_or(0);
            cycle.rotate_left(earliest);
            longest = Some(Chain {
                links: cycle.iter().map(|&it| (path[it], latencies[it])).collect(),
                cycles,
            });
        }
    }
    longest
}
