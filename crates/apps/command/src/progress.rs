//! How far a long run has come.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

/// How often a line is written. A run that is shorter shows none.
pub(super) const REFRESH: Duration = Duration::from_millis(250);

/// Counts that another thread can watch, and its way to stop the work.
#[derive(Debug, Default)]
pub struct Progress {
    files: AtomicUsize,
    kernels: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// The files that have been reached, and the kernels that are done.
    pub fn counts(&self) -> (usize, usize) {
        (self.files.load(Relaxed), self.kernels.load(Relaxed))
    }

    /// Asks for the work to end soon.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub(super) fn add(&self, files: usize, kernels: usize) {
        self.files.fetch_add(files, Relaxed);
        self.kernels.fetch_add(kernels, Relaxed);
    }

    /// Fails once the work is cancelled.
    pub(super) fn go_on(&self) -> io::Result<()> {
        if self.is_cancelled.load(Relaxed) { Err(io::Error::other("cancelled")) } else { Ok(()) }
    }
}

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
