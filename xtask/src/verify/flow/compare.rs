//! Holds one function's edges and live registers against `nvdisasm`'s rows.

use anyhow::{Result, ensure};
use isascope_analysis::{ControlFlow, Liveness};
use isascope_model::{Arch, Code, Destination};

use super::answer::Row;
use super::flaws::{Draft, counted};
use super::set::Set;
use super::tally::{Count, Tally};

/// Two graphs in which each instruction has the same successors differ only in needless splits.
pub fn edges(code: &Code, rows: &[Row], tally: &mut Tally) {
    let graph = ControlFlow::new(&code.flow);
    let blocks = &graph.blocks;
    for block in blocks.iter() {
        let range = blocks.instructions(block);
        tally.add(Count::Blocks, usize::from(graph.is_reachable(block)));
        for index in range.clone() {
            let starts = blocks.successors(block).iter().map(|&it| blocks.instructions(it).start);
            let ours = if index + 1 < range.end { vec![index + 1] } else { starts.collect() };
            let theirs = &rows[index].next;
            if theirs.as_ref().map_or(graph.is_reachable(block), |theirs| *theirs != ours) {
                tally.fail(Count::WrongEdges, code, index, || {
                    format!("leads to {ours:?}, not {theirs:?}")
                });
            }
        }
    }
}

/// Puts the flaws in one by one. An instruction counts for the last that it needs.
pub fn registers(
    arch: Arch,
    code: &Code,
    liveness: &Liveness,
    rows: &[Row],
    tally: &mut Tally,
) -> Result<()> {
    ensure!(rows.len() >= code.len(), "nvdisasm lists only {} instructions", rows.len());
    let mut ours = counted(liveness, code.len())?;
    let is_equal = Vec::from_iter(ours.iter().zip(rows).map(|(ours, row)| *ours == row.counted));
    let mut needs = vec![Count::Equal; code.len()];
    let mut draft = Draft::new(code);
    for flaw in [Count::Guards, Count::Marks, Count::Calls, Count::UniformGuards, Count::Labels] {
        let differing = needs
            .iter_mut()
            .zip(ours.iter().zip(rows))
            .filter(|(_, (ours, row))| **ours != row.counted);
        differing.for_each(|(needs, _)| *needs = flaw);
        let before = draft.clone();
        match flaw {
            // A draft knows which writes are guarded, but not by what.
            Count::Guards => {}
            Count::Marks => draft.add_wrong_marks(arch, code),
            Count::Calls => draft.add_uniform_calls(code, rows),
            Count::UniformGuards => draft.add_ignored_uniform_guards(code),
            _ => draft.add_guards_lost_at_labels(rows),
        }
        if flaw == Count::Guards || draft != before {
            let flawed = counted(&draft.solve(code)?, code.len())?;
            let mut lost = ours.iter().zip(&flawed).map(|(ours, flawed)| ours.without(*flawed));
            ensure!(
                flaw != Count::Guards || lost.all(|it| it == Set::default()),
                "guards make a register live"
            );
            ours = flawed;
        }
    }
    let calls = |index| {
        let is_return =
            code.flow.transfer_at(index).is_some_and(|it| it.destination == Destination::Return);
        is_return || code.effects.at(index).operation.opcode == "CALL"
    };
    let has_calls = (0..code.len()).any(calls);
    // That it leaves out only what cannot run is checked with the edges.
    let listed = ours.iter().zip(rows).enumerate().filter(|(_, (_, row))| row.is_listed);
    for (index, (ours, Row { counted: theirs, .. })) in listed {
        tally.add(Count::Instructions, 1);
        tally.add(Count::WithoutCalls, usize::from(!has_calls));
        tally.add(Count::EqualWithoutCalls, usize::from(!has_calls && is_equal[index]));
        if ours == theirs {
            tally.add(if is_equal[index] { Count::Equal } else { needs[index] }, 1);
        } else {
            let (more, fewer) = (ours.without(*theirs), theirs.without(*ours));
            tally.fail(Count::Unexplained, code, index, || {
                format!("has [{more}] and lacks [{fewer}]")
            });
        }
    }
    Ok(())
}
