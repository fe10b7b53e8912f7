//! What is wrong with a text, and where.

/// Text that is not PTX.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct Error {
    /// The number of the line, from 1.
    pub line: usize,
    /// What is wrong there.
    pub problem: String,
}

/// An [`Error`] whose line has yet to be counted.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) at: usize,
    pub(crate) problem: String,
}

impl Fault {
    #[cold]
    pub(crate) fn new(at: usize, problem: impl Into<String>) -> Self {
        Self { at, problem: problem.into() }
    }

    pub(crate) fn locate(self, text: &[u8]) -> Error {
        Error { line: LineCounter::new(text).line_at(self.at), problem: self.problem }
    }
}

/// Turns ascending offsets into line numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LineCounter<'text> {
    text: &'text [u8],
    /// LF, unless the text has none.
    line_end: u8,
    pub(crate) at: usize,
    pub(crate) line: usize,
}

impl<'text> LineCounter<'text> {
    pub(crate) fn new(text: &'text [u8]) -> Self {
        let line_end = if memchr::memchr(b'\n', text).is_some() { b'\n' } else { b'\r' };
        Self { text, line_end, at: 0, line: 1 }
    }

    pub(crate) fn line_at(&mut self, at: usize) -> usize {
        let at = at.clamp(self.at, self.text.len());
        self.line += memchr::memchr_iter(self.line_end, &self.text[self.at..at]).count();
        self.at = at;
        self.line
    }
}
