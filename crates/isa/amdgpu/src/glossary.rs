//! What each opcode does, in a line that is put together from the parts of its name.

use isascope_model::{Class, Glossary, Operation, Space};

const GLOSSARY: Glossary = Glossary(include_str!("glossary.txt"));

/// `None` for an opcode of which too little is known.
pub fn explain_opcode(operation: &Operation) -> Option<String> {
    let (unit, name) = operation.opcode.split_once('_')?;
    if let Some(text) = access(operation, unit) {
        return Some(text);
    }
    let is_bare =
        [Class::Control, Class::Sync, Class::Nop, Class::Other].contains(&operation.class);
    let (stem, note) = match (name.strip_prefix("pk_"), name.strip_prefix("dual_"), unit) {
        (Some(stem), ..) => (stem, " (two values in each lane)"),
        (_, Some(stem), _) => (stem, " (issued together with the instruction after ::)"),
        _ if is_bare => (name, ""),
        (.., "s") => (name, " (once for the whole wave)"),
        _ => (name, ""),
    };
    Some(GLOSSARY.get_by_start(stem, '_')?.to_owned() + note)
}

fn access(operation: &Operation, unit: &str) -> Option<String> {
    let memory = match (operation.space?, unit) {
        (Space::Texture, _) => return Some("Samples, loads from or stores to an image".to_owned()),
        (_, "s") => "memory through the scalar cache, once for the whole wave",
        (_, "buffer" | "tbuffer") if operation.class != Class::Copy => {
            "a buffer that four SGPRs describe"
        }
        (Space::Shared, _) => "LDS",
        (Space::Local, _) => "the lane's scratch memory: its spills, or an array on its stack",
        (Space::Generic, _) => "whichever memory the address points into",
        _ => "global memory",
    };
    let verb = match operation.class {
        Class::Load => "Loads from",
        Class::Store => "Stores to",
        Class::Atomic => "Does an atomic update in",
        Class::Copy => "Copies, without passing a register, into",
        _ => return None,
    };
    Some(format!("{verb} {memory}"))
}
