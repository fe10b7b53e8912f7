//! Random programs, built straight from the model.

use std::fmt;
use std::ops::Range;

use fastrand::Rng;
use isascope_model::{
    Access, Certainty, Class, Destination, Direction, Effects, Flow, InstId, LaneChange, Operation,
    Overwrite, Part, RegisterFile, Transfer,
};

/// What a program has, beyond branches, switches, wide operands and guarded and partial writes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    pub calls: bool,
    pub lanes: bool,
    pub reserved: bool,
    pub supplied: bool,
    /// Whether the first half of it has few accesses, and most branches lead forward.
    pub late: bool,
}

#[derive(Default)]
pub struct Program {
    pub accesses: Vec<Vec<Access>>,
    pub flow: Flow,
    /// The instructions that read other lanes.
    pub shuffles: Vec<usize>,
}

/// Few registers, so that accesses meet. Each run lies across the border of a word.
const RUNS: [(RegisterFile, Range<u32>); 4] = [
    (RegisterFile::R, 62..66),
    (RegisterFile::P, 0..1),
    (RegisterFile::Vgpr, 30..34),
    (RegisterFile::Agpr, 127..129),
];

fn access(rng: &mut Rng, direction: Direction) -> Access {
    let (file, run) = RUNS[rng.usize(..RUNS.len())].clone();
    let first = rng.u32(run.clone());
    let access = Access::new(file, first, rng.u32(1..=run.end - first), direction);
    match (file, rng.u8(..4)) {
        (RegisterFile::Vgpr, 0) => Access { part: Part::Low, ..access },
        (RegisterFile::Vgpr, 1) => Access { part: Part::High, ..access },
        _ => access,
    }
}

impl Program {
    pub fn random(seed: u64, features: Features) -> Self {
        let (rng, mut program) = (&mut Rng::with_seed(seed), Self::default());
        let functions = if features.calls { rng.usize(2..5) } else { 1 };
        // A piece is straight code. Only its first instruction is a target, and only its last leaves.
        let mut pieces = |_| {
            let count = rng.usize(1..=if features.lanes { 5 } else { 24 / functions });
            Vec::from_iter((0..count).map(|_| program.add_piece(rng, features.lanes)))
        };
        let functions = Vec::from_iter((0..functions).map(&mut pieces));
        for pieces in &functions {
            for (at, piece) in pieces.iter().enumerate() {
                let is_last = at + 1 == pieces.len();
                let target = |rng: &mut Rng| {
                    let first = if features.late && rng.u8(..8) > 0 { at } else { 0 };
                    pieces[rng.usize(first..pieces.len())].start
                };
                let destination = match rng.u8(..12) {
                    _ if is_last && features.calls => Destination::Return,
                    0..5 => Destination::Jump(vec![InstId(target(rng))]),
                    5 => Destination::Jump(Vec::from_iter((0..3).map(|_| InstId(target(rng))))),
                    6 if features.calls && rng.bool() => Destination::Return,
                    6 => Destination::Exit,
                    7..11 if features.calls => {
                        Destination::Call(InstId(functions[rng.usize(..functions.len())][0].start))
                    }
                    _ => continue,
                };
                let odds = if matches!(destination, Destination::Call(_)) { 1 } else { 3 };
                let is_conditional = !(is_last && features.calls) && rng.u8(..4) < odds;
                let index = piece.end - 1;
                if is_conditional {
                    program.flow.overwrites[index as usize] = Overwrite::Guarded;
                }
                program.flow.transfers.push(Transfer {
                    index: InstId(index),
                    destination,
                    is_conditional,
                });
            }
        }
        if features.late {
            for index in (0..program.len() / 2).filter(|_| rng.u8(..16) > 0) {
                program.accesses[index].clear();
            }
        }
        let mut some =
            |most| Vec::from_iter((0..rng.usize(1..=most)).map(|_| access(rng, Direction::Read)));
        program.flow.convention.reserved = if features.reserved { some(1) } else { Vec::new() };
        program.flow.convention.supplied = features.supplied.then(|| some(2));
        program
    }

    fn add_piece(&mut self, rng: &mut Rng, has_lanes: bool) -> Range<u32> {
        let (start, mut depth) = (self.len() as u32, 0);
        let mut left = rng.usize(0..if has_lanes { 8 } else { 3 });
        while left > 0 || depth > 0 {
            let change = match rng.u8(..6) {
                0 | 1 if has_lanes && left > 0 && depth < 3 => Some(LaneChange::Split),
                2 if depth > 0 => Some(LaneChange::Swap),
                3 if depth > 0 => Some(LaneChange::Rejoin),
                _ => None,
            };
            depth += u8::from(change == Some(LaneChange::Split));
            depth -= u8::from(change == Some(LaneChange::Rejoin));
            self.flow
                .lane_changes
                .extend(change.map(|change| (self.accesses.len().into(), change)));
            self.add_random(rng);
            left = left.saturating_sub(1);
        }
        self.add_random(rng);
        start..self.len() as u32
    }

    fn add_random(&mut self, rng: &mut Rng) {
        let mut accesses = Vec::new();
        for (direction, most) in [(Direction::Read, 1), (Direction::Write, 2)] {
            accesses.extend((0..rng.usize(..=most)).map(|_| access(rng, direction)));
        }
        let mut overwrite = if rng.u8(..4) == 0 { Overwrite::Guarded } else { Overwrite::Whole };
        let in_lanes = |it: &&Access| it.direction == Direction::Write && it.file.has_lanes();
        if let [&kept] = Vec::from_iter(accesses.iter().filter(in_lanes))[..]
            && rng.u8(..4) == 0
        {
            // As a carry is, another register can be both read and wholly written.
            let carry = [Direction::Read, Direction::Write];
            accesses.extend(carry.map(|direction| Access::new(RegisterFile::P, 0, 1, direction)));
            accesses.push(Access { direction: Direction::Read, ..kept });
            overwrite = Overwrite::Partial;
        }
        self.add(accesses, overwrite);
    }

    pub fn add(&mut self, accesses: Vec<Access>, overwrite: Overwrite) {
        self.accesses.push(accesses);
        self.flow.overwrites.push(overwrite);
    }

    pub fn len(&self) -> usize {
        self.accesses.len()
    }

    pub fn effects(&self) -> Effects {
        let mut effects = Effects::default();
        let operation = effects.add_operation(Operation::new("any", Class::Control));
        let shuffle = effects.add_operation(Operation::new("shuffle", Class::Warp));
        for (index, own) in self.accesses.iter().enumerate() {
            effects.push(if self.shuffles.contains(&index) { shuffle } else { operation }, |all| {
                all.extend(own);
                Certainty::Exact
            });
        }
        effects
    }

    /// The instructions that can come next, if a call is taken for one step.
    pub fn next(&self, index: usize) -> Vec<usize> {
        let transfer = self.flow.transfers.iter().find(|each| each.index.as_usize() == index);
        let (mut next, goes_on) = match transfer.map(|it| (&it.destination, it.is_conditional)) {
            None | Some((Destination::Call(_) | Destination::CallOutside, _)) => (Vec::new(), true),
            Some((Destination::Jump(targets), goes_on)) => {
                (targets.iter().map(|&to| to.as_usize()).collect(), goes_on)
            }
            Some((_, goes_on)) => (Vec::new(), goes_on),
        };
        next.extend((goes_on && index + 1 < self.len()).then_some(index + 1));
        next
    }

    /// Each call within the code, and the first instruction of its callee.
    pub fn calls(&self) -> impl Iterator<Item = (usize, usize)> {
        self.flow.transfers.iter().filter_map(|transfer| match transfer.destination {
            Destination::Call(entry) => Some((transfer.index.as_usize(), entry.as_usize())),
            _ => None,
        })
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:?}\n{:?}", self.flow.convention, self.flow.lane_changes)?;
        for (index, accesses) in self.accesses.iter().enumerate() {
            write!(
                f,
                "{index:3} {:?} {:?}",
                self.flow.overwrites[index],
                self.flow.guard_at(index)
            )?;
            for Access { file, first, count, direction, part } in accesses {
                write!(f, ", {direction:?} {part:?} {}{first}*{count}", file.name())?;
            }
            writeln!(f, ", {:?}", self.flow.transfer_at(index))?;
        }
        Ok(())
    }
}

pub fn registers() -> impl Iterator<Item = isascope_model::Register> {
    let run = |(file, run): (_, Range<u32>)| {
        Access::new(file, run.start, run.len() as u32, Direction::Read)
    };
    RUNS.into_iter().map(run).flat_map(Access::registers)
}
