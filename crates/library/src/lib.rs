//! Builds, kernels and every question about them, as calls that return data.
//!
//! The crate `isascope` exports the part of this that is promised. The modules are public for the
//! command, the renderers, the page and Python, which also work on one kernel at a time.

#![expect(
    missing_docs,
    reason = "what is promised has them; the rest has where its name is not enough"
)]

pub mod analysis;
pub mod arguments;
pub mod batch;
pub mod build;
pub mod check;
pub mod demangle;
pub mod diff;
pub mod error;
pub mod files;
pub mod filter;
mod id;
pub mod input;
pub mod kernel;
pub mod list;
pub mod log;
pub mod loops;
pub mod module;
pub mod profile;
pub mod reader;
pub mod scan;
pub mod selection;
pub mod size;
mod slot;
pub mod source_text;
pub mod stats;
pub mod tally;
pub mod workers;

pub use isascope_amdgpu::assembly::Remark;
pub use isascope_analysis::occupancy::GivenLaunch;
pub use isascope_results::diagnostic::{Diagnostic, Level};
pub use isascope_sass::Decoder;

pub use self::build::Build;
pub use self::error::Error;
pub use self::input::Input;
pub use self::kernel::Kernel;
pub use self::log::Log;
pub use self::reader::Reader;
pub use self::scan::Scan;
pub use self::source_text::Quote;
