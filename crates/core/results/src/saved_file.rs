//! A code object that has been written to a file.

use std::path::Path;

use isascope_model::{Arch, Kind, Origin};
use schemars::JsonSchema;
use serde::Serialize;

use crate::table::Table;

/// A file that `extract` wrote.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SavedFile {
    /// The architecture of its code.
    arch: Option<String>,
    /// Its size.
    bytes: usize,
    /// The form of its code, such as `cubin` or `ptx`.
    kind: &'static str,
    /// Where it was found, such as `a.whl > lib.so > .nv_fatbin > entry 7`.
    origin: String,
    /// Where it was written.
    pub path: String,
    /// On AMD, whether the code needs sramecc on or off. It is null if either will do.
    #[serde(skip_serializing_if = "Option::is_none")]
    sramecc: Option<Option<bool>>,
    /// On AMD, whether the code needs xnack on or off. It is null if either will do.
    #[serde(skip_serializing_if = "Option::is_none")]
    xnack: Option<Option<bool>>,
}

impl SavedFile {
    pub fn new(path: &Path, kind: Kind, arch: Option<Arch>, bytes: usize, origin: &Origin) -> Self {
        let (sramecc, xnack) = arch.and_then(Arch::gfx).map(|it| (it.sramecc, it.xnack)).unzip();
        let (arch, path) = (arch.map(Arch::processor_name), path.display().to_string());
        Self { arch, bytes, kind: kind.name(), origin: origin.to_string(), path, sramecc, xnack }
    }

    pub fn table(files: &[Self]) -> Table {
        Table::of(files)
            .column("path", |it| &it.path)
            .column("kind", |it| it.kind)
            .column("arch", |it| it.arch.as_ref())
            .column("bytes", |it| it.bytes)
            .column("origin", |it| &it.origin)
            .column("xnack", |it| it.xnack)
            .column("sramecc", |it| it.sramecc)
            .finish()
    }
}
