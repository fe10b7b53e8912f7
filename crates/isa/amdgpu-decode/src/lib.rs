//! Turns AMDGPU machine code into LLVM's text and into register accesses.
//!
//! Everything known about the instructions is in `tables/`, which `cargo xtask learn amdgpu`
//! writes. A *form* is a mnemonic with fixed bits and a [`Shape`]. Each [`Field`] of the shape
//! gathers some of the other bits and looks its text up in a [`Dictionary`]. A word that no form
//! covers in full is not decoded. `docs/amdgpu-decoder.md` has the format of the tables.

mod banks;
mod bits;
mod cells;
mod dictionary;
mod encoding;
mod library;
pub mod literal;
mod page;
#[path = "../tables/index.rs"]
mod processors;
pub mod register;
mod shape;
mod table;
pub mod template;

pub use banks::Banks;
pub use bits::{Bits, Words};
pub use dictionary::Dictionary;
pub use encoding::Generation;
pub use page::Entry;
pub use shape::{Facts, Field, Fit, Role, Shape};
pub use table::{Decoded, Form, Table, WaveSize};
