//! The obvious way: follow one half of one register, in one lane, along every path.

use std::collections::BTreeSet;

use isascope_model::{Access, Destination, Direction, LaneChange, Overwrite, Part, Register};

use crate::program::Program;

#[derive(Clone, Copy, Debug)]
pub struct Half(pub Register, Part);

pub fn halves(register: Register) -> [Half; 2] {
    [Half(register, Part::Low), Half(register, Part::High)]
}

impl Half {
    pub fn is_in(self, accesses: &[Access]) -> bool {
        accesses.iter().any(|access| self.is_covered_by(access))
    }

    fn is_covered_by(self, access: &Access) -> bool {
        access.registers().any(|each| each == self.0)
            && [Part::Whole, self.1].contains(&access.part)
    }
}

/// What one instruction does to the half.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub reads: bool,
    pub writes: bool,
    pub ends: bool,
}

/// Where a lane is: before which instruction, inside which calls, and for each open split
/// whether its side runs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub index: usize,
    calls: Vec<(usize, usize)>,
    sides: Vec<bool>,
}

pub struct Walk<'program> {
    program: &'program Program,
    pub uses: Vec<Use>,
    has_lanes: bool,
    /// For each instruction, the first of those that branches join it with.
    functions: Vec<usize>,
}

impl<'program> Walk<'program> {
    pub fn new(program: &'program Program, half: Half) -> Self {
        let has_lanes = half.0.file.has_lanes();
        let of_instruction = |(accesses, &overwrite): (&Vec<Access>, &Overwrite)| {
            let count = |direction| {
                accesses
                    .iter()
                    .filter(|it| it.direction == direction && half.is_covered_by(it))
                    .count()
            };
            let writes = count(Direction::Write) > 0;
            let is_partial = overwrite == Overwrite::Partial && has_lanes;
            Use {
                reads: count(Direction::Read) > usize::from(is_partial && writes),
                writes,
                ends: writes && !is_partial && overwrite != Overwrite::Guarded,
            }
        };
        let uses = program.accesses.iter().zip(&program.flow.overwrites).map(of_instruction);
        let mut functions = Vec::from_iter(0..program.len());
        for index in 0..program.len() {
            for next in program.next(index) {
                let (a, b) = (functions[index], functions[next]);
                functions.iter_mut().filter(|it| **it == a.max(b)).for_each(|it| *it = a.min(b));
            }
        }
        Self { program, uses: uses.collect(), has_lanes, functions }
    }

    pub fn is_in_first_function(&self, index: usize) -> bool {
        self.functions[index] == 0
    }

    /// One place for each group of lanes before an instruction.
    pub fn places(&self, index: usize) -> Vec<Place> {
        let changes = self.program.flow.lane_changes.iter();
        let count = |wanted| {
            changes.clone().filter(|&&(at, it)| at.as_usize() < index && it == wanted).count()
        };
        let open = count(LaneChange::Split) - count(LaneChange::Rejoin);
        let sides = |bits: u32| (0..open).map(|level| bits >> level & 1 == 1).collect();
        (0..1 << open).map(|bits| Place { index, calls: Vec::new(), sides: sides(bits) }).collect()
    }

    pub fn use_at(&self, place: &Place) -> Use {
        match self.has_lanes && place.sides.contains(&false) {
            true => Use { reads: false, writes: false, ends: false },
            false => self.uses[place.index],
        }
    }

    pub fn steps(&self, place: &Place) -> Vec<Place> {
        let (program, mut after) = (self.program, place.clone());
        let change = program.flow.lane_changes.iter().find(|(at, _)| at.as_usize() == place.index);
        match change.map(|(_, change)| change) {
            Some(LaneChange::Split) => {
                let side = |runs| [&place.sides[..], &[runs]].concat();
                let place =
                    |runs| Place { index: place.index + 1, sides: side(runs), ..after.clone() };
                return vec![place(true), place(false)];
            }
            Some(LaneChange::Swap) => {
                after.sides.iter_mut().rev().take(1).for_each(|it| *it ^= true)
            }
            Some(LaneChange::Rejoin) => _ = after.sides.pop(),
            None => {}
        }
        let mut steps = Vec::from_iter(
            program.next(place.index).into_iter().map(|index| Place { index, ..after.clone() }),
        );
        let Some(transfer) = program.flow.transfer_at(place.index) else { return steps };
        match transfer.destination {
            Destination::Call(entry) => {
                let entry = entry.as_usize();
                steps.retain(|_| transfer.is_conditional);
                // Whatever a deeper call of the same function can do, this one could have done.
                if after.calls.iter().all(|(_, callee)| *callee != entry) {
                    after.calls.push((place.index, entry));
                    steps.push(Place { index: entry, ..after });
                }
            }
            Destination::Return => {
                let is_own =
                    |(_, entry): &(_, usize)| self.functions[*entry] == self.functions[place.index];
                let callers = match after.calls.pop() {
                    Some(call) => vec![call],
                    None => program.calls().filter(is_own).collect(),
                };
                steps.extend(
                    callers.iter().map(|(call, _)| Place { index: call + 1, ..after.clone() }),
                );
            }
            _ => {}
        }
        steps
    }

    /// The reads that a value can get to from some places, nearest first, each with its distance.
    pub fn reads_from(&self, mut places: Vec<Place>) -> Vec<(usize, Place)> {
        let (mut seen, mut reads) = (BTreeSet::new(), Vec::new());
        for distance in 0.. {
            places.retain(|place| seen.insert(place.clone()));
            if places.is_empty() {
                break;
            }
            let reading = places.iter().filter(|place| self.use_at(place).reads);
            reads.extend(reading.map(|place| (distance, place.clone())));
            let passing = places.iter().filter(|place| !self.use_at(place).ends);
            places = passing.flat_map(|place| self.steps(place)).collect();
        }
        reads
    }

    /// Whether some path gets to a read.
    pub fn is_needed_at(&self, mut places: Vec<Place>) -> bool {
        let mut seen = BTreeSet::new();
        while let Some(place) = places.pop() {
            let Use { reads, ends, .. } = self.use_at(&place);
            if reads {
                return true;
            } else if !ends && seen.insert(place.clone()) {
                places.extend(self.steps(&place));
            }
        }
        false
    }

    /// For each instruction, whether a path leads to it from one of `starts` through no instruction
    /// for which `stops` holds. A call is one step, and lanes are not told apart.
    pub fn reached(&self, mut starts: Vec<usize>, stops: impl Fn(Use) -> bool) -> Vec<bool> {
        let mut is_reached = vec![false; self.program.len()];
        while let Some(index) = starts.pop() {
            if !std::mem::replace(&mut is_reached[index], true) && !stops(self.uses[index]) {
                starts.extend(self.program.next(index));
            }
        }
        is_reached
    }
}
