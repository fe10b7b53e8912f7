//! Learns SASS decoder tables from what `nvdisasm` prints for words that it is given.
//!
//! `sweep` finds the opcodes. For each, `cover` learns forms until no legal word is left over:
//! `layout` finds a form's fields, `refine` tests its `draft` against the oracle and has `repair`
//! mend it, `uses` adds the register accesses, and `emit` writes it down. Every random choice is
//! seeded, so the same programs and corpus give the same tables.
//!
//! `nvdisasm -b` has habits that this allows for. It takes as long to start as to read 15,000
//! words, so the questions of all opcodes are pooled into rounds. One illegal word loses the whole
//! listing, though all are named, so such a batch runs twice. Some words vanish from the listing, so
//! lines are matched by address. A few stop it with no address or a false one, and are found by
//! bisection.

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
