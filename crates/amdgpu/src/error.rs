//! Why AMD code could not be read.

/// A fault in one code object. The caller knows which, and adds its origin.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A code object ends too early.
    #[error(
        "truncated code object: {what} at offset {offset:#x} needs {needed} bytes but only {left} remain"
    )]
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
    /// A code object contradicts its format.
    #[error("corrupt code object: {0}")]
    Corrupt(String),
    /// Its instructions cannot be decoded.
    #[error("there is no decoder for {0}")]
    NoDecoder(isascope_model::Gfx),
    /// Another decoder than ours was asked for.
    #[error("`--decoder vendor` is only for NVIDIA's code")]
    NoVendorDecoder,
}

impl Error {
    /// What the user can do about it.
    pub fn help(&self) -> Option<&'static str> {
        matches!(self, Self::Truncated { .. })
            .then_some("the file looks cut short; copy or download it again")
    }
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::Corrupt(error.to_string())
    }
}
