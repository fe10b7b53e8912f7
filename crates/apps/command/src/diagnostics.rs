//! Errors, warnings and notes on standard error, and the exit status that follows from them.

use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use isascope_check::Verdict;
use isascope_library::log::Listener;
use isascope_library::{Diagnostic, Level, Log};
use isascope_render::{Paint, Tone};
use isascope_results::words::{counted, size};

use crate::progress::StatusLine;

/// A check failed, or builds differ.
const EXIT_FAILED: u8 = 1;

/// Bad usage, bad input, or an input that was only partly read.
pub(crate) const EXIT_ERROR: u8 = 2;

/// A log that prints.
pub(crate) struct Diagnostics {
    log: Log,
    terminal: Rc<RefCell<Terminal>>,
    /// How a check came out. An error outweighs it.
    pub(crate) verdict: Verdict,
}

#[derive(Default)]
struct Terminal {
    /// Messages wait here while a pager has the screen.
    held: Option<Vec<u8>>,
    /// With the numbers of files and of kernels.
    status: Option<StatusLine<(usize, usize)>>,
}

/// The line of progress is wiped when this is dropped.
pub(crate) struct Progress(Rc<RefCell<Terminal>>);

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.borrow_mut().status = None;
    }
}

struct Printer(Paint, Rc<RefCell<Terminal>>);

impl Listener for Printer {
    fn tell(&mut self, Diagnostic { level, message, origin, help }: &Diagnostic) {
        let (paint, Terminal { held, status }) = (self.0, &mut *self.1.borrow_mut());
        let (tone, level) = match level {
            Level::Error => (Tone::Alarm, "error"),
            Level::Warning => (Tone::Label, "warning"),
            Level::Note => (Tone::Strong, "note"),
        };
        let origin = origin.iter().map(|it| format!("in {it}"));
        let details = origin.chain(help.iter().map(|it| format!("help: {it}")));
        let mut text = Vec::new();
        paint.text(&mut text, tone, level);
        paint.text(&mut text, Tone::Plain, &format!(": {message}"));
        for detail in details {
            text.extend_from_slice(b"\n  ");
            paint.text(&mut text, Tone::Plain, &detail);
        }
        text.push(b'\n');
        let write = || drop(io::stderr().write_all(&text));
        match (held, status) {
            (Some(held), _) => held.extend_from_slice(&text),
            (None, Some(line)) => line.interrupt(write),
            (None, None) => write(),
        }
    }

    fn advance(&mut self, files: usize, kernels: usize) -> bool {
        self.1.borrow().status.iter().for_each(|line| line.set((files, kernels)));
        true
    }
}

impl Deref for Diagnostics {
    type Target = Log;

    fn deref(&self) -> &Log {
        &self.log
    }
}

impl DerefMut for Diagnostics {
    fn deref_mut(&mut self) -> &mut Log {
        &mut self.log
    }
}

impl Diagnostics {
    pub(crate) fn new(paint: Paint) -> Self {
        let terminal = Rc::default();
        let log = Log::new(Printer(paint, Rc::clone(&terminal)));
        Self { log, terminal, verdict: Verdict::Passed }
    }

    /// From now on a terminal shows how far the work has come, until the result is dropped.
    pub(crate) fn show_progress(&mut self) -> Progress {
        self.terminal.borrow_mut().status = StatusLine::new(|&(files, kernels)| {
            let read = (kernels > 0)
                .then(|| format!("{} in {}", counted(kernels, "kernel"), counted(files, "file")));
            let bytes = Some(isascope_containers::unpacked_bytes()).filter(|&it| it > 0);
            let parts = Vec::from_iter(
                read.into_iter().chain(bytes.map(|it| format!("{} unpacked", size(it)))),
            );
            if parts.is_empty() { "working".to_owned() } else { parts.join(", ") }
        });
        Progress(Rc::clone(&self.terminal))
    }

    pub(crate) fn hold_until_finish(&mut self) {
        self.terminal.borrow_mut().held = Some(Vec::new());
    }

    /// Reports how the subcommand ended, and returns the exit status. A closed pipe is no error.
    pub(crate) fn finish(mut self, result: anyhow::Result<()>) -> u8 {
        if let Some(held) = self.terminal.borrow_mut().held.take() {
            let _ = io::stderr().write_all(&held);
        }
        let is_closed_pipe = |it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe;
        if let Err(error) = result
            && !error.downcast_ref().is_some_and(is_closed_pipe)
        {
            self.error(&format!("{error:#}"), None, None);
        }
        match self.verdict {
            Verdict::Passed if self.errors().is_empty() => 0,
            Verdict::Failed if self.errors().is_empty() => EXIT_FAILED,
            _ => EXIT_ERROR,
        }
    }
}

/// Prints help or a usage error, and returns the exit status for it.
pub(crate) fn print_usage(error: &clap::Error) -> u8 {
    let _ = error.print();
    if error.use_stderr() { EXIT_ERROR } else { 0 }
}
