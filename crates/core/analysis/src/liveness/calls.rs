//! What calls and returns read and write.
//!
//! A function within the code is summed up exactly: what it may read before writing, and what it
//! always overwrites. Of a function elsewhere only the convention is known.

use isascope_model::{Destination, Flow, Transfer};
use rustc_hash::FxHashMap;

use super::TooLarge;
use super::problem::Problem;
use super::spread::{Bits, Passage, bits_in};
use super::touches::Touch;
use crate::lists::Lists;

/// A round settles one level of calls. Real code needs a few.
const MAX_ROUNDS: usize = 40;

/// The calls and returns through which registers can pass unnamed.
fn passing(flow: &Flow) -> impl Iterator<Item = &Transfer> {
    flow.transfers.iter().filter(|transfer| match transfer.destination {
        Destination::Call(_) => true,
        Destination::CallOutside => !flow.convention.arguments.is_empty(),
        Destination::Return => !flow.convention.returned.is_empty(),
        _ => false,
    })
}

/// The instructions whose touches [`resolve`] completes.
pub(super) fn places(flow: &Flow) -> impl Iterator<Item = u32> {
    passing(flow).map(|transfer| transfer.index)
}

/// What is left to say after the touches have been completed.
#[derive(Default)]
pub(super) struct Resolved {
    /// From each returning block to the blocks after the calls of its function.
    pub(super) return_edges: Vec<(u32, u32)>,
    /// The calls and returns whose registers were inferred.
    pub(super) inferred: usize,
    /// Each call with the registers of a word that only its callee may write.
    changes: Vec<(usize, Bits)>,
}

impl Resolved {
    /// Takes what callees may write out of the calls' touches, so that it is not counted.
    pub(super) fn hide_changes(&self, touches: &mut Lists<Touch>) {
        self.each_change(touches, |touch, bits| touch.written &= !bits);
    }

    /// Of all that a callee may write, only what is needed afterwards is a result of the call.
    pub(super) fn show_results(&self, touches: &mut Lists<Touch>) {
        self.each_change(touches, |touch, bits| touch.written |= bits & touch.live_after);
    }

    fn each_change(&self, touches: &mut Lists<Touch>, apply: impl Fn(&mut Touch, u64)) {
        for &(index, Bits { word, bits }) in &self.changes {
            let own = touches.of_mut(index).iter_mut().filter(|touch| touch.word == word);
            own.for_each(|touch| apply(touch, bits));
        }
    }
}

/// A call of a function within the code.
struct Site {
    index: usize,
    entry: usize,
    is_conditional: bool,
    /// What the callee hands back as it found it, and has no use for.
    untouched: Vec<u64>,
}

pub(super) fn resolve(problem: &mut Problem<'_>) -> Result<Resolved, TooLarge> {
    let flow = problem.flow;
    if passing(flow).next().is_none() {
        return Ok(Resolved::default());
    }
    let (blocks, functions) = (&problem.blocks, problem.blocks.functions());
    let function_at = |index: usize| functions[blocks.block_at(index)];
    let sites = Vec::from_iter(passing(flow).filter_map(|call| match call.destination {
        Destination::Call(entry) => Some(Site {
            index: call.index as usize,
            entry: blocks.block_at(entry as usize),
            is_conditional: call.is_conditional,
            untouched: untouched(problem, entry),
        }),
        _ => None,
    }));
    let continuations = sites.iter().filter(|site| site.index + 1 < flow.overwrites.len());
    let continuations =
        continuations.map(|site| (functions[site.entry], blocks.block_at(site.index + 1) as u32));
    let continuations = Lists::grouped(blocks.len(), continuations);
    let mut is_callee = vec![false; blocks.len()];
    sites.iter().for_each(|site| is_callee[functions[site.entry] as usize] = true);

    let (mut returns, mut outward) = (Vec::new(), Vec::new());
    for transfer in &flow.transfers {
        let index = transfer.index as usize;
        if transfer.destination == Destination::Return && is_callee[function_at(index) as usize] {
            returns.push(blocks.block_at(index) as u32);
        }
    }
    for transfer in passing(flow) {
        // The first function has callers elsewhere, even if it also calls itself.
        let function = function_at(transfer.index as usize) as usize;
        match transfer.destination {
            Destination::Call(_) => {}
            Destination::Return if is_callee[function] && function != 0 => {}
            _ => outward.push(transfer),
        }
    }
    let callers_of = |block: u32| continuations.of(functions[block as usize] as usize);
    let pairs: usize = returns.iter().map(|&block| callers_of(block).len()).sum();
    if pairs > 1 << 24 {
        return Err(TooLarge);
    }
    let return_edges =
        returns.iter().flat_map(|&from| callers_of(from).iter().map(move |&to| (from, to)));
    let mut resolved = Resolved {
        return_edges: return_edges.collect(),
        inferred: outward.len(),
        changes: Vec::new(),
    };
    let inside = Vec::from_iter((0..blocks.len()).filter(|&at| is_callee[functions[at] as usize]));
    let named = places(flow).flat_map(|index| {
        problem.touches.of(index as usize).iter().map(move |touch| (index as usize, touch.written))
    });
    let named = Vec::from_iter(named);
    apply_convention(problem, &outward)?;
    if !sites.is_empty() {
        let is_settled = summarise(problem, &sites, &inside, &returns)?;
        if !(add_changes(problem, &sites, &inside, &functions) && is_settled) {
            resolved.inferred += sites.len();
        }
    }
    let completed = places(flow).flat_map(|index| problem.touches.of(index as usize));
    for (&Touch { word, written, .. }, (index, named)) in completed.zip(named) {
        resolved
            .changes
            .extend((written != named).then_some((index, Bits { word, bits: written & !named })));
    }
    Ok(resolved)
}

/// The reserved registers, and those that the callee with this first instruction only saves.
fn untouched(Problem { flow, layout, .. }: &Problem<'_>, entry: u32) -> Vec<u64> {
    let mut set = layout.set_of(&flow.convention.reserved);
    let from_own = &flow.saved[flow.saved.partition_point(|(at, _)| *at < entry)..];
    let own = from_own.iter().take_while(|(at, _)| *at == entry);
    for (word, bits) in own.filter_map(|&(_, register)| layout.bits_of(register)) {
        set[word as usize] |= bits;
    }
    set
}

/// A value that was written and has not been read since can only be meant for the other function.
fn apply_convention(problem: &mut Problem<'_>, outward: &[&Transfer]) -> Result<(), TooLarge> {
    if outward.is_empty() {
        return Ok(());
    }
    let convention = &problem.flow.convention;
    let [arguments, results, returned] =
        [&convention.arguments, &convention.results, &convention.returned]
            .map(|registers| problem.layout.set_of(registers));
    let may_keep_results = convention.may_keep_results;
    // A kernel passes on some of what it was given without touching it.
    let mut given = problem.layout.set_of(convention.supplied.as_deref().unwrap_or_default());
    given.iter_mut().zip(&arguments).for_each(|(given, arguments)| *given &= arguments);
    let is_call = |transfer: &Transfer| transfer.destination != Destination::Return;
    // Until the arguments are known, a call reads all that can be one.
    let mut own_reads = Vec::new();
    for call in outward.iter().filter(|transfer| is_call(transfer)) {
        for touch in problem.touches.of_mut(call.index as usize) {
            own_reads.push(touch.read);
            touch.read |= arguments[touch.word as usize];
        }
    }
    let unread_before = problem.forwards(&given, |touch| (touch.read, touch.written))?;
    let mut own_reads = own_reads.into_iter();
    for transfer in outward {
        let (index, block) =
            (transfer.index as usize, problem.blocks.block_at(transfer.index as usize));
        let mut unread = dense(unread_before.of(block), problem.layout.words());
        for touch in problem.touches.of_all(problem.blocks.instructions(block).start..index) {
            let word = &mut unread[touch.word as usize];
            *word = *word & !touch.read | touch.written;
        }
        for touch in problem.touches.of_mut(index) {
            let word = touch.word as usize;
            if is_call(transfer) {
                touch.read = own_reads.next().unwrap_or(0) | unread[word] & arguments[word];
                touch.written |= results[word];
                let ended = results[word] & if may_keep_results { touch.read } else { u64::MAX };
                touch.killed |= if transfer.is_conditional { 0 } else { ended };
            } else {
                touch.read |= unread[word] & returned[word];
            }
        }
    }
    Ok(())
}

fn dense(set: &[Bits], words: usize) -> Vec<u64> {
    (0..words as u32).map(|word| bits_in(set, word)).collect()
}

/// Starts from callees that read nothing and never return, and widens. Returns whether it settled.
fn summarise(
    problem: &mut Problem<'_>,
    sites: &[Site],
    inside: &[usize],
    returns: &[u32],
) -> Result<bool, TooLarge> {
    let words = problem.layout.words() as u32;
    // What a call itself writes, such as a return address, is there before its callee starts.
    let set_by_call = sites.iter().flat_map(|site| problem.touches.of(site.index));
    let set_by_call = Vec::from_iter(set_by_call.map(|touch| touch.killed));
    let reserved = problem.layout.set_of(&problem.flow.convention.reserved);
    for site in sites.iter().filter(|site| !site.is_conditional) {
        let touches = problem.touches.of_mut(site.index).iter_mut();
        touches.for_each(|touch| touch.killed |= !site.untouched[touch.word as usize]);
    }
    for _ in 0..MAX_ROUNDS {
        let mut passages = problem.passages(inside.iter().copied());
        let own = Lists::grouped(problem.blocks.len(), passages.iter().map(|it| (it.block, *it)));
        let needed = problem.live_out(&passages, &[])?;
        for &block in returns {
            let all = |word| Passage { block, word, given: u64::MAX, ..Passage::default() };
            passages.extend((0..words).map(all));
        }
        let needed_or_kept = problem.live_out(&passages, &[])?;
        let (mut is_settled, mut set_by_call) = (true, set_by_call.iter());
        for site in sites {
            for (touch, set) in problem.touches.of_mut(site.index).iter_mut().zip(&mut set_by_call)
            {
                let passage = own.of(site.entry).iter().find(|each| each.word == touch.word);
                let Passage { made, stopped, .. } = passage.copied().unwrap_or_default();
                let [read, kept] = [&needed, &needed_or_kept]
                    .map(|out| (made | bits_in(out.of(site.entry), touch.word) & !stopped) & !set);
                let word = touch.word as usize;
                let read = read & (!site.untouched[word] | reserved[word]);
                is_settled &= read & !touch.read == 0 && kept & touch.killed == 0;
                touch.read |= read;
                touch.killed &= !kept;
            }
        }
        if is_settled {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Has each call write all that its callee, or one further down, may. Returns whether it settled.
fn add_changes(
    problem: &mut Problem<'_>,
    sites: &[Site],
    inside: &[usize],
    functions: &[u32],
) -> bool {
    let mut changes = FxHashMap::default();
    (0..MAX_ROUNDS).any(|_| {
        for &block in inside {
            let own =
                changes.entry(functions[block]).or_insert_with(|| vec![0; problem.layout.words()]);
            let touches = problem.touches.of_all(problem.blocks.instructions(block));
            touches.iter().for_each(|touch| own[touch.word as usize] |= touch.written);
        }
        let mut is_settled = true;
        for site in sites {
            let callee = &changes[&functions[site.entry]];
            for touch in problem.touches.of_mut(site.index) {
                let changed = callee[touch.word as usize] & !site.untouched[touch.word as usize];
                is_settled &= changed & !touch.written == 0;
                touch.written |= changed;
            }
        }
        is_settled
    })
}
