//! The files that this process has taken input from, so that no output replaces one.
//!
//! They are known by what they are and not by their path, as a file can be reached through a
//! folder, a link, an include or standard input.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

static INPUTS: Mutex<BTreeSet<Stamp>> = Mutex::new(BTreeSet::new());

/// One state of one file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stamp {
    #[cfg(unix)]
    file: (u64, u64),
    #[cfg(not(unix))]
    file: PathBuf,
    len: u64,
    modified: Option<SystemTime>,
}

/// A file as it was when it was opened.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) stamp: Stamp,
}

impl Source {
    pub(crate) fn new(path: &Path, metadata: &Metadata) -> Self {
        Self { path: path.to_owned(), stamp: Stamp::new(path, metadata) }
    }
}

impl Stamp {
    #[cfg_attr(unix, expect(unused_variables, reason = "there a file has a number"))]
    pub(crate) fn new(path: &Path, metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            #[cfg(unix)]
            file: (metadata.dev(), metadata.ino()),
            #[cfg(not(unix))]
            file: path.canonicalize().unwrap_or_else(|_| path.to_owned()),
            len: metadata.len(),
            modified: metadata.modified().ok(),
        }
    }

    pub(crate) fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().filter(Metadata::is_file).map(|it| Self::new(path, &it))
    }

    /// Whether it is the same file in another state.
    pub(crate) fn rewrites(&self, earlier: &Self) -> bool {
        self.file == earlier.file && self != earlier
    }
}

/// Notes that a file's content is used.
pub fn note_input(path: &Path) {
    let stamp = Stamp::at(path);
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).extend(stamp);
}

/// Whether [`note_input`] has been told of this file, as it now is.
pub fn is_input(path: &Path) -> bool {
    Stamp::at(path)
        .is_some_and(|stamp| INPUTS.lock().unwrap_or_else(PoisonError::into_inner).contains(&stamp))
}
