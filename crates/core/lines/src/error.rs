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
        let problem = problem.into();
        let problem = match problem.downcast_ref() {
            // Its own text has an address in our memory.
            Some(gimli::Error::UnexpectedEof(_)) => "it refers to bytes that are not there".into(),
            _ => problem.to_string(),
        };
        Self { place: place.into(), problem }
    }

    pub(crate) fn in_unit(section: &str, offset: usize, problem: impl Into<Problem>) -> Self {
        Self::new(format!("the unit at offset {offset:#x} of {section}"), problem)
    }
}

/// What is wrong, before it is known where.
pub(crate) type Problem = Box<dyn std::error::Error>;
