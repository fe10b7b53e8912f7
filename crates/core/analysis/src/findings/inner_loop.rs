//! The loop that is likely to take the most time: its work, its traffic, and its least cycles.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use isascope_model::work::Job;
use isascope_model::{BlockId, Class, Code, InstId, LoopId, Space};

use crate::{Context, ControlFlow};

/// A loop is taken to run this many times for each time that the one around it does.
const NESTING_WEIGHT: u64 = 8;

/// The accesses to one kind of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// The instructions.
    pub instructions: usize,
    /// What they move for each thread. `None` if one of them does not say.
    pub bytes: Option<u64>,
}

/// The counts of one loop, in which each instruction counts once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InnerLoop {
    /// The first instruction of its header.
    pub start: InstId,
    /// The branch that repeats it, or the last of several.
    pub repeat: InstId,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// All its instructions.
    pub instructions: usize,
    /// Matrix products.
    pub matrix: usize,
    /// Floating-point arithmetic, with the special functions.
    pub float: usize,
    /// Integer arithmetic and logic.
    pub integer: usize,
    /// Loads of data, whether global or shared.
    pub loads: usize,
    /// Stores and atomic updates.
    pub stores: usize,
    /// By kind of memory, and by whether they are copies to it. Constants and parameters are left out.
    pub traffic: BTreeMap<(Space, bool), Traffic>,
    /// The sum of the stall counts on the shortest way round. `None` where code has none.
    pub least_cycles: Option<u64>,
}

impl InnerLoop {
    /// Matrix and floating-point instructions for each access to memory, if it has both.
    pub fn work_per_access(&self) -> Option<f64> {
        let accesses: usize = self.traffic.values().map(|traffic| traffic.instructions).sum();
        let work = self.matrix + self.float;
        (accesses > 0 && work > 0).then(|| work as f64 / accesses as f64)
    }

    /// Whether it only accumulates, and loads about two operands for each step of that.
    pub(super) fn is_load_heavy(&self) -> bool {
        let work = self.matrix + self.float;
        work > 0 && self.stores == 0 && 2 * self.loads >= 3 * work
    }
}

/// The loop with matrix products, or else with the most work of its own for its depth.
pub(super) fn likeliest(code: &Code, flow: &ControlFlow) -> Option<LoopId> {
    let mut own = vec![(false, 0); flow.loops.len()];
    for block in flow.blocks.iter() {
        let Some((has_matrix, work)) = flow.loop_of(block).map(|inner| &mut own[inner]) else {
            continue;
        };
        for class in flow.blocks.instructions(block).map(|at| code.effects.at(at).operation.class) {
            *has_matrix |= class == Class::Matrix;
            *work += u64::from(!matches!(class, Class::Sync | Class::Control | Class::Nop));
        }
    }
    let weight = |&inner: &LoopId| {
        let nesting = NESTING_WEIGHT.saturating_pow(flow.loops[inner].depth);
        (own[inner].0, own[inner].1.saturating_mul(nesting), Reverse(inner))
    };
    LoopId::up_to(flow.loops.len()).max_by_key(weight)
}

pub(super) fn describe(context: &Context<'_>, chosen: LoopId) -> Option<InnerLoop> {
    let (code, flow) = (&context.code, context.control_flow());
    let mut by_depth = Vec::from_iter(LoopId::up_to(flow.loops.len()));
    by_depth.sort_by_key(|&inner| flow.loops[inner].depth);
    let mut is_within = vec![false; flow.loops.len()];
    for inner in by_depth {
        is_within[inner] =
            inner == chosen || flow.loops[inner].parent.is_some_and(|it| is_within[it]);
    }
    let has = |block: BlockId| flow.loop_of(block).is_some_and(|inner| is_within[inner]);
    let (header, blocks) = (flow.loops[chosen].header, &flow.blocks);
    let latch = blocks.predecessors(header).iter().copied().rfind(|&it| has(it))?;
    let mut found = InnerLoop {
        start: blocks.instructions(header).start.into(),
        repeat: InstId::new(blocks.instructions(latch).end - 1),
        depth: flow.loops[chosen].depth,
        instructions: flow.loops[chosen].instructions,
        least_cycles: least_cycles(code, flow, header, has),
        ..InnerLoop::default()
    };
    for index in blocks.iter().filter(|&it| has(it)).flat_map(|it| blocks.instructions(it)) {
        if context.work().is_none_or(|it| it.jobs[index].0 != Job::Never) {
            found.count(code, index);
        }
    }
    Some(found)
}

impl InnerLoop {
    fn count(&mut self, code: &Code, index: usize) {
        let effect = code.effects.at(index);
        let (class, space) = (effect.operation.class, effect.operation.space);
        match class {
            Class::Matrix => self.matrix += 1,
            Class::Float | Class::Special => self.float += 1,
            Class::Integer | Class::Logic => self.integer += 1,
            _ => {}
        }
        let is_data = |space: &Space| !matches!(space, Space::Constant | Space::Parameter);
        let Some(space) = space.filter(is_data).filter(|_| class != Class::Sync) else { return };
        self.loads += usize::from(class == Class::Load && space != Space::Local);
        self.stores += usize::from(matches!(class, Class::Store | Class::Atomic));
        // A vector's type is that of an element, so the registers tell more of a wide access.
        let data =
            if class == Class::Load { effect.writes().map(|it| 4 * it.count).sum() } else { 0 };
        let bytes = match effect.operation.bytes() {
            Some(bytes) if bytes < 4 && data <= 4 => Some(bytes),
            _ if data > 0 => Some(data),
            bytes => bytes,
        };
        let traffic = self
            .traffic
            .entry((space, class == Class::Copy))
            .or_insert(Traffic { instructions: 0, bytes: Some(0) });
        traffic.instructions += 1;
        traffic.bytes = traffic.bytes.zip(bytes).map(|(sum, bytes)| sum + u64::from(bytes));
    }
}

fn least_cycles(
    code: &Code,
    flow: &ControlFlow,
    header: BlockId,
    has: impl Fn(BlockId) -> bool,
) -> Option<u64> {
    let cycles = |block: BlockId| -> Option<u64> {
        let instructions = &code.listing.code()[flow.blocks.instructions(block)];
        instructions.iter().map(|each| Some(u64::from(each.controls?.stall.max(1)))).sum()
    };
    let (mut queue, mut is_done) =
        (BinaryHeap::from([Reverse((0, header))]), vec![false; flow.blocks.len()]);
    while let Some(Reverse((before, block))) = queue.pop() {
        if std::mem::replace(&mut is_done[block], true) {
            if block == header {
                return Some(before);
            }
            continue;
        }
        let after = before + cycles(block)?;
        let next = flow.blocks.successors(block).iter().copied();
        queue.extend(next.filter(|&next| has(next)).map(|next| Reverse((after, next))));
    }
    None
}
