//! One instruction in the form, with what no front end needs to say: spills, calls, and the results
//! that it has no semantics for.

use isascope_model::semantics::{Input, Lowered, Op, Semantics, Source};
use isascope_model::{
    Access, Certainty, Class, Code, Destination, Effect, Idioms, InstId, Modifier, Number, Part,
    Register, RegisterFile, Space, Spill, SpillKind,
};
use rustc_hash::FxHashMap;

use super::memo::Memo;
use crate::ControlFlow;

/// An instruction with no semantics that names more registers is not looked into.
const MAX_OPAQUE_REGISTERS: usize = 12;

pub(super) struct Lowering<'a> {
    code: &'a Code,
    idioms: &'a Idioms,
    flow: &'a ControlFlow,
    semantics: &'a mut dyn Semantics,
    /// For each block, the first of its function. Each function has a frame of its own.
    functions: Vec<isascope_model::BlockId>,
    /// The number of each word of a frame that is spilled to.
    spill_slots: FxHashMap<(u32, i64), u32>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(
        code: &'a Code,
        idioms: &'a Idioms,
        flow: &'a ControlFlow,
        semantics: &'a mut dyn Semantics,
    ) -> Self {
        let functions = if idioms.spills.is_empty() { Vec::new() } else { flow.blocks.functions() };
        Self { code, idioms, flow, semantics, functions, spill_slots: FxHashMap::default() }
    }

    /// Whether it can matter although none of the registers that its effect lists does.
    #[inline]
    pub(super) fn always_matters(effect: Effect<'_>) -> bool {
        let operation = effect.operation;
        let parks_scalar =
            operation.class == Class::Warp && operation.modifiers.has(Modifier::KeepsRest);
        let is_access = operation.space.is_some_and(|it| it != Space::Constant);
        is_access || parks_scalar || effect.certainty == Certainty::Unknown
    }

    /// Whether it accesses a memory whose lanes are judged. Spills and arrays of one thread are not.
    pub(super) fn is_judged(&self, index: InstId) -> bool {
        let operation = self.code.effects.at(index).operation;
        matches!(operation.space, Some(Space::Global | Space::Shared | Space::Generic))
            && matches!(operation.class, Class::Load | Class::Store | Class::Atomic | Class::Copy)
            && self.spill(index).is_none()
            && self.idioms.local_accesses.binary_search(&index).is_err()
    }

    fn spill(&self, index: InstId) -> Option<&'a Spill> {
        self.idioms
            .spill_at(index)
            .filter(|it| matches!(it.kind, SpillKind::Memory | SpillKind::Shared))
    }

    /// The entry for what the launch puts into registers.
    pub(super) fn start(&self, memo: &mut Memo) -> u32 {
        memo.find_or_add(None, |out| {
            self.semantics.start(out);
            true
        })
    }

    /// That of an instruction.
    #[inline]
    pub(super) fn entry(&mut self, index: InstId, effect: Effect<'_>, memo: &mut Memo) -> u32 {
        let is_private = effect.operation.space.is_some_and(|it| it != Space::Constant)
            && !self.is_judged(index);
        let is_call = effect.operation.class == Class::Control
            && self
                .code
                .flow
                .transfer_at(index)
                .is_some_and(|it| it.destination == Destination::CallOutside);
        let is_common = !is_private && !is_call && effect.certainty == Certainty::Exact;
        let text = self.code.listing.text_bytes(&self.code.listing.code()[index]);
        let key = self.semantics.dialect(index).filter(|_| is_common).map(|it| (it, text));
        memo.find_or_add(key, |out| self.lower(index, [is_private, is_call], out))
    }

    /// Returns whether all that it writes is in `out`.
    fn lower(
        &mut self,
        index: InstId,
        [is_private, is_call]: [bool; 2],
        out: &mut Lowered,
    ) -> bool {
        let effect = self.code.effects.at(index);
        let is_understood = match self.spill(index) {
            Some(spill) => self.lower_spill(spill, effect, out).is_some(),
            None => !is_private && self.semantics.lower(index, out).is_some(),
        };
        if !is_understood {
            out.clear();
        }
        let results = self.code.flow.convention.results.iter().filter(|_| is_call);
        out.writes
            .extend(results.flat_map(|it| it.registers()).map(|it| (it, Input::Unknown.into())));
        let mut result = None;
        for access in effect.writes() {
            for register in access.registers() {
                if out.writes.iter().all(|it| it.0 != register) {
                    let word = *result.get_or_insert_with(|| self.result_of(index, effect, out));
                    let half = Op::SetHalf { is_high: access.part == Part::High };
                    let word = if access.part == Part::Whole {
                        word
                    } else {
                        out.step(half, [Source::Register(register), word])
                    };
                    out.write(register, &[word]);
                }
            }
        }
        is_understood || effect.certainty != Certainty::Unknown
    }

    fn lower_spill(&mut self, spill: &Spill, effect: Effect<'_>, out: &mut Lowered) -> Option<()> {
        let (first, words) =
            (spill.slot.filter(|_| spill.bytes.is_multiple_of(4))? / 4, spill.bytes / 4);
        let is_data = |it: &Access| {
            (it.file.has_lanes() || it.file == RegisterFile::R)
                && it.count == words
                && !self
                    .code
                    .flow
                    .convention
                    .reserved
                    .iter()
                    .any(|own| (own.file, own.first) == (it.file, it.first))
        };
        let data = if spill.is_reload {
            effect.writes().find(is_data)
        } else {
            effect.reads().filter(is_data).last()
        };
        let function = self.functions[self.flow.blocks.block_at(spill.index)].0;
        for word in 0..words {
            let next = self.spill_slots.len() as u32;
            let number =
                *self.spill_slots.entry((function, first + i64::from(word))).or_insert(next);
            let slot = Register { file: RegisterFile::SpillSlot, number };
            match data.map(|it| Register { file: it.file, number: it.first + word }) {
                Some(register) if spill.is_reload => out.write(register, &[Source::Register(slot)]),
                register if !spill.is_reload => {
                    out.write(slot, &[register.map_or(Source::ZERO, Source::Register)])
                }
                _ => {}
            }
        }
        Some(())
    }

    /// What is known of the result of an instruction with no semantics.
    fn result_of(&self, index: InstId, effect: Effect<'_>, out: &mut Lowered) -> Source {
        let operation = effect.operation;
        let is_of_floats = operation.result_type.is_some_and(|it| it.number == Number::Float);
        let gives_mask =
            effect.writes().all(|it| matches!(it.file, RegisterFile::P | RegisterFile::UP));
        let guard = self.code.flow.guard_at(index).map(|it| it.register);
        let reads =
            effect.reads().filter(|it| it.file != RegisterFile::Exec).flat_map(Access::registers);
        let reads = reads.filter(move |&it| Some(it) != guard);
        match operation.class {
            // Following floats back would put most of a kernel into the slice.
            Class::Compare if is_of_floats && gives_mask => Input::Data.into(),
            Class::Load if operation.space == Some(Space::Constant) => Input::Constant.into(),
            Class::Load | Class::Atomic | Class::Texture | Class::Matrix | Class::Sync => {
                Input::Loaded.into()
            }
            // One number in all lanes can give each another, as DPP does at the end of a row.
            _ if operation.modifiers.has(Modifier::KeepsRest) && operation.class == Class::Move => {
                Input::Unknown.into()
            }
            _ if effect.accesses.iter().map(|it| it.count as usize).sum::<usize>()
                > MAX_OPAQUE_REGISTERS =>
            {
                Input::Unknown.into()
            }
            _ => {
                // A predicate would pass for one number.
                let source = |out: &mut Lowered, it: Register| match it.file {
                    RegisterFile::P => out.select(Source::Register(it), 1, 0),
                    _ => Source::Register(it),
                };
                let all = reads.fold(None, |all, it| {
                    let own = source(out, it);
                    Some(out.step(Op::Opaque, [all.unwrap_or(Source::ZERO), own]))
                });
                all.unwrap_or(Input::Uniform.into())
            }
        }
    }
}
