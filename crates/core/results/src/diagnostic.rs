//! Errors, warnings and notes, as data.

use std::fmt;

use isascope_model::Origin;
use schemars::JsonSchema;
use serde::Serialize;

use crate::table::Table;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Something was not read or done.
    Error,
    /// A result is incomplete or uncertain.
    Warning,
    Note,
}

/// What a call has to tell beside its result, or in place of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub level: Level,
    pub message: String,
    /// The part of the input that it is about.
    pub origin: Option<Origin>,
    /// What the user can do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// One that is about no part of the input.
    pub fn new(level: Level, message: impl Into<String>) -> Self {
        Self { level, message: message.into(), origin: None, help: None }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.origin.iter().try_for_each(|origin| write!(f, "{origin}: "))?;
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// A part of the input that could not be read or analysed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "InputError")]
pub struct Fault {
    /// The cause, in words.
    pub message: String,
    /// The file, and the place in it.
    pub origin: Option<String>,
}

impl Fault {
    pub fn all(errors: &[Diagnostic]) -> Vec<Self> {
        let fault = |it: &Diagnostic| Self {
            message: it.message.clone(),
            origin: it.origin.as_ref().map(Origin::to_string),
        };
        errors.iter().map(fault).collect()
    }
}

/// A row for each error.
pub fn table(errors: &[Diagnostic]) -> Table {
    Table::of(errors)
        .column("file", |it| Some(it.origin.as_ref()?.file().display().to_string()))
        .column("origin", |it| it.origin.as_ref().map(Origin::to_string))
        .column("message", |it| &it.message)
        .finish()
}
