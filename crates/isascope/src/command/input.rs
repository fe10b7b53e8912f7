//! Reads one whole input that is not a container of GPU code.

use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use isascope_containers::Bytes;

/// The bytes of a file, which is mapped if it can be. `-` is standard input.
pub(super) fn bytes(path: &Path) -> Result<Bytes> {
    let bytes =
        if path == Path::new("-") { Bytes::read(io::stdin().lock()) } else { Bytes::open(path) };
    bytes.with_context(|| format!("cannot read {}", name(path)))
}

/// [`bytes`] without a byte order mark, and converted from UTF-16 if that is what it says.
/// Anything else is left as it is: line ends, and bytes that are not UTF-8.
pub(super) fn text(path: &Path) -> Result<Bytes> {
    Ok(isascope_containers::shared_utf8(&bytes(path)?))
}

/// What messages call an input.
pub(super) fn name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}
