//! What each opcode does, in a line.

use isascope_model::{Glossary, Operation};

const GLOSSARY: Glossary = Glossary(include_str!("glossary.txt"));

/// `None` for an opcode of which too little is known.
pub fn explain_opcode(operation: &Operation) -> Option<String> {
    let uniform = || GLOSSARY.get(operation.opcode.strip_prefix('U')?);
    let own = GLOSSARY.get(&operation.opcode).map(str::to_owned);
    own.or_else(|| Some(format!("{} (once for the whole warp)", uniform()?)))
}
