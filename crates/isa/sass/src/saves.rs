//! The registers that a callee puts on the stack only to give them back.
//!
//! Its store reads them, but they are no arguments: the caller need not have a value in them.

use std::collections::{BTreeMap, BTreeSet};

use isascope_model::operand::Operands;
use isascope_model::{
    Destination, Effects, Flow, InstId, Listing, Overwrite, Register, RegisterFile, Space,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::frame_slot;

/// Arguments and results are spilled in the same way, and the ABI never saves these.
const NEVER_SAVED: std::ops::Range<u32> = 3..16;

/// For each callee, those that it first stores to its frame, and last before a return loads from there.
pub(crate) fn find(listing: &Listing, effects: &Effects, flow: &Flow) -> Vec<(InstId, Register)> {
    let entries = flow.transfers.iter().filter_map(|each| match each.destination {
        Destination::Call(entry) => Some(entry.as_usize()),
        _ => None,
    });
    if !effects.operations().any(|it| it.opcode == "STL") {
        return Vec::new();
    }
    let starts = Vec::from_iter(BTreeSet::from_iter(entries.chain([flow.overwrites.len()])));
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
    let mut saved = BTreeSet::new();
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
                        saved.insert((InstId::new(function[0]), register));
                    }
                }
            }
        }
    }
    Vec::from_iter(saved)
}

/// The stores and loads that do so, in order. `ptxas -v` counts them as spills, though the cubin
/// does not mark them. `starts` has the index at which each function begins.
pub(crate) fn instructions(listing: &Listing, effects: &Effects, starts: &[InstId]) -> Vec<usize> {
    let mut found = BTreeSet::new();
    let ends = starts.iter().copied().skip(1).chain([InstId::new(listing.code().len())]);
    for (&start, end) in starts.iter().zip(ends) {
        let (mut written, mut stores) = (FxHashSet::default(), FxHashMap::default());
        for index in start.as_usize()..end.as_usize() {
            let effect = effects.at(index);
            let slot = (effect.operation.space == Some(Space::Local))
                .then(|| frame_slot(&Operands::new(listing, effects).unbound(index)));
            let data =
                effect.accesses.iter().find(|it| it.file == RegisterFile::R && it.first != 1);
            if let Some(key @ (_, data)) = slot.flatten().zip(data.map(|it| it.first)) {
                match effect.operation.opcode.as_str() {
                    "STL" if !written.contains(&data) && !NEVER_SAVED.contains(&data) => {
                        _ = stores.insert(key, index)
                    }
                    "LDL" if let Some(&store) = stores.get(&key) => found.extend([store, index]),
                    _ => {}
                }
            }
            let writes = effect.writes().filter(|it| it.file == RegisterFile::R);
            written.extend(writes.flat_map(|it| it.first..it.first + it.count));
        }
    }
    Vec::from_iter(found)
}
