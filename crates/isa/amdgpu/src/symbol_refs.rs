//! The operands of AMD's code that move with it, and the instructions that only schedule.

use isascope_model::{
    Class, Code, Destination, NoteKind, Operation, Reference, Referent, SymbolRefs,
};

use crate::addresses::{Addresses, Value, number, scalar_operand};

/// `outside` names what lies at an offset from the function's start.
pub(crate) fn find(code: &Code, outside: &dyn Fn(i64) -> Option<Referent>) -> SymbolRefs {
    let (listing, mut references) = (&code.listing, Vec::new());
    let (mut addresses, mut high_halves) = (Addresses::default(), Vec::new());
    let told_elsewhere = || Referent::Named(String::new());
    for ((instruction, effect), index) in listing.code().iter().zip(code.effects.iter()).zip(0..) {
        let (text, opcode) = (listing.text(instruction), effect.operation.opcode.as_str());
        let note = |kind| listing.note_at(instruction.offset, kind);
        let relocation = note(NoteKind::Relocation);
        let sum = opcode.starts_with("s_add").then(|| register_plus_number(text)).flatten();
        let referent = match (sum, sum.and_then(|(source, _)| addresses.value(source))) {
            (Some((source, distance)), Some(Value::Address(counter))) => {
                let is_half = opcode.ends_with("32");
                high_halves.extend(scalar_operand(source).filter(|_| is_half).map(|low| low + 1));
                let place = counter.wrapping_add(distance);
                let inside = || listing.index_of(u32::try_from(place).ok()?).map(Referent::Place);
                match relocation {
                    // The addend makes up for the distance from the counter to the literal.
                    Some(text) => Some(linked(text, i64::from(instruction.offset) + 4 - counter)),
                    None => inside().or_else(|| outside(place)),
                }
            }
            (Some((source, distance)), _)
                if high_halves.last().copied() == scalar_operand(source) =>
            {
                high_halves.pop().filter(|_| matches!(distance, 0 | -1)).map(|_| told_elsewhere())
            }
            _ if opcode == "s_add_pc_i64" => code
                .flow
                .transfer_at(index as usize)
                .and_then(|it| (it.destination != Destination::Unknown).then(told_elsewhere)),
            _ if instruction.target.is_none() => {
                note(NoteKind::Targets).map(|text| Referent::in_symbol(text, 0, None))
            }
            _ => None,
        };
        let added = || {
            Some(Reference {
                index,
                operand: 0..0,
                referent: Referent::in_symbol(relocation?, 0, None),
            })
        };
        references
            .extend(referent.map(|it| Reference::last_operand(index, text, it)).or_else(added));
        addresses.step(instruction, text, effect);
    }
    SymbolRefs { references, only_schedules, hint: None }
}

/// The sources of an instruction such as `s_add_u32 s4, s4, 0x1234`.
fn register_plus_number(text: &str) -> Option<(&str, i64)> {
    let (register, addend) = text.split_once(", ")?.1.split_once(", ")?;
    scalar_operand(register).and(Some((register, number(addend)?)))
}

/// What a note such as `table@rel32@lo+4` stands for.
fn linked(note: &str, usual_addend: i64) -> Referent {
    let (symbol, specifier) = note.split_once('@').unwrap_or((note, ""));
    let addend = specifier.find(['+', '-']).and_then(|sign| specifier[sign..].parse().ok());
    Referent::in_symbol(symbol, addend.unwrap_or(0i64).wrapping_sub(usual_addend), None)
}

fn only_schedules(operation: &Operation) -> bool {
    const HINTS: [&str; 6] = [
        "s_wait",
        "s_delay_alu",
        "s_clause",
        "s_singleuse",
        "s_inst_prefetch",
        "s_set_inst_prefetch",
    ];
    let opcode = operation.opcode.as_str();
    operation.class == Class::Nop
        || HINTS.iter().any(|start| opcode.starts_with(start)) && opcode != "s_wait_event"
}
