//! Definitions and next uses, against a walk of every path.

use isascope_analysis::{Chains, Definitions, Liveness};
use isascope_model::{
    Access, Destination, Direction, InstId, Overwrite, Register, RegisterFile, Transfer,
};

use crate::program::{Features, Program, registers};
use crate::walk::{Walk, halves};

const SEEDS: u64 = 100;
const R0: Register = Register { file: RegisterFile::R, number: 0 };

fn r0(direction: Direction) -> Vec<Access> {
    vec![Access::new(R0.file, R0.number, 1, direction)]
}

fn solve(program: &Program) -> Liveness {
    Liveness::new(&program.effects(), &program.flow).unwrap()
}

#[test]
fn definitions_are_the_writes_that_get_there() {
    for seed in 0..2 * SEEDS {
        let program =
            Program::random(seed, Features { late: seed >= SEEDS, ..Features::default() });
        let (liveness, all) = (solve(&program), 0..program.len());
        let mut chains = Chains::new(&liveness);
        let led_to = Vec::from_iter(all.clone().flat_map(|at| program.next(at)));
        let starts = Vec::from_iter(all.clone().filter(|at| *at == 0 || !led_to.contains(at)));
        let together = Vec::from_iter(registers());
        let at_once = InstId::up_to(program.len()).map(|at| liveness.definitions_at(at, &together));
        let at_once = Vec::from_iter(at_once);
        for (number, register) in registers().enumerate() {
            let walks = halves(register).map(|half| Walk::new(&program, half));
            let mut expected = vec![Definitions::default(); program.len()];
            for walk in &walks {
                let from_entry = walk.reached(starts.clone(), |it| it.ends);
                expected.iter_mut().zip(from_entry).for_each(|(it, is)| it.from_entry |= is);
            }
            for writer in all.clone() {
                let own = walks.iter().filter(|walk| walk.uses[writer].writes);
                let reached =
                    Vec::from_iter(own.map(|it| it.reached(program.next(writer), |it| it.ends)));
                for at in all.clone().filter(|&at| reached.iter().any(|reached| reached[at])) {
                    expected[at].writers.push(InstId::new(writer));
                }
            }
            // Earlier answers are used for later ones, so their order matters.
            let mut order = Vec::from_iter(all.clone());
            fastrand::Rng::with_seed(seed).shuffle(&mut order);
            for at in order {
                let found = chains.definitions(at.into(), register);
                assert_eq!(found, expected[at], "seed {seed}, {register:?} at {at}\n{program}");
                assert_eq!(at_once[at][number], expected[at], "seed {seed}, {register:?} at {at}");
            }
        }
    }
}

#[test]
fn no_definition_is_lost_while_lanes_are_switched_off() {
    for seed in 0..SEEDS {
        let program = Program::random(seed, Features { lanes: true, ..Features::default() });
        let liveness = solve(&program);
        let mut chains = Chains::new(&liveness);
        for half in registers().filter(|it| it.file.has_lanes()).flat_map(halves) {
            let walk = Walk::new(&program, half);
            let places = (0..program.len()).flat_map(|index| walk.places(index));
            for write in places.filter(|place| walk.use_at(place).writes) {
                for (_, read) in walk.reads_from(walk.steps(&write)) {
                    let found = chains.definitions(read.index.into(), half.0).writers;
                    let is_listed = found.contains(&write.index.into());
                    assert!(is_listed, "seed {seed}, {half:?}, {write:?} to {read:?}\n{program}");
                }
            }
        }
    }
}

#[test]
fn the_next_use_is_the_nearest_read() {
    for seed in 0..SEEDS {
        let program = Program::random(seed, Features::default());
        let liveness = solve(&program);
        let together = Vec::from_iter(registers());
        let uses = InstId::up_to(program.len()).map(|at| liveness.next_uses_after(at, &together));
        let uses = Vec::from_iter(uses);
        for (number, register) in registers().enumerate() {
            let walks = halves(register).map(|half| Walk::new(&program, half));
            for (at, found) in uses.iter().map(|it| it[number]).enumerate() {
                let reads = walks.iter().flat_map(|it| it.reads_from(it.steps(&it.places(at)[0])));
                let reads = Vec::from_iter(reads.map(|(distance, place)| (distance, place.index)));
                let nearest = reads.iter().min().map(|(_, index)| *index);
                assert_eq!(
                    found,
                    nearest.map(InstId::new),
                    "seed {seed}, {register:?} after {at}\n{program}"
                );
            }
        }
    }
}

#[test]
fn a_long_run_of_guarded_writes_is_cut_and_says_so() {
    let mut program = Program::default();
    (0..200).for_each(|_| program.add(r0(Direction::Write), Overwrite::Guarded));
    let liveness = solve(&program);
    let mut chains = Chains::new(&liveness);
    let whole =
        Definitions { writers: (0..64).map(InstId).collect(), from_entry: true, is_cut: false };
    assert_eq!(chains.definitions(InstId(64), R0), whole);
    let cut = chains.definitions(InstId(199), R0);
    assert_eq!(liveness.definitions_at(InstId(199), &[R0])[0].writers, cut.writers);
    assert_eq!((cut.writers, cut.is_cut), ((135..199).map(InstId).collect(), true));
}

#[test]
fn a_call_defines_what_a_deeper_callee_may_write() {
    let mut program = Program::default();
    program.flow.convention.supplied = Some(Vec::new());
    for (accesses, overwrite, destination) in [
        (Vec::new(), Overwrite::Whole, Some(Destination::Call(InstId(2)))),
        (r0(Direction::Read), Overwrite::Whole, Some(Destination::Exit)),
        (Vec::new(), Overwrite::Whole, Some(Destination::Call(InstId(4)))),
        (Vec::new(), Overwrite::Whole, Some(Destination::Return)),
        (r0(Direction::Write), Overwrite::Guarded, None),
        (Vec::new(), Overwrite::Whole, Some(Destination::Return)),
    ] {
        let index = program.len() as u32;
        let transfer =
            |destination| Transfer { index: InstId(index), destination, is_conditional: false };
        program.flow.transfers.extend(destination.map(transfer));
        program.add(accesses, overwrite);
    }
    let liveness = solve(&program);
    assert_eq!(Chains::new(&liveness).definitions(InstId(1), R0).writers, [InstId(0)]);
    assert_eq!(liveness.unset_reads, []);
    assert_eq!(liveness.rows().at(0).live_in().count(), 0);
}
