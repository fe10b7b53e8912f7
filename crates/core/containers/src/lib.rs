//! Finds the GPU code objects in any file or folder, and unpacks them on demand.
//!
//! A file's kind is told by its content. No image is kept unpacked until [`CodeObject::unpack`].
//! Every file is read, is plainly no GPU code, or becomes an [`Error`] among the items while the
//! walk goes on. Input is untrusted, so every length and checksum is checked.
//!
//! ```no_run
//! for object in isascope_containers::Walk::path("libkernels.so") {
//!     let object = object?;
//!     println!("{}: {} bytes", object.origin, object.unpack()?.len());
//! }
//! # Ok::<(), isascope_containers::Error>(())
//! ```

mod ahead;
mod archive;
mod assembly;
mod bundle;
mod bundled_text;
mod bytes;
mod code_object;
mod code_text;
mod compressed_bundle;
mod compression;
mod disk;
mod elf;
mod embedded;
mod error;
mod fatbin;
mod folder;
mod host;
mod inputs;
mod kpack;
mod kpack_marker;
pub mod limits;
mod mapping;
mod names;
mod node;
mod offload_binary;
mod parts;
mod profile;
mod saved_text;
mod shelf;
mod sniff;
mod stream;
mod tar;
mod text;
mod transcript;
mod triton;
mod unknown;
mod walk;
mod zip;

pub use bytes::Bytes;
pub use code_object::{CodeObject, FatbinEntry};
pub use error::{Cause, Error};
pub use inputs::{is_input, note_input};
pub use mapping::Changes;
pub use names::is_source_code;
pub use node::Part;
pub use parts::Parts;
pub use profile::profile_format;
pub use shelf::Shelved;
pub use sniff::is_recognised;
pub use stream::unpacked_bytes;
pub use text::shared_utf8;
pub use walk::Walk;
