//! rocprofv3's thread traces and samples.

pub(crate) mod disassembly;
mod functions;
mod reasons;
mod results;
pub(crate) mod samples;
pub(crate) mod trace;
