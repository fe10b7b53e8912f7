//! Where each of the MIR's blocks leads, against our graph.

use std::collections::BTreeSet;

use isascope_analysis::ControlFlow;

use super::mir::Function;
use super::subject::Subject;
use super::tally::Tally;

const TOPIC: &str = "Successors, against MIR";

pub fn compare(function: &Function, subject: &Subject, tally: &mut Tally) {
    let (blocks, code) = (ControlFlow::new(&subject.code.flow).blocks, &subject.code);
    let past_padding = |start: usize| {
        (start..code.len()).find(|&at| !code.text(at).starts_with("s_nop")).unwrap_or(start)
    };
    let next = |index: usize| {
        let block = blocks.block_at(index);
        match index + 1 == blocks.instructions(block).end {
            true => Vec::from_iter(
                blocks.successors(block).iter().map(|&to| blocks.instructions(to).start),
            ),
            false => vec![index + 1],
        }
    };
    for block in &function.blocks {
        let own = &function.instructions[block.instructions.clone()];
        let real = Vec::from_iter(own.iter().filter(|it| it.is_real()).map(|it| it.index));
        let (Some(&first), Some(&last)) = (real.first(), real.last()) else { continue };
        let exits = (first..=last).flat_map(next).filter(|to| !(first + 1..=last).contains(to));
        let ours = BTreeSet::from_iter(exits.map(past_padding));
        let starts = block.successors.iter().filter_map(|&to| function.start(to));
        let theirs = BTreeSet::from_iter(starts.map(past_padding));
        let verdict = match ours == theirs {
            true => Ok("blocks that agree"),
            false if theirs.is_empty() && code.text(last).starts_with("s_trap") => {
                Ok("only we: the instruction after a trap")
            }
            false => Err("blocks that differ"),
        };
        tally.note(TOPIC, verdict, || format!("{} {ours:?} {theirs:?}", subject.place(last)));
    }
}
