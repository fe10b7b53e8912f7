//! Finds the steps that addresses and branches need: those whose results are strongly live.
//!
//! An instruction is lowered only once something needs it.

use std::ops::Range;

use isascope_model::semantics::{
    self, Condition, Form, Input, Lowered, MemoryAccess, Op, Semantics, Source,
};
use isascope_model::target::Vendor;
use isascope_model::{
    Access, BlockId, Class as Work, Code, Destination, InstId, LaneChange, Overwrite, Register,
    RegisterFile,
};

use super::lowering::Lowering;
use super::program::{Block, Guard, Place, Program, Site, Step, Taken};
use super::slots::{Class, SlotSet, Slots};
use crate::{Context, ControlFlow};

/// The steps and the writes of one instruction are each a bit.
const MAX_PARTS: usize = u128::BITS as usize;

/// A lowered instruction, whose parts are in [`Slicer::all`].
#[derive(Clone, Default)]
struct Entry {
    steps: Range<usize>,
    writes: Range<usize>,
    accesses: Range<usize>,
    condition: Option<Condition>,
    ignores_exec: bool,
    widens_exec: bool,
    clobbers: bool,
    needed_steps: u128,
    needed_writes: u128,
}

struct Slicer<'a> {
    code: &'a Code,
    flow: &'a ControlFlow,
    lowering: Lowering<'a>,
    /// For each instruction, its entry plus 1.
    lowered: Vec<u32>,
    entries: Vec<Entry>,
    all: Lowered,
    one: Lowered,
    slots: Slots,
    program: Program,
}

impl Program {
    pub(crate) fn new(context: &Context<'_>, semantics: &mut dyn Semantics) -> Self {
        let (code, flow) = (&context.code, context.control_flow());
        let mut slicer = Slicer {
            code,
            flow,
            lowering: Lowering::new(code, context.idioms(), flow, semantics),
            lowered: vec![0; code.len()],
            entries: Vec::new(),
            all: Lowered::default(),
            one: Lowered::default(),
            slots: Slots::default(),
            program: Self { blocks: vec![Block::default(); flow.blocks.len()], ..Self::default() },
        };
        if context.kernel.vendor() == Vendor::Amd {
            let word = |number| {
                slicer.slots.add(Register { file: RegisterFile::Exec, number }).unwrap_or_default()
            };
            slicer.program.exec = Some([0, 1].map(word));
        }
        slicer.solve();
        slicer.emit()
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
                let (mut live, returned) = (SlotSet::default(), self.program.returned);
                blocks
                    .successors(block)
                    .iter()
                    .for_each(|&next| _ = live.unite(&self.program.blocks[next].live));
                self.through_block(block, &mut live);
                let has_grown = self.program.blocks[block].live.unite(&live);
                blocks
                    .predecessors(block)
                    .iter()
                    .for_each(|&before| is_pending[before] |= has_grown);
                if returned != self.program.returned
                    || (has_grown && block.0 > 0 && blocks.entries().binary_search(&block).is_ok())
                {
                    with_calls.iter().for_each(|&it| is_pending[it] = true);
                }
            }
        }
    }

    fn through_block(&mut self, block: BlockId, live: &mut SlotSet) {
        let (range, flow) = (self.flow.blocks.instructions(block), &self.code.flow);
        let mut changes = flow.lane_changes
            [..flow.lane_changes.partition_point(|it| it.0.as_usize() < range.end)]
            .iter()
            .rev()
            .peekable();
        // What lanes that are switched off still need. A write does not kill that.
        let (mut kept, mut outer) = (SlotSet::default(), Vec::new());
        self.program.exec.iter().flatten().for_each(|&slot| live.add(slot));
        for index in range.rev().map(InstId::new) {
            while let Some((_, change)) = changes.next_if(|it| it.0 == index) {
                match change {
                    LaneChange::Split => kept = outer.pop().unwrap_or(kept),
                    _ => {
                        outer.extend((*change == LaneChange::Rejoin).then_some(kept));
                        kept.unite(live);
                    }
                }
            }
            let effect = self.code.effects.at(index);
            let transfer = (effect.operation.class == Work::Control)
                .then(|| flow.transfer_at(index))
                .flatten();
            match transfer.map(|it| &it.destination) {
                Some(Destination::Return) => _ = live.unite(&self.program.returned),
                Some(&Destination::Call(entry)) => {
                    self.program.returned.unite(live);
                    live.unite(&self.program.blocks[self.flow.blocks.block_at(entry)].live);
                }
                _ => {}
            }
            let is_live = |it: Register| self.slots.find(it).is_some_and(|slot| live.has(slot));
            if transfer.is_some()
                || Lowering::always_matters(effect)
                || effect.writes().flat_map(Access::registers).any(is_live)
            {
                self.through_instruction(index, transfer.is_some(), live, &kept);
                if self.entries[self.lowered[index] as usize - 1].widens_exec {
                    kept.unite(live);
                }
            }
        }
    }

    fn through_instruction(
        &mut self,
        index: InstId,
        is_transfer: bool,
        live: &mut SlotSet,
        kept: &SlotSet,
    ) {
        if self.lowered[index] == 0 {
            self.one.clear();
            let clobbers = !self.lowering.lower(index, &mut self.one);
            self.add_entry(clobbers);
            self.lowered[index] = self.entries.len() as u32;
        }
        let is_guarded = self.code.flow.overwrites[index] == Overwrite::Guarded;
        let is_needed =
            self.through_entry(self.lowered[index] as usize - 1, is_guarded, live, kept);
        if let Some(guard) = (is_guarded && (is_needed || is_transfer))
            .then(|| self.code.flow.guard_at(index))
            .flatten()
        {
            self.slots.add(guard.register).into_iter().for_each(|slot| live.add(slot));
        }
    }

    fn add_entry(&mut self, clobbers: bool) {
        fn append<Item>(all: &mut Vec<Item>, own: &mut Vec<Item>) -> Range<usize> {
            let first = all.len();
            all.append(own);
            first..all.len()
        }
        let (all, one) = (&mut self.all, &mut self.one);
        let is_too_long = one.steps.len().max(one.writes.len()) > MAX_PARTS;
        if is_too_long {
            one.clear();
        }
        self.entries.push(Entry {
            steps: append(&mut all.steps, &mut one.steps),
            writes: append(&mut all.writes, &mut one.writes),
            accesses: append(&mut all.accesses, &mut one.accesses),
            condition: one.condition,
            ignores_exec: one.ignores_exec,
            widens_exec: one.widens_exec,
            clobbers: clobbers || is_too_long,
            ..Entry::default()
        });
    }

    /// Returns whether any of it is needed.
    fn through_entry(
        &mut self,
        entry: usize,
        is_guarded: bool,
        live: &mut SlotSet,
        kept: &SlotSet,
    ) -> bool {
        let (entry, all, slots) = (&mut self.entries[entry], &self.all, &mut self.slots);
        let writes = &all.writes[entry.writes.clone()];
        for (at, write) in writes.iter().enumerate() {
            let Some(slot) = slots.find(write.0).filter(|&it| live.has(it)) else { continue };
            entry.needed_writes |= 1 << at;
            if !is_guarded
                && !(kept.has(slot) && slots.classes[usize::from(slot)] == Class::Vector)
                && write.0.file != RegisterFile::Exec
            {
                live.remove(slot);
            }
        }
        let mut need = |source: Source, steps: &mut u128| match source {
            Source::Register(register) => {
                slots.add(register).into_iter().for_each(|slot| live.add(slot))
            }
            Source::Step(at) => *steps |= 1 << at,
            _ => {}
        };
        let steps = &mut entry.needed_steps;
        for (_, write) in
            writes.iter().enumerate().filter(|it| entry.needed_writes >> it.0 & 1 == 1)
        {
            need(write.1, steps);
        }
        all.accesses[entry.accesses.clone()]
            .iter()
            .flat_map(sources_of)
            .for_each(|it| need(it, steps));
        if let Some(Condition::Mask(mask)) = entry.condition {
            need(mask, steps);
        }
        for (at, step) in all.steps[entry.steps.clone()].iter().enumerate().rev() {
            if *steps >> at & 1 == 1 {
                step.sources.into_iter().for_each(|it| need(it, steps));
            }
        }
        entry.needed_writes != 0 || !entry.accesses.is_empty()
    }

    fn emit(mut self) -> Program {
        self.one.clear();
        self.lowering.start(&mut self.one);
        self.add_entry(false);
        let (start, mut live) = (
            self.entries.len() - 1,
            self.program.blocks.first().map(|it| it.live).unwrap_or_default(),
        );
        self.through_entry(start, false, &mut live, &SlotSet::default());
        self.emit_entry(start, None, &mut SlotSet::default());
        self.program.start = 0..self.program.steps.len();
        let written = Vec::from_iter(self.flow.blocks.iter().map(|block| self.emit_block(block)));
        self.program.classes = self.slots.classes;
        self.program.arrange(&self.code.flow, self.flow, &written);
        self.program
    }

    /// Returns the slots that it writes.
    fn emit_block(&mut self, block: BlockId) -> SlotSet {
        let (first, mut written, mut current) =
            (self.program.steps.len(), SlotSet::default(), Some(Guard::None));
        let transfers = &self.code.flow.transfers;
        for index in self.flow.blocks.instructions(block).map(InstId::new) {
            let Some(number) = self.lowered[index].checked_sub(1).map(|it| it as usize) else {
                continue;
            };
            let (entry, operation) =
                (self.entries[number].clone(), self.code.effects.at(index).operation);
            let transfer = (operation.class == Work::Control)
                .then(|| transfers.binary_search_by_key(&index, |it| it.index).ok())
                .flatten();
            if let Some(space) = operation.space.filter(|_| {
                entry.accesses.is_empty()
                    && operation.class != Work::Copy
                    && self.lowering.is_judged(index)
            }) {
                self.program.sites.push(Site {
                    index,
                    space,
                    form: Form::Load,
                    bytes: 0,
                    offset: 0,
                    second_offset: None,
                    block,
                });
            }
            let is_needed = entry.needed_writes != 0
                || !entry.accesses.is_empty()
                || entry.clobbers
                || transfer.is_some();
            let Some(guard) = is_needed
                .then(|| self.guard(index, entry.ignores_exec || transfer.is_some()))
                .flatten()
            else {
                continue;
            };
            if current.replace(guard) != Some(guard) {
                self.program.steps.push(Step::Guard(guard));
            }
            if self.emit_entry(number, Some((index, block)), &mut written) && guard != Guard::None {
                current = None;
            }
            match transfer.map(|at| (at, &transfers[at])) {
                Some((_, transfer)) if transfer.is_call() => {
                    if let Destination::Call(callee) = transfer.destination {
                        self.program.steps.push(Step::Call(self.flow.blocks.block_at(callee)));
                        current = None;
                    }
                }
                Some((at, transfer)) => {
                    let taken = match entry.condition {
                        Some(Condition::Exec { is_empty }) => Taken::IfExec { is_empty },
                        Some(Condition::Mask(mask)) => Taken::Lanes(self.place(mask)),
                        None if transfer.is_conditional => {
                            Taken::Lanes(self.place(Input::Unknown.into()))
                        }
                        None => Taken::Lanes(Place::Constant(u32::MAX)),
                    };
                    self.program.blocks[block].end = Some((taken, at));
                }
                None => {}
            }
        }
        self.program.blocks[block].steps = first..self.program.steps.len();
        written
    }

    /// `None` for an instruction that never runs.
    fn guard(&self, index: InstId, ignores_exec: bool) -> Option<Guard> {
        if self.code.flow.overwrites[index] != Overwrite::Guarded {
            return Some(if self.program.exec.is_some() && !ignores_exec {
                Guard::Exec
            } else {
                Guard::None
            });
        }
        let guard = self.code.flow.guard_at(index)?;
        let is_negated = guard.is_negated;
        Some(
            self.slots
                .find(guard.register)
                .map_or(Guard::None, |slot| Guard::Predicate { slot, is_negated }),
        )
    }

    /// Returns whether it writes a slot that a guard can be in.
    fn emit_entry(
        &mut self,
        entry: usize,
        place: Option<(InstId, BlockId)>,
        written: &mut SlotSet,
    ) -> bool {
        let entry = self.entries[entry].clone();
        for (at, step) in entry.steps.enumerate().filter(|it| entry.needed_steps >> it.0 & 1 == 1) {
            let semantics::Step { op, sources } = self.all.steps[step];
            let sources = sources.map(|it| self.place(it));
            self.program.steps.push(Step::Compute {
                op,
                sources,
                result: Place::Temporary(at as u8),
            });
        }
        for (at, (index, block)) in entry.accesses.clone().filter_map(|at| Some((at, place?))) {
            let access @ MemoryAccess { space, form, bytes, offset, second_offset, .. } =
                self.all.accesses[at];
            let (site, sources) =
                (self.program.sites.len() as u32, sources_of(&access).map(|it| self.place(it)));
            self.program.sites.push(Site {
                index,
                space,
                form,
                bytes,
                offset,
                second_offset,
                block,
            });
            self.program.steps.push(Step::Access { site, sources });
        }
        self.program.steps.extend(entry.clobbers.then_some(Step::Clobber));
        let needed = entry.writes.enumerate().filter(|it| entry.needed_writes >> it.0 & 1 == 1);
        let copy = |from, result| Step::Compute {
            op: Op::Copy,
            sources: [from, Place::Constant(0), Place::Constant(0)],
            result,
        };
        let (is_alone, mut later, mut writes_guard) =
            (entry.needed_writes.count_ones() == 1 && entry.condition.is_none(), Vec::new(), false);
        for (at, write) in needed {
            let (register, source) = self.all.writes[write];
            let (Some(slot), source) = (self.slots.find(register), self.place(source)) else {
                continue;
            };
            written.add(slot);
            writes_guard |=
                matches!(register.file, RegisterFile::P | RegisterFile::UP | RegisterFile::Exec);
            let (target, spare) = (Place::Slot(slot), Place::Temporary((MAX_PARTS + at) as u8));
            match (self.program.steps.last_mut(), source) {
                (Some(Step::Compute { result, .. }), Place::Temporary(_))
                    if is_alone && *result == source =>
                {
                    *result = target
                }
                _ if is_alone => self.program.steps.push(copy(source, target)),
                // Another write may replace it first.
                (_, Place::Slot(_)) => {
                    self.program.steps.push(copy(source, spare));
                    later.push(copy(spare, target));
                }
                _ => later.push(copy(source, target)),
            }
        }
        self.program.steps.append(&mut later);
        writes_guard
    }

    fn place(&mut self, source: Source) -> Place {
        let input = match source {
            Source::Step(at) => return Place::Temporary(at),
            Source::Constant(number) => return Place::Constant(number),
            Source::Register(register) => match self.slots.find(register) {
                Some(slot) => return Place::Slot(slot),
                None => Input::Unknown,
            },
            Source::Input(input) => input,
        };
        let inputs = &mut self.program.inputs;
        let at = inputs.iter().position(|&it| it == input).unwrap_or_else(|| {
            inputs.push(input);
            inputs.len() - 1
        });
        Place::Input(at as u16)
    }
}

fn sources_of(access: &MemoryAccess) -> [Source; 3] {
    [access.address, access.window, access.lanes]
}
