//! Holds a build against limits, a baseline, another build or a GPU.
//!
//! What cannot be told is never a pass: it is a [`Problem`] of its own sort.

pub mod baseline;
mod blind_spots;
pub mod coverage;
mod error;
mod figure;
pub mod limits;
pub mod matching;
mod measures;
mod metric;
mod outcome;
mod problem;
pub mod settings;
mod tolerance;

pub use error::Error;
pub use figure::{Figure, Gap};
pub use measures::Measures;
pub use metric::Metric;
pub use outcome::Outcome;
pub use problem::{Problem, Verdict};
pub use tolerance::{Allowance, Tolerance};
