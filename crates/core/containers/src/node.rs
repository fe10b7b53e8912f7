//! What the reader of each format hands to the walk. No reader opens a file itself.

use std::path::PathBuf;

use isascope_model::{Extent, Origin, Overhead};

use crate::kpack_marker::Marker;
use crate::{Bytes, Cause, CodeObject, Error};

/// What [`Parts`](crate::Parts) yields.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "most are code objects, and none is kept")]
pub enum Part {
    /// A file, a region, or bytes of a region that no code object has.
    Extent(Extent),
    /// A code object of the last region.
    Object(CodeObject),
}

/// Something that the walk has yet to open or to report.
pub(crate) enum Node {
    Folder(PathBuf),
    File(PathBuf),
    /// A link to a file that is read under another name. Only its faults count.
    Alias(PathBuf),
    /// A member of a zip or tar file, with its path there.
    Member(Box<dyn Member>, String, Origin),
    /// A member of a thin archive, which holds only its path, relative to itself.
    Thin(String, Origin),
    /// A library whose code is in kpack archives.
    Split(Marker, Origin),
    /// A file's bytes, of a kind not yet told.
    Content(Bytes, Origin),
    /// What is read only when the walk comes to it, so that a large file is not touched all at once.
    Later(Box<dyn FnOnce() -> Vec<Node> + Send + Sync>),
    Found(CodeObject),
    Extent(Extent),
    Failed(Error),
}

/// A file in an archive.
pub(crate) trait Member: Send + Sync {
    /// The content, or `None` if it has no trace of GPU code. `name` is without folders.
    fn unpack(&mut self, name: &str) -> Result<Option<Bytes>, Cause>;

    /// What it takes up without its headers, in an archive that compresses its members.
    fn zipped_len(&mut self) -> Option<u64> {
        None
    }

    /// Up to `limit` bytes of another member of the same archive.
    fn neighbour(&mut self, path: &str, limit: u64) -> Option<Vec<u8>>;
}

impl Node {
    pub(crate) fn later(expand: impl FnOnce() -> Vec<Self> + Send + Sync + 'static) -> Self {
        Self::Later(Box::new(expand))
    }

    /// What a reader found at `origin`, or its fault if it could not read on.
    pub(crate) fn or_failed(found: Result<Vec<Self>, Cause>, origin: &Origin) -> Vec<Self> {
        found.unwrap_or_else(|cause| vec![Self::Failed(cause.at(origin))])
    }

    /// A file's bytes, or why they could not be had.
    pub(crate) fn content(bytes: Result<Bytes, Cause>, origin: Origin) -> Self {
        match bytes {
            Ok(bytes) => Self::Content(bytes, origin),
            Err(cause) => Self::Failed(cause.at(&origin)),
        }
    }

    pub(crate) fn file(bytes: &[u8], origin: Origin, zipped_bytes: Option<u64>) -> Self {
        Self::Extent(Extent::File { origin, bytes: bytes.len() as u64, zipped_bytes })
    }

    /// Says that the nodes which follow lie in `bytes`, all of which are for a GPU.
    pub(crate) fn region(bytes: &[u8], origin: &Origin, is_link_input: bool) -> Self {
        let (origin, bytes) = (origin.clone(), bytes.len() as u64);
        Self::Extent(Extent::Region { origin, bytes, is_link_input })
    }

    pub(crate) fn overhead(overhead: Overhead, bytes: u64) -> Self {
        Self::Extent(Extent::Overhead(overhead, bytes))
    }
}
