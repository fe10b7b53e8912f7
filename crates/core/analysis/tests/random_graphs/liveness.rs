//! Live registers, against a walk of every path.

use std::collections::{BTreeMap, BTreeSet};

use isascope_analysis::{LiveRange, Liveness, State};
use isascope_model::{
    Access, Destination, Direction, InstId, Overwrite, Register, RegisterFile, Transfer,
};

use crate::program::{Features, Program, registers};
use crate::walk::{Half, Walk, halves};

const SEEDS: u64 = 120;

#[derive(Clone, Default)]
struct Expected {
    before: BTreeSet<Register>,
    after: BTreeSet<Register>,
    read: BTreeSet<Register>,
    written: BTreeSet<Register>,
}

/// Whether each instruction writes a part of a register, and whether one can have before it.
fn settings(program: &Program, register: Register) -> (Vec<bool>, Vec<bool>) {
    let [low, high] = halves(register).map(|half| Walk::new(program, half));
    let writes = Vec::from_iter(low.uses.iter().zip(&high.uses).map(|(a, b)| a.writes || b.writes));
    let writers = (0..program.len()).filter(|&at| writes[at]);
    let is_set = low.reached(writers.flat_map(|at| program.next(at)).collect(), |_| false);
    (writes, is_set)
}

/// Whether the start needs a half that it does not supply.
fn is_suspect(program: &Program, half: Half, walk: &Walk<'_>) -> bool {
    let convention = &program.flow.convention;
    convention.supplied.as_ref().is_some_and(|it| !half.is_in(it))
        && !half.is_in(&convention.reserved)
        && walk.is_needed_at(walk.places(0))
}

/// The first read of a register of which no part can have a value.
fn unset_read(program: &Program, register: Register) -> Option<usize> {
    let reads = halves(register).into_iter().filter_map(|half| {
        let walk = Some(Walk::new(program, half)).filter(|walk| is_suspect(program, half, walk))?;
        let (_, is_set) = settings(program, register);
        let mut own = (0..program.len()).filter(|&at| walk.is_in_first_function(at));
        own.find(|&at| walk.uses[at].reads && !is_set[at])
    });
    reads.min()
}

/// Adds one half to the rows.
fn add_half(program: &Program, half: Half, has_unset_read: bool, rows: &mut [Expected]) {
    let (walk, all, convention) =
        (Walk::new(program, half), 0..program.len(), &program.flow.convention);
    let is_reserved = half.is_in(&convention.reserved);
    let mut before = Vec::from_iter(all.clone().map(|at| walk.is_needed_at(walk.places(at))));
    let needed_at_start = before[0];
    if is_reserved {
        before.fill(true);
        before[0] = needed_at_start || !walk.uses[0].ends;
    }
    let is_return =
        |at| program.flow.transfer_at(at).is_some_and(|it| it.destination == Destination::Return);
    let mut after = Vec::from_iter(all.clone().map(|at| match is_return(at) {
        true => walk.is_needed_at(walk.steps(&walk.places(at)[0])),
        false => program.next(at).into_iter().any(|next| before[next]),
    } || is_reserved));

    if is_suspect(program, half, &walk) && !has_unset_read {
        let (writes, is_set) = settings(program, half.0);
        for at in all.clone().filter(|&at| walk.is_in_first_function(at)) {
            before[at] &= is_set[at];
            after[at] &= is_set[at] || writes[at];
        }
    }
    for (at, row) in rows.iter_mut().enumerate() {
        row.before.extend(before[at].then_some(half.0));
        row.after.extend(after[at].then_some(half.0));
        row.read.extend(walk.uses[at].reads.then_some(half.0));
        row.written.extend(walk.uses[at].writes.then_some(half.0));
    }
}

fn check(features: Features) {
    for seed in 0..SEEDS {
        let program = Program::random(seed, features);
        let liveness = Liveness::new(&program.effects(), &program.flow).unwrap();
        let mut expected = vec![Expected::default(); program.len()];
        let mut unset = BTreeSet::new();
        for register in registers() {
            let read = unset_read(&program, register);
            unset.extend(read.map(|at| (at, register)));
            for half in halves(register) {
                add_half(&program, half, read.is_some(), &mut expected);
            }
        }
        let reported =
            liveness.unset_reads.iter().map(|read| (read.index.as_usize(), read.register));
        assert_eq!(BTreeSet::from_iter(reported), unset, "seed {seed}\n{program}");

        // In order, and then at random, as the cursor has a way for each.
        let mut order = Vec::from_iter(0..program.len());
        fastrand::Rng::with_seed(seed).shuffle(&mut order);
        let mut rows = liveness.rows();
        for index in (0..program.len()).chain(order) {
            let (row, Expected { before, after, read, written }) =
                (rows.at(index), &expected[index]);
            let place = || format!("seed {seed}, instruction {index}\n{program}");
            assert_eq!(
                Vec::from_iter(row.live_in()),
                Vec::from_iter(before.clone()),
                "{}",
                place()
            );

            // A call reads what its callee does, which is all that is live only before it.
            let counted = &(before | after) | &(read | written);
            let mut states = BTreeMap::new();
            for &file in RegisterFile::ALL {
                row.visit(file, |number, state| {
                    _ = states.insert(Register { file, number }, state)
                });
                let count = liveness.counts(file).get(index).copied().unwrap_or(0);
                let own = counted.iter().filter(|register| register.file == file);
                assert_eq!(count as usize, own.count(), "{file:?}, {}", place());
            }
            assert_eq!(BTreeSet::from_iter(states.keys().copied()), counted, "{}", place());
            if program.calls().all(|(call, _)| call != index) {
                for (register, state) in states {
                    let is = |one| [one, State::Both].contains(&state);
                    let expected = (read.contains(&register), written.contains(&register));
                    assert_eq!((is(State::Read), is(State::Written)), expected, "{}", place());
                }
            }
        }
    }
}

#[test]
fn branches_and_kinds_of_write() {
    check(Features::default());
}

#[test]
fn calls_and_recursion() {
    check(Features { calls: true, ..Features::default() });
}

#[test]
fn lanes_that_are_switched_off() {
    check(Features { lanes: true, ..Features::default() });
}

#[test]
fn reserved_registers_among_calls() {
    check(Features { reserved: true, calls: true, ..Features::default() });
}

#[test]
fn registers_that_nothing_supplies() {
    check(Features { supplied: true, ..Features::default() });
    check(Features { supplied: true, late: true, ..Features::default() });
    check(Features { supplied: true, lanes: true, reserved: true, ..Features::default() });
}

#[test]
fn values_that_are_set_on_one_path_cost_only_their_own_blocks() {
    // Carried back to the start, these words would be 10,000 squared entries, which is too large.
    let mut program = Program::default();
    program.flow.convention.supplied = Some(Vec::new());
    for part in 0..10_000 {
        let own = |direction| vec![Access::new(RegisterFile::R, 64 * part, 1, direction)];
        let (index, destination) = (3 * part, Destination::Jump(vec![InstId(3 * part + 2)]));
        program.flow.transfers.push(Transfer {
            index: InstId(index),
            destination,
            is_conditional: true,
        });
        program.add(Vec::new(), Overwrite::Guarded);
        program.add(own(Direction::Write), Overwrite::Whole);
        program.add(own(Direction::Read), Overwrite::Whole);
    }
    let liveness = Liveness::new(&program.effects(), &program.flow).unwrap();
    assert_eq!(liveness.counts(RegisterFile::R), [0, 1, 1].repeat(10_000));
}

#[test]
fn ranges_are_the_runs_of_rows() {
    for seed in 0..SEEDS {
        let program =
            Program::random(seed, Features { lanes: seed % 2 == 1, ..Features::default() });
        let liveness = Liveness::new(&program.effects(), &program.flow).unwrap();
        for file in BTreeSet::from_iter(registers().map(|it| it.file)) {
            let (mut expected, mut rows) = (Vec::<LiveRange>::new(), liveness.rows());
            for at in 0..program.len() {
                rows.at(at).visit(file, |number, state| {
                    let is_written = state == State::Written;
                    match expected.iter_mut().rfind(|it| it.number == number) {
                        Some(last) if last.instructions.end == at && !is_written => {
                            last.instructions.end += 1
                        }
                        _ => expected.push(LiveRange {
                            number,
                            instructions: at..at + 1,
                            is_written,
                        }),
                    }
                });
            }
            assert_eq!(liveness.ranges(file), expected, "seed {seed}, {file:?}\n{program}");
        }
    }
}
