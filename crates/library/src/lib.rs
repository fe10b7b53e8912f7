//! Builds, kernels and every question about them, as calls that return data.

#![allow(missing_docs)]

pub mod analyses;
pub mod catalog;
pub mod demangle;
pub mod error;
pub mod filter;
pub mod id;
pub mod kernel;
pub mod module;
pub mod reader;
pub mod results;
pub mod workers;

pub use error::Error;
pub use isascope_amdgpu::assembly::Remark;
pub use isascope_model::{
    Arch, Controls, Encoding, Gfx, Instruction, Kind, Label, Launch, Listing, Note, NoteKind,
    Origin, Parameter, ParseArchError, Piece, Resources, SmSuffix, Step,
};
pub use isascope_sass::Decoder;
pub use kernel::Kernel;
pub use reader::{Kernels, Reader, open};
pub use results::{Finding, Occupancy, Pressure, Site};
