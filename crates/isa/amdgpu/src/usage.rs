//! Whether code uses LDS that its descriptor does not count.

use isascope_model::operand::{Special, Value};
use isascope_model::{Class, Code, Space};

use crate::syntax::{displacement, may_name_window, signed};

/// The instructions that may access LDS.
pub fn shared_accesses(code: &Code) -> Vec<usize> {
    // A flat address of LDS is made from the base of its aperture.
    let has_aperture = (0..code.len())
        .filter(|&at| may_name_window(code.text(at)))
        .flat_map(|at| code.operands().of(at).iter().flat_map(|it| it.terms()))
        .any(|term| term.value == Value::Special(Special::SharedWindow));
    let may_reach = |&index: &usize| {
        let it = code.effects.at(index).operation;
        it.space == Some(Space::Shared)
            || it.class == Class::Unknown
            || (has_aperture && it.space == Some(Space::Generic))
    };
    (0..code.len()).filter(may_reach).collect()
}

/// Whether an instruction that `makes_addresses` of LDS may reach beyond the `fixed` bytes.
///
/// Dynamic LDS starts where the static ends, and LLVM puts that size into a register as it is.
pub fn passes_static_shared(code: &Code, makes_addresses: &[bool], fixed: u64) -> bool {
    let is_beyond = |index: usize| {
        let (operation, operands) =
            (code.effects.at(index).operation, || code.operands().unbound(index));
        match operation.class {
            Class::Unknown => true,
            Class::Move | Class::Integer | Class::Logic | Class::Compare
                if !operation.opcode.contains("_cmp") =>
            {
                operands().iter().any(|it| signed(it) == Some(fixed as i64))
            }
            _ => {
                operation.opcode.starts_with("ds_")
                    && operation.space.is_some()
                    && displacement(&operands()) as u64 >= fixed
            }
        }
    };
    (0..code.len()).any(|index| makes_addresses[index] && (fixed == 0 || is_beyond(index)))
}
