//! Why a file of limits or a baseline cannot be used.

/// A fault in a text, with its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct Error {
    line: usize,
    column: usize,
    message: String,
}

impl Error {
    /// At a byte of the text.
    pub(crate) fn at(text: &[u8], offset: usize, message: &str) -> Self {
        let mut lines = text[..offset.min(text.len())].split(|&byte| byte == b'\n');
        let column = lines.next_back().map_or(0, <[u8]>::len) + 1;
        Self { line: lines.count() + 1, column, message: message.trim().to_owned() }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        let text = error.to_string();
        let message =
            text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message).to_owned();
        Self { line: error.line(), column: error.column(), message }
    }
}
