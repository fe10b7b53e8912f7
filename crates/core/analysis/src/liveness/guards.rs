//! Finds the guarded writes that end the earlier value, because no thread that skips them needs it.
//!
//! This is liveness for one thread that also knows the value of one predicate:
//!
//! - Lattice: the registers that are live and, for some conditions such as "P0 is false", those of
//!   them that are live in a thread where the condition holds.
//! - Transfer: under `@P0`, reads and writes count for all but "P0 is false". A register that is
//!   dead for both values of a predicate is dead. A write to a predicate forgets its conditions, so
//!   nothing is carried from one iteration's value to the next.
//! - Meet: the union, for each condition.
//!
//! Branches tell it nothing, as some follow a vote of the warp and not each thread's own predicate.

use isascope_model::{BlockId, Certainty, Class, Destination, Effects, Flow, Guard};
use smallvec::SmallVec;

use super::layout::Layout;
use super::problem::Problem;
use super::use_def::UseDef;
use crate::dataflow::lattice::{self, Analysis};
use crate::flow::Blocks;
use crate::graph::Direction;
use crate::lists::Lists;
use crate::spans::Spans;

/// For each word. SASS has no more, and one that is left out only keeps registers live.
const MAX_CONDITIONS: usize = 32;

/// Past so many visits of words and conditions beyond its share for each instruction, the analysis
/// gives up. That bounds its time and memory.
const MAX_WORK: usize = 1 << 22;
const WORK_PER_INSTRUCTION: usize = 32;

/// What calls and returns read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Calls {
    NeedAll,
    AreResolved,
}

/// That a predicate, which is one bit of a word, is true or is false.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Condition {
    word: u32,
    bit: u8,
    is_true: bool,
}

/// The live registers of one word.
#[derive(Clone, Default)]
struct Live {
    word: u32,
    ever: u64,
    /// Each is a part of `ever`. Under any other condition all of that is live.
    under: SmallVec<[(Condition, u64); 4]>,
}

impl Live {
    fn under(&self, condition: Condition) -> u64 {
        self.under.iter().find(|(it, _)| *it == condition).map_or(self.ever, |(_, bits)| *bits)
    }

    fn set(&mut self, condition: Condition, bits: u64) {
        if let Some(at) = self.under.iter().position(|(it, _)| *it == condition) {
            self.under.swap_remove(at);
        }
        if bits != self.ever && self.under.len() < MAX_CONDITIONS {
            self.under.push((condition, bits));
        }
    }

    fn step(&mut self, kill_bits: u64, gen_bits: u64) {
        self.ever = self.ever & !kill_bits | gen_bits;
        let mut has_plain = false;
        for (_, bits) in &mut self.under {
            *bits = *bits & !kill_bits | gen_bits;
            has_plain |= *bits == self.ever;
        }
        if has_plain {
            self.under.retain(|(_, bits)| *bits != self.ever);
        }
    }

    fn meet(&mut self, other: &Self) -> bool {
        if self.ever == 0 {
            self.clone_from(other);
            return other.ever != 0;
        }
        if self.under.is_empty() && other.under.is_empty() {
            let ever = self.ever | other.ever;
            return std::mem::replace(&mut self.ever, ever) != ever;
        }
        let old = std::mem::take(self);
        (self.word, self.ever) = (old.word, old.ever | other.ever);
        for &(condition, _) in old.under.iter().chain(&other.under) {
            self.set(condition, old.under(condition) | other.under(condition));
        }
        self.ever != old.ever || old.under.iter().any(|&(it, bits)| self.under(it) != bits)
    }
}

/// A word's place in a state, which is in order of word.
#[inline]
fn entry(state: &mut Vec<Live>, word: u32) -> &mut Live {
    // Machine code has few words, and mostly all of them.
    if state.get(word as usize).is_some_and(|live| live.word == word) {
        return &mut state[word as usize];
    }
    let at = state.partition_point(|live| live.word < word);
    if state.get(at).is_none_or(|live| live.word != word) {
        state.insert(at, Live { word, ..Live::default() });
    }
    &mut state[at]
}

struct Guards<'a> {
    effects: &'a Effects,
    flow: &'a Flow,
    blocks: &'a Blocks,
    layout: &'a Layout,
    use_defs: &'a mut Lists<UseDef>,
    windows: &'a [Option<(BlockId, BlockId)>],
    spans: &'a Spans,
    calls: Calls,
    /// For each block the first of its function, if the kernel's own blocks can be left for later.
    functions: Vec<BlockId>,
    /// For each block, whether it ends in a call or a return.
    leaves: Vec<bool>,
    has_unknown: bool,
    /// By word, the registers that have a guarded write. No others are followed.
    followed: Vec<u64>,
    /// By word, the predicates of guards.
    predicates: Vec<u64>,
    work_left: usize,
}

/// Makes each guarded write kill what it can.
pub(super) fn add_kills(problem: &mut Problem<'_>, effects: &Effects, calls: Calls) {
    let Problem { flow, blocks, with_returns, layout, use_defs, windows, spans, .. } = problem;
    let (mut followed, mut predicates) = (vec![0; layout.words()], vec![0; layout.words()]);
    let reserved = layout.set_of(&flow.convention.reserved);
    for &(index, guard) in &flow.guards {
        layout.bits_of(guard.register).inspect(|&(word, bit)| predicates[word as usize] |= bit);
        for use_def in use_defs.of(index) {
            let word = use_def.word as usize;
            if !layout.file_of(word).has_lanes() {
                followed[word] |= use_def.written & !reserved[word];
            }
        }
    }
    if followed.iter().all(|&bits| bits == 0) {
        return;
    }
    let mut leaves = vec![false; blocks.len()];
    for it in
        flow.transfers.iter().filter(|it| it.is_call() || it.destination == Destination::Return)
    {
        leaves[blocks.block_at(it.index)] = true;
    }
    let work_left = MAX_WORK + WORK_PER_INSTRUCTION * use_defs.len();
    let mut guards = Guards {
        effects,
        flow,
        blocks,
        layout,
        use_defs,
        windows,
        spans,
        calls,
        functions: if calls == Calls::NeedAll { blocks.functions() } else { Vec::new() },
        leaves,
        has_unknown: effects.certainties().any(|it| it == Certainty::Unknown),
        followed,
        predicates,
        work_left,
    };
    lattice::solve(with_returns.as_ref().unwrap_or(&blocks.graph), &mut guards);
    if guards.work_left == 0 {
        for &(index, _) in &flow.guards {
            use_defs.of_mut(index).iter_mut().for_each(|use_def| use_def.killed = 0);
        }
    }
}

impl Analysis for Guards<'_> {
    type Lattice = Vec<Live>;

    const DIRECTION: Direction = Direction::Backward;

    fn transfer(&mut self, block: BlockId, state: &mut Vec<Live>) {
        if self.functions.get(block.as_usize()) == Some(&BlockId(0)) {
            return;
        }
        let (range, all) = (self.blocks.instructions(block), &self.flow.guards);
        let mut guards =
            all[..all.partition_point(|(at, _)| at.as_usize() < range.end)].iter().rev().peekable();
        let mut leaves = self.leaves[block];
        for index in range.rev() {
            let guard = guards.next_if(|(at, _)| at.as_usize() == index).map(|(_, guard)| *guard);
            if self.work_left == 0 {
                return state.clear();
            } else if std::mem::take(&mut leaves) {
                // Other code may change any predicate, and read any lane.
                forget(state, &mut self.work_left, |_| true);
                if self.calls == Calls::NeedAll {
                    let words = (0..).zip(&self.followed).filter(|(_, bits)| **bits != 0);
                    words.for_each(|(word, &bits)| entry(state, word).ever = bits);
                }
                self.step(index, None, state);
            } else {
                self.step(index, guard, state);
            }
        }
        let is_ahead = |(first, _)| self.spans.is_before(block, first);
        state.retain(|live| {
            live.ever != 0 && !self.windows[live.word as usize].is_some_and(is_ahead)
        });
        spend(state, &mut self.work_left);
    }

    fn meet(&mut self, known: &mut Vec<Live>, other: &Vec<Live>) -> bool {
        spend(other, &mut self.work_left);
        other
            .iter()
            .fold(false, |has_changed, live| entry(known, live.word).meet(live) | has_changed)
    }
}

impl Guards<'_> {
    #[inline]
    fn step(&mut self, index: usize, guard: Option<Guard>, state: &mut Vec<Live>) {
        if self.has_unknown && self.effects.at(index).certainty == Certainty::Unknown {
            forget(state, &mut self.work_left, |_| true);
        }
        for &UseDef { word, written, .. } in self.use_defs.of(index) {
            if written & self.predicates[word as usize] != 0 {
                let is_written = |it: Condition| it.word == word && written >> it.bit & 1 == 1;
                forget(state, &mut self.work_left, is_written);
            }
        }
        let effect = || self.effects.at(index);
        let skipped = guard.filter(|_| effect().certainty == Certainty::Exact).and_then(|guard| {
            let (word, bits) = self.layout.bits_of(guard.register)?;
            Some(Condition { word, bit: bits.trailing_zeros() as u8, is_true: guard.is_negated })
        });
        let reads_other_lanes =
            || matches!(effect().operation.class, Class::Warp | Class::Matrix | Class::Texture);
        for use_def in self.use_defs.of_mut(index) {
            let followed = self.followed[use_def.word as usize];
            let (read, written) = (use_def.read & followed, use_def.written & followed);
            if read | written | use_def.killed & followed == 0 {
                continue;
            }
            let live = entry(state, use_def.word);
            let Some(skipped) = skipped else {
                live.step(use_def.killed, read);
                continue;
            };
            let runs = Condition { is_true: !skipped.is_true, ..skipped };
            let (where_skipped, where_runs) = (live.under(skipped), live.under(runs));
            let read_by_all = if reads_other_lanes() { read } else { 0 };
            use_def.killed = written & !where_skipped;
            live.step(use_def.killed, read);
            live.set(runs, where_runs & !written | read);
            live.set(skipped, where_skipped | read_by_all);
        }
    }
}

fn forget(state: &mut [Live], work_left: &mut usize, is_changed: impl Fn(Condition) -> bool) {
    for live in state.iter_mut().filter(|live| live.under.iter().any(|it| is_changed(it.0))) {
        live.under.retain(|(it, _)| !is_changed(*it));
    }
    spend(state, work_left);
}

fn spend(state: &[Live], work_left: &mut usize) {
    *work_left = work_left.saturating_sub(state.iter().map(|live| 1 + live.under.len()).sum());
}
