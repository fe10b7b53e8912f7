//! Typed operands, which [`Code::operands`](crate::Code::operands) gives.
//!
//! A front end's [`Syntax`] splits an instruction's text into typed [`Word`]s. [`group`] makes
//! [`Operand`]s of those, each a list of [`Term`]s, in the same way for every instruction set. The
//! front end's decoder then tells the direction and the true width of each register.
//!
//! To give a meaning to another suffix, add it to `Modifier` and to the front end's spellings.

mod group;
mod syntax;
mod table;
mod term;
mod word;

pub use group::group;
pub use syntax::{Site, Syntax};
pub use table::Operands;
pub use term::{Operand, OperandKind, Term, Usage};
pub use word::{Axis, Special, Value, Word, merge};
