//! Why files cannot be embedded.

use std::io;
use std::path::PathBuf;

/// Why files cannot be embedded. Inlining has [its own error](crate::include::Error).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two things would be defined under one name.
    #[error("{first} and {second} would share the symbol {symbol}")]
    SharedSymbol {
        /// That name.
        symbol: String,
        /// What had it first.
        first: String,
        /// What else needs it.
        second: String,
    },
    /// The alignment is not one that can be had.
    #[error("the alignment must be a power of two, and at most {most}")]
    Alignment {
        /// The greatest that can be had.
        most: u32,
    },
    /// The text names no supported target.
    #[error("expected x86_64 or aarch64, then -linux, -windows or -macos, or a whole triple")]
    UnknownTarget,
    /// Objects are written as ELF and COFF only.
    #[error("object files for macOS cannot be written; assembly can")]
    MachO,
    /// The data does not fit the object format.
    #[error("cannot lay out the object file")]
    Object(#[from] object::write::Error),
    /// A depfile has no way to spell this path.
    #[error("a depfile cannot name {0:?}: it has a control character or ends in a backslash")]
    Unspellable(PathBuf),
    /// The output could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}
