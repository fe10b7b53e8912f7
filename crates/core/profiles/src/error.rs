//! Why a profile cannot be read.

/// What is wrong with a profile. No message quotes what it says of the machine that it came from.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A report ends too early.
    #[error("truncated: {what} at offset {offset:#x} needs {needed} bytes but only {left} remain")]
    Truncated {
        /// The part that does not fit.
        what: &'static str,
        /// Where it starts.
        offset: usize,
        /// Its size.
        needed: usize,
        /// The bytes that follow its start.
        left: usize,
    },
    /// A report contradicts its format.
    #[error("corrupt report: {what} at offset {offset:#x}: {detail}")]
    Corrupt {
        /// The part that is at fault.
        what: &'static str,
        /// Where it starts.
        offset: usize,
        /// How it is wrong.
        detail: String,
    },
    /// Its format has a version that is not known.
    #[error("this {what} has format version {found}, and only {known} can be read")]
    Version {
        /// The format.
        what: &'static str,
        /// The version that it has.
        found: String,
        /// The one that is known.
        known: &'static str,
    },
    /// A row of a table is wrong.
    #[error("line {line} of the profile: {problem}")]
    Row {
        /// From 1.
        line: u64,
        /// How it is wrong.
        problem: String,
    },
    /// Its JSON is wrong or cut.
    #[error("corrupt or truncated profile: {0}")]
    Json(String),
    /// It passes one of the [limits](crate::limits).
    #[error("the profile has more {0} than the limit of {1}")]
    Limit(&'static str, u64),
    /// Some results of a report are not those of one kernel.
    #[error("{0} of its results are of ranges or whole graphs, which cannot be read")]
    Ranges(u64),
    /// It is another table of a profiler's. This says how to get the right one.
    #[error("this table of a profiler's has no addresses of instructions, or not in their order")]
    NoAddresses(&'static str),
    /// It is sound, and has nothing.
    #[error("this profile has no kernel in it")]
    Empty,
}

impl Error {
    /// What the user can do about it.
    pub fn help(&self) -> Option<&'static str> {
        match self {
            Self::Truncated { .. } => Some("the file looks cut short; copy or download it again"),
            Self::Version { .. } => {
                Some("a newer isascope may read it, or export the table as CSV")
            }
            Self::Ranges(_) => Some("profile with --replay-mode kernel and --graph-profiling node"),
            Self::NoAddresses(help) => Some(help),
            Self::Empty => Some("check that the profiler's filter matched a kernel that ran"),
            _ => None,
        }
    }
}

impl From<serde_json::Error> for Error {
    /// The library's own message would quote the value.
    fn from(error: serde_json::Error) -> Self {
        let problem = match error.classify() {
            serde_json::error::Category::Eof => "the JSON ends early",
            serde_json::error::Category::Data => "a field is missing, or has another type",
            _ => "this is no JSON",
        };
        Self::Json(format!("line {}, column {}: {problem}", error.line(), error.column()))
    }
}
