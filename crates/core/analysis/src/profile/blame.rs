//! Charges each stall to the instructions that it waits for.
//!
//! A sample is taken at the instruction that waits. Its reason says where to look for the cause,
//! and several candidates share it by how often a warp came from each. As in LEO (arXiv 2604.20032),
//! a nearer access and one that moves more sectors take more.

use std::collections::BTreeMap;

use isascope_model::profile::{Count, Counts, Reason, Stall};
use isascope_model::{
    Certainty, Class, Code, Destination, Hold, InstId, Operation, Space, Unfinished,
};

use super::frequency::{Frequencies, Passed, last_within};
use super::kind::Kind;
use super::named_registers::NamedRegisters;
use crate::{Context, ControlFlow, Wait, Waits};

/// How late a sample can be that an interrupt took.
const SKID: usize = 2;

/// A result of fixed latency is there after so many instructions.
const DEPENDENCY_REACH: u32 = 16;

/// Idle cycles have other causes too, so only a result that is this near is taken for theirs.
const IDLE_REACH: u32 = 4;

/// Some samples of one stall, and one instruction that they wait for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Charge {
    /// Where they were taken.
    pub at: InstId,
    /// Why.
    pub reason: Reason,
    /// `None` if nothing tells.
    pub cause: Option<InstId>,
    /// What they wait for.
    pub kind: Kind,
    /// How many.
    pub samples: u64,
    /// How many instructions back the cause is.
    pub distance: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) passed: Passed,
    pub(super) kind: Kind,
}

pub(super) struct Blame<'a> {
    context: &'a Context<'a>,
    code: &'a Code,
    flow: &'a ControlFlow,
    counts: &'a [Counts],
    frequencies: &'a Frequencies,
    waits: Option<&'a Waits>,
    /// For each operation, the waits that finish it.
    finishers: BTreeMap<(InstId, Unfinished), Vec<InstId>>,
    /// Where a listing lacks instructions that may have run.
    gaps: Vec<InstId>,
    barriers: Vec<InstId>,
    /// Of global memory, and asynchronous copies.
    stores: Vec<InstId>,
    copies: Vec<InstId>,
    /// For code whose scoreboards are not known.
    named: Option<NamedRegisters>,
}

fn goes_through_l1(operation: &Operation) -> bool {
    matches!(Kind::of_result(operation), Kind::GlobalMemory | Kind::LocalMemory | Kind::Barrier)
        || operation.hold == Some(Hold::Commit)
}

impl<'a> Blame<'a> {
    pub(super) fn new(
        context: &'a Context<'a>,
        counts: &'a [Counts],
        frequencies: &'a Frequencies,
        is_counted: bool,
    ) -> Self {
        let (code, flow) = (&context.code, context.control_flow());
        let all = |is_wanted: &dyn Fn(&Operation) -> bool| {
            let operations = InstId::all().zip(code.effects.iter());
            Vec::from_iter(operations.filter(|it| is_wanted(it.1.operation)).map(|it| it.0))
        };
        let has_bits = code.effects.certainties().any(|it| it != Certainty::Unknown);
        let waits = has_bits.then(|| context.waits());
        let mut finishers = BTreeMap::<_, Vec<_>>::new();
        for wait in waits.iter().flat_map(|it| &it.waits) {
            for awaited in &wait.awaited {
                finishers.entry((awaited.index, awaited.unfinished)).or_default().push(wait.index);
            }
        }
        let is_store = |it: &Operation| {
            matches!(it.class, Class::Store | Class::Atomic) && goes_through_l1(it)
        };
        Self {
            gaps: all(&|it| code.flow.has_gaps && !is_counted && it.class == Class::Unknown),
            barriers: all(&|it| it.hold == Some(Hold::Barrier)),
            stores: all(&is_store),
            copies: all(&|it| it.class == Class::Copy && it.space == Some(Space::Shared)),
            named: (!has_bits).then(|| NamedRegisters::new(code)),
            context,
            code,
            flow,
            counts,
            frequencies,
            waits,
            finishers,
        }
    }

    pub(super) fn is_by_names(&self) -> bool {
        self.named.is_some()
    }

    /// Those of all stalls, in order of where they were sampled.
    pub(super) fn charges(&self) -> Vec<Charge> {
        let mut charges = Vec::new();
        for (at, counts) in InstId::all().zip(self.counts) {
            for (reason, &samples) in &counts.stalls {
                let candidates = self.candidates(at, reason.stall);
                let charge = |cause, kind, samples, distance| Charge {
                    at,
                    reason: reason.clone(),
                    cause,
                    kind,
                    samples,
                    distance,
                };
                if candidates.is_empty() {
                    charges.push(charge(None, Kind::Uncharged, samples, 0));
                }
                let parts = apportion(
                    samples,
                    &Vec::from_iter(candidates.iter().map(|it| it.passed.share)),
                );
                for (Candidate { passed, kind }, part) in
                    candidates.into_iter().zip(parts).filter(|it| it.1 > 0)
                {
                    charges.push(charge(Some(passed.index), kind, part, passed.distance));
                }
            }
        }
        charges
    }

    fn operation(&self, index: InstId) -> &'a Operation {
        self.code.effects.at(index).operation
    }

    fn candidates(&self, at: InstId, stall: Stall) -> Vec<Candidate> {
        let own = self.operation(at);
        let all = |passed: Vec<Passed>, kind| {
            Vec::from_iter(passed.into_iter().map(|passed| Candidate { passed, kind }))
        };
        let itself = |kind| all(vec![Passed { index: at, share: 1.0, distance: 0 }], kind);
        let or = |first: Vec<Candidate>, second: &dyn Fn() -> Vec<Candidate>| {
            if first.is_empty() { second() } else { first }
        };
        // NVIDIA samples the instruction after the one that holds the warp.
        let held_by = |hold, kind| {
            let before = self
                .previous(at)
                .into_iter()
                .filter(|it| self.operation(it.index).hold == Some(hold));
            or(all(before.collect(), kind), &|| {
                if own.hold == Some(hold) { itself(kind) } else { Vec::new() }
            })
        };
        match stall {
            Stall::Ready => itself(Kind::Issue),
            Stall::LongScoreboard | Stall::ShortScoreboard | Stall::Counter => {
                self.awaited(at, stall)
            }
            Stall::Matrix => or(self.awaited(at, stall), &|| itself(Kind::Matrix)),
            Stall::StallCount => all(self.previous(at), Kind::Dependency),
            Stall::Dependency => {
                or(all(self.producers(at, DEPENDENCY_REACH), Kind::Dependency), &|| {
                    all(self.previous(at), Kind::Dependency)
                })
            }
            Stall::Barrier if own.hold == Some(Hold::Barrier) => itself(Kind::Barrier),
            Stall::Barrier | Stall::AfterBarrier => {
                or(held_by(Hold::Barrier, Kind::Barrier), &|| {
                    all(self.last_of(at, &self.barriers), Kind::Barrier)
                })
            }
            Stall::Fence => or(held_by(Hold::Fence, Kind::Fence), &|| itself(Kind::Fence)),
            Stall::Sleep => or(held_by(Hold::Sleep, Kind::Sleep), &|| itself(Kind::Sleep)),
            Stall::Drain => {
                or(all(self.last_of(self.exit_at(at), &self.stores), Kind::Drain), &|| {
                    itself(Kind::Drain)
                })
            }
            Stall::Branch => or(all(self.previous(at), Kind::Branch), &|| itself(Kind::Branch)),
            Stall::Busy if own.space.is_some() => itself(Kind::MemoryQueue),
            Stall::Busy => itself(Kind::Pipe),
            Stall::Fetch => itself(Kind::Fetch),
            Stall::ConstantMiss => itself(Kind::ConstantMemory),
            Stall::TracedStall | Stall::TracedIssue | Stall::Late
                if let Some(stall) = self.holds(at) =>
            {
                self.candidates(at, stall)
            }
            Stall::TracedStall if own.class == Class::Nop => itself(Kind::Dependency),
            Stall::TracedStall => self.candidates(at, Stall::Busy),
            Stall::TracedIssue => itself(Kind::Issue),
            // RDNA 2 books a wait as idle cycles before the next instruction.
            Stall::Idle => or(self.held_before(at, 1), &|| {
                let mut branches = self.previous(at);
                branches.retain(|it| self.code.flow.transfer_at(it.index).is_some());
                or(all(self.producers(at, IDLE_REACH), Kind::Dependency), &|| {
                    all(branches.clone(), Kind::Branch)
                })
            }),
            Stall::Late => or(self.held_before(at, SKID), &|| itself(Kind::Issue)),
            Stall::Other => Vec::new(),
        }
    }

    /// The causes of a wait among so many instructions before one, in its block.
    fn held_before(&self, at: InstId, reach: usize) -> Vec<Candidate> {
        let start = self.flow.blocks.instructions(self.flow.blocks.block_at(at)).start;
        let before = (start..at.as_usize()).rev().map(InstId::new);
        let before = before.take_while(|it| self.gaps.binary_search(it).is_err());
        let issued =
            before.filter(|&it| !self.operation(it).only_schedules || self.holds(it).is_some());
        let held = issued.take(reach).find_map(|it| Some((it, self.holds(it)?)));
        held.map_or_else(Vec::new, |(wait, stall)| self.candidates(wait, stall))
    }

    /// What an instruction waits for by its nature.
    fn holds(&self, at: InstId) -> Option<Stall> {
        match self.operation(at).hold {
            _ if !self.waits_at(at).is_empty() => Some(Stall::Counter),
            Some(Hold::Barrier) => Some(Stall::Barrier),
            Some(Hold::Sleep) => Some(Stall::Sleep),
            _ => self.is_exit(at).then_some(Stall::Drain),
        }
    }

    /// A warp that drains has gone past its exit.
    fn exit_at(&self, at: InstId) -> InstId {
        let before = InstId(at.0.saturating_sub(1));
        if self.is_exit(before) && !self.is_exit(at) { before } else { at }
    }

    fn is_exit(&self, at: InstId) -> bool {
        self.code.flow.transfer_at(at).is_some_and(|it| it.destination == Destination::Exit)
    }

    fn waits_at(&self, at: InstId) -> &'a [Wait] {
        self.waits.map_or(&[], |it| it.at(at))
    }

    /// The instruction that ran just before. After a call that is the call.
    fn previous(&self, at: InstId) -> Vec<Passed> {
        let mut found =
            self.frequencies.last_passed(self.flow, at, |range| range.last().map(InstId::new));
        found.retain(|it| self.gaps.binary_search(&it.index).is_err());
        found
    }

    /// The last of some instructions on each way, unless a gap comes first.
    fn last_of(&self, at: InstId, marks: &[InstId]) -> Vec<Passed> {
        let last = |range: std::ops::Range<usize>| {
            last_within(marks, range.clone()).max(last_within(&self.gaps, range))
        };
        let mut found = self.frequencies.last_passed(self.flow, at, last);
        found.retain(|it| marks.binary_search(&it.index).is_ok());
        found
    }

    /// The nearest instructions whose results it reads, if those have a fixed latency.
    fn producers(&self, at: InstId, reach: u32) -> Vec<Passed> {
        let inputs = self.context.inputs_of(at).unwrap_or_default();
        let mut writers = Vec::from_iter(inputs.into_iter().flat_map(|it| it.definitions.writers));
        writers.sort_unstable();
        let mut found = self.last_of(at, &writers);
        found.retain(|it| it.distance <= reach && self.operation(it.index).space.is_none());
        found
    }

    /// The operations that an instruction waits for, of those that fit the reason.
    fn awaited(&self, at: InstId, stall: Stall) -> Vec<Candidate> {
        let mut all = Vec::new();
        for awaited in self.waits_at(at).iter().flat_map(|it| &it.awaited) {
            let mut marks = self.finishers[&(awaited.index, awaited.unfinished)].clone();
            marks.insert(marks.partition_point(|&it| it < awaited.index), awaited.index);
            let passed = self.last_of(at, &marks).into_iter().find(|it| it.index == awaited.index);
            // Another wait may finish it on some ways only, and then hides the others.
            let unlikely = || {
                let [own, waiting] = [awaited.index, at]
                    .map(|it| self.frequencies.of_block(self.flow.blocks.block_at(it)));
                let share = f64::from(f32::EPSILON) * own.min(waiting) / waiting.max(1.0);
                (share > 0.0 && self.gaps.is_empty()).then_some(Passed {
                    index: awaited.index,
                    share,
                    distance: awaited.distance,
                })
            };
            all.extend(passed.or_else(unlikely).map(|it| (it, awaited.unfinished)));
        }
        if let Some(named) = &self.named {
            let producers = named.producers(self.code, at, |marks| self.last_of(at, marks));
            all.extend(producers.into_iter().map(|it| (it, Unfinished::Results)));
        }
        let fits = |(passed, unfinished): &(Passed, Unfinished)| {
            let operation = self.operation(passed.index);
            let is_long = goes_through_l1(operation);
            match stall {
                Stall::LongScoreboard => is_long && *unfinished == Unfinished::Results,
                Stall::ShortScoreboard => !is_long && *unfinished == Unfinished::Results,
                Stall::Matrix => operation.class == Class::Matrix,
                _ => true,
            }
        };
        let is_memory = |it: &(Passed, Unfinished)| goes_through_l1(self.operation(it.0.index));
        match stall {
            _ if all.iter().any(fits) => all.retain(fits),
            Stall::LongScoreboard if all.iter().any(is_memory) => all.retain(is_memory),
            Stall::Matrix => all.clear(),
            _ => {}
        }
        all.into_iter().flat_map(|(passed, unfinished)| self.weighed(passed, unfinished)).collect()
    }

    fn weighed(&self, passed: Passed, unfinished: Unfinished) -> Vec<Candidate> {
        let (operation, counts) = (self.operation(passed.index), &self.counts[passed.index]);
        if operation.hold == Some(Hold::Commit) {
            let copies = self.copies_before(passed.index);
            let each = |&index| Passed {
                index,
                share: passed.share / copies.len() as f64,
                distance: passed.distance + passed.index.0 - index.0,
            };
            if !copies.is_empty() {
                return copies
                    .iter()
                    .flat_map(|it| self.weighed(each(it), Unfinished::Results))
                    .collect();
            }
        }
        let moved = counts[Count::Sectors].max(counts[Count::Wavefronts]) as f64;
        let size = (moved / counts[Count::Executed].max(1) as f64).max(1.0);
        let kind = match unfinished {
            // Until it has read its registers, it is still in a queue.
            Unfinished::Sources if operation.space.is_some() => Kind::MemoryQueue,
            _ if operation.hold == Some(Hold::Commit) => Kind::GlobalMemory,
            _ => Kind::of_result(operation),
        };
        let share = passed.share * size / f64::from(passed.distance.max(1));
        vec![Candidate { passed: Passed { share, ..passed }, kind }]
    }

    /// The copies that ran since the commit before, in the order of the code.
    fn copies_before(&self, commit: InstId) -> Vec<InstId> {
        let start =
            (0..commit.0).map(InstId).rfind(|&it| self.operation(it).hold == Some(Hold::Commit));
        let own = self.copies.iter().copied().filter(|&it| Some(it) > start && it < commit);
        own.filter(|&it| self.frequencies.of_block(self.flow.blocks.block_at(it)) > 0.0).collect()
    }
}

/// Whole parts in proportion to some weights, which add up to the total.
fn apportion(total: u64, weights: &[f64]) -> Vec<u64> {
    let sum: f64 = weights.iter().sum();
    let (mut so_far, mut given) = (0.0, 0);
    Vec::from_iter(weights.iter().enumerate().map(|(at, weight)| {
        so_far += weight;
        let upto = if at + 1 == weights.len() {
            total
        } else {
            (total as f64 * so_far / sum).round() as u64
        };
        let upto = upto.clamp(given, total);
        upto - std::mem::replace(&mut given, upto)
    }))
}
