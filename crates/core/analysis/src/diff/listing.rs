//! Whether a saved listing is that of a binary. It spells calls and relocations in its own way.

use isascope_model::{Instruction, Kind, Listing, NoteKind, Referent};

use super::Build;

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
    let (binary, text) = (&binary.code.listing, &text.code.listing);
    binary.code().len() == text.code().len()
        && binary
            .code()
            .iter()
            .zip(text.code())
            .all(|(own, listed)| is_same((binary, own), (text, listed)))
}

fn is_named(referent: &Referent) -> bool {
    matches!(referent, Referent::Named(name) if !name.is_empty())
}

fn is_same(
    (binary, own): (&Listing, &Instruction),
    (text, listed): (&Listing, &Instruction),
) -> bool {
    let (ours, theirs) = (binary.text(own), text.text(listed));
    let symbolic = split_symbol(theirs);
    let relocation = binary.note_at(own.offset, NoteKind::Relocation);
    let names_the_same = symbolic.zip(relocation).is_none_or(|([_, symbol, _], note)| {
        let name = note.rsplit('(').next().unwrap_or(note).split(['+', '-', ')']).next();
        symbol.split(['(', ')', ' ', '@']).any(|word| Some(word) == name)
    });
    names_the_same
        && match symbolic {
            _ if !listed.encoding.bytes().is_empty() => own.encoding == listed.encoding,
            // A symbol in brackets stands for the bank too.
            Some([before, _, after])
                if relocation.is_some() || own.target.is_none() && ours.contains("BRX") =>
            {
                ours.replace("c[0x0][", "c[").starts_with(before.trim_end_matches([' ', '+']))
                    && ours.ends_with(after)
            }
            _ => (ours, own.target) == (theirs, listed.target),
        }
}

/// What stands before an operand such as `32@lo(f)`, the operand, and what stands after it.
fn split_symbol(text: &str) -> Option<[&str; 3]> {
    let (start, end) = (text.find("32@").or_else(|| text.find("`("))?, text.rfind(')')? + 1);
    Some([&text[..start], text.get(start..end)?, &text[end..]])
}
