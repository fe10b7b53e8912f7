//! Writes the needed steps of a slice out as a program.

use isascope_model::semantics::{Condition, Form, Input, MemoryAccess, Op, Source};
use isascope_model::{BlockId, Class, Destination, InstId, Overwrite, RegisterFile};

use super::memo::{MAX_PARTS, Memo};
use super::program::{Guard, Place, Program, Site, Step, Taken};
use super::slicer::{Need, Slicer, sources_of};
use super::slots::{SlotSet, Slots};

struct Emitter<'a> {
    memo: &'a Memo,
    slots: &'a Slots,
    program: Program,
    /// The slots that the block so far writes.
    written: SlotSet,
    /// The writes of an instruction that has several.
    writes: Vec<Step>,
}

pub(super) fn emit(mut slicer: Slicer<'_>) -> Program {
    let (memo, slots, program) =
        (&*slicer.memo, &slicer.slots, std::mem::take(&mut slicer.program));
    let mut emitter =
        Emitter { memo, slots, program, written: SlotSet::default(), writes: Vec::new() };
    emitter.program.steps.reserve(2 * slicer.needs.len());
    emitter.instruction(slicer.needs[0], None);
    emitter.program.start = 0..emitter.program.steps.len();
    let (code, flow) = (slicer.code, slicer.flow);
    let mut written = vec![SlotSet::default(); flow.loops.len()];
    for block in flow.blocks.iter() {
        emitter.block(&slicer, block);
        flow.loops_around(block).for_each(|it| _ = written[it].unite(&emitter.written));
    }
    let mut program = emitter.program;
    program.arrange(&code.flow, flow, written);
    program.classes = slicer.slots.classes;
    program
}

impl Emitter<'_> {
    fn block(&mut self, slicer: &Slicer<'_>, block: BlockId) {
        let (code, first, mut current) = (slicer.code, self.program.steps.len(), Some(Guard::None));
        self.written = SlotSet::default();
        for index in slicer
            .flow
            .blocks
            .instructions(block)
            .map(InstId::new)
            .filter(|&it| slicer.lowered[it] > 0)
        {
            let (need, operation) =
                (slicer.needs[slicer.lowered[index] as usize], code.effects.at(index).operation);
            let entry = self.memo.entry(need.entry);
            if let Some(space) = operation.space
                && self.memo.accesses(entry).is_empty()
                && operation.class != Class::Copy
                && slicer.lowering.is_judged(index)
            {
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
            let find = || code.flow.transfers.binary_search_by_key(&index, |it| it.index).ok();
            let transfer = (need.runs && operation.class == Class::Control).then(find).flatten();
            let guard = match code.flow.overwrites[index] {
                _ if !need.runs => continue,
                Overwrite::Guarded => {
                    // With no predicate, the guard is `@!PT`.
                    let Some(guard) = code.flow.guard_at(index) else { continue };
                    self.slots.find(guard.register).map_or(Guard::None, |slot| Guard::Predicate {
                        slot,
                        is_negated: guard.is_negated,
                    })
                }
                _ if self.program.exec.is_none() || entry.ignores_exec || transfer.is_some() => {
                    Guard::None
                }
                _ => Guard::Exec,
            };
            if current.replace(guard) != Some(guard) {
                self.program.steps.push(Step::Guard(guard));
            }
            if self.instruction(need, Some((index, block))) && guard != Guard::None {
                current = None;
            }
            let Some((at, transfer)) = transfer.map(|at| (at, &code.flow.transfers[at])) else {
                continue;
            };
            let taken = match (&transfer.destination, entry.condition) {
                (&Destination::Call(callee), _) => {
                    self.program.steps.push(Step::Call(slicer.flow.blocks.block_at(callee)));
                    current = None;
                    continue;
                }
                (Destination::CallOutside, _) => continue,
                (_, Some(Condition::Exec { is_empty })) => Taken::IfExec { is_empty },
                (_, Some(Condition::Mask(mask))) => Taken::Lanes(self.place(mask)),
                _ if transfer.is_conditional => Taken::Lanes(self.place(Input::Unknown.into())),
                _ => Taken::Lanes(Place::Constant(u32::MAX)),
            };
            self.program.blocks[block].end = Some((taken, at));
        }
        self.program.blocks[block].steps = first..self.program.steps.len();
    }

    /// Returns whether it writes a slot that a guard can be in.
    fn instruction(&mut self, need: Need, place: Option<(InstId, BlockId)>) -> bool {
        let (memo, entry) = (self.memo, self.memo.entry(need.entry));
        for (at, step) in
            memo.steps(entry).iter().enumerate().filter(|it| need.steps >> it.0 & 1 == 1)
        {
            let [a, b, c] = step.sources;
            let sources = [self.place(a), self.place(b), self.place(c)];
            self.program.steps.push(Step::Compute {
                op: step.op,
                sources,
                result: Place::Temporary(at as u8),
            });
        }
        for (access, (index, block)) in
            memo.accesses(entry).iter().filter_map(|it| Some((it, place?)))
        {
            let MemoryAccess { space, form, bytes, offset, second_offset, .. } = *access;
            let (site, sources) =
                (self.program.sites.len() as u32, sources_of(access).map(|it| self.place(it)));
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
        let copy = |from, result| Step::Compute {
            op: Op::Copy,
            sources: [from, Place::Constant(0), Place::Constant(0)],
            result,
        };
        let (is_alone, mut writes_guard) =
            (need.writes.is_power_of_two() && entry.condition.is_none(), false);
        for (at, &(register, source)) in
            memo.writes(entry).iter().enumerate().filter(|it| need.writes >> it.0 & 1 == 1)
        {
            let (Some(slot), source) = (self.slots.find(register), self.place(source)) else {
                continue;
            };
            self.written.add(slot);
            writes_guard |=
                matches!(register.file, RegisterFile::P | RegisterFile::UP | RegisterFile::Exec);
            let (target, spare) = (Place::Slot(slot), Place::Temporary((MAX_PARTS + at) as u8));
            match (self.program.steps.last_mut(), source) {
                (Some(Step::Compute { result, .. }), Place::Temporary(_))
                    if is_alone && *result == source =>
                {
                    *result = target
                }
                // Another write may replace it first.
                (_, Place::Slot(_)) if !is_alone => {
                    self.program.steps.push(copy(source, spare));
                    self.writes.push(copy(spare, target));
                }
                _ => self.writes.push(copy(source, target)),
            }
        }
        self.program.steps.append(&mut self.writes);
        writes_guard
    }

    #[inline(always)]
    fn place(&mut self, source: Source) -> Place {
        match source {
            Source::Step(at) => Place::Temporary(at),
            Source::Constant(number) => Place::Constant(number),
            Source::Register(register) => {
                self.slots.find(register).map_or_else(|| self.input(Input::Unknown), Place::Slot)
            }
            Source::Input(input) => self.input(input),
        }
    }

    fn input(&mut self, input: Input) -> Place {
        let inputs = &mut self.program.inputs;
        let at = inputs.iter().position(|&it| it == input).unwrap_or_else(|| {
            inputs.push(input);
            inputs.len() - 1
        });
        Place::Input(at as u16)
    }
}
