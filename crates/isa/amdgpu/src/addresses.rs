//! Follows the scalar arithmetic by which code works out an address from the program counter.
//!
//! A branch reaches only 128 KiB. Past that, and for every call, code reads the counter, adds to it
//! and jumps to the sum.

use isascope_model::operand::{Operand, Operands};
use isascope_model::{Access, Effects, InstId, Instruction, Listing, RegisterFile};
use rustc_hash::FxHashMap;

use crate::syntax::signed;

/// What a scalar register is known to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Value {
    Number(i64),
    /// The low half of the address that is this far from the function's start.
    Address(i64),
    /// The low half of an address that the linker puts into the instruction at this offset.
    Linked(u32),
}

/// What is known at some point of the listing, taking its instructions in order.
#[derive(Default)]
pub(crate) struct Addresses(FxHashMap<u32, Value>);

pub(crate) fn scalar(access: &Access) -> Option<u32> {
    match access.file {
        RegisterFile::Sgpr => Some(access.first),
        RegisterFile::Vcc => Some(access.first + 106),
        _ => None,
    }
}

/// The first register of an operand, if that is a scalar one.
pub(crate) fn scalar_of(operand: &Operand) -> Option<u32> {
    scalar(&operand.register()?)
}

impl Addresses {
    /// What the first register of an operand such as `s[4:5]` holds, or the constant that it is.
    pub(crate) fn value(&self, operand: &Operand) -> Option<Value> {
        match scalar_of(operand) {
            Some(register) => self.0.get(&register).copied(),
            None => signed(operand).map(Value::Number),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Passes the instruction at an index.
    #[inline]
    pub(crate) fn step(&mut self, listing: &Listing, effects: &Effects, index: InstId) {
        const FOLLOWED: [&str; 5] = ["s_mov_", "s_load_", "s_abs_", "s_add_", "s_sub_"];
        let (instruction, effect) = (&listing.code()[index], effects.at(index));
        let opcode = effect.operation.opcode.as_str();
        let counter = start(instruction, opcode);
        if self.is_empty() && counter.is_none() {
            return;
        }
        let result = counter.or_else(|| {
            FOLLOWED.iter().find(|start| opcode.starts_with(*start))?;
            let operands = Operands::new(listing, effects).unbound(index);
            let mut sources = operands.iter().skip(1).map(|it| self.value(it));
            evaluate(instruction, opcode, sources.next()??, sources.next().flatten())
        });
        for write in effect.writes() {
            let Some(first) = scalar(&write) else { continue };
            (first..first + write.count).for_each(|number| _ = self.0.remove(&number));
            self.0.extend(result.map(|value| (first, value)));
        }
    }

    /// Forgets all at a place that other paths lead to.
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}

/// What an instruction that reads the program counter gives.
pub(crate) fn start(instruction: &Instruction, opcode: &str) -> Option<Value> {
    reads_counter(opcode).then(|| Value::Address(i64::from(instruction.offset) + 4))
}

pub(crate) fn reads_counter(opcode: &str) -> bool {
    matches!(opcode, "s_getpc_b64" | "s_get_pc_i64")
}

/// What an instruction makes of its sources.
pub(crate) fn evaluate(
    instruction: &Instruction,
    opcode: &str,
    first: Value,
    second: Option<Value>,
) -> Option<Value> {
    use Value::{Address, Linked, Number};
    Some(match (opcode.strip_prefix("s_")?.split('_').next()?, first, second) {
        ("mov", value, None) | ("load", value @ Linked(_), _) => value,
        // The table of a linked object, which the loader fills.
        ("load", Address(_), _) => Linked(instruction.offset),
        // Tensile subtracts this in an arm that runs only for a negative distance. Taking it for
        // negative gives both arms the one true target.
        ("abs", Number(number), None) => Number(number.wrapping_neg()),
        // A field that the linker has yet to fill is 0.
        ("add", Address(_), Some(Number(0))) => Linked(instruction.offset),
        ("add", Number(a), Some(Number(b))) => Number(a.wrapping_add(b)),
        ("sub", Number(a), Some(Number(b))) => Number(a.wrapping_sub(b)),
        ("add", Address(a), Some(Number(b))) | ("add", Number(a), Some(Address(b))) => {
            Address(a.wrapping_add(b))
        }
        ("sub", Address(a), Some(Number(b))) => Address(a.wrapping_sub(b)),
        _ => return None,
    })
}
