//! Errors, warnings and notes on standard error, and the exit status that follows from them.

use std::io::{self, Write};

use isascope_views::{Paint, Tone};

use super::shared::Shared;
use crate::{Error, Origin};

/// Bad usage, bad input, or an input that was only partly read.
pub(super) const EXIT_ERROR: u8 = 2;

pub(super) struct Diagnostics {
    paint: Paint,
    /// Each error with its place, for JSON documents.
    pub(super) errors: Vec<(Option<Origin>, String)>,
    /// Messages wait here while a pager has the screen.
    held: Option<Vec<u8>>,
}

impl Diagnostics {
    pub(super) fn new(paint: Paint) -> Self {
        Self { paint, errors: Vec::new(), held: None }
    }

    pub(super) fn hold_until_finish(&mut self) {
        self.held = Some(Vec::new());
    }

    pub(super) fn unreadable(&mut self, error: &Error) {
        self.error(&error.cause().to_string(), Some(error.origin()), error.help());
    }

    pub(super) fn error(&mut self, message: &str, origin: Option<&Origin>, help: Option<&str>) {
        let details =
            [origin.map(|origin| format!("in {origin}")), help.map(|help| format!("help: {help}"))];
        self.print(Tone::Alarm, "error", message, details.iter().flatten());
        self.errors.push((origin.cloned(), message.to_owned()));
    }

    pub(super) fn warning(&mut self, message: &str) {
        self.print(Tone::Label, "warning", message, [].iter());
    }

    pub(super) fn note(&mut self, message: &str) {
        self.print(Tone::Strong, "note", message, [].iter());
    }

    /// Explains why there is nothing to show, unless an error already has.
    pub(super) fn nothing_found(&mut self, shared: &Shared, what: &str) {
        match shared.describe_filter() {
            _ if !self.errors.is_empty() => {}
            filter if filter.is_empty() => self.note(&format!("the GPU code has no {what} in it")),
            filter => {
                let help = "`isascope ls` without a filter shows the kernels and architectures";
                self.error(&format!("no {what} matches {filter}"), None, Some(help));
            }
        }
    }

    fn print<'a>(
        &mut self,
        tone: Tone,
        level: &str,
        message: &str,
        details: impl Iterator<Item = &'a String>,
    ) {
        let mut text = Vec::new();
        self.paint.text(&mut text, tone, level);
        self.paint.text(&mut text, Tone::Plain, &format!(": {message}"));
        for detail in details {
            text.extend_from_slice(b"\n  ");
            self.paint.text(&mut text, Tone::Plain, detail);
        }
        text.push(b'\n');
        match &mut self.held {
            Some(held) => held.append(&mut text),
            None => drop(io::stderr().write_all(&text)),
        }
    }

    /// Reports how the subcommand ended, and returns the exit status. A closed pipe is no error.
    pub(super) fn finish(mut self, result: anyhow::Result<()>) -> u8 {
        if let Some(held) = self.held.take() {
            let _ = io::stderr().write_all(&held);
        }
        if let Err(error) = result
            && error
                .downcast_ref::<io::Error>()
                .is_none_or(|cause| cause.kind() != io::ErrorKind::BrokenPipe)
        {
            self.error(&format!("{error:#}"), None, None);
        }
        if self.errors.is_empty() { 0 } else { EXIT_ERROR }
    }
}
