//! What a function takes that no header records, so that only its instructions tell.

use isascope_model::operand::{Operand, OperandKind, Operands, Special, Term, Value};
use isascope_model::{Class, Code, Effects, Listing, Modifier, Space, TensorMemory};

use crate::syntax::{self, Constant};

/// Tensor memory is asked for in units of this many columns.
const COLUMN_UNIT: u32 = 32;

/// How many instructions back the size of an allocation is looked for.
const MAX_SETTER_DISTANCE: usize = 256;

/// No GPU has a larger address in shared memory.
const MAX_SHARED_BYTES: u64 = 1 << 19;

/// What `tcgen05.alloc` asks for. Each compiles to a first try and a loop that tries again.
pub(crate) fn tensor_memory(listing: &Listing, effects: &Effects) -> TensorMemory {
    let last_operand = |at: usize| Operands::new(listing, effects).unbound(at).pop();
    let has = |at: usize, modifier| effects.at(at).operation.modifiers.has(modifier);
    let columns = |at: usize| {
        let size = last_operand(at)?.register()?.registers().next()?;
        let sets = |&at: &usize| effects.at(at).writes().any(|it| it.contains(size));
        let setter = (0..at).rev().take(MAX_SETTER_DISTANCE).find(sets)?;
        let is_move = effects.at(setter).operation.opcode == "UMOV";
        let units = last_operand(setter)?.integer().filter(|_| is_move)?;
        u32::try_from(units).ok()?.checked_mul(COLUMN_UNIT)
    };
    let gives_up =
        |at| effects.at(at).operation.opcode == "UVIRTCOUNT" && has(at, Modifier::Deallocates);
    let sites = (0..listing.code().len()).filter(|&at| has(at, Modifier::Allocates));
    let sizes = Vec::from_iter(sites.map(columns));
    let has_unknown = listing.code().iter().any(|it| it.is_unknown);
    TensorMemory {
        columns: sizes.iter().flatten().copied().max().unwrap_or(0),
        is_exact: !has_unknown && sizes.len() <= 2 && sizes.iter().all(Option::is_some),
        keeps_permit: !has_unknown && !(0..listing.code().len()).any(gives_up),
    }
}

/// The instructions that may access shared memory.
pub fn shared_accesses(code: &Code) -> Vec<usize> {
    // A generic address of shared memory is made from the base of its window.
    let names_window = |index: usize| {
        let constant = syntax::constant(code.listing.text_bytes(&code.listing.code()[index]));
        let is_window = |it: Value| it == Value::Special(Special::SharedWindow);
        let opcode = code.effects.at(index).operation.opcode.as_str();
        matches!(constant, Some(Constant { bank: 0, offset: Some(0x18 | 0x1c), .. }))
            || matches!(opcode, "S2R" | "S2UR" | "CS2R" | "CS2UR")
                && code.operands().unbound(index).iter().any(|it| is_window(it.value()))
    };
    let has_window = (0..code.len()).any(names_window);
    let may_reach = |&index: &usize| {
        let it = code.effects.at(index).operation;
        it.space == Some(Space::Shared)
            || (has_window && (it.space == Some(Space::Generic) || names_window(index)))
            || it.class == Class::Unknown
            || ["UTMA", "UBLK", "UTC"].iter().any(|start| it.opcode.starts_with(start))
            || it.opcode.ends_with("GMMA")
    };
    (0..code.len()).filter(may_reach).collect()
}

/// Whether an instruction that `makes_addresses` of shared memory may reach beyond the `fixed`
/// bytes, which start with the `reserved` ones.
///
/// Dynamic shared memory starts where the static ends, so its addresses are made with a constant
/// that is at least that. The reserved bytes can be added on their own.
pub fn passes_static_shared(
    code: &Code,
    makes_addresses: &[bool],
    fixed: u64,
    reserved: u64,
) -> bool {
    let fixed = fixed.saturating_sub(reserved);
    let is_beyond = |index: usize| {
        let operation = code.effects.at(index).operation;
        let makes_address =
            matches!(operation.class, Class::Integer | Class::Logic | Class::Move | Class::Compare)
                && !["SETP", "PRMT"].iter().any(|it| operation.opcode.contains(it));
        let is_past = |term: &Term| {
            let is_base = |value| value == reserved && operation.name.contains("MOV");
            let value = term.integer().map(|it| it as u64);
            value.is_some_and(|it| (fixed..MAX_SHARED_BYTES).contains(&it) && !is_base(it))
        };
        let has_past =
            |it: &Operand| it.kind() != OperandKind::Constant && it.terms().iter().any(is_past);
        operation.class == Class::Unknown
            || (makes_address || operation.space == Some(Space::Shared))
                && code.operands().unbound(index).iter().any(has_past)
    };
    (0..code.len()).any(|index| makes_addresses[index] && (fixed == 0 || is_beyond(index)))
}
