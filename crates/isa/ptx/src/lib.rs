//! The front end for PTX.
//!
//! [`Module::open`] finds the functions and reads their signatures, but only skips their bodies. A
//! body is parsed when its [listing](Module::listing) or its [effects](Module::effects) are asked
//! for. The grammar is lenient: any opcode with any modifiers is an instruction, so that code from
//! a newer toolkit still opens. Text that could hide an instruction, such as a missing `;`, is an
//! error.

mod cursor;
mod effects;
mod error;
mod flow;
mod function;
mod idioms;
mod lexer;
mod listing;
mod module;
mod opcodes;
mod operands;
mod registers;
mod source;
mod statement;
mod symbol_refs;
mod syntax;
#[cfg(test)]
#[path = "../../testing.rs"]
mod testing;
mod variables;

pub use effects::{OperandNames, operand_names};
pub use error::Error;
pub use idioms::idioms;
pub use module::{Definition, Module};
pub use opcodes::explain_opcode;
pub use symbol_refs::symbol_refs;
