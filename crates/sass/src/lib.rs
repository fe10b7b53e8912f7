//! The front end for NVIDIA machine code: cubins, and the text that the vendor's tools print.

mod cubin;
mod error;

pub use cubin::{Cubin, Function};
pub use error::Error;
