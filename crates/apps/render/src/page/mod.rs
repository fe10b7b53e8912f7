//! The JSON documents that the report page reads. `crates/apps/page/web/src/types.js` has their types.
//!
//! They are the page's alone, and no interface. Long lists go by columns, which pack better and
//! parse faster than rows.

mod code;
mod kernel;
mod overview;
mod picture;
mod registers;
mod sources;

use serde::Serialize;

pub use self::kernel::{Analysed, kernel, recorded};
pub use self::overview::{FindingsRow, KernelRow, key};
pub use self::picture::Picture;
pub use self::registers::Ranges;
pub use self::sources::Ptx;

/// A document's text.
pub fn to_json(document: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(document).expect("the keys are strings and numbers")
}
