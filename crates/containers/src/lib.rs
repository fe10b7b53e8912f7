//! Finds the GPU code objects in any file or folder, and unpacks them on demand.
//!
//! A file's kind is told by its content. Walking reads headers only: no image is
//! decompressed until [`CodeObject::unpack`]. Input is untrusted, so every length is checked, and
//! a broken part becomes an [`Error`] among the items while the walk goes on.
//!
//! ```no_run
//! for object in isascope_containers::Walk::path("libkernels.so") {
//!     let object = object?;
//!     println!("{}: {} bytes", object.origin, object.unpack()?.len());
//! }
//! # Ok::<(), isascope_containers::Error>(())
//! ```

mod archive;
mod assembly;
mod bundle;
mod bytes;
mod code_object;
mod compressed_bundle;
mod compression;
mod elf;
mod embedded;
mod error;
mod fatbin;
mod folder;
mod host;
pub mod limits;
mod offload_binary;
mod parts;
mod sniff;
mod text;
mod triton;
mod walk;
mod zip;

pub use bytes::Bytes;
pub use code_object::CodeObject;
pub use error::{Cause, Error};
pub use fatbin::FatbinEntry;
pub use parts::{Part, Parts};
pub use sniff::is_recognised;
pub use text::shared_utf8;
pub use walk::Walk;
