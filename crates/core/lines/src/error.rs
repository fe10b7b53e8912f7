//! Why debug information could not be read.

/// A fault in one image. The caller knows which, and adds its origin.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("corrupt debug information in {place}: {problem}")]
pub struct Error {
    place: String,
    problem: String,
}

impl Error {
    pub(crate) fn new(place: impl Into<String>, problem: impl Into<Problem>) -> Self {
        Self { place: place.into(), problem: problem.into().0 }
    }

    pub(crate) fn in_unit(section: &str, offset: usize, problem: impl Into<Problem>) -> Self {
        Self::new(format!("the unit at offset {offset:#x} of {section}"), problem)
    }
}

/// What is wrong, before it is known where.
pub(crate) struct Problem(String);

impl From<String> for Problem {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for Problem {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl From<gimli::Error> for Problem {
    fn from(error: gimli::Error) -> Self {
        match error {
            // Its own text has an address in our memory.
            gimli::Error::UnexpectedEof(_) => "it refers to bytes that are not there".into(),
            other => Self(other.to_string()),
        }
    }
}

impl From<object::Error> for Problem {
    fn from(error: object::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Self(error.to_string())
    }
}
