//! Why AMD code could not be read.

use isascope_amdgpu_source::Diagnostic;

/// A fault in one code object. The caller knows which, and adds its origin.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A code object ends too early.
    #[error("truncated code object: {0}")]
    Truncated(String),
    /// A code object contradicts its format.
    #[error("corrupt code object: {0}")]
    Corrupt(String),
    /// Its source lines cannot be read.
    #[error(transparent)]
    Lines(#[from] isascope_lines::Error),
    /// Its instructions cannot be decoded.
    #[error("there is no decoder for {0}")]
    NoDecoder(isascope_model::Gfx),
    /// Another decoder than ours was asked for.
    #[error("`--decoder vendor` is only for NVIDIA's code")]
    NoVendorDecoder,
    /// A source text cannot be assembled.
    #[error("{}", .0.to_string().replace("\n  ", ", "))]
    Source(#[from] Box<Diagnostic>),
    /// A line of a text cannot be understood, or the text ends there too early.
    #[error("line {line}: {problem}")]
    Text {
        /// The line's number, from 1.
        line: u32,
        /// What is wrong with it.
        problem: String,
    },
    /// A text names a processor that does not exist.
    #[error("`{0}` is not a known processor")]
    UnknownTarget(String),
}

impl Error {
    /// What the user can do about it.
    pub fn help(&self) -> Option<&'static str> {
        let says = |parts: &[&str]| match self {
            Self::Source(diagnostic) => parts.iter().any(|part| diagnostic.cause.contains(part)),
            _ => false,
        };
        Some(match self {
            Self::Truncated(_) => "the file looks cut short; copy or download it again",
            _ if says(&[".amdgcn.gfx_", ".option.machine_"]) => "name the target with --arch",
            _ if says(&["cannot find"]) => "name its folder with -I",
            _ if says(&["not defined"]) => "--defsym NAME=VALUE defines a symbol",
            _ => return None,
        })
    }
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::Corrupt(error.to_string())
    }
}
