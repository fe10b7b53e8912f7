//! The vendor-neutral model that front ends fill and that analyses and views read.

mod register;

pub use register::{Access, Direction, RegisterFile};
