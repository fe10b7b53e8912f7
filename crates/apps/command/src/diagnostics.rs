//! Errors, warnings and notes on standard error, and the exit status that follows from them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use isascope_check::Verdict;
use isascope_render::{Paint, Tone, counted};

use super::progress::{Progress, StatusLine};
use super::shared::Shared;
use super::source_text::Withheld;
use isascope_library::error::Cause;
use isascope_library::{Error, Origin};

/// A check failed, or builds differ.
const EXIT_FAILED: u8 = 1;

/// Bad usage, bad input, or an input that was only partly read.
pub(super) const EXIT_ERROR: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Error,
    Warning,
    Note,
}

/// An error or a warning, for a caller that shows them in its own way.
pub struct Message {
    /// False for a warning.
    pub is_error: bool,
    /// What is wrong.
    pub text: String,
    /// Where.
    pub origin: Option<Origin>,
    /// What the user can do about it.
    pub help: Option<String>,
}

pub(super) struct Diagnostics {
    paint: Paint,
    /// Each error with its place, for JSON documents.
    pub(super) errors: Vec<(Option<Origin>, String)>,
    /// Messages wait here while a pager has the screen.
    held: Option<Vec<u8>>,
    /// How a check came out. An error outweighs it.
    pub(super) verdict: Verdict,
    /// The source files that the results do not quote.
    pub(super) withheld: Withheld,
    /// Those that have been reported.
    changed_files: Vec<PathBuf>,
    /// Set if nothing is to be printed.
    recorded: Option<Vec<Message>>,
    progress: Arc<Progress>,
    /// The file that was last counted.
    file: PathBuf,
    status: Option<StatusLine>,
}

impl Diagnostics {
    pub(super) fn new(paint: Paint) -> Self {
        Self {
            paint,
            errors: Vec::new(),
            held: None,
            verdict: Verdict::Passed,
            withheld: Withheld::default(),
            changed_files: Vec::new(),
            recorded: None,
            progress: Arc::default(),
            file: PathBuf::new(),
            status: None,
        }
    }

    /// Keeps errors and warnings for [`Self::into_messages`], and prints nothing.
    pub(super) fn recording(progress: Arc<Progress>) -> Self {
        Self { recorded: Some(Vec::new()), progress, ..Self::new(Paint { colour: false }) }
    }

    pub(super) fn is_recording(&self) -> bool {
        self.recorded.is_some()
    }

    /// From now on a terminal shows what [`Self::advance`] counts.
    pub(super) fn show_progress(&mut self) {
        self.status = StatusLine::new().filter(|_| !self.is_recording());
    }

    /// Counts some kernels of a file as done. Fails if the work has been cancelled.
    pub(super) fn advance(&mut self, file: &Path, kernels: usize) -> io::Result<()> {
        let is_new = self.file.as_os_str() != file;
        if is_new {
            file.clone_into(&mut self.file);
        }
        self.progress.add(usize::from(is_new), kernels);
        if let Some(line) = &mut self.status {
            let (files, kernels) = self.progress.counts();
            line.show(|| format!("{} in {}", counted(kernels, "kernel"), counted(files, "file")));
        }
        self.progress.go_on()
    }

    pub(super) fn hold_until_finish(&mut self) {
        self.held = Some(Vec::new());
    }

    pub(super) fn unreadable(&mut self, error: &Error) {
        // What is wrong in a file that has changed is only a sign of that.
        self.report_changed_files();
        if !self.changed_files.iter().any(|file| file == error.origin().file()) {
            self.error(&error.cause().to_string(), Some(error.origin()), error.help());
        }
    }

    pub(super) fn error(&mut self, message: &str, origin: Option<&Origin>, help: Option<&str>) {
        self.tell(Level::Error, message, origin, help);
        self.errors.push((origin.cloned(), message.to_owned()));
    }

    /// Reports the inputs that were cut or rewritten while they were in use.
    pub(super) fn report_changed_files(&mut self) {
        for file in isascope_containers::changed_files() {
            if !self.changed_files.contains(&file) {
                self.error(&Cause::Changed.to_string(), Some(&Origin::new(&file)), None);
                self.changed_files.push(file);
            }
        }
    }

    /// Starts afresh, for another build of the same inputs.
    pub(super) fn forget_errors(&mut self) {
        self.errors.clear();
        self.changed_files.clear();
    }

    pub(super) fn warning(&mut self, message: &str) {
        self.tell(Level::Warning, message, None, None);
    }

    pub(super) fn note(&mut self, message: &str) {
        self.tell(Level::Note, message, None, None);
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

    fn tell(&mut self, level: Level, message: &str, origin: Option<&Origin>, help: Option<&str>) {
        if let Some(recorded) = &mut self.recorded {
            return recorded.extend((level != Level::Note).then(|| Message {
                is_error: level == Level::Error,
                text: message.to_owned(),
                origin: origin.cloned(),
                help: help.map(str::to_owned),
            }));
        }
        self.status.iter_mut().for_each(StatusLine::wipe);
        let (tone, level) = match level {
            Level::Error => (Tone::Alarm, "error"),
            Level::Warning => (Tone::Label, "warning"),
            Level::Note => (Tone::Strong, "note"),
        };
        let details =
            [origin.map(|origin| format!("in {origin}")), help.map(|help| format!("help: {help}"))];
        let mut text = Vec::new();
        self.paint.text(&mut text, tone, level);
        self.paint.text(&mut text, Tone::Plain, &format!(": {message}"));
        for detail in details.iter().flatten() {
            text.extend_from_slice(b"\n  ");
            self.paint.text(&mut text, Tone::Plain, detail);
        }
        text.push(b'\n');
        match &mut self.held {
            Some(held) => held.append(&mut text),
            None => drop(io::stderr().write_all(&text)),
        }
    }

    /// What was recorded, with the error that ended the subcommand.
    pub(super) fn into_messages(mut self, result: anyhow::Result<()>) -> Vec<Message> {
        if let Err(error) = result {
            self.error(&format!("{error:#}"), None, None);
        }
        self.recorded.unwrap_or_default()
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
        match self.verdict {
            Verdict::Passed if self.errors.is_empty() => 0,
            Verdict::Failed if self.errors.is_empty() => EXIT_FAILED,
            _ => EXIT_ERROR,
        }
    }
}
