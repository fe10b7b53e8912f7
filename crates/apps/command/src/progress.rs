//! How far a long run has come.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// How often a line is written. A run that is shorter shows none.
pub(super) const REFRESH: Duration = Duration::from_millis(250);

/// A line on standard error that is written over, and wiped at the end.
pub(super) struct StatusLine {
    start: Instant,
    shown: Instant,
    width: usize,
}

impl StatusLine {
    /// `None` unless standard error is a terminal.
    pub(super) fn new() -> Option<Self> {
        let start = Instant::now();
        io::stderr().is_terminal().then(|| Self { start, shown: start, width: 0 })
    }

    pub(super) fn show(&mut self, text: impl FnOnce() -> String) {
        if self.shown.elapsed() >= REFRESH {
            let line = format!("{}, {} s", text(), self.start.elapsed().as_secs());
            (self.shown, self.width) = (Instant::now(), line.len());
            let _ = write!(io::stderr(), "\r{line}");
        }
    }

    /// Makes room for a message.
    pub(super) fn wipe(&mut self) {
        if self.width > 0 {
            let _ = write!(io::stderr(), "\r{}\r", " ".repeat(std::mem::take(&mut self.width)));
        }
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        self.wipe();
    }
}
