//! Finds the steps that addresses need, and the branches that lead to those: strong liveness.
//!
//! An instruction is lowered only once something needs it.

use isascope_model::semantics::{Condition, MemoryAccess, Semantics, Source};
use isascope_model::target::Vendor;
use isascope_model::{
    BlockId, Class as Work, Code, Destination, InstId, LaneChange, Overwrite, Register,
    RegisterFile, Transfer,
};

use super::emitter;
use super::lowering::Lowering;
use super::memo::Memo;
use super::program::{Block, Next, Program};
use super::slots::{Class, SlotSet, Slots};
use crate::{Context, ControlFlow};

/// What is needed of a lowered instruction.
#[derive(Clone, Copy)]
pub(super) struct Need {
    /// Its number in the memo.
    pub(super) entry: u32,
    /// A bit for each.
    pub(super) steps: u128,
    pub(super) writes: u128,
    /// Whether it has to run at all.
    pub(super) runs: bool,
}

pub(super) struct Slicer<'a> {
    pub(super) code: &'a Code,
    pub(super) flow: &'a ControlFlow,
    pub(super) lowering: Lowering<'a>,
    pub(super) memo: &'a mut Memo,
    /// For each instruction, its place in `needs`, or 0. The first of those is the launch's.
    pub(super) lowered: Vec<u32>,
    pub(super) needs: Vec<Need>,
    pub(super) slots: Slots,
    pub(super) program: Program,
}

impl Program {
    pub(crate) fn new(context: &Context<'_>, semantics: &mut dyn Semantics) -> Self {
        let (code, flow) = (&context.code, context.control_flow());
        Memo::with(|memo| {
            let lowering = Lowering::new(code, context.idioms(), flow, semantics);
            let mut needs = Vec::with_capacity(code.len() / 2);
            needs.push(Need { entry: lowering.start(memo), steps: 0, writes: 0, runs: true });
            let program =
                Self { blocks: vec![Block::default(); flow.blocks.len()], ..Self::default() };
            let (lowered, slots) = (vec![0; code.len()], Slots::default());
            let mut slicer = Slicer { code, flow, lowering, memo, lowered, needs, slots, program };
            slicer.program.is_entry = context.kernel.is_entry == Some(true);
            if context.kernel.vendor() == Vendor::Amd {
                let word = |number| {
                    slicer
                        .slots
                        .add(Register { file: RegisterFile::Exec, number })
                        .unwrap_or_default()
                };
                slicer.program.exec = Some([0, 1].map(word));
            }
            slicer.solve();
            let mut live = slicer.program.blocks.first().map(|it| it.live).unwrap_or_default();
            slicer.through(0, [false; 2], &mut live, &SlotSet::default());
            emitter::emit(slicer)
        })
    }
}

impl Slicer<'_> {
    fn solve(&mut self) {
        let blocks = &self.flow.blocks;
        let calls = self
            .code
            .flow
            .transfers
            .iter()
            .filter(|it| matches!(it.destination, Destination::Call(_) | Destination::Return));
        let with_calls = Vec::from_iter(calls.map(|it| blocks.block_at(it.index)));
        let mut is_pending = vec![true; blocks.len()];
        while is_pending.contains(&true) {
            for block in blocks.iter().rev() {
                if !std::mem::take(&mut is_pending[block]) {
                    continue;
                }
                let returned = self.program.returned;
                let has_changed = self.update(block);
                blocks
                    .predecessors(block)
                    .iter()
                    .for_each(|&before| is_pending[before] |= has_changed);
                let is_callee = || block.0 > 0 && blocks.entries().binary_search(&block).is_ok();
                if !with_calls.is_empty()
                    && (returned != self.program.returned || (has_changed && is_callee()))
                {
                    with_calls.iter().for_each(|&it| is_pending[it] = true);
                }
            }
        }
    }

    /// Where all paths from a block's end lead with nothing needed on the way, if that is one place.
    fn common_end(&self, block: BlockId, transfer: Option<&Transfer>) -> Option<Next> {
        let ends = match transfer.map(|it| &it.destination) {
            Some(Destination::Exit) => Some(Next::Exit),
            Some(Destination::Return) => Some(Next::Return),
            Some(Destination::Unknown) => return None,
            _ => None,
        };
        // A loop is followed whatever it holds.
        let of_successor = |&next: &BlockId| {
            (next > block).then(|| self.program.blocks[next].start.unwrap_or(Next::Block(next)))
        };
        let mut all =
            self.flow.blocks.successors(block).iter().map(of_successor).chain(ends.map(Some));
        let first = all.next().unwrap_or(Some(Next::Exit))?;
        all.all(|it| it == Some(first)).then_some(first)
    }

    /// Returns whether that changes what its predecessors see.
    fn update(&mut self, block: BlockId) -> bool {
        let (range, flow, mut live) =
            (self.flow.blocks.instructions(block), &self.code.flow, SlotSet::default());
        self.flow
            .blocks
            .successors(block)
            .iter()
            .for_each(|&next| _ = live.unite(&self.program.blocks[next].live));
        self.program.exec.iter().flatten().for_each(|&slot| live.add(slot));
        let last = flow.transfer_at(range.end - 1).filter(|it| !it.is_call());
        let end = self.common_end(block, last).filter(|_| !self.program.blocks[block].branches);
        let changes = &flow.lane_changes
            [..flow.lane_changes.partition_point(|it| it.0.as_usize() < range.end)];
        // What lanes that are switched off still need. A write does not kill that.
        let (mut changes, mut kept, mut outer, mut is_idle) =
            (changes.iter().rev().peekable(), SlotSet::default(), Vec::new(), true);
        for index in range.rev().map(InstId::new) {
            while let Some((_, change)) = changes.next_if(|it| it.0 == index) {
                if *change == LaneChange::Split {
                    kept = outer.pop().unwrap_or(kept);
                } else {
                    outer.extend((*change == LaneChange::Rejoin).then_some(kept));
                    kept.unite(&live);
                }
            }
            let effect = self.code.effects.at(index);
            let transfer = (effect.operation.class == Work::Control)
                .then(|| flow.transfer_at(index))
                .flatten();
            let transfers = match transfer.map(|it| &it.destination) {
                None => false,
                Some(&Destination::Call(entry)) => {
                    self.program.returned.unite(&live);
                    let callee = &self.program.blocks[self.flow.blocks.block_at(entry)];
                    live.unite(&callee.live);
                    callee.start != Some(Next::Return)
                }
                Some(Destination::CallOutside) => true,
                Some(other) => {
                    if *other == Destination::Return {
                        live.unite(&self.program.returned);
                    }
                    end.is_none()
                }
            };
            let writes_live = || effect.writes().any(|it| self.slots.has_any(it, &live));
            if transfers || Lowering::always_matters(effect) || writes_live() {
                if self.lowered[index] == 0 {
                    self.lowered[index] = self.needs.len() as u32;
                    self.needs.push(Need {
                        entry: self.lowering.entry(index, effect, self.memo),
                        steps: 0,
                        writes: 0,
                        runs: false,
                    });
                }
                let (at, is_guarded) =
                    (self.lowered[index] as usize, flow.overwrites[index] == Overwrite::Guarded);
                self.through(at, [is_guarded, transfers], &mut live, &kept);
                let Need { entry, runs, .. } = self.needs[at];
                if let Some(guard) = (is_guarded && runs).then(|| flow.guard_at(index)).flatten() {
                    self.slots.add(guard.register).into_iter().for_each(|slot| live.add(slot));
                }
                if self.memo.entry(entry).widens_exec {
                    kept.unite(&live);
                }
                is_idle &= !runs;
            }
        }
        let own = &mut self.program.blocks[block];
        let start = end.filter(|_| {
            is_idle && self.flow.blocks.predecessors(block).iter().all(|&it| it < block)
        });
        (own.branches, own.shortcut) = (end.is_none(), end);
        own.live.unite(&live) | (std::mem::replace(&mut own.start, start) != start)
    }

    /// Carries what is live back over one instruction.
    fn through(
        &mut self,
        at: usize,
        [is_guarded, transfers]: [bool; 2],
        live: &mut SlotSet,
        kept: &SlotSet,
    ) {
        let (own, slots, memo) = (&mut self.needs[at], &mut self.slots, &*self.memo);
        let entry = memo.entry(own.entry);
        let (writes, accesses) = (memo.writes(entry), memo.accesses(entry));
        for (at, write) in writes.iter().enumerate() {
            let Some(slot) = slots.find(write.0).filter(|&it| live.has(it)) else { continue };
            own.writes |= 1 << at;
            let is_kept = kept.has(slot) && slots.classes[usize::from(slot)] == Class::Vector;
            if !is_guarded && !is_kept && write.0.file != RegisterFile::Exec {
                live.remove(slot);
            }
        }
        own.runs |= transfers || entry.clobbers || own.writes != 0 || !accesses.is_empty();
        let mut need = |source: Source, steps: &mut u128| match source {
            Source::Register(register) => {
                slots.add(register).into_iter().for_each(|slot| live.add(slot))
            }
            Source::Step(at) => *steps |= 1 << at,
            _ => {}
        };
        for (_, write) in writes.iter().enumerate().filter(|it| own.writes >> it.0 & 1 == 1) {
            need(write.1, &mut own.steps);
        }
        accesses.iter().flat_map(sources_of).for_each(|it| need(it, &mut own.steps));
        if let Some(Condition::Mask(mask)) = entry.condition.filter(|_| own.runs) {
            need(mask, &mut own.steps);
        }
        for (at, step) in memo.steps(entry).iter().enumerate().rev() {
            if own.steps >> at & 1 == 1 {
                step.sources.into_iter().for_each(|it| need(it, &mut own.steps));
            }
        }
    }
}

pub(super) fn sources_of(access: &MemoryAccess) -> [Source; 3] {
    [access.address, access.window, access.lanes]
}
