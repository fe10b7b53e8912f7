//! Tells spills from other uses of scratch memory, accumulators and lanes.
//!
//! Machine code has no marks for them, only the metadata's counts. So they are told by their shape,
//! except that LLVM's comments decide about memory where the text has them.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use isascope_model::{
    Access, Class, Code, Effect, InstId, Modifier, NoteKind, Register, RegisterFile, Resources,
    Space, Spill, SpillKind,
};

use crate::syntax::{displacement, has, signed};

/// The stack, frame and base pointers.
const STACK_POINTERS: RangeInclusive<u32> = 32..=34;

/// How many instructions back the setting of an address is looked for.
const MAX_SETTER_DISTANCE: usize = 1024;

/// 4 for each register that the metadata counts as spilled.
pub(crate) fn bytes(resources: &Resources) -> Option<u64> {
    let counts = [resources.vgpr_spills, resources.sgpr_spills].into_iter().flatten();
    counts.map(|count| 4 * u64::from(count)).reduce(u64::saturating_add)
}

/// The spills in order, and whether some were told by their shape.
pub(crate) fn find(code: &Code, resources: &Resources, is_function: bool) -> (Vec<Spill>, bool) {
    let mut spills = commented(code);
    let marked = spills.len();
    // With no count to go by, an array's elements cannot be told from the slots above them.
    let is_indexed = |at| is_scratch(code, at) && fixed_place(code, at).is_none();
    if is_function && marked == 0 && !(0..code.len()).any(is_indexed) {
        spills = in_memory(code, usize::MAX);
    }
    if resources.vgpr_spills > Some(0) {
        if marked == 0 {
            spills = in_memory(code, resources.vgpr_spills.unwrap_or(0) as usize);
        }
        spills.extend(in_accumulators(code));
    }
    if resources.sgpr_spills > Some(0) {
        spills.extend(in_lanes(code));
    }
    let are_inferred = spills.len() > marked;
    spills.sort_by_key(|spill| spill.index);
    (spills, are_inferred)
}

fn memory_spill(code: &Code, index: InstId) -> Option<Spill> {
    let operation = code.effects.at(index).operation;
    let bytes =
        operation.bytes().filter(|_| matches!(operation.class, Class::Load | Class::Store))?;
    let (is_reload, slot) = (operation.class == Class::Load, fixed_place(code, index.as_usize()));
    Some(Spill { index, kind: SpillKind::Memory, is_reload, bytes, slot })
}

/// Whether it can access scratch memory. Before flat scratch, that is a buffer like any other.
fn is_scratch(code: &Code, index: usize) -> bool {
    let is_other = |modifier| has(code.operands().of(index), modifier);
    code.effects.at(index).operation.space == Some(Space::Local)
        || (is_buffer(code, index) && !is_other(Modifier::Lds) && !is_other(Modifier::Idxen))
}

fn is_buffer(code: &Code, index: usize) -> bool {
    code.effects.at(index).operation.opcode.starts_with("buffer_")
}

/// Whether it accesses the buffer that four SGPRs describe, from `first` on.
pub(crate) fn uses_buffer(code: &Code, index: usize, first: u32) -> bool {
    let is_it = |it: Access| (it.file, it.first, it.count) == (RegisterFile::Sgpr, first, 4);
    is_buffer(code, index)
        && code.operands().of(index).iter().any(|it| it.register().is_some_and(is_it))
}

/// The last operand, if it is a whole number.
fn last_number(code: &Code, index: usize) -> Option<i64> {
    signed(code.operands().of(index).last()?)
}

/// Whether it accesses scratch memory through a function's stack or frame pointer.
pub(crate) fn is_on_stack(code: &Code, index: usize) -> bool {
    let is_pointer = |it: Access| {
        it.file == RegisterFile::Sgpr && it.count == 1 && STACK_POINTERS.contains(&it.first)
    };
    let effect = code.effects.at(index);
    effect.operation.space.is_some()
        && effect.reads().any(is_pointer)
        && is_scratch(code, index)
        && (effect.operation.space == Some(Space::Local) || uses_buffer(code, index, 0))
}

/// Where in the frame a scratch access is, unless that is chosen when it runs.
fn fixed_place(code: &Code, index: usize) -> Option<i64> {
    let (effect, operands) = (code.effects.at(index), code.operands().of(index));
    let is_buffer = is_buffer(code, index);
    let data = usize::from(!is_buffer && effect.operation.class == Class::Store);
    let mut place = Some(displacement(operands)).filter(|_| !operands.is_empty())?;
    for (_, operand) in operands.iter().enumerate().filter(|(at, _)| *at != data) {
        // A buffer's scalar offset is for the whole wave, whose size its mask shows.
        let mask = effect.reads().find(|access| access.file == RegisterFile::Exec);
        let lanes = mask.filter(|_| is_buffer).map_or(1, |mask| 32 * i64::from(mask.count));
        place = place.checked_add(match operand.register() {
            Some(Access { count: 4, .. }) => 0,
            Some(address) if address.file.has_lanes() => frame_offset(code, index, address)?,
            Some(address) => frame_offset(code, index, address)? / lanes,
            None => signed(operand).unwrap_or(0) / lanes,
        })?;
    }
    Some(place)
}

/// Past the reach of `offset:`, a register has been set to the rest.
fn frame_offset(code: &Code, index: usize, address: Access) -> Option<i64> {
    let is_pointer =
        |it: Access| it.file == RegisterFile::Sgpr && STACK_POINTERS.contains(&it.first);
    if is_pointer(address) {
        return Some(0);
    }
    let wanted = address.registers().next()?;
    let sets = |at: &usize| code.effects.at(*at).writes().any(|it| it.contains(wanted));
    let setter = (0..index).rev().take(MAX_SETTER_DISTANCE).find(sets)?;
    let effect = code.effects.at(setter);
    let is_plain =
        ["s_mov", "v_mov", "s_add"].iter().any(|it| effect.operation.opcode.starts_with(it));
    let is_constant = effect.reads().all(|it| it.file == RegisterFile::Exec || is_pointer(it));
    last_number(code, setter).filter(|_| is_plain && is_constant)
}

/// Those that LLVM's comments mark. The comment of an `s_clause` is for its scratch accesses.
fn commented(code: &Code) -> Vec<Spill> {
    let notes = code.listing.notes().iter().filter(|note| {
        note.kind == NoteKind::Comment
            && ["Folded Spill", "Folded Reload"].iter().any(|it| note.text.contains(it))
    });
    let marked = notes.filter_map(|note| code.listing.index_of(note.offset)).flat_map(|index| {
        let at = index.as_usize();
        let clause =
            last_number(code, at).filter(|_| code.effects.at(at).operation.opcode == "s_clause");
        let members = (at + 1..code.len()).take(clause.map_or(0, |last| (last & 63) as usize + 1));
        std::iter::once(at).chain(members.filter(|&at| is_scratch(code, at)))
    });
    let marked = BTreeSet::from_iter(marked);
    marked.into_iter().filter_map(|index| memory_spill(code, index.into())).collect()
}

/// A place is a spill slot if fixed addresses both write and read it, and it lies above the arrays.
fn in_memory(code: &Code, most: usize) -> Vec<Spill> {
    let accesses = (0..code.len()).filter(|&at| is_scratch(code, at));
    let mut spills = Vec::from_iter(accesses.filter_map(|index| memory_spill(code, index.into())));
    let words = |spill: &Spill| {
        let slots =
            spill.slot.map(|slot| (slot..slot.saturating_add(spill.bytes.into())).step_by(4));
        slots.into_iter().flatten()
    };
    let [stored, loaded] = [false, true].map(|is_reload| {
        BTreeSet::from_iter(spills.iter().filter(|it| it.is_reload == is_reload).flat_map(words))
    });
    // LLVM puts the slots last in the frame, and needs no more of them than it has spills.
    let mut slots = BTreeSet::from_iter(stored.intersection(&loaded).copied());
    slots = slots.into_iter().rev().take(most).collect();
    let has_array = spills.iter().any(|spill| spill.slot.is_none());
    if let Some(&top) = slots.last().filter(|_| has_array) {
        let in_array = stored.symmetric_difference(&loaded).filter(|&&word| word < top).max();
        slots.retain(|word| Some(word) > in_array);
    }
    spills.retain(|spill| spill.bytes >= 4 && words(spill).any(|word| slots.contains(&word)));
    spills
}

/// The copies into a file and out of it, each with its register there. `opcodes` are in that order.
fn copies(
    code: &Code,
    kind: SpillKind,
    file: RegisterFile,
    opcodes: [&str; 2],
) -> Vec<(Spill, Register)> {
    let copy = |(index, effect): (InstId, Effect<'_>)| {
        let opcode = effect.operation.opcode.trim_end_matches("_b32");
        let is_reload = opcodes.iter().position(|it| *it == opcode)? == 1;
        let register = effect.accesses.iter().find(|it| it.file == file)?.registers().next()?;
        Some((Spill { index, kind, is_reload, bytes: 4, slot: None }, register))
    };
    code.effects
        .having(|it| opcodes.iter().any(|own| it.opcode.starts_with(own)))
        .filter_map(copy)
        .collect()
}

/// An accumulator that no product works on only keeps a value that has no VGPR.
fn in_accumulators(code: &Code) -> impl Iterator<Item = Spill> {
    let products = code.effects.iter().filter(|it| it.operation.class == Class::Matrix);
    let runs = BTreeSet::from_iter(products.flat_map(|it| it.accesses));
    let busy = BTreeSet::from_iter(runs.into_iter().flat_map(|run| run.registers()));
    let opcodes = ["v_accvgpr_write", "v_accvgpr_read"];
    let all = copies(code, SpillKind::Accumulator, RegisterFile::Agpr, opcodes);
    all.into_iter().filter(move |(_, register)| !busy.contains(register)).map(|it| it.0)
}

/// A register whose numbered lanes are written one by one keeps spilled scalars.
fn in_lanes(code: &Code) -> impl Iterator<Item = Spill> {
    let mut all = copies(code, SpillKind::Lane, RegisterFile::Vgpr, ["v_writelane", "v_readlane"]);
    all.retain(|(spill, _)| last_number(code, spill.index.as_usize()).is_some());
    let written = BTreeSet::from_iter(all.iter().filter(|it| !it.0.is_reload).map(|it| it.1));
    all.into_iter().filter(move |(_, register)| written.contains(register)).map(|it| it.0)
}
