//! Errors as the page tells them. The page is passed on, so they name no folder.

use std::sync::LazyLock;

use isascope_library::error::Cause;
use isascope_library::{Diagnostic, Error, Level, Log};
use isascope_model::Origin;
use isascope_render::page::Problems;
use regex::Regex;

use crate::files::FileNames;

/// The errors and warnings among some diagnostics.
pub fn problems<'a>(all: impl IntoIterator<Item = &'a Diagnostic>, files: &FileNames) -> Problems {
    let mut problems = Problems::default();
    for Diagnostic { level, origin, message, .. } in all {
        let file = origin.as_ref().map(|it| format!("{}: ", files.name(it))).unwrap_or_default();
        let text = file + &without_folders(origin.as_ref(), message);
        match level {
            Level::Error => problems.errors.push(text),
            Level::Warning => problems.warnings.push(text),
            Level::Note => {}
        }
    }
    problems
}

/// The same, where the errors are all that there is to tell apart.
pub fn problems_alone(all: &[Diagnostic]) -> Problems {
    problems(all, &FileNames::new(all.iter().filter_map(|it| it.origin.as_ref())))
}

/// Reports what kept a kernel from the page, unless that is known or no fault.
pub fn report_once(error: &Error, log: &mut Log) {
    if is_fault(error)
        && !log.errors().iter().any(|it| it.message.ends_with(&error.cause().to_string()))
    {
        log.unreadable(error);
    }
}

/// Code that is opaque cannot be shown, and that is no error.
pub fn is_fault(error: &Error) -> bool {
    !matches!(error.cause(), Cause::NotMachineCode(_))
}

pub fn describe_cause(error: &Error) -> String {
    without_folders(Some(error.origin()), &error.cause().to_string())
}

fn without_folders(origin: Option<&Origin>, message: &str) -> String {
    static FOLDERS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[^[:space:]"'`(]*[/\\]"#).expect("the pattern is valid"));
    // Its own folder can have spaces in its name.
    let own = origin.and_then(|it| it.file().parent()?.to_str()).filter(|it| it.contains(' '));
    let message = own.map_or(message.to_owned(), |own| message.replace(own, "."));
    FOLDERS.replace_all(&message, "").into_owned()
}
