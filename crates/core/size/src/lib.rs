//! Accounts for every byte of GPU code.
//!
//! [`Contents`] splits one code object by section and function, and keeps none of its bytes. A
//! [`Ledger`] takes those in the order of the input, and closes into an [`Account`]: rows that add
//! up to the GPU sections exactly. Trees, duplicates and changes are all groupings of those rows.
//!
//! Within a compressed stream nothing has a stored size of its own. A row there gets a share of
//! the stream, and any sum that covers only part of a stream says so: see [`Bytes::is_share`].

mod account;
mod change;
mod contents;
mod duplicates;
mod elf;
mod figures;
mod label;
mod ledger;
mod tree;

pub use account::{Account, File, Function, HostSection, Image, Name};
pub use change::{Change, Difference};
pub use contents::{Contents, Placed, Span};
pub use duplicates::{Duplicate, Duplicates};
pub use figures::{Bytes, Figures};
pub use label::{Dimension, Label};
pub use ledger::{Found, Ledger, Reading};
pub use tree::Node;
