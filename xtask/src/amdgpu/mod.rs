//! The tasks that hold AMD's instruction sets against LLVM.

pub mod aliases;
pub mod assembly;
pub mod learn;
mod round_trip;
mod shim;
