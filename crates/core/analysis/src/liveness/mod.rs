//! Which registers hold a value that may still be read.
//!
//! - A guarded write ends the earlier value only if no thread that skips it needs that value. A
//!   partial write never does.
//! - Nor does a write while lanes are switched off, if those lanes need the value. Where a branch
//!   skips such code, the branch carries their values, as in LLVM.
//! - An instruction whose registers are not known is taken to touch none, and is counted in
//!   [`Uncertainty`](crate::Uncertainty).

mod calls;
mod guards;
mod layout;
mod problem;
mod rows;
mod solution;
#[cfg(test)]
mod tests;
mod unset;
mod use_def;
mod walker;

pub(crate) use self::calls::outward;
pub(crate) use self::layout::Layout;
pub use self::rows::{LiveRange, Row, Rows, State};
pub use self::solution::Liveness;
pub use self::unset::UnsetRead;
pub(crate) use self::use_def::{UseDef, each_use_def};
