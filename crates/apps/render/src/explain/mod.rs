//! A kernel's findings, for people and as data.

mod data;
mod page;
mod text;
mod words;

use isascope_analysis::findings::Explanation;

pub use self::data::{CSV_HEADING, write_csv, write_json};
pub(crate) use self::page::{FindingCard, cards, first_title, loop_sentences};
pub use self::text::write_text;
use crate::{Places, Subject};

/// What every report for people ends with.
pub const DISCLAIMER: &str =
    "This is static analysis: nothing was run, and how often each loop repeats is not known.";

/// The explanation of one kernel.
#[derive(Clone, Copy, Debug)]
pub struct Report<'kernel> {
    /// The kernel.
    pub subject: Subject<'kernel>,
    /// Its code and lines.
    pub places: Places<'kernel>,
    /// What was found.
    pub explanation: &'kernel Explanation<'kernel>,
    /// Turns a callee's symbol into its name.
    pub demangle: fn(&str) -> String,
}
