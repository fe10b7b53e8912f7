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
    /// It contradicts its format or ends too early, which its reader does not tell apart.
    #[error("corrupt or truncated {what}: {detail}")]
    Damaged {
        /// The format.
        what: &'static str,
        /// How it is wrong.
        detail: String,
    },
    /// It is a profile that cannot be read.
    #[error(transparent)]
    Profile(#[from] isascope_profiles::Error),
    /// Its content is nothing that a file with this extension has.
    #[error("it is named as a .{0} file, but is damaged or something else")]
    NotAsNamed(String),
    /// It is a wrapper of this format, which can hold anything.
    #[error("{0} files cannot be opened, and this one may hold GPU code")]
    Wrapper(&'static str),
    /// It has code of this language that cannot be told from the text around it.
    #[error("it has {0} among other text, or with text before each line")]
    Entangled(&'static str),
    /// It is a link to nothing.
    #[error("it is a broken link")]
    BrokenLink,
    /// It stands for a file that Git has not fetched.
    #[error("it is a pointer of Git LFS, and not the file")]
    LfsPointer,
    /// Its code is in kpack archives, at these paths, and none was found.
    #[error("its GPU code was split off into the kpack archive {0}, which is not there")]
    SplitOff(String),
    /// Another program wrote to it.
    #[error("the file changed while it was being read")]
    Changed,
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
         package, profile, PTX, SASS or AMDGPU assembly"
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

    pub(crate) fn damaged(what: &'static str, detail: impl ToString) -> Self {
        Self::Damaged { what, detail: detail.to_string() }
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
            Self::Profile(error) => error.help(),
            Self::TemporaryFile(_) => Some("set TMPDIR to a folder with enough free space"),
            Self::Wrapper(_) => Some("unpack it, and give the files inside"),
            Self::Entangled(_) => Some("save the code alone, as the tool printed it"),
            Self::LfsPointer => Some("run `git lfs pull`"),
            Self::SplitOff(_) => Some("give a folder that has both the library and its archives"),
            Self::Changed => Some("run this again once the build is done"),
            _ => None,
        }
    }
}
