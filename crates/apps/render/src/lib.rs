//! Results as text, JSON, CSV and more, for the command and for Python.
//!
//! A module's `write` gives a whole document. What it is made of appends to a buffer, so that
//! threads can render apart. No name from the input can act as a terminal escape or a formula.

#![expect(missing_docs, reason = "an item whose name says it all has no comment")]

pub mod check;
pub mod csv;
pub mod cycles;
pub mod diff;
pub mod disasm;
mod document;
pub mod explain;
pub mod flow;
mod heading;
pub mod inventory;
pub mod json;
pub mod liveness;
mod markdown;
pub mod memory;
mod number;
pub mod page;
mod paint;
mod parquet;
pub mod profile;
pub mod size;
pub mod stats;
mod table;
mod trend;
pub mod waits;

pub use document::{Document, Format};
pub use paint::{Layout, Paint, Tone};
