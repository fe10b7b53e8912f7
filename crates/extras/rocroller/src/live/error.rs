//! Why a file cannot be read.

/// A problem and its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct Error {
    /// The line of the `.live` file, from 1.
    pub line: usize,
    /// What is wrong there.
    pub problem: Problem,
}

/// What is wrong with a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// There is nothing but white space.
    #[error("the file is empty")]
    Empty,
    /// The file is of another kind, or has lost its first line.
    #[error(
        "not a rocRoller .live file, which starts with a header such as `VGPR|SGPR|Instruction`"
    )]
    NoHeader,
    /// Nothing follows the header.
    #[error("no row follows the header")]
    NoRows,
    /// A row has fewer bars than the header.
    #[error("the row has {found} of the header's {expected} register columns")]
    MissingColumns {
        /// The columns of the row.
        found: usize,
        /// The columns of the header.
        expected: usize,
    },
    /// A row's text does not start with its line in the assembly.
    #[error("the register columns are not followed by an assembly line number, such as ` 6. `")]
    NoLineNumber,
    /// A register column has something else in it.
    #[error("the {column} column has `{}`; expected a space or one of `_:^vx`", symbol.escape_ascii())]
    UnknownSymbol {
        /// The column's heading.
        column: &'static str,
        /// The first byte that is no symbol.
        symbol: u8,
    },
}

impl Problem {
    /// The problem, placed at a line.
    pub fn at(self, line: usize) -> Error {
        Error { line, problem: self }
    }
}
