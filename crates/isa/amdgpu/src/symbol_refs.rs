//! The operands of AMD's code that move with it.

use isascope_model::{Code, Destination, InstId, Link, NoteKind, Reference, Referent, SymbolRefs};

use crate::addresses::{Addresses, Value, scalar_of};
use crate::syntax::signed;

/// `outside` names what lies at an offset from the function's start.
pub(crate) fn find(code: &Code, outside: &dyn Fn(i64) -> Option<Referent>) -> SymbolRefs {
    let (listing, mut references) = (&code.listing, Vec::new());
    let (mut addresses, mut high_halves) = (Addresses::default(), Vec::new());
    let told_elsewhere = || Referent::Named(String::new());
    for ((instruction, effect), index) in
        listing.code().iter().zip(code.effects.iter()).zip(InstId::all())
    {
        let (opcode, operands) =
            (effect.operation.opcode.as_str(), || code.operands().unbound(index));
        // A note names the place in full, with the part of its address that is meant.
        let noted =
            |kind| Some(Referent::in_symbol(listing.note_at(instruction.offset, kind)?, 0, None));
        let may_move =
            opcode.starts_with("s_add") && !(addresses.is_empty() && high_halves.is_empty());
        // Such as `s_add_u32 s4, s4, 0x1234`.
        let sum = may_move.then(operands).and_then(|all| match &all[..] {
            [_, source, addend] => {
                Some((scalar_of(source)?, addresses.value(source), signed(addend)?))
            }
            _ => None,
        });
        let referent = match sum {
            Some((low, Some(Value::Address(counter)), distance)) => {
                high_halves.extend(opcode.ends_with("32").then_some(low + 1));
                let place = counter.wrapping_add(distance);
                let inside = || listing.index_of(u32::try_from(place).ok()?).map(Referent::Place);
                match listing.links_at(instruction.offset) {
                    // The addend makes up for the distance from the counter to the literal.
                    [Link { symbol, addend, .. }, ..] => {
                        let usual = i64::from(instruction.offset) + 4 - counter;
                        Some(Referent::in_symbol(symbol, addend.wrapping_sub(usual), None))
                    }
                    [] => inside().or_else(|| outside(place)),
                }
            }
            Some((source, _, distance)) if high_halves.last() == Some(&source) => {
                high_halves.pop().filter(|_| matches!(distance, 0 | -1)).map(|_| told_elsewhere())
            }
            _ if opcode == "s_add_pc_i64" => code
                .flow
                .transfer_at(index)
                .and_then(|it| (it.destination != Destination::Unknown).then(told_elsewhere)),
            _ if instruction.target.is_none() => noted(NoteKind::Targets),
            _ => None,
        };
        let replaced = referent.and_then(|referent| Some((operands().last()?.span(), referent)));
        let found = replaced.or_else(|| Some((0..0, noted(NoteKind::Relocation)?)));
        references.extend(found.map(|(operand, referent)| Reference { index, operand, referent }));
        addresses.step(listing, &code.effects, index);
    }
    SymbolRefs::new(references)
}
