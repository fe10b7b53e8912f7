//! The charges of a profile, gathered into causes that a person can name.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use isascope_model::profile::{Counts, Reason, Stall};
use isascope_model::{BlockId, Class, Counter, DataType, Hold, InstId, LoopId, SourceLine, Space};

use super::blame::Charge;
use super::kind::Kind;
use super::measured::Measured;
use crate::Context;

/// The stalls that wait for the instructions of one kind at one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// What they wait for.
    pub kind: Kind,
    /// How many they are.
    pub samples: u64,
    /// False if the number is an estimate: a stall was shared with another cause, or has no reason.
    pub is_exact: bool,
    /// By the profiler's reason.
    pub reasons: BTreeMap<Reason, u64>,
    /// The instructions, each with its samples, from the heaviest line on. Empty if it is uncharged.
    pub sites: Vec<(InstId, u64)>,
    /// Their counts together.
    pub counts: Counts,
    /// The heaviest of its charges to the first of them.
    pub chief: Charge,
}

/// What the instructions of one cause have in common besides their kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place<'map> {
    Anywhere,
    Line(SourceLine<'map>),
    /// These two are for code with no source lines.
    Loop(LoopId),
    Block(BlockId),
    Instruction(InstId),
}

type Key<'map> = (Kind, Place<'map>, Option<(Class, Option<Space>, Option<u32>)>);

impl Context<'_> {
    pub(crate) fn place_of(&self, index: InstId) -> Place<'_> {
        let flow = self.control_flow();
        match (self.source.own_line_at(self.code.offset(index)), flow.loop_at(index)) {
            (Some(line), _) => Place::Line(line),
            (None, Some(inner)) => Place::Loop(inner),
            (None, None) => Place::Block(flow.blocks.block_at(index)),
        }
    }

    fn key(&self, charge: &Charge) -> Key<'_> {
        // A wait for what is not listed still has its place.
        let counters = self.uncharged_counters(charge);
        if !counters.is_empty() {
            let counter = Counter::ALL.iter().position(|it| counters.contains(it));
            let operation = (Class::Sync, None, counter.map(|it| it as u32));
            return (charge.kind, self.place_of(charge.at), Some(operation));
        }
        let Some(cause) = charge.cause.filter(|_| !charge.kind.is_diffuse()) else {
            return (charge.kind, Place::Anywhere, None);
        };
        let operation = self.code.effects.at(cause).operation;
        let is_double = |it: &DataType| it.is_float(64, 1);
        match charge.kind {
            Kind::Barrier => (charge.kind, Place::Instruction(cause), None),
            Kind::Drain | Kind::ConstantMemory => (charge.kind, Place::Anywhere, None),
            // A pipe is busy with the work of the whole kernel.
            Kind::Pipe | Kind::SlowResult
                if operation.result_type.as_ref().is_some_and(is_double) =>
            {
                (charge.kind, Place::Anywhere, Some((Class::Float, None, Some(64))))
            }
            Kind::Pipe => (charge.kind, Place::Anywhere, Some((operation.class, None, None))),
            kind => (kind, self.place_of(cause), Some((operation.class, operation.space, None))),
        }
    }

    /// The counters that some samples wait for, if they are at a wait and have no cause.
    pub fn uncharged_counters(&self, charge: &Charge) -> Vec<Counter> {
        let is_bare_wait = charge.cause.is_none()
            && charge.reason.stall != Stall::Idle
            && self.code.effects.at(charge.at).operation.class == Class::Sync;
        let waits = is_bare_wait.then(|| self.waits());
        waits.iter().flat_map(|it| it.at(charge.at)).map(|it| it.counter).collect()
    }

    /// The heaviest first. They add up to the function's stalls.
    pub fn causes(&self, measured: &Measured) -> Vec<Cause> {
        let mut groups = BTreeMap::<Key<'_>, (Vec<&Charge>, bool)>::new();
        for stall in measured.charges.chunk_by(|a, b| (a.at, &a.reason) == (b.at, &b.reason)) {
            let keys = Vec::from_iter(stall.iter().map(|it| self.key(it)));
            let is_inferred = stall[0].cause.is_some()
                && matches!(stall[0].reason.stall, Stall::Idle | Stall::Late);
            let is_whole = !is_inferred && keys.iter().all(|it| *it == keys[0]);
            for (charge, key) in stall.iter().zip(keys) {
                let (charges, is_exact) = groups.entry(key).or_insert((Vec::new(), true));
                charges.push(charge);
                *is_exact &= is_whole;
            }
        }
        let cause = |(charges, is_exact): (Vec<&Charge>, bool)| {
            let (mut reasons, mut sites) =
                (BTreeMap::<Reason, u64>::new(), BTreeMap::<InstId, u64>::new());
            for charge in &charges {
                *reasons.entry(charge.reason.clone()).or_default() += charge.samples;
                charge.cause.inspect(|&it| *sites.entry(it).or_default() += charge.samples);
            }
            let mut sites = Vec::from_iter(sites);
            let mut places = BTreeMap::<_, u64>::new();
            sites.iter().for_each(|it| *places.entry(self.place_of(it.0)).or_default() += it.1);
            sites.sort_by_cached_key(|it| Reverse((places[&self.place_of(it.0)], it.1)));
            let chief = charges
                .iter()
                .max_by_key(|it| (it.cause == sites.first().map(|it| it.0), it.samples))?;
            let counts = sites.iter().map(|it| &measured.counts[it.0]).collect();
            Some(Cause {
                kind: chief.kind,
                samples: reasons.values().sum(),
                is_exact,
                reasons,
                sites,
                counts,
                chief: (*chief).clone(),
            })
        };
        let mut causes = Vec::from_iter(groups.into_values().filter_map(cause));
        causes.sort_by_key(|it| Reverse(it.samples));
        causes
    }

    /// What the warps that come late to a barrier wait for most on their way from the one before.
    pub fn behind_barrier(&self, measured: &Measured, barrier: InstId) -> Option<Charge> {
        let (blocks, is_barrier) = (&self.control_flow().blocks, |it: &usize| {
            self.code.effects.at(*it).operation.hold == Some(Hold::Barrier)
        });
        let (mut is_on_way, mut is_seen) =
            (vec![false; self.code.len()], vec![false; blocks.len()]);
        let mut open = vec![(blocks.block_at(barrier), barrier.as_usize())];
        while let Some((block, end)) = open.pop() {
            let range = blocks.instructions(block).start..end;
            let earlier = range.clone().rfind(is_barrier);
            is_on_way[earlier.map_or(range.start, |it| it + 1)..end].fill(true);
            for &before in blocks.predecessors(block).iter().filter(|_| earlier.is_none()) {
                if !std::mem::replace(&mut is_seen[before], true) {
                    open.push((before, blocks.instructions(before).end));
                }
            }
        }
        let mut sums = BTreeMap::<Key<'_>, (u64, &Charge)>::new();
        let on_way = measured
            .charges
            .iter()
            .filter(|it| (is_on_way[it.at] || it.at == barrier) && it.kind != Kind::Barrier);
        for charge in on_way {
            let (sum, chief) = sums.entry(self.key(charge)).or_insert((0, charge));
            *sum += charge.samples;
            if charge.samples > chief.samples {
                *chief = charge;
            }
        }
        sums.into_values()
            .max_by_key(|it| it.0)
            .map(|it| it.1.clone())
            .filter(|it| !it.kind.is_diffuse())
    }
}
