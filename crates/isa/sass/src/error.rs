//! Why a cubin or a saved listing could not be read.

/// A fault in one code object. The caller knows which, and adds its origin.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A cubin ends too early.
    #[error("truncated cubin: {0}")]
    Truncated(String),
    /// A cubin contradicts its format.
    #[error("corrupt cubin: {0}")]
    Corrupt(String),
    /// A cubin's source lines cannot be read.
    #[error(transparent)]
    Lines(#[from] isascope_lines::Error),
    /// A line of a saved listing cannot be understood.
    #[error("line {line}: {problem}")]
    Text {
        /// The line's number, from 1.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// There is no table for an architecture, and the vendor's tool did not stand in.
    #[error("no table for {arch}, and {reason}")]
    NoTable {
        /// The architecture.
        arch: isascope_model::Arch,
        /// Why the vendor's tool gave no text.
        reason: String,
    },
    /// The vendor's tool was asked for and gave no text.
    #[error("{0}")]
    Vendor(String),
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::Corrupt(error.to_string())
    }
}

impl Error {
    /// What the user can do about it.
    pub fn help(&self) -> Option<&'static str> {
        match self {
            Self::Truncated(_) => Some("the file looks cut short; copy or download it again"),
            Self::NoTable { .. } => Some(
                "choose other code with --arch, or put an nvdisasm that reads this architecture \
                 on PATH and use --decoder auto",
            ),
            _ => None,
        }
    }
}
