//! The names in PTX that a compiler makes up.

use isascope_model::{Code, Piece, Reference, Referent, SymbolRefs, stable_name};

/// These are numbered through a whole file.
const NUMBERED: [&str; 4] = ["__local_depot", "prototype_", "$L_brx_", "$L__prototype_"];

/// What is incidental in the code of the function with a name. PTX is not scheduled yet.
pub fn symbol_refs(code: &Code, name: &str) -> SymbolRefs {
    let mut references = Vec::new();
    for index in 0..code.len() {
        let mut start = 0;
        code.listing.lex(code.text(index), &mut |piece, word| {
            let operand = start..start + word.len();
            start = operand.end;
            if piece == Piece::Name
                && let Some(stable) = stable(word, name)
            {
                references.push(Reference {
                    index: index as u32,
                    operand,
                    referent: Referent::Named(stable),
                });
            }
        });
    }
    SymbolRefs { references, only_schedules: |_| false, hint: None }
}

/// A name as it is in any build and under any name of its function, unless it is that already.
fn stable(word: &str, function: &str) -> Option<String> {
    let parameter = || word.strip_prefix(function)?.strip_prefix("_param_");
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    if let Some(number) = parameter() {
        Some(format!("parameter {number}"))
    } else if NUMBERED.contains(&stem) {
        Some(stem.to_owned())
    } else {
        Some(stable_name(word))
            .filter(|stable| stable != word || word.contains("_GLOBAL__N_"))
            .map(Into::into)
    }
}
