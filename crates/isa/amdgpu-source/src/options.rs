//! What the caller says about a text.

use std::io;
use std::path::{Path, PathBuf};

/// A file's bytes, or `None` if no regular file is at `path`.
pub fn read_file(path: &Path) -> io::Result<Option<Vec<u8>>> {
    if !path.is_file() {
        return Ok(None);
    }
    if path.metadata()?.len() > crate::limits::EXPANDED_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    std::fs::read(path).map(Some)
}

/// The assembler's command line.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The text's file: it is named in messages, and includes are looked for next to it.
    pub path: Option<&'a Path>,
    /// The `-I` folders.
    pub include_folders: &'a [PathBuf],
    /// The `--defsym` values.
    pub symbols: &'a [(String, i64)],
    /// The processor or target id, such as `gfx90a:xnack-`, of a text that names none.
    pub processor: Option<&'a str>,
    /// Gives an included file, as [`read_file`] does.
    pub read: &'a dyn Fn(&Path) -> io::Result<Option<Vec<u8>>>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { path: None, include_folders: &[], symbols: &[], processor: None, read: &read_file }
    }
}
