//! Why a part of the input could not be read, and where it is.

use std::io;

use isascope_model::Origin;

/// A part of the input that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: {cause}")]
pub struct Error {
    /// The part.
    pub origin: Origin,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong with a part of the input. Offsets count from the start of that part's section.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system could not read it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// There was nowhere to unpack it.
    #[error("cannot unpack into a temporary file: {0}")]
    TemporaryFile(io::Error),
    /// It ends too early.
    #[error("truncated: {what} at offset {offset:#x} needs {needed} bytes but only {left} remain")]
    Truncated {
        /// The structure that does not fit.
        what: &'static str,
        /// Where it starts.
        offset: u64,
        /// Its size.
        needed: u64,
        /// The bytes that follow its start.
        left: u64,
    },
    /// It contradicts its format.
    #[error("corrupt {what}: {detail}")]
    Corrupt {
        /// The structure at fault.
        what: &'static str,
        /// How it is wrong.
        detail: String,
    },
    /// It is valid but uses something that cannot be read.
    #[error("{0}")]
    Unsupported(String),
    /// It unpacks to more than a limit allows.
    #[error("unpacks to more than the limit of {} GiB", limit >> 30)]
    TooLarge {
        /// The limit in bytes.
        limit: u64,
    },
    /// It lies inside too many containers.
    #[error("containers are nested more than {} deep", crate::limits::MAX_NESTING)]
    TooDeep,
    /// It was read in full and holds nothing for a GPU.
    #[error("no GPU code in this {0}")]
    NoGpuCode(&'static str),
    /// It is of no known kind.
    #[error(
        "no GPU code: not a cubin, fatbin, AMD code object, offload bundle, host binary, archive, \
         zip file, PTX, SASS or AMDGPU assembly"
    )]
    Unrecognised,
    /// It has no bytes.
    #[error("the input is empty")]
    Empty,
}

impl Cause {
    pub(crate) fn corrupt(what: &'static str, detail: impl ToString) -> Self {
        Self::Corrupt { what, detail: detail.to_string() }
    }

    /// `needed` bytes at `offset` do not fit into `within`.
    pub(crate) fn truncated(what: &'static str, offset: u64, needed: u64, within: &[u8]) -> Self {
        Self::Truncated { what, offset, needed, left: (within.len() as u64).saturating_sub(offset) }
    }

    pub(crate) fn at(self, origin: &Origin) -> Error {
        Error { origin: origin.clone(), cause: self }
    }

    /// What the user can do about it.
    pub fn help(&self) -> Option<&'static str> {
        match self {
            Self::Truncated { .. } => Some("the file looks cut short; copy or download it again"),
            Self::TemporaryFile(_) => Some("set TMPDIR to a folder with enough free space"),
            _ => None,
        }
    }
}
