//! Errors as the page tells them. The page is passed on, so they name no folder.

use std::sync::LazyLock;

use isascope_library::{Diagnostic, Error};
use isascope_model::Origin;
use regex::Regex;

pub fn describe(Diagnostic { origin, message, .. }: &Diagnostic) -> String {
    origin.as_ref().map(|origin| format!("{}: ", origin.file_name())).unwrap_or_default()
        + &without_folders(origin.as_ref(), message)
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
