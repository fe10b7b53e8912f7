//! What a profiler measured of a kernel's launches.

mod counts;
mod launch;
mod measurements;

pub use self::counts::{Count, Counts, Reason, Stall};
pub use self::launch::{Launches, Shape};
pub use self::measurements::{Method, Profile, Unit};
