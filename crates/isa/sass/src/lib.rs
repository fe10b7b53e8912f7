//! The front end for NVIDIA machine code: cubins, and the text that the vendor's tools print.
//!
//! A [`Module`] lists its kernels without decoding them. [`Module::disassemble`] then gives one
//! kernel's text, and [`Module::annotate`] adds what helps a person to read it.

mod annotate;
mod controls;
mod cubin;
mod decode;
mod effects;
mod error;
mod flow;
mod idioms;
mod lexer;
mod module;
mod opcodes;
mod products;
mod saved;
mod saves;
mod semantics;
mod signals;
mod steering;
mod symbol_refs;
mod syntax;
#[cfg(test)]
#[path = "../../testing.rs"]
mod testing;
mod usage;
mod vendor;
mod work;

pub use cubin::{Cubin, Function};
pub use decode::{Decoder, Disassembly};
pub use error::Error;
pub use module::{Image, Module};
pub use opcodes::explain_opcode;
pub use signals::signals;
pub use steering::steering;
pub use usage::{passes_static_shared, shared_accesses};
pub use work::work;
