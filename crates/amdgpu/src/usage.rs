//! Whether code uses LDS that its descriptor does not count.

use isascope_model::{Class, Code, Space};

use crate::addresses::number;
use crate::marks::displacement;

/// Whether code may use LDS beyond its `fixed` bytes.
///
/// Dynamic LDS starts where the static ends, and LLVM puts that size into a register as it is.
pub fn passes_static_shared(code: &Code, fixed: u64) -> bool {
    let is_lds = |index: usize| {
        let operation = code.effects.at(index).operation;
        operation.space == Some(Space::Shared)
            || operation.class == Class::Unknown
            || code.text(index).contains("src_shared_base")
    };
    let is_beyond = |index: usize| {
        let (operation, text) = (code.effects.at(index).operation, code.text(index));
        match operation.class {
            Class::Unknown => true,
            Class::Move | Class::Integer | Class::Logic | Class::Compare
                if !text.contains("_cmp") =>
            {
                text.split([' ', ',']).any(|word| number(word) == Some(fixed as i64))
            }
            _ => {
                text.starts_with("ds_")
                    && operation.space.is_some()
                    && displacement(text) as u64 >= fixed
            }
        }
    };
    (0..code.len()).any(is_lds) && (fixed == 0 || (0..code.len()).any(is_beyond))
}
