//! What is likely to cost time in a kernel, or to be wrong with it.
//!
//! All of it is read from the code. Without a profile, a finding weighs by its share of the bound.

mod accesses;
mod causes;
mod cost;
mod demand;
mod explain;
mod finding;
mod inner_loop;
mod loads;
mod products;
mod severity;
mod spills;
#[cfg(test)]
mod tests;
mod weight;

pub use self::demand::{Demand, Maker};
pub use self::explain::Explanation;
pub use self::finding::{Detail, Finding, Site};
pub use self::inner_loop::{InnerLoop, Traffic};
pub use self::loads::{EarlyWait, NarrowLoads};
pub use self::severity::Severity;
pub use self::spills::{SpillCount, SpillLine, Spills};
