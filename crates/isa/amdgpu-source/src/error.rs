//! Errors and warnings.

use std::fmt;

/// A result whose error is a cause that has no place yet.
pub(crate) type Step<T = ()> = Result<T, String>;

/// The steps of a trace that are printed from each of its ends.
const SHOWN_STEPS: usize = 4;

/// An error or a warning.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Diagnostic {
    /// The file that holds the line.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// What is wrong.
    pub cause: String,
    /// The macros, repeats and includes that led there, innermost first, each as `WHAT at FILE:LINE`.
    pub trace: Vec<String>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.cause)?;
        let hidden = SHOWN_STEPS..self.trace.len().saturating_sub(SHOWN_STEPS);
        for (index, origin) in self.trace.iter().enumerate() {
            if !hidden.contains(&index) {
                write!(f, "\n  in {origin}")?;
            } else if index == hidden.start {
                write!(f, "\n  ({} more)", hidden.len())?;
            }
        }
        Ok(())
    }
}

/// Text from the file, made short and harmless for a message.
pub(crate) fn quoted(text: &str) -> String {
    let short: String = text.chars().take(80).collect();
    format!("`{}`", printable(&short))
}

/// The text with a space for each control character.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
