//! What a function takes that no header records, so that only its instructions tell.

use isascope_model::{Class, Code, Direction, Effects, Listing, RegisterFile, Space, TensorMemory};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lexer::{parse_hex, split_mnemonic};

/// Tensor memory is asked for in units of this many columns.
const COLUMN_UNIT: u32 = 32;

/// How many instructions back the size of an allocation is looked for.
const MAX_SETTER_DISTANCE: usize = 256;

/// No GPU has a larger address in shared memory.
const MAX_SHARED_BYTES: u64 = 1 << 19;

/// The stores and loads by which functions keep their callers' registers. `ptxas -v` counts them
/// as spills, though the cubin does not mark them. `starts` has the index at which each begins.
pub(crate) fn saves(listing: &Listing, effects: &Effects, starts: &[usize]) -> Vec<usize> {
    /// The ABI passes arguments in these, and never saves them.
    const VOLATILE: std::ops::Range<u32> = 3..16;
    let mut found = Vec::new();
    for (&start, end) in
        starts.iter().zip(starts.iter().skip(1).copied().chain([listing.code().len()]))
    {
        let (mut written, mut stores) = (FxHashSet::default(), FxHashMap::default());
        for index in start..end {
            let (effect, text) = (effects.at(index), listing.text(&listing.code()[index]));
            let general = || effect.accesses.iter().filter(|it| it.file == RegisterFile::R);
            let slot =
                text.split(['[', ']']).nth(1).filter(|it| *it == "R1" || it.starts_with("R1+"));
            let data = general().find(|it| it.first != 1).map(|it| it.first);
            match (effect.operation.opcode.as_str(), slot.zip(data)) {
                ("STL", Some((slot, data)))
                    if !written.contains(&data) && !VOLATILE.contains(&data) =>
                {
                    stores.insert((slot, data), index);
                }
                ("LDL", Some(key)) => {
                    found.extend(stores.get(&key).into_iter().flat_map(|&it| [it, index]))
                }
                _ => {}
            }
            let writes = general().filter(|it| it.direction == Direction::Write);
            written.extend(writes.flat_map(|it| it.first..it.first + it.count));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// What `tcgen05.alloc` asks for. Each compiles to a first try and a loop that tries again.
pub(crate) fn tensor_memory(listing: &Listing) -> TensorMemory {
    let texts = Vec::from_iter(listing.code().iter().map(|it| split_mnemonic(listing.text(it))));
    let columns = |at: usize| {
        let size = texts[at].1.rsplit(' ').next()?.trim_end_matches(".reuse");
        let sets =
            |(_, operands): &&(&str, &str)| operands.split(", ").take(1).any(|it| it == size);
        let (mnemonic, operands) = texts[..at].iter().rev().take(MAX_SETTER_DISTANCE).find(sets)?;
        parse_hex(operands.rsplit(' ').next()?)
            .filter(|_| *mnemonic == "UMOV")?
            .checked_mul(COLUMN_UNIT)
    };
    let sites = (0..texts.len()).filter(|&at| texts[at].0.contains(".FIND_AND_SET"));
    let sizes = Vec::from_iter(sites.map(columns));
    let has_unknown = listing.code().iter().any(|it| it.is_unknown);
    TensorMemory {
        columns: sizes.iter().flatten().copied().max().unwrap_or(0),
        is_exact: !has_unknown && sizes.len() <= 2 && sizes.iter().all(Option::is_some),
        keeps_permit: !has_unknown
            && !texts.iter().any(|it| it.0.starts_with("UVIRTCOUNT.DEALLOC")),
    }
}

/// The instructions that may access shared memory.
pub fn shared_accesses(code: &Code) -> Vec<usize> {
    // A generic address of shared memory is made from the base of its window.
    let names_window = |index| {
        ["SR_SWIN", "c[0x0][0x18]", "c[0x0][0x1c]"].iter().any(|it| code.text(index).contains(it))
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
        let (operation, (mnemonic, operands)) =
            (code.effects.at(index).operation, split_mnemonic(code.text(index)));
        let makes_address =
            matches!(operation.class, Class::Integer | Class::Logic | Class::Move | Class::Compare)
                && !["SETP", "PRMT"].iter().any(|it| mnemonic.contains(it));
        let mut constants = operands
            .split(", ")
            .filter(|it| !it.contains("c["))
            .flat_map(|it| it.split(['[', ']', '+']));
        operation.class == Class::Unknown
            || ((makes_address || operation.space == Some(Space::Shared))
                && constants.any(|text| {
                    let is_base = |value| value == reserved && mnemonic.contains("MOV");
                    parse_hex(text)
                        .map(u64::from)
                        .is_some_and(|it| (fixed..MAX_SHARED_BYTES).contains(&it) && !is_base(it))
                }))
    };
    (0..code.len()).any(|index| makes_addresses[index] && (fixed == 0 || is_beyond(index)))
}
