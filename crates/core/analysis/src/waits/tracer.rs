//! Follows the operations that can be under way along every path. One that finishes in order is
//! done after a wait that allows no more operations than have followed it in its queue.

use std::collections::BTreeMap;

use isascope_model::{
    Access, BlockId, Class, Counter, Destination, Effects, Flow, InstId, Operation, Overwrite,
    Queue, Register, RegisterFile, Signal, Signals, Space, Unfinished,
};
use smallvec::SmallVec;

use super::fills::Fills;
use super::guards::exclude_each_other;
use super::{Awaited, Hazard, Wait, Waits};
use crate::dataflow::lattice::{self, Analysis};
use crate::flow::Blocks;
use crate::graph;
use crate::liveness::{Layout, UseDef, each_use_def};

/// More operations than this are under way only on paths that exclude one another.
const MAX_PENDING: usize = 512;

/// In a kernel of very many blocks, each gets its share of this, which bounds time and memory.
const MAX_PENDING_IN_ALL: usize = 1 << 23;

/// The least share.
const MIN_PENDING: usize = 16;

/// The issues of an instruction in so many earlier iterations are told apart.
const MAX_LAPS: u8 = 7;

/// One issue of an instruction, on one counter. Those that sort first are the first to be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Issue {
    has_results: bool,
    inst: InstId,
    counter: Counter,
    unfinished: Unfinished,
    /// How often the instruction has issued again since.
    laps: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Pending {
    issue: Issue,
    queue: Option<Queue>,
    /// The fewest and the most operations that can have followed it in its queue.
    followers: (u8, u8),
    /// The fewest operations that have raised its counter since, in any queue.
    behind: u8,
    /// On the shortest path, counted from the first instruction of the current block.
    distance: i32,
    /// Whether every path since has had a choice of ways.
    has_forked: bool,
}

impl Pending {
    /// Widens it by the same issue on another path. Returns whether that changed it.
    fn meet(&mut self, other: &Self) -> bool {
        let (old, (fewest, most)) = (*self, other.followers);
        self.followers = (old.followers.0.min(fewest), old.followers.1.max(most));
        self.behind = old.behind.min(other.behind);
        self.distance = old.distance.min(other.distance);
        self.has_forked &= other.has_forked;
        *self != old
    }

    /// Its use by the instruction at `index`, which is `step` into its block.
    fn hazard(
        &self,
        index: InstId,
        step: i32,
        register: Option<Register>,
        is_read: bool,
    ) -> Hazard {
        Hazard {
            index,
            register,
            is_read,
            producer: self.issue.inst,
            distance: self.distance.saturating_add(step) as u32,
            counter: self.issue.counter,
            allowed: self.followers.0,
            is_certain: !self.has_forked,
        }
    }
}

struct Tracer<'kernel> {
    effects: &'kernel Effects,
    flow: &'kernel Flow,
    /// A call ends each of these.
    blocks: &'kernel Blocks,
    layout: &'kernel Layout,
    signals: &'kernel Signals,
    fills: Fills<'kernel>,
    /// The counters that are waited for, each with the most that a wait allows.
    most_allowed: BTreeMap<Counter, u8>,
    limit: usize,
    /// By word, no fewer than the registers that are yet to be written. Most uses meet none.
    late: Vec<u64>,
    /// The words of `late` that are not 0. PTX can have too many to clear them all for each block.
    late_words: Vec<u32>,
    /// By producer and counter.
    hazards: BTreeMap<(InstId, Counter), Hazard>,
    result: Waits,
}

impl Waits {
    /// Follows every path of a kernel.
    pub fn new(effects: &Effects, flow: &Flow, signals: &Signals) -> Self {
        let mut most_allowed = BTreeMap::new();
        for (_, signal) in &signals.list {
            if let Signal::Wait { counter, allowed } = *signal {
                let most = most_allowed.entry(counter).or_insert(0);
                *most = allowed.max(*most);
            }
        }
        let (blocks, layout) =
            (&Blocks::cut_at_calls(flow, []), &Layout::new(effects.accesses().iter()));
        let mut tracer = Tracer {
            effects,
            flow,
            blocks,
            layout,
            signals,
            fills: Fills::new(effects, signals),
            most_allowed,
            limit: (MAX_PENDING_IN_ALL / blocks.len().max(1)).clamp(MIN_PENDING, MAX_PENDING),
            late: vec![0; layout.words()],
            late_words: Vec::new(),
            hazards: BTreeMap::new(),
            result: Self::default(),
        };
        let mut before = lattice::solve(&blocks.graph, &mut tracer);
        for block in blocks.iter() {
            tracer.trace(block, &mut std::mem::take(&mut before[block]), true);
        }
        tracer.result.hazards.extend(tracer.hazards.into_values());
        tracer.result.hazards.sort_by_key(|hazard| (hazard.distance, hazard.index));
        tracer.result
    }
}

impl Analysis for Tracer<'_> {
    /// What can be under way, in order of issue.
    type Lattice = Vec<Pending>;

    const DIRECTION: graph::Direction = graph::Direction::Forward;

    fn transfer(&mut self, block: BlockId, pending: &mut Vec<Pending>) {
        self.trace(block, pending, false);
    }

    fn meet(&mut self, known: &mut Vec<Pending>, more: &Vec<Pending>) -> bool {
        if known.is_empty() {
            known.extend(more);
            return !more.is_empty();
        }
        let (mut has_changed, mut at) = (false, 0);
        for new in more {
            at += known[at..].iter().take_while(|old| old.issue < new.issue).count();
            match known.get_mut(at).filter(|old| old.issue == new.issue) {
                Some(old) => has_changed |= old.meet(new),
                None => has_changed |= self.insert(known, &mut at, *new),
            }
        }
        has_changed
    }
}

impl<'kernel> Tracer<'kernel> {
    /// Puts it at its place, unless it is itself what has to be dropped.
    fn insert(&mut self, pending: &mut Vec<Pending>, at: &mut usize, new: Pending) -> bool {
        if pending.len() >= self.limit {
            self.result.is_cut = true;
            let Some(earlier) = at.checked_sub(1) else { return false };
            pending.remove(0);
            *at = earlier;
        }
        pending.insert(*at, new);
        true
    }

    /// Carries what is under way through a block.
    fn trace(&mut self, block: BlockId, pending: &mut Vec<Pending>, reports: bool) {
        let (range, list) = (self.blocks.instructions(block), &self.signals.list);
        let mut signals = &list[list.partition_point(|(at, _)| at.as_usize() < range.start)..];
        if reports {
            self.mark_late(pending);
        }
        let mut next = range.start;
        loop {
            // Between signals, nothing happens unless something that is under way can be used.
            if !reports || (self.late_words.is_empty() && self.fills.is_empty()) {
                next = signals.first().map_or(range.end, |it| it.0.as_usize());
            }
            if next >= range.end {
                break;
            }
            let (index, step) = (InstId::new(next), (next - range.start) as i32);
            next += 1;
            let (count, own) =
                (pending.len(), signals.iter().take_while(|it| it.0 == index).count());
            let own = signals.split_off(..own).unwrap_or_default();
            for (_, signal) in own {
                if let Signal::Wait { counter, allowed } = *signal {
                    if reports {
                        let awaited = awaited(pending, counter, allowed, step);
                        self.result.waits.push(Wait { index, counter, allowed, awaited });
                    }
                    wait(pending, counter, allowed);
                }
            }
            if reports {
                if pending.len() < count {
                    self.mark_late(pending);
                }
                self.find_hazards(index, step, own, pending);
                self.find_early_read(index, step, pending);
            }
            for (_, signal) in own {
                if let Signal::Raise { counter, queue, unfinished } = *signal {
                    let has_results = unfinished == Unfinished::Results
                        && self.effects.at(index).writes().next().is_some();
                    let issue = Issue { has_results, inst: index, counter, unfinished, laps: 0 };
                    let new = Pending {
                        issue,
                        queue,
                        followers: (0, 0),
                        behind: 0,
                        distance: -step,
                        has_forked: false,
                    };
                    self.raise(pending, new);
                    if reports {
                        self.add_late(issue);
                    }
                }
            }
        }
        // A callee's own waits are not followed, so nothing is claimed after it.
        if let Some(call) = self.flow.transfer_at(range.end - 1).filter(|it| it.is_call()) {
            let is_subroutine =
                self.signals.has_free_callees && matches!(call.destination, Destination::Call(_));
            self.result.is_cut |= is_subroutine && pending.iter().any(|it| it.issue.has_results);
            pending.clear();
        }
        for each in pending {
            each.distance = each.distance.saturating_add(range.len() as i32);
            each.has_forked |= self.blocks.successors(block).len() > 1;
        }
    }

    fn raise(&mut self, pending: &mut Vec<Pending>, new: Pending) {
        let Issue { has_results, inst, counter, .. } = new.issue;
        let is_guarded = self.flow.overwrites[inst] == Overwrite::Guarded;
        // No wait tells greater counts apart, and counting on would only slow loops down.
        let deepest = self.most_allowed.get(&counter).copied();
        let max_laps = deepest.filter(|_| new.queue.is_some()).unwrap_or(0).min(MAX_LAPS);
        let capacity = self.effects.at(inst).operation.max_under_way;
        let mut is_repeated = false;
        pending.retain_mut(|each| {
            let is_followed =
                each.issue.counter == counter && each.queue.is_some() && each.queue == new.queue;
            if is_followed {
                let (fewest, most) = each.followers;
                let most = most.saturating_add(1).min(deepest.unwrap_or(0));
                each.followers = (fewest + u8::from(!is_guarded), most);
            }
            if (Issue { laps: 0, ..each.issue }) == new.issue {
                each.issue.laps = (each.issue.laps + 1).min(max_laps);
                is_repeated = true;
            }
            if each.issue.counter == counter && each.queue.is_none() {
                // LLVM takes one that may go either way for done once a full counter is behind it.
                let operation = self.effects.at(each.issue.inst).operation;
                each.behind = each.behind.saturating_add(u8::from(operation.counters.len() > 1));
                return each.behind < operation.max_under_way;
            }
            !is_followed || each.followers.0 < capacity
        });
        if is_repeated {
            pending.dedup_by(|later, kept| {
                let is_same = later.issue == kept.issue;
                if is_same {
                    kept.meet(later);
                }
                is_same
            });
        }
        if has_results || deepest.is_some() || self.fills.has(inst) {
            match pending.binary_search_by_key(&new.issue, |each| each.issue) {
                Ok(at) => _ = pending[at].meet(&new),
                Err(mut at) => _ = self.insert(pending, &mut at, new),
            }
        }
    }

    fn mark_late(&mut self, pending: &[Pending]) {
        self.late_words.drain(..).for_each(|word| self.late[word as usize] = 0);
        pending.iter().for_each(|each| self.add_late(each.issue));
    }

    fn add_late(&mut self, issue: Issue) {
        if issue.has_results {
            for (word, bits) in self.results(issue.inst) {
                let late = &mut self.late[word as usize];
                self.late_words.extend((*late == 0).then_some(word));
                *late |= bits;
            }
        }
    }

    fn find_hazards(
        &mut self,
        index: InstId,
        step: i32,
        signals: &[(InstId, Signal)],
        pending: &[Pending],
    ) {
        let is_late =
            |it| self.layout.bits(it).any(|(word, bits)| bits & self.late[word as usize] != 0);
        if !self.effects.at(index).accesses.iter().any(is_late) {
            return;
        }
        let use_defs = &self.operands(index);
        for each in pending.iter().filter(|each| each.issue.has_results) {
            if let Some(hazard) = self.hazard(index, step, use_defs, signals, each) {
                self.record(hazard);
            }
        }
        self.mark_late(pending);
    }

    fn record(&mut self, hazard: Hazard) {
        let first = self.hazards.entry((hazard.producer, hazard.counter)).or_insert(hazard);
        if hazard.is_certain && !first.is_certain {
            *first = hazard;
        }
    }

    /// Reports a read of shared memory that comes before the loads into it are done.
    fn find_early_read(&mut self, index: InstId, step: i32, pending: &[Pending]) {
        let reads = |it: &Operation| (it.class, it.space) == (Class::Load, Some(Space::Shared));
        if self.fills.is_empty() || !reads(self.effects.at(index).operation) {
            return;
        }
        let fills = Vec::from_iter(pending.iter().filter(|it| self.fills.has(it.issue.inst)));
        // The oldest needs the weakest wait, and is the least that the read can depend on.
        let oldest = fills.iter().min_by_key(|it| (it.issue.laps, it.issue.inst));
        let Some(oldest) = oldest else { return };
        match self.fills.are_only_source(index, fills.iter().map(|it| it.issue.inst)) {
            true => self.record(oldest.hazard(index, step, None, true)),
            false => self.result.undecided_reads += 1,
        }
    }

    /// The words and bits that an instruction writes.
    fn results(&self, index: InstId) -> impl Iterator<Item = (u32, u64)> + use<'kernel> {
        let (layout, effect) = (self.layout, self.effects.at(index));
        // A generic atomic tells in a predicate whether it took place, as soon as it has read its address.
        let is_early = move |it: &Access| {
            (it.file, effect.operation.class, effect.operation.space)
                == (RegisterFile::P, Class::Atomic, Some(Space::Generic))
        };
        effect.writes().filter(move |it| !is_early(it)).flat_map(move |it| layout.bits(&it))
    }

    /// A function waits for its own arguments, so a call too uses only these.
    fn operands(&self, index: InstId) -> SmallVec<[UseDef; 4]> {
        let mut all = SmallVec::<[UseDef; 4]>::new();
        each_use_def(self.effects.at(index), self.flow.overwrites[index], self.layout, |own| {
            match all.iter_mut().find(|it| it.word == own.word) {
                Some(same) => same.add(own),
                None => all.push(own),
            }
        });
        all
    }

    fn hazard(
        &self,
        index: InstId,
        step: i32,
        use_defs: &[UseDef],
        signals: &[(InstId, Signal)],
        pending: &Pending,
    ) -> Option<Hazard> {
        let (producer, counter) = (pending.issue.inst, pending.issue.counter);
        let (user, maker) = (self.effects.at(index), self.effects.at(producer));
        // Results that arrive in order may go to the same register.
        let order = user.operation.write_order;
        let is_in_order = order.is_some() && order == maker.operation.write_order && signals.iter().any(|(_, signal)| {
            matches!(signal, Signal::Raise { queue: queue @ Some(_), .. } if *queue == pending.queue)
        });
        let hazard = use_defs.iter().find_map(|own| {
            let late =
                self.results(producer).filter(|it| it.0 == own.word).fold(0, |all, it| all | it.1);
            let read = late & own.read;
            let written = if is_in_order { 0 } else { late & own.written };
            let bits = if read == 0 { written } else { read };
            let register = self.layout.registers(own.word as usize, bits).next()?;
            Some(pending.hazard(index, step, Some(register), read != 0))
        })?;
        // A warpgroup's product may add to the one before it, which need not have finished.
        let accumulates = counter == Counter::Warpgroup
            && user.operation.opcode == maker.operation.opcode
            && user.writes().eq(maker.writes());
        let is_excluded = exclude_each_other(self.effects, self.flow, self.blocks, producer, index);
        (!accumulates && !is_excluded).then_some(hazard)
    }
}

/// All that a wait finishes on some path.
fn awaited(pending: &[Pending], counter: Counter, allowed: u8, step: i32) -> Vec<Awaited> {
    let finished =
        pending.iter().filter(|it| it.issue.counter == counter && it.followers.1 >= allowed);
    let mut awaited = Vec::from_iter(finished.map(|each| Awaited {
        index: each.issue.inst,
        distance: each.distance.saturating_add(step) as u32,
        unfinished: each.issue.unfinished,
    }));
    awaited.sort_unstable_by_key(|each| (each.index, each.unfinished, each.distance));
    awaited.dedup_by_key(|each| (each.index, each.unfinished));
    awaited
}

/// Takes out what is surely done.
fn wait(pending: &mut Vec<Pending>, counter: Counter, allowed: u8) {
    pending.retain_mut(|each| {
        if each.issue.counter != counter {
            return true;
        }
        each.followers.1 = each.followers.1.min(allowed.saturating_sub(1));
        each.followers.0 < allowed
    });
}
