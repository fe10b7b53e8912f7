//! The JSON documents that the report page reads. `web/src/documents.js` is generated from them.
//!
//! They are the page's alone, and no interface. Long lists go by columns, which pack better and
//! parse faster than rows.

mod accesses;
mod bounds;
mod code;
pub mod comparison;
mod def_use;
mod findings;
mod index;
pub mod kernel;
mod overview;
mod picture;
mod profile;
mod regions;
mod registers;
mod sources;

pub use self::index::{Index, Namesakes, Part, Pass, PassGraph, Passes, Problems, Watch, failure};
pub use self::overview::{FindingsRow, KernelRow, key};
pub use self::regions::{Region, RegionGraph};
pub use self::registers::Ranges;
pub use self::sources::Ptx;
