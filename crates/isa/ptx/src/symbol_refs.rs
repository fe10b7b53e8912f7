//! The names in PTX that a compiler makes up.

use isascope_model::operand::Value;
use isascope_model::{Code, InstId, Reference, Referent, SymbolRefs, stable_name};

/// These are numbered through a whole file.
const NUMBERED: [&str; 4] = ["__local_depot", "prototype_", "$L_brx_", "$L__prototype_"];

/// What is incidental in the code of the function with a name.
pub fn symbol_refs(code: &Code, name: &str) -> SymbolRefs {
    let (mut references, mut words) = (Vec::new(), Vec::new());
    // Every name that a compiler makes up has an underscore, so most instructions need no parsing.
    for index in InstId::up_to(code.len()).filter(|&index| code.text(index).contains('_')) {
        code.operands().read_words(index, &mut words);
        for symbol in words.iter().filter(|word| word.value == Value::Symbol) {
            let operand = symbol.span.clone();
            let referent = stable(&code.text(index)[operand.clone()], name).map(Referent::Named);
            references.extend(referent.map(|referent| Reference { index, operand, referent }));
        }
    }
    SymbolRefs::new(references)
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
