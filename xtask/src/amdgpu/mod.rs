//! The tasks that hold AMD's instruction sets against LLVM.

pub mod learn;
mod shim;
