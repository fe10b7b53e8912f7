//! Files as C, C++, assembly, object files and Rust.
//!
//! A [`Bundle`] names some files' bytes and writes them in any of those forms. In each, a NUL
//! follows a file's data and is not counted, and a table finds a file by its name.
//!
//! ```
//! use isascope_embed::{Alignment, Bundle, File};
//!
//! let file = File { name: b"a.ptx", label: "kernels/a.ptx", data: b".version 8.0", path: None };
//! let (files, alignment) = (vec![file], Alignment::default());
//! let bundle = Bundle { files, prefix: "", table: "k", alignment, long_strings: false };
//! let mut header = Vec::new();
//! bundle.write_header(&mut header)?;
//! assert!(String::from_utf8_lossy(&header).contains("a_ptx_size = 12;"));
//! # Ok::<(), isascope_embed::Error>(())
//! ```

mod assembly;
mod bundle;
mod c;
pub mod depfile;
mod error;
pub mod include;
mod object_file;
mod rust;
mod spelling;
pub mod symbol;
mod target;

pub use bundle::{Alignment, Bundle, File};
pub use error::Error;
pub use spelling::Speller;
pub use target::{Processor, System, Target};
