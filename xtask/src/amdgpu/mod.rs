//! The tasks that hold AMD's instruction sets against LLVM.

mod accesses;
pub mod aliases;
pub mod assembly;
pub mod flow;
pub mod learn;
mod listing;
mod round_trip;
pub mod shim;
mod tally;
pub mod verify;
mod words;
