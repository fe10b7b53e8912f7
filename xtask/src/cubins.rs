//! Every cubin of a path, for tasks that compare with the vendor's tools.

use std::path::Path;

use anyhow::{Context, Result};
use isascope_containers::{Bytes, Walk};
use isascope_model::{Kind, Origin};
use isascope_sass::{Cubin, Function};

use crate::workspace;

/// An unpacked cubin and its index.
pub struct Found {
    pub origin: Origin,
    pub image: Bytes,
    pub cubin: Cubin,
}

impl Found {
    /// The machine code of one of its functions.
    pub fn code(&self, function: &Function) -> &[u8] {
        &self.image[function.code.clone()]
    }
}

/// The first one in a bundled sample.
pub fn of_sample(name: &str) -> Result<Found> {
    walk(&workspace::root().join("samples").join(name)).next().context("the sample has no cubin")?
}

/// The cubins that `cuobjdump` sees, in its order. Images among a library's data are left out:
/// they may belong to a statically linked NVIDIA library, which we must not disassemble.
pub fn walk(path: &Path) -> impl Iterator<Item = Result<Found>> + use<> {
    let wanted = Walk::path(path).filter(|object| {
        object.as_ref().map_or(true, |object| object.kind == Kind::Cubin && !object.is_embedded())
    });
    wanted.map(|object| {
        let object = object?;
        let image = object.unpack()?;
        let cubin = Cubin::parse(&image).with_context(|| object.origin.to_string())?;
        Ok(Found { origin: object.origin, image, cubin })
    })
}
