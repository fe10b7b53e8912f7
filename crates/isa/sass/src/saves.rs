//! The registers that a callee puts on the stack only to give them back.
//!
//! Its store reads them, but they are no arguments: the caller need not have a value in them.

use std::collections::BTreeMap;

use isascope_model::operand::Operands;
use isascope_model::{Destination, Effects, Flow, Listing, Overwrite, Register, RegisterFile};

use crate::syntax::frame_slot;

/// Arguments and results are spilled in the same way, and the ABI never saves these.
const NEVER_SAVED: std::ops::Range<u32> = 3..16;

/// For each callee, those that it first stores to its frame, and last before a return loads from there.
pub(crate) fn find(listing: &Listing, effects: &Effects, flow: &Flow) -> Vec<(u32, Register)> {
    let mut starts =
        Vec::from_iter(flow.transfers.iter().filter_map(|each| match each.destination {
            Destination::Call(entry) => Some(entry as usize),
            _ => None,
        }));
    starts.push(flow.overwrites.len());
    starts.sort_unstable();
    starts.dedup();
    // The address, and how far into what is moved the register lies.
    let slot = |index: usize, opcode: &str, register: Register| {
        let effect = effects.at(index);
        (effect.operation.opcode == opcode && flow.overwrites[index] == Overwrite::Whole)
            .then_some(())?;
        let address = frame_slot(&Operands::new(listing, effects).unbound(index))?;
        let place =
            effect.accesses.iter().find_map(|run| run.registers().position(|it| it == register));
        Some((address, place))
    };
    let mut saved = Vec::new();
    for function in starts.windows(2) {
        // The first and the latest instruction that names each register.
        let mut uses = BTreeMap::new();
        for index in function[0]..function[1] {
            let named = effects.at(index).accesses.iter().filter(|run| run.file == RegisterFile::R);
            for register in named.flat_map(|run| run.registers()) {
                uses.entry(register).or_insert((index, index)).1 = index;
            }
            if flow.transfer_at(index).is_some_and(|it| it.destination == Destination::Return) {
                for (&register, &(first, last)) in &uses {
                    let stored = slot(first, "STL", register)
                        .filter(|_| !NEVER_SAVED.contains(&register.number));
                    if stored.is_some() && stored == slot(last, "LDL", register) {
                        saved.push((function[0] as u32, register));
                    }
                }
            }
        }
    }
    saved.sort_unstable();
    saved.dedup();
    saved
}
