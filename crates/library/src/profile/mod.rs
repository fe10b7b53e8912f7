//! Profiles: the launches in some inputs, their measurements, and their join to code given apart.

mod join;
mod launches;
mod measure;

pub(crate) use self::join::Joiner;
pub use self::launches::{Choice, Profiled};
