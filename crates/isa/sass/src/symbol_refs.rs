//! The operands of SASS that move with the code or with its constants.

use isascope_model::{Code, InstId, Listing, Modifier, Reference, Referent, SymbolRefs};

use crate::cubin::{Constants, Facts, Relocation};
use crate::flow::return_address_move;
use crate::syntax::{self, Constant};

/// `name` is the function's symbol. Without `constants`, offsets into their banks count as they are.
pub(crate) fn find(
    code: &Code,
    name: &str,
    facts: &Facts,
    constants: Option<&Constants<'_>>,
) -> SymbolRefs {
    let (listing, mut references) = (&code.listing, Vec::new());
    let last_operand = |index: InstId| {
        listing.code()[index].target.is_none().then(|| code.operands().unbound(index).pop())?
    };
    for transfer in &code.flow.transfers {
        let (index, next) = (transfer.index, i64::from(code.offset(transfer.index)) + 16);
        // These add the distance back to the function's start, from which a jump table counts.
        if let Some(last) = last_operand(index).filter(|it| it.integer() == Some(-next)) {
            let referent = Referent::Named(String::new());
            references.push(Reference { index, operand: last.span(), referent });
        }
        if transfer.is_call()
            && let Some(at) = return_address_move(listing, &code.effects, index)
            && let Some(last) = last_operand(at)
        {
            let referent = Referent::Place(index.next());
            references.push(Reference { index: at, operand: last.span(), referent });
        }
    }
    references.extend(facts.relocations.iter().filter_map(|each| relocated(listing, name, each)));
    if let Some(constants) = constants {
        let readers = listing.containing("c[0x").filter_map(|it| listing.index_of(it.offset));
        references.extend(readers.filter_map(|at| constant(code, at, constants, facts)));
    }
    SymbolRefs::new(references)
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

/// What lies at the offset of an operand `c[BANK][OFFSET]`, in the banks that the cubin fills.
fn constant(
    code: &Code,
    index: InstId,
    constants: &Constants<'_>,
    facts: &Facts,
) -> Option<Reference> {
    let text = code.listing.text_bytes(&code.listing.code()[index]);
    let Constant { bank, offset, span } =
        syntax::constant(text).filter(|it| matches!(it.bank, 2..=4))?;
    let Some(offset) = offset else {
        // A jump table holds offsets, and the flow has its targets.
        let is_data = bank != 2 || facts.indirect_branches.is_empty();
        let referent = constants.anywhere_in(bank).filter(|_| is_data)?;
        return Some(Reference { index, operand: 0..0, referent });
    };
    let operation = code.effects.at(index).operation;
    let len = match operation.bytes() {
        Some(16) => 16,
        _ if operation.gives_float(64) || operation.modifiers.has(Modifier::Wide) => 8,
        _ => 4,
    };
    Some(Reference { index, operand: span, referent: constants.at(bank, offset, len)? })
}
