//! Opens GPU kernel files with no GPU or vendor SDK.
//!
//! [`open`] takes a cubin, a fatbin, an AMD code object, bundle or assembly file, a host program
//! or library, a wheel, a folder or a saved listing, and yields its kernels. Nothing is decoded
//! until a [`Kernel`] is asked for its [instructions](Kernel::disassemble), its
//! [register pressure](Kernel::pressure) or its [findings](Kernel::findings).
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! use isascope::{Decoder, Reader};
//!
//! let reader = Reader::new().arch("sm_90".parse()?).kernel("matmul");
//! for kernel in reader.open("samples/matmul.fatbin") {
//!     let kernel = kernel?;
//!     println!("{}: {:?} registers", kernel.demangled(), kernel.resources().registers);
//!     let listing = kernel.disassemble(Decoder::Own)?;
//!     for instruction in listing.instructions() {
//!         println!("{:04x} {}", instruction.offset, listing.text(instruction));
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Some of what a module knows is only shown by the command.
#![cfg_attr(not(feature = "command"), allow(dead_code))]

mod analyses;
mod catalog;
#[cfg(feature = "command")]
#[doc(hidden)]
pub mod command;
mod demangle;
mod error;
mod filter;
mod id;
mod kernel;
mod module;
mod reader;
mod results;
mod workers;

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
