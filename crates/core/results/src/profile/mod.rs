//! What a profiler measured, with the stalls charged to their causes.

mod breakdown;
mod change;
mod columns;
mod gaps;
mod instructions;
mod sentence;
mod summary;
pub mod words;

pub use self::breakdown::{Breakdown, ExcessAccess, HotLine, HotLoop, StallCause};
pub use self::change::{TimeChange, TimeMoved};
pub use self::columns::{columns, notes};
pub use self::instructions::{Callee, Profile, ProfiledInstruction, table};
pub use self::summary::{Limiter, ProfileSummary};
