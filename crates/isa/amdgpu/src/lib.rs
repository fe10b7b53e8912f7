//! Reads AMD code objects and assembly into isascope's model.

mod addresses;
pub mod assembly;
pub mod code_object;
mod decode;
mod effects;
mod error;
mod flow;
mod glossary;
mod idioms;
mod labels;
mod lanes;
mod lexer;
mod memo;
mod narrowing;
mod operations;
mod semantics;
mod signals;
mod spills;
mod steering;
mod symbol_refs;
mod syntax;
mod targets;
#[cfg(test)]
#[path = "../../testing.rs"]
mod testing;
mod usage;
mod work;

pub use code_object::{CodeObject, Function, Label, Relocation};
pub use error::Error;
pub use flow::flow;
pub use glossary::explain_opcode;
pub use semantics::Amdgpu as Semantics;
pub use signals::signals;
pub use steering::steering;
pub use usage::{passes_static_shared, shared_accesses};
pub use work::work;
