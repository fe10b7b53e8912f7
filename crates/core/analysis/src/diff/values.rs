//! The values that a kernel's steps pass to each other, whatever registers hold them.
//!
//! A value is one register's worth of a step's result, or a [web](super::webs): what a register
//! holds at the start of a block where more than one result can arrive.

use isascope_model::{
    Access, BlockId, Class, Destination, Direction, InstId, LaneChange, Overwrite, Part, Register,
    RegisterFile,
};
use rustc_hash::FxHashMap;

use super::build::NONE;
use super::memory::MemoryOrder;
use super::outline::Outline;
use super::webs::{self, Node, Nodes, Threads};
use crate::lists::Lists;
use crate::{Blocks, Chains, Liveness, TooLarge};

/// All that is worked out about one build.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub(super) outline: &'a Outline<'a>,
    pub(super) values: &'a Values,
}

/// Results are numbered first, in order. Webs follow.
pub(super) struct Values {
    /// For each step, what it reads, in the order of its operands.
    pub(super) inputs: Lists<u32>,
    /// For each step its first result, and then the number of results.
    first_results: Vec<u32>,
    /// For each result, its step.
    makers: Vec<u32>,
    /// For each result of a guarded write, the value that shows through it, if any reader can see that.
    pub(super) kept: Vec<u32>,
    /// For each result, the web that it feeds, if any.
    pub(super) web_of: Vec<u32>,
    /// For each web, the register that it is in at the function's start, if that holds anything.
    supplied: Vec<Option<Register>>,
    /// For each web, its results.
    members: Lists<u32>,
    /// For each call or return of other code, the registers that it passes.
    pub(super) passed: FxHashMap<u32, Vec<Register>>,
    /// Steps that share no register, of which the first must stay before the second.
    pub(super) order: Vec<(u32, u32)>,
}

impl Values {
    pub(super) fn new(outline: &Outline<'_>) -> Result<Self, TooLarge> {
        let passed = passed_registers(outline)?;
        let mut tracer = Tracer::new(outline, &passed);
        outline.blocks.iter().for_each(|block| tracer.trace(block));
        let Tracer { mut nodes, mut inputs, first_results, order, .. } = tracer;
        let webs = webs::join(outline, &mut nodes)?;

        let steps = 0..outline.len();
        let makers = steps.flat_map(|step| {
            (first_results[step]..first_results[step + 1]).map(move |_| step as u32)
        });
        let makers = Vec::from_iter(makers);
        let results = makers.len();
        let fed = webs.of_node[..results].iter().zip(0..).filter(|(web, _)| **web != NONE);
        let members = Lists::grouped(webs.supplied.len(), fed.map(|(&web, result)| (web, result)));
        // Most webs have one result, and stand for that. In its own block, it is of an earlier lap.
        let has_one = |web: usize| members.of(web).len() == 1 && webs.supplied[web].is_none();
        let mut is_plain = Vec::from_iter((0..members.len()).map(has_one));
        let starts = nodes.all.iter().zip(&webs.of_node).skip(results);
        for (node, &web) in starts.filter(|it| *it.1 != NONE) {
            let is_own = |&result: &u32| nodes.all[result as usize].block == node.block;
            is_plain[web as usize] &= !members.of(web as usize).first().is_some_and(is_own);
        }
        let value = |node: u32| match webs.of_node.get(node as usize) {
            _ if (node as usize) < results => node,
            Some(&web) if is_plain[web as usize] => members.of(web as usize)[0],
            Some(&web) => results as u32 + web,
            None => node,
        };
        (0..outline.len())
            .for_each(|step| inputs.of_mut(step).iter_mut().for_each(|it| *it = value(*it)));
        let kept = nodes.all[..results]
            .iter()
            .map(|it| if it.shows_earlier { value(it.earlier) } else { NONE });
        let web_of = webs.of_node[..results].iter().map(|&web| match web {
            _ if web == NONE || is_plain[web as usize] => NONE,
            _ => results as u32 + web,
        });
        let (kept, web_of, supplied) = (kept.collect(), web_of.collect(), webs.supplied);
        Ok(Self { inputs, first_results, makers, kept, web_of, supplied, members, passed, order })
    }

    pub(super) fn len(&self) -> usize {
        self.makers.len() + self.supplied.len()
    }

    pub(super) fn results(&self, steps: std::ops::Range<usize>) -> std::ops::Range<u32> {
        self.first_results[steps.start]..self.first_results[steps.end]
    }

    /// The step that made a value, and which of its results that is. A web has none.
    #[inline]
    pub(super) fn maker(&self, value: u32) -> Option<(usize, u32)> {
        let step = *self.makers.get(value as usize)? as usize;
        Some((step, value - self.first_results[step]))
    }

    /// The steps whose results a value can be.
    pub(super) fn makers(&self, value: u32) -> impl Iterator<Item = usize> + Clone {
        let web = (value as usize).checked_sub(self.makers.len());
        let members = web.map_or(&[][..], |web| self.members.of(web)).iter().copied();
        members.chain(web.is_none().then_some(value)).map(|it| self.makers[it as usize] as usize)
    }

    pub(super) fn supplied(&self, value: u32) -> Option<Register> {
        self.supplied[(value as usize).checked_sub(self.makers.len())?]
    }
}

/// By step. Other code finds these by their numbers, so they cannot be renamed.
fn passed_registers(outline: &Outline<'_>) -> Result<FxHashMap<u32, Vec<Register>>, TooLarge> {
    let code = outline.build.code;
    let convention = &code.flow.convention;
    let functions = outline.blocks.functions();
    let leaves = outline.flow.transfers.iter().filter(|it| match it.destination {
        Destination::CallOutside => !convention.arguments.is_empty(),
        Destination::Return => {
            let function = functions[outline.block_of[it.index] as usize];
            !convention.returned.is_empty()
                && (function.0 == 0 || !outline.blocks.entries().contains(&function))
        }
        _ => false,
    });
    let steps = Vec::from_iter(leaves.map(|transfer| transfer.index.0));
    if steps.is_empty() || outline.is_literal {
        return Ok(FxHashMap::default());
    }
    let liveness = Liveness::new(&code.effects, &code.flow)?;
    let chains = Chains::new(&liveness);
    let passed = |step: u32| {
        let mut registers = chains.inputs(InstId(outline.steps[step as usize]));
        let named = outline.effect(step as usize).reads().flat_map(Access::registers);
        registers.retain(|register| !named.clone().any(|other| other == *register));
        (step, registers)
    };
    Ok(steps.into_iter().map(passed).collect())
}

/// Follows values within each block.
struct Tracer<'a> {
    outline: &'a Outline<'a>,
    passed: &'a FxHashMap<u32, Vec<Register>>,
    /// For each instruction, the lanes that run it. Empty if they never change within a block.
    lanes: Vec<Threads>,
    /// By file and number, the last node. It counts only in its own block.
    current: [Vec<u32>; RegisterFile::ALL.len()],
    nodes: Nodes,
    inputs: Lists<u32>,
    first_results: Vec<u32>,
    order: Vec<(u32, u32)>,
}

impl<'a> Tracer<'a> {
    fn new(outline: &'a Outline<'a>, passed: &'a FxHashMap<u32, Vec<Register>>) -> Self {
        let mut first_results = vec![0];
        for step in 0..outline.len() {
            first_results
                .push(first_results[step] + writes(outline, step).map(|it| it.count).sum::<u32>());
        }
        Self {
            outline,
            passed,
            lanes: lanes(outline),
            current: Default::default(),
            nodes: Nodes::with_results(first_results[outline.len()] as usize),
            inputs: Lists::with_capacity(outline.len(), 3 * outline.len()),
            first_results,
            order: Vec::new(),
        }
    }

    fn slot(&mut self, Register { file, number }: Register) -> &mut u32 {
        let (file, number) = (&mut self.current[file as usize], number as usize);
        if file.len() <= number {
            file.resize(number + 1, NONE);
        }
        &mut file[number]
    }

    fn node_in(&mut self, register: Register, block: u32) -> u32 {
        let last = *self.slot(register) as usize;
        if self.nodes.all.get(last).is_none_or(|node| node.block != block) {
            *self.slot(register) = self.nodes.all.len() as u32;
            self.nodes.all.push(Node::new(register, block));
        }
        *self.slot(register)
    }

    fn trace(&mut self, block: BlockId) {
        let (outline, flow) = (self.outline, &self.outline.build.code.flow);
        let mut memory = MemoryOrder::default();
        for step in outline.blocks.instructions(block) {
            let (index, effect, block) = (outline.steps[step], outline.effect(step), block.0);
            let overwrite = flow.overwrites[index as usize];
            let guard = (overwrite == Overwrite::Guarded && !outline.is_literal)
                .then(|| flow.guard_at(index as usize))
                .flatten();
            let guarded =
                guard.map(|it| Threads::Where(self.node_in(it.register, block), it.is_negated));
            let lanes = self.lanes.get(index as usize).copied().unwrap_or(Threads::All);

            let reads = effect.reads().filter(|_| !outline.is_literal).flat_map(Access::registers);
            let passed = self.passed.get(&(step as u32)).into_iter().flatten().copied();
            for register in reads.chain(passed) {
                let threads = match guarded {
                    _ if effect.operation.class == Class::Warp => Threads::All,
                    Some(_) if guard.is_some_and(|it| it.register == register) => Threads::All,
                    Some(threads) => threads,
                    None if register.file.has_lanes() => lanes,
                    None => Threads::All,
                };
                let node = self.node_in(register, block);
                self.nodes.demand(node, threads);
                self.inputs.push(node);
            }
            self.inputs.close();
            memory.add(outline, step, self.inputs.of(step));

            let mut result = self.first_results[step];
            let may_keep = is_outside_call(outline, step) && flow.convention.may_keep_results;
            for write in writes(outline, step) {
                let threads = match guarded {
                    _ if write.part != Part::Whole || may_keep => Threads::Some,
                    Some(threads) => threads,
                    None if overwrite == Overwrite::Guarded => Threads::Some,
                    None if write.file.has_lanes() => lanes,
                    None => Threads::All,
                };
                for register in write.registers() {
                    let earlier =
                        if threads == Threads::All { NONE } else { self.node_in(register, block) };
                    self.nodes.all[result as usize] =
                        Node { threads, earlier, ..Node::new(register, block) };
                    *self.slot(register) = result;
                    result += 1;
                }
            }
        }
        self.order.append(&mut memory.edges);
    }
}

fn is_outside_call(outline: &Outline<'_>, step: usize) -> bool {
    outline.effect(step).operation.class == Class::Control
        && outline.leads_to(step, &Destination::CallOutside)
}

fn writes<'a>(outline: &'a Outline<'_>, step: usize) -> impl Iterator<Item = Access> + 'a {
    let results = &outline.build.code.flow.convention.results[..];
    let results = if is_outside_call(outline, step) { results } else { &[] };
    let results = results.iter().map(|&access| Access { direction: Direction::Write, ..access });
    outline.effect(step).writes().chain(results).filter(|_| !outline.is_literal)
}

fn lanes(outline: &Outline<'_>) -> Vec<Threads> {
    let flow = &outline.build.code.flow;
    if flow.lane_changes.is_empty() {
        return Vec::new();
    }
    let (blocks, mut lanes) = (Blocks::new(flow), vec![Threads::All; flow.overwrites.len()]);
    let mut changes = flow.lane_changes.iter().peekable();
    for block in blocks.iter() {
        let (range, mut open) = (blocks.instructions(block), Vec::new());
        let mut settled = range.start;
        for index in range {
            lanes[index] =
                open.last().map_or(Threads::All, |&(at, is_else)| Threads::Where(at, is_else));
            while let Some(&(InstId(at), change)) = changes.next_if(|it| it.0.as_usize() == index) {
                match (change, open.pop()) {
                    (LaneChange::Split, outer) => {
                        open.extend(outer.into_iter().chain([(at, false)]))
                    }
                    (LaneChange::Swap, Some((split, is_else))) => open.push((split, !is_else)),
                    (LaneChange::Rejoin, Some(_)) => {}
                    // The lanes were split before the block.
                    (_, None) => {
                        let before =
                            lanes[settled..=index].iter_mut().filter(|it| **it == Threads::All);
                        before.for_each(|it| *it = Threads::Where(at, false));
                        settled = index + 1;
                        open.extend((change == LaneChange::Swap).then_some((at, true)));
                    }
                }
            }
        }
    }
    lanes
}
