//! Guarded writes, against a walk of every path with every value of the predicates.

use std::collections::BTreeSet;

use fastrand::Rng;
use isascope_analysis::{Chains, Liveness};
use isascope_model::{Access, Direction, Guard, InstId, Overwrite, Register, RegisterFile};

use crate::program::{Features, Program, registers};
use crate::walk::{Place, Walk, halves};

const SEEDS: u64 = 150;

/// Guards most instructions by one of the first predicates, and has some change those.
fn guarded(seed: u64, features: Features, predicates: u32) -> Program {
    let (mut program, mut rng) = (Program::random(seed, features), Rng::with_seed(!seed));
    let predicate = |number, direction| Access::new(RegisterFile::P, number, 1, direction);
    for index in 0..program.len() {
        let (accesses, overwrite) =
            (&mut program.accesses[index], &mut program.flow.overwrites[index]);
        let is_plain = program.flow.transfers.iter().all(|it| it.index.as_usize() != index);
        accesses.retain(|it| it.file != RegisterFile::P || it.direction == Direction::Read);
        if rng.u8(..10) == 0 {
            accesses.push(predicate(rng.u32(..predicates), Direction::Write));
        }
        if *overwrite == Overwrite::Guarded
            || (*overwrite == Overwrite::Whole && is_plain && rng.u8(..8) > 0)
        {
            let register = Register { file: RegisterFile::P, number: rng.u32(..predicates) };
            *overwrite = Overwrite::Guarded;
            accesses.push(predicate(register.number, Direction::Read));
            program
                .flow
                .guards
                .push((InstId::new(index), Guard { register, is_negated: rng.u8(..3) == 0 }));
        }
        program.shuffles.extend((rng.u8(..12) == 0).then_some(index));
    }
    program
}

/// One thread, with a bit for each predicate.
type Thread = (Place, u32);

struct Threads<'a> {
    program: &'a Program,
    walk: Walk<'a>,
    register: Register,
    predicates: u32,
}

impl Threads<'_> {
    fn at(&self, index: usize) -> Vec<Thread> {
        let place = self.walk.places(index).remove(0);
        (0..1 << self.predicates).map(|values| (place.clone(), values)).collect()
    }

    fn runs(&self, (place, values): &Thread) -> bool {
        let guard = self.program.flow.guard_at(place.index);
        guard.is_none_or(|it| (values >> it.register.number & 1 == 1) != it.is_negated)
    }

    /// A predicate that an instruction writes can have either value after it.
    fn steps(&self, (place, values): &Thread) -> Vec<Thread> {
        let accesses = self.program.accesses[place.index].iter();
        let written =
            accesses.filter(|it| (it.file, it.direction) == (RegisterFile::P, Direction::Write));
        let changed = written.fold(0, |all, it| all | 1 << it.first);
        let after = (0..1 << self.predicates).filter(|after| (after ^ values) & !changed == 0);
        after
            .flat_map(|after| self.walk.steps(place).into_iter().map(move |it| (it, after)))
            .collect()
    }

    /// The instructions that can read the value which some threads hold.
    fn readers(&self, mut threads: Vec<Thread>) -> BTreeSet<usize> {
        let (mut seen, mut readers) = (BTreeSet::new(), BTreeSet::new());
        while let Some(thread) = threads.pop() {
            let (index, runs) = (thread.0.index, self.runs(&thread));
            let is_guard =
                self.program.flow.guard_at(index).is_some_and(|it| it.register == self.register);
            if self.walk.uses[index].reads
                && (runs || is_guard || self.program.shuffles.contains(&index))
            {
                readers.insert(index);
            }
            if !(runs && self.walk.uses[index].writes) && seen.insert(thread.clone()) {
                threads.extend(self.steps(&thread));
            }
        }
        readers
    }
}

/// Returns how often a register is dead only because of what the guards say.
fn check(features: Features, predicates: u32, is_exact: bool) -> usize {
    let mut gained = 0;
    for seed in 0..SEEDS {
        let program = &guarded(seed, features, predicates);
        let (liveness, all) =
            (Liveness::new(&program.effects(), &program.flow).unwrap(), 0..program.len());
        let (mut rows, mut chains) = (liveness.rows(), Chains::new(&liveness));
        for register in registers().filter(|it| !it.file.has_lanes()) {
            let walk = Walk::new(program, halves(register)[0]);
            let threads = Threads { program, walk, register, predicates };
            let place = |at| format!("seed {seed}, {register:?} at {at}\n{program}");
            for at in all.clone() {
                let is_live = rows.at(at).live_in().any(|it| it == register);
                let is_needed = !threads.readers(threads.at(at)).is_empty();
                assert!(is_live == is_needed || (is_live && !is_exact), "{is_live}, {}", place(at));
                gained +=
                    usize::from(!is_live && threads.walk.is_needed_at(threads.walk.places(at)));
            }
            if features.calls {
                continue;
            }

            // The chains have every write that a thread can see, and those that liveness keeps.
            let reads = all.clone().filter(|&at| threads.walk.uses[at].reads);
            let reads =
                Vec::from_iter(reads.map(|at| (at, chains.definitions(at.into(), register))));
            for writer in all.clone().filter(|&at| threads.walk.uses[at].writes) {
                let running = threads.at(writer).into_iter().filter(|it| threads.runs(it));
                let readers = threads.readers(running.flat_map(|it| threads.steps(&it)).collect());
                let listing = reads.iter().filter(|(_, it)| it.writers.contains(&writer.into()));
                let listing = BTreeSet::from_iter(listing.map(|(at, _)| *at));
                assert!(readers.is_subset(&listing), "{}", place(writer));
                let mut next = program.next(writer).into_iter();
                let is_live = next.any(|next| rows.at(next).live_in().any(|it| it == register));
                assert_eq!(!listing.is_empty(), is_live, "{}", place(writer));
                assert_eq!(
                    liveness.next_uses_after(writer.into(), &[register])[0].is_some(),
                    is_live
                );
            }
        }
    }
    gained
}

#[test]
fn one_predicate_is_followed_exactly() {
    assert!(check(Features::default(), 1, true) > 0);
    assert!(check(Features { late: true, ..Features::default() }, 1, true) > 0);
}

#[test]
fn several_predicates_lose_no_value() {
    assert!(check(Features::default(), 3, false) > 0);
}

#[test]
fn calls_lose_no_value() {
    assert!(check(Features { calls: true, ..Features::default() }, 2, false) > 0);
}
