//! The tasks that hold AMD's instruction sets against LLVM.

mod accesses;
pub mod learn;
mod listing;
mod shim;
mod tally;
pub mod verify;
mod words;
