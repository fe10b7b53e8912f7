//! Every AMD code object of a path, for tasks that compare with LLVM's tools.

use std::path::Path;

use anyhow::Result;
use isascope_containers::{Bytes, Walk};
use isascope_model::{Kind, Origin};

/// An unpacked code object.
pub struct Found {
    pub origin: Origin,
    pub image: Bytes,
}

/// The code objects, in the order of the input.
pub fn walk(path: &Path) -> impl Iterator<Item = Result<Found>> + use<> {
    let wanted = Walk::path(path)
        .filter(|object| object.as_ref().map_or(true, |object| object.kind == Kind::Hsaco));
    wanted.map(|object| {
        let object = object?;
        Ok(Found { image: object.unpack()?, origin: object.origin })
    })
}
