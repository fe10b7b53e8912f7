//! Learns SASS decoder tables from what `nvdisasm` prints for words that it is given.
//!
//! `sweep` finds the opcodes. For each, `cover` learns forms until no legal word is left over:
//! `layout` finds a form's fields, `refine` tests its `draft` against the oracle and has `repair`
//! mend it, `uses` adds the register accesses, and `emit` writes it down. Every random choice is
//! seeded, so the same programs and corpus give the same tables. See `docs/decoder.md`.

mod cover;
mod dialect;
mod draft;
mod emit;
mod grid;
mod layout;
pub mod life_ranges;
mod modifiers;
pub mod nvdisasm;
mod oracle;
mod refine;
mod repair;
mod rounds;
mod sample;
mod sections;
mod space;
mod sweep;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod uses;

pub use table::{Lesson, Report};
