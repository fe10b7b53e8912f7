//! Labels and notes: what a cubin records about its code, put where a reader needs it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use isascope_model::{DataType, Instruction, Label, Link, Listing, Note, NoteKind, Parameter};
use rustc_hash::FxHashMap;

use crate::cubin::{Facts, ParameterSlot, Relocation};
use crate::lexer::split_mnemonic;
use crate::{opcodes, syntax};

const R_CUDA_ABS32_LO_32: u32 = 0x38;
const R_CUDA_ABS32_HI_32: u32 = 0x39;

const PARAMETER_BANK: u32 = 0;
const MAX_LOAD_BYTES: u32 = 64;

/// Longer types are left out of a note; the kernel's heading has them.
const MAX_TYPE_LEN: usize = 40;

/// `declared` is used only if it has as many parameters as the cubin.
pub(crate) fn annotate(listing: &mut Listing, name: &str, facts: &Facts, declared: &[Parameter]) {
    let labels = labels(listing, name, facts);
    let (mut notes, mut links) = (Vec::new(), Vec::new());
    let mut note = |offset, kind, text| notes.push(Note { offset, kind, text });
    for (branch, targets) in &facts.indirect_branches {
        let name = |to| labels.get(to).map_or_else(|| format!("{to:#x}"), |it| it.name.clone());
        let names = Vec::from_iter(BTreeSet::from_iter(targets).into_iter().map(name));
        note(*branch, NoteKind::Targets, format!("to {}", names.join(", ")));
    }
    for relocation in facts.relocations.iter().filter(|it| !it.symbol.is_empty()) {
        let Ok(offset) = u32::try_from(relocation.offset) else { continue };
        note(offset, NoteKind::Relocation, describe_relocation(relocation));
        links.push(Link { offset, symbol: relocation.symbol.clone(), addend: relocation.addend });
    }
    for &offset in BTreeSet::from_iter(&facts.spills) {
        let Some(instruction) = listing.instruction_at(offset) else { continue };
        let is_load = loaded_type(listing, instruction).is_some();
        note(offset, NoteKind::Spill, if is_load { "refill" } else { "spill" }.to_owned());
    }
    let declared = if declared.len() == facts.parameters.len() { declared } else { &[] };
    let mut described = FxHashMap::default();
    let first = facts.parameters.iter().map(|it| it.offset).min().unwrap_or(u32::MAX);
    for instruction in listing.containing("c[0x0") {
        let Some(bytes) = constants_read(listing, instruction, first) else { continue };
        let describe = || describe_parameters(bytes.clone(), &facts.parameters, declared);
        let read = described.entry(bytes.clone()).or_insert_with(describe);
        if !read.is_empty() {
            note(instruction.offset, NoteKind::Parameter, read.clone());
        }
    }
    listing.set_links(links);
    listing.annotate(labels.into_values().collect(), notes);
}

/// Functions keep their names; other targets are numbered in order of offset.
fn labels(listing: &Listing, name: &str, facts: &Facts) -> BTreeMap<u32, Label> {
    let direct = listing.instructions().iter().filter_map(|instruction| instruction.target);
    let indirect = facts.indirect_branches.iter().flat_map(|(_, targets)| targets.iter().copied());
    let mut places: BTreeMap<u32, Option<&str>> =
        direct.chain(indirect).map(|offset| (offset, None)).collect();
    let functions = facts.inner_functions.iter();
    places.extend(functions.map(|(offset, symbol)| (*offset, Some(callee(symbol, name)))));
    places.retain(|offset, _| listing.instruction_at(*offset).is_some());
    let mut numbers = 0..;
    let labelled = places.into_iter().map(|(offset, function)| {
        let name =
            function.map_or_else(|| format!(".L{}", numbers.next().unwrap_or(0u32)), str::to_owned);
        (offset, Label { offset, name, is_function: function.is_some() })
    });
    labelled.collect()
}

/// A function inside a kernel is called `$KERNEL$CALLEE` or `$__internal_0_$CALLEE`.
fn callee<'symbol>(symbol: &'symbol str, kernel: &str) -> &'symbol str {
    let own = || symbol.strip_prefix('$')?.strip_prefix(kernel)?.strip_prefix('$');
    let internal = || Some(symbol.strip_prefix("$__internal_")?.split_once('$')?.1);
    own().or_else(internal).unwrap_or(symbol)
}

fn describe_relocation(relocation: &Relocation) -> String {
    let Relocation { symbol, addend, .. } = relocation;
    let address = match addend {
        0 => symbol.clone(),
        ..0 => format!("{symbol}-{:#x}", addend.unsigned_abs()),
        _ => format!("{symbol}+{addend:#x}"),
    };
    match relocation.kind {
        R_CUDA_ABS32_LO_32 => format!("32@lo({address})"),
        R_CUDA_ABS32_HI_32 => format!("32@hi({address})"),
        _ => address,
    }
}

/// The bytes of the bank that an operand `c[0x0][OFFSET]` covers, if they can reach to `first`.
fn constants_read(listing: &Listing, instruction: &Instruction, first: u32) -> Option<Range<u32>> {
    let constant = syntax::constant(listing.text_bytes(instruction))?;
    let start = constant.offset.filter(|_| constant.bank == PARAMETER_BANK)?;
    (start.saturating_add(MAX_LOAD_BYTES) > first).then_some(())?;
    // Of an operand that is not loaded, only the start is certain.
    Some(start..start.checked_add(loaded_type(listing, instruction).map_or(1, |it| it.bits / 8))?)
}

/// A wide load can cover several.
fn describe_parameters(
    bytes: Range<u32>,
    slots: &[ParameterSlot],
    declared: &[Parameter],
) -> String {
    let covered =
        slots.iter().filter(|it| it.offset < bytes.end && bytes.start < it.offset + it.size);
    Vec::from_iter(covered.map(|slot| describe_parameter(slot, bytes.start, declared))).join(", ")
}

fn loaded_type(listing: &Listing, instruction: &Instruction) -> Option<DataType> {
    opcodes::loaded_type(split_mnemonic(listing.text_checked_alone(instruction)).0)
}

/// `start` is where in the bank the operand reads.
fn describe_parameter(slot: &ParameterSlot, start: u32, declared: &[Parameter]) -> String {
    let inner_offset = start.saturating_sub(slot.offset);
    let place = if inner_offset == 0 { String::new() } else { format!("+{inner_offset}") };
    match declared.get(slot.ordinal as usize) {
        Some(Parameter { name: Some(name), .. }) => format!("{name}{place}"),
        Some(Parameter { type_name: Some(type_name), .. }) if type_name.len() <= MAX_TYPE_LEN => {
            format!("param{}{place} ({type_name})", slot.ordinal)
        }
        _ => format!("param{}{place}", slot.ordinal),
    }
}
