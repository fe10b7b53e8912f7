//! Register pressure: its peaks and a chart for a terminal, and every row as CSV or JSON.
//!
//! `text`, `csv` and `json` show the counts that a `.live` file has. The others show what was
//! worked out from a kernel's code.

mod chart;
mod csv;
mod json;
pub mod lines;
mod margin;
pub mod rows;
pub mod summary;
mod text;

use isascope_analysis::{Liveness, State};
use isascope_model::Code;

pub use self::csv::write_csv;
pub use self::json::{JSON_KERNEL_END, write_json_kernel_start, write_json_row};
pub(crate) use self::margin::Margin;
pub use self::text::write_text;

/// Some code with its live registers.
#[derive(Clone, Copy, Debug)]
pub struct Ranges<'kernel> {
    /// The code.
    pub code: &'kernel Code,
    /// What is live in it.
    pub liveness: &'kernel Liveness,
}

/// The symbols of `nvdisasm` and rocRoller.
fn symbol(state: State) -> u8 {
    match state {
        State::Live => b':',
        State::Read => b'v',
        State::Written => b'^',
        State::Both => b'x',
    }
}
