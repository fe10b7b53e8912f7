//! Reads AMD code objects and assembly into isascope's model.

pub mod assembly;
pub mod code_object;
mod decode;
mod effects;
mod error;
mod labels;
mod lexer;
mod memo;
mod operations;

pub use code_object::{CodeObject, Function, Label, Relocation};
pub use error::Error;
