//! Register pressure: its peaks and a chart for a terminal, and every row as CSV or JSON.

mod chart;
mod csv;
mod json;
mod text;

pub use self::csv::write_csv;
pub use self::json::{JSON_KERNEL_END, write_json_kernel_start, write_json_row};
pub use self::text::write_text;
