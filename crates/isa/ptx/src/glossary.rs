//! What each opcode does, in a line.

use isascope_model::{Glossary, Operation};

/// `None` for an opcode that is not known.
pub fn explain_opcode(operation: &Operation) -> Option<String> {
    Glossary(include_str!("glossary.txt")).get_by_start(&operation.name, '.').map(str::to_owned)
}
