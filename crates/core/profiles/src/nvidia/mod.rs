//! Nsight Compute's reports and tables.

mod messages;
mod metrics;
mod reasons;
pub(crate) mod report;
pub(crate) mod source_page;
#[cfg(feature = "writer")]
pub mod writer;
