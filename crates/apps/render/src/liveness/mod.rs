//! Register pressure: its peaks and a chart for a terminal, and every row as CSV or JSON.

mod chart;
mod kernels;
mod lines;
pub mod recorded;
mod rows;
mod summary;
mod text;

pub use self::kernels::{View, write};
pub(crate) use self::rows::symbol;
