//! Joins what blocks read at their start with the results that can arrive there.
//!
//! All that meet in this way are a *web*, and live in one register. If the webs of two builds
//! correspond one to one, every read gets the same result on every path.

use isascope_model::{Access, BlockId, Destination, InstId, Register, RegisterFile};

use super::build::NONE;
use super::outline::Outline;
use crate::TooLarge;
use crate::lists::Lists;
use crate::sets::Sets;

/// Some seconds of work. Real kernels stay far below it.
const MAX_VISITS: u64 = 1 << 30;

/// Those that write a register, or that need its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Threads {
    None,
    /// Where a condition holds, or with `true` where it does not. Its number counts within a block.
    Where(u32, bool),
    /// Which is not known.
    Some,
    All,
}

/// A result, or a register at the start of a block.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) register: Register,
    pub(super) block: u32,
    /// Those that write it. The others keep `earlier`.
    pub(super) threads: Threads,
    pub(super) earlier: u32,
    /// Whether a reader can see `earlier`. One under the same guard cannot.
    pub(super) shows_earlier: bool,
    pub(super) needed_by: Threads,
}

impl Node {
    pub(super) fn new(register: Register, block: u32) -> Self {
        Self {
            register,
            block,
            threads: Threads::All,
            earlier: NONE,
            shows_earlier: false,
            needed_by: Threads::None,
        }
    }
}

pub(super) struct Nodes {
    /// The results in order, and then the starts of blocks.
    pub(super) all: Vec<Node>,
    results: usize,
    /// The starts that are needed, and in no web yet.
    waiting: Vec<u32>,
}

impl Nodes {
    pub(super) fn with_results(results: usize) -> Self {
        let blank = Node::new(Register { file: RegisterFile::R, number: 0 }, NONE);
        Self { all: vec![blank; results], results, waiting: Vec::new() }
    }

    /// Records a read, and passes it on through guarded writes.
    pub(super) fn demand(&mut self, mut at: u32, mut threads: Threads) {
        loop {
            let node = &mut self.all[at as usize];
            let is_first = node.needed_by == Threads::None;
            if node.needed_by == threads || node.needed_by == Threads::All {
                return;
            }
            node.needed_by = if is_first { threads } else { Threads::All };
            if at as usize >= self.results {
                return self.waiting.extend(is_first.then_some(at));
            }
            threads = match (node.threads, node.needed_by) {
                (Threads::All, _) => return,
                (writers @ Threads::Where(..), readers) if writers == readers => return,
                (Threads::Where(condition, is_negated), Threads::All) => {
                    Threads::Where(condition, !is_negated)
                }
                (_, readers) => readers,
            };
            (node.shows_earlier, at) = (true, node.earlier);
        }
    }
}

pub(super) struct Webs {
    /// For each node, if it is in one.
    pub(super) of_node: Vec<u32>,
    /// For each web, its register if the function's start supplies a value in that.
    pub(super) supplied: Vec<Option<Register>>,
}

pub(super) fn join(outline: &Outline<'_>, nodes: &mut Nodes) -> Result<Webs, TooLarge> {
    let (paths, blocks) = (Paths::new(outline), outline.blocks.len());
    let mut results = Vec::from_iter(0..nodes.results as u32);
    let mut starts = std::mem::take(&mut nodes.waiting);
    let key = |nodes: &Nodes, at: u32| nodes.all[at as usize].register;
    results.sort_by_key(|&at| key(nodes, at));
    starts.sort_by_key(|&at| key(nodes, at));
    let groups = starts.chunk_by(|&a, &b| key(nodes, a) == key(nodes, b));
    let groups = Vec::from_iter(groups.map(|group| (key(nodes, group[0]), group)));

    let (mut of_node, mut sets, mut visits) = (vec![NONE; nodes.all.len()], Sets::default(), 0);
    // For each block, with the register that it counts for: its last result, and the web at its start.
    let (mut last_results, mut arriving) = (vec![(NONE, NONE); blocks], vec![(NONE, NONE); blocks]);
    let (mut stack, mut reaches_start) = (Vec::new(), Vec::new());
    for ((register, group), turn) in groups.into_iter().zip(0..) {
        let own = &results[results.partition_point(|&at| key(nodes, at) < register)..];
        let mut is_written_by_callee = false;
        for &at in own.iter().take_while(|&&at| key(nodes, at) == register) {
            let block = nodes.all[at as usize].block as usize;
            last_results[block] = (turn, at);
            is_written_by_callee |= paths.is_in_callee[block];
        }
        nodes.waiting.extend(group);
        while let Some(start) = nodes.waiting.pop() {
            let block = nodes.all[start as usize].block as usize;
            if arriving[block].0 != turn {
                arriving[block] = (turn, sets.add());
                stack.push(block);
            }
            let web = arriving[block].1;
            of_node[start as usize] = web;
            while let Some(block) = stack.pop() {
                let before = paths.before(block, is_written_by_callee);
                if (block == 0 || before.is_empty()) && is_supplied(outline, block, register) {
                    reaches_start.push((web, register));
                }
                visits += before.len() as u64;
                for &earlier in before {
                    match (last_results[earlier as usize], arriving[earlier as usize]) {
                        ((when, result), _) if when == turn => {
                            match std::mem::replace(&mut of_node[result as usize], web) {
                                NONE => nodes.demand(result, Threads::All),
                                other => sets.unite(web, other),
                            }
                        }
                        (_, (when, other)) if when == turn => sets.unite(web, other),
                        _ => {
                            arriving[earlier as usize] = (turn, web);
                            stack.push(earlier as usize);
                        }
                    }
                }
            }
        }
        if visits > MAX_VISITS {
            return Err(TooLarge);
        }
    }
    let (numbers, count) = sets.numbers();
    of_node.iter_mut().filter(|web| **web != NONE).for_each(|web| *web = numbers[*web as usize]);
    let mut supplied = vec![None; count];
    reaches_start
        .into_iter()
        .for_each(|(web, it)| supplied[numbers[web as usize] as usize] = Some(it));
    Ok(Webs { of_node, supplied })
}

/// Code that nothing leads to may be called through a pointer, with any register set.
fn is_supplied(outline: &Outline<'_>, block: usize, register: Register) -> bool {
    let has = |it: &Access| it.contains(register);
    let listed = outline.build.code.flow.convention.supplied.as_ref();
    block != 0 || listed.map_or(!outline.build.kernel.starts_empty(), |all| all.iter().any(has))
}

/// The ways into each block, through the functions within the code.
struct Paths {
    /// A callee is entered from its calls, and is passed over.
    over_calls: Lists<u32>,
    /// What follows a call is entered from the callee's returns.
    through_calls: Lists<u32>,
    is_in_callee: Vec<bool>,
}

impl Paths {
    fn new(outline: &Outline<'_>) -> Self {
        let (blocks, transfers) = (&outline.blocks, &outline.flow.transfers);
        let (functions, block_of) = (blocks.functions(), |step: InstId| outline.block_of[step]);
        let returns = transfers.iter().filter(|it| it.destination == Destination::Return);
        let returns = returns.map(|it| block_of(it.index)).map(|it| (functions[it as usize].0, it));
        let returns = Lists::grouped(blocks.len(), returns);
        let edges =
            blocks.iter().flat_map(|to| blocks.predecessors(to).iter().map(move |it| (to.0, it.0)));
        let mut over = Vec::from_iter(edges);
        let (mut back, mut is_callee) = (Vec::new(), vec![false; blocks.len()]);
        let mut is_passed = vec![false; blocks.len()];
        for transfer in transfers {
            let Destination::Call(entry) = transfer.destination else { continue };
            let (call, entry) = (block_of(transfer.index), block_of(entry));
            let callee = functions[entry as usize];
            is_callee[callee] = true;
            is_passed[call as usize] = !transfer.is_conditional;
            back.push((entry, call));
            if (call as usize) + 1 < blocks.len() {
                back.extend(returns.of(callee).iter().map(|&from| (call + 1, from)));
            }
        }
        let mut through =
            Vec::from_iter(over.iter().copied().filter(|&(_, from)| !is_passed[from as usize]));
        through.extend(&back);
        back.retain(|&(to, _)| blocks.entries().binary_search(&BlockId(to)).is_ok());
        over.extend(back);
        Self {
            over_calls: Lists::grouped(blocks.len(), over.iter().copied()),
            through_calls: Lists::grouped(blocks.len(), through.iter().copied()),
            is_in_callee: functions.iter().map(|&function| is_callee[function]).collect(),
        }
    }

    fn before(&self, block: usize, is_written_by_callee: bool) -> &[u32] {
        if is_written_by_callee { self.through_calls.of(block) } else { self.over_calls.of(block) }
    }
}
