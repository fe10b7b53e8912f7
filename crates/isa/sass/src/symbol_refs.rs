//! The operands of SASS that move with the code or with its constants.

use std::ops::Range;

use isascope_model::{
    Class, Code, Destination, Listing, Operation, Reference, Referent, SymbolRefs,
};

use crate::cubin::{Constants, Facts, Relocation};
use crate::flow::return_address_move;
use crate::lexer::{parse_hex, split_mnemonic};

/// `name` is the function's symbol. Without `constants`, offsets into their banks count as they are.
pub(crate) fn find(
    code: &Code,
    name: &str,
    facts: &Facts,
    constants: Option<&Constants<'_>>,
) -> SymbolRefs {
    let (listing, mut references) = (&code.listing, Vec::new());
    for transfer in &code.flow.transfers {
        let (index, text) = (transfer.index, code.text(transfer.index as usize));
        let offset = code.offset(index as usize);
        // These add the distance back to the function's start, from which a jump table counts.
        if text.trim_end().ends_with(&format!(" -{:#x}", offset + 16)) {
            references.push(Reference::last_operand(index, text, Referent::Named(String::new())));
        }
        if matches!(transfer.destination, Destination::Call(_) | Destination::CallOutside) {
            let setup = return_address_move(listing, index as usize);
            let setup = setup.filter(|&at| listing.code()[at].target.is_none());
            references.extend(setup.map(|at| {
                Reference::last_operand(at as u32, code.text(at), Referent::Place(index + 1))
            }));
        }
    }
    references.extend(facts.relocations.iter().filter_map(|each| relocated(listing, name, each)));
    if let Some(constants) = constants {
        // A jump table holds offsets, and the flow has its targets.
        let has_jump_table = !facts.indirect_branches.is_empty();
        for (instruction, index) in listing.code().iter().zip(0..) {
            let text = listing.text_bytes(instruction);
            if text.windows(6).any(|it| matches!(it, [b'c', b'[', b'0', b'x', b'2'..=b'4', b']'])) {
                let found = constant(listing.text(instruction), constants, has_jump_table);
                references.extend(found.map(|(operand, referent)| Reference {
                    index,
                    operand,
                    referent,
                }));
            }
        }
    }
    references.sort_by_key(|reference| reference.index);
    SymbolRefs { references, only_schedules, hint: Some(".reuse") }
}

fn only_schedules(operation: &Operation) -> bool {
    operation.class == Class::Nop || operation.opcode == "YIELD"
}

/// The field itself is 0 until it is linked.
fn relocated(listing: &Listing, name: &str, relocation: &Relocation) -> Option<Reference> {
    let Relocation { offset, symbol, addend, .. } = relocation;
    let index = listing.index_of(u32::try_from(*offset).ok()?)?;
    let inside = || listing.index_of(u32::try_from(*addend).ok()?);
    let referent = match symbol.strip_prefix(name) {
        Some("") => inside().map(Referent::Place),
        Some(own) if own.starts_with('.') => Some(Referent::in_symbol(own, *addend, None)),
        _ => None,
    };
    let referent = referent.unwrap_or_else(|| Referent::in_symbol(symbol, *addend, None));
    Some(Reference { index, operand: 0..0, referent })
}

/// The offset of an operand `c[BANK][OFFSET]`, and what lies there.
fn constant(
    text: &str,
    constants: &Constants<'_>,
    has_jump_table: bool,
) -> Option<(Range<usize>, Referent)> {
    let (bank, rest) = text[text.find("c[0x")? + 2..].split_once(']')?;
    let (bank, rest) = (parse_hex(bank)?, rest.trim_start().strip_prefix('[')?);
    let (place, start) = (rest.split_once(']')?.0, text.len() - rest.len());
    let Some(offset) = parse_hex(place).or(matches!(place, "RZ" | "URZ").then_some(0)) else {
        return Some((0..0, constants.anywhere_in(bank).filter(|_| bank != 2 || !has_jump_table)?));
    };
    let mnemonic = split_mnemonic(text).0;
    let len = match mnemonic {
        _ if mnemonic.contains(".128") => 16,
        _ if mnemonic.starts_with('D') || mnemonic.contains("64") || mnemonic.contains(".WIDE") => {
            8
        }
        _ => 4,
    };
    Some((start..start + place.len(), constants.at(bank, offset, len)?))
}
