//! What calls and returns read and write.
//!
//! A function within the code is summed up exactly: what it may read before writing, and what it
//! always overwrites. Of a function elsewhere only the convention is known.

use std::cell::LazyCell;

use isascope_model::{BlockId, Destination, Flow, InstId, Transfer};
use rustc_hash::{FxHashMap, FxHashSet};

use super::problem::Problem;
use super::use_def::{UseDef, passing};
use crate::dataflow::bits::{Bits, GenKill, TooLarge, bits_in};
use crate::flow::Blocks;
use crate::lists::Lists;

/// A round settles one level of calls. Real code needs a few.
const MAX_ROUNDS: usize = 40;

/// What is left to say after their uses and definitions have been completed.
#[derive(Default)]
pub(super) struct Resolved {
    /// From each returning block to the blocks after the calls of its function.
    pub(super) return_edges: Vec<(BlockId, BlockId)>,
    /// The calls and returns whose registers were inferred.
    pub(super) inferred: usize,
    /// Each call with the registers of a word that only its callee may write.
    changes: Vec<(usize, Bits)>,
}

impl Resolved {
    /// Takes what callees may write out of the calls' definitions, so that it is not counted.
    pub(super) fn hide_changes(&self, use_defs: &mut Lists<UseDef>) {
        self.each_change(use_defs, |use_def, bits| use_def.written &= !bits);
    }

    /// Of all that a callee may write, only what is needed afterwards is a result of the call.
    pub(super) fn show_results(&self, use_defs: &mut Lists<UseDef>) {
        self.each_change(use_defs, |use_def, bits| use_def.written |= bits & use_def.live_after);
    }

    fn each_change(&self, use_defs: &mut Lists<UseDef>, apply: impl Fn(&mut UseDef, u64)) {
        for &(index, Bits { word, bits }) in &self.changes {
            let own = use_defs.of_mut(index).iter_mut().filter(|use_def| use_def.word == word);
            own.for_each(|use_def| apply(use_def, bits));
        }
    }
}

/// A call of a function within the code.
struct Site {
    index: usize,
    entry: BlockId,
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
            index: call.index.as_usize(),
            entry: blocks.block_at(entry),
            is_conditional: call.is_conditional,
            untouched: untouched(problem, entry),
        }),
        _ => None,
    }));
    let continuations = sites.iter().filter(|site| site.index + 1 < flow.overwrites.len());
    let continuations =
        continuations.map(|site| (functions[site.entry].0, blocks.block_at(site.index + 1)));
    let continuations = Lists::grouped(blocks.len(), continuations);
    let mut is_callee = vec![false; blocks.len()];
    sites.iter().for_each(|site| is_callee[functions[site.entry]] = true);

    let (mut returns, outward) = (Vec::new(), outward(flow, blocks));
    for transfer in &flow.transfers {
        let index = transfer.index.as_usize();
        if transfer.destination == Destination::Return && is_callee[function_at(index)] {
            returns.push(blocks.block_at(index));
        }
    }
    let callers_of = |block: BlockId| continuations.of(functions[block]);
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
    let inside = Vec::from_iter(blocks.iter().filter(|&at| is_callee[functions[at]]));
    let places = passing(flow).map(|transfer| transfer.index.as_usize());
    let named = places
        .clone()
        .flat_map(|at| problem.use_defs.of(at).iter().map(move |it| (at, it.written)));
    let named = Vec::from_iter(named);
    apply_convention(problem, &outward)?;
    if !sites.is_empty() {
        let is_settled = summarise(problem, &sites, &inside, &returns)?;
        if !(add_changes(problem, &sites, &inside, &functions) && is_settled) {
            resolved.inferred += sites.len();
        }
    }
    let completed = places.flat_map(|at| problem.use_defs.of(at));
    for (&UseDef { word, written, .. }, (index, named)) in completed.zip(named) {
        resolved
            .changes
            .extend((written != named).then_some((index, Bits { word, bits: written & !named })));
    }
    Ok(resolved)
}

/// The calls of code elsewhere, and the returns to it.
pub(crate) fn outward<'flow>(flow: &'flow Flow, blocks: &Blocks) -> Vec<&'flow Transfer> {
    let functions = LazyCell::new(|| blocks.functions());
    let callees =
        FxHashSet::from_iter(flow.transfers.iter().filter_map(|it| match it.destination {
            Destination::Call(entry) => Some(functions[blocks.block_at(entry)]),
            _ => None,
        }));
    let is_outward = |transfer: &&Transfer| match transfer.destination {
        Destination::Call(_) => false,
        Destination::Return => {
            // The first function has callers elsewhere, even if it also calls itself.
            let function = functions[blocks.block_at(transfer.index)];
            function == BlockId(0) || !callees.contains(&function)
        }
        _ => true,
    };
    passing(flow).filter(is_outward).collect()
}

/// The reserved registers, and those that the callee with this first instruction only saves.
fn untouched(Problem { flow, layout, .. }: &Problem<'_>, entry: InstId) -> Vec<u64> {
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
        for use_def in problem.use_defs.of_mut(call.index.as_usize()) {
            own_reads.push(use_def.read);
            use_def.read |= arguments[use_def.word as usize];
        }
    }
    let unread_before = problem.forwards(&given, |use_def| (use_def.read, use_def.written))?;
    let mut own_reads = own_reads.into_iter();
    for transfer in outward {
        let (index, block) = (transfer.index.as_usize(), problem.blocks.block_at(transfer.index));
        let mut unread = dense(unread_before.of(block), problem.layout.words());
        for use_def in problem.use_defs.of_all(problem.blocks.instructions(block).start..index) {
            let word = &mut unread[use_def.word as usize];
            *word = *word & !use_def.read | use_def.written;
        }
        for use_def in problem.use_defs.of_mut(index) {
            let word = use_def.word as usize;
            if is_call(transfer) {
                use_def.read = own_reads.next().unwrap_or(0) | unread[word] & arguments[word];
                use_def.written |= results[word];
                let ended = results[word] & if may_keep_results { use_def.read } else { u64::MAX };
                use_def.killed |= if transfer.is_conditional { 0 } else { ended };
            } else {
                use_def.read |= unread[word] & returned[word];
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
    inside: &[BlockId],
    returns: &[BlockId],
) -> Result<bool, TooLarge> {
    let words = problem.layout.words() as u32;
    // What a call itself writes, such as a return address, is there before its callee starts.
    let set_by_call = sites.iter().flat_map(|site| problem.use_defs.of(site.index));
    let set_by_call = Vec::from_iter(set_by_call.map(|use_def| use_def.killed));
    let reserved = problem.layout.set_of(&problem.flow.convention.reserved);
    for site in sites.iter().filter(|site| !site.is_conditional) {
        let use_defs = problem.use_defs.of_mut(site.index).iter_mut();
        use_defs.for_each(|use_def| use_def.killed |= !site.untouched[use_def.word as usize]);
    }
    for _ in 0..MAX_ROUNDS {
        let mut gen_kills = problem.gen_kills(inside.iter().copied());
        let own =
            Lists::grouped(problem.blocks.len(), gen_kills.iter().map(|it| (it.block.0, *it)));
        let needed = problem.live_out(&gen_kills, &[])?;
        for &block in returns {
            gen_kills.extend((0..words).map(|word| GenKill::at_boundary(block, word, u64::MAX)));
        }
        let needed_or_kept = problem.live_out(&gen_kills, &[])?;
        let (mut is_settled, mut set_by_call) = (true, set_by_call.iter());
        for site in sites {
            for (use_def, set) in
                problem.use_defs.of_mut(site.index).iter_mut().zip(&mut set_by_call)
            {
                let gen_kill = own.of(site.entry).iter().find(|each| each.word == use_def.word);
                let GenKill { gen_bits, kill_bits, .. } = gen_kill.copied().unwrap_or_default();
                let [read, kept] = [&needed, &needed_or_kept].map(|out| {
                    (gen_bits | bits_in(out.of(site.entry), use_def.word) & !kill_bits) & !set
                });
                let word = use_def.word as usize;
                let read = read & (!site.untouched[word] | reserved[word]);
                is_settled &= read & !use_def.read == 0 && kept & use_def.killed == 0;
                use_def.read |= read;
                use_def.killed &= !kept;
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
    inside: &[BlockId],
    functions: &[BlockId],
) -> bool {
    let mut changes = FxHashMap::default();
    (0..MAX_ROUNDS).any(|_| {
        for &block in inside {
            let own =
                changes.entry(functions[block]).or_insert_with(|| vec![0; problem.layout.words()]);
            let use_defs = problem.use_defs.of_all(problem.blocks.instructions(block));
            use_defs.iter().for_each(|use_def| own[use_def.word as usize] |= use_def.written);
        }
        let mut is_settled = true;
        for site in sites {
            let callee = &changes[&functions[site.entry]];
            for use_def in problem.use_defs.of_mut(site.index) {
                let changed =
                    callee[use_def.word as usize] & !site.untouched[use_def.word as usize];
                is_settled &= changed & !use_def.written == 0;
                use_def.written |= changed;
            }
        }
        is_settled
    })
}
