//! Whether a saved listing is that of a binary. It spells calls and relocations in its own way.

use isascope_model::operand::{Operand, Term, Value};
use isascope_model::{Code, Destination, Kind, Referent};

use super::build::Build;

pub(super) fn is_of_binary(builds: [Build<'_>; 2]) -> bool {
    let (binary, text) = match builds.map(|build| (build.kernel.kind, build)) {
        [(Kind::Cubin, binary), (Kind::Sass, text)]
        | [(Kind::Sass, text), (Kind::Cubin, binary)] => (binary, text),
        // Source names what it refers to, and is compared by that. A listing names nothing.
        [(Kind::Hsaco, binary), (Kind::Assembly, text)]
        | [(Kind::Assembly, text), (Kind::Hsaco, binary)]
            if text.symbol_refs.references.iter().all(|it| !is_named(&it.referent)) =>
        {
            (binary, text)
        }
        _ => return false,
    };
    binary.code.len() == text.code.len()
        && (0..text.code.len()).all(|index| is_same(binary.code, text.code, index))
}

fn is_named(referent: &Referent) -> bool {
    matches!(referent, Referent::Named(name) if !name.is_empty())
}

fn is_same(binary: &Code, text: &Code, index: usize) -> bool {
    let [own, listed] = [binary, text].map(|code| &code.listing.code()[index]);
    let (ours, theirs) = (binary.text(index), text.text(index));
    let link = binary.listing.links_at(own.offset).first();
    // The distance that an indirect branch adds is spelled as a symbol too.
    let is_indirect = own.target.is_none()
        && binary.flow.transfer_at(index).is_some_and(|it| {
            matches!(it.destination, Destination::Jump(_) | Destination::Unknown)
        });
    let operands =
        if link.is_some() || is_indirect { text.operands().unbound(index) } else { Vec::new() };
    let symbolic = operands.iter().enumerate().find_map(|(at, it)| Some((at, it, symbol(it)?)));
    let names_the_same = symbolic.zip(link).is_none_or(|((.., term), link)| {
        theirs[term.span()].split(['(', ')', ' ', '@']).any(|name| name == link.symbol)
    });
    names_the_same
        && match symbolic {
            _ if !listed.encoding.bytes().is_empty() => own.encoding == listed.encoding,
            // A symbol in brackets can stand for a bank and an offset, so only what is around it counts.
            Some((at, operand, term)) => {
                binary.operands().unbound(index).get(at).is_some_and(|it| {
                    let registers =
                        |it: &Operand| Vec::from_iter(it.registers().map(Term::register));
                    ours[..it.span().start] == theirs[..operand.span().start]
                        && registers(it) == registers(operand)
                        && ours.ends_with(&theirs[term.span().end..])
                })
            }
            None => (ours, own.target) == (theirs, listed.target),
        }
}

fn symbol(operand: &Operand) -> Option<&Term> {
    operand.terms().iter().find(|term| term.value == Value::Symbol)
}
