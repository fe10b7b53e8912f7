//! How far a long run has come.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// How often a line is written.
const REFRESH: Duration = Duration::from_millis(250);

/// A run that is shorter shows none.
const DELAY: Duration = Duration::from_millis(500);

/// A line on standard error that a thread writes over, even while the work has nothing to tell.
pub(super) struct StatusLine<Counts>(Arc<Mutex<State<Counts>>>);

struct State<Counts> {
    counts: Counts,
    width: usize,
    has_ended: bool,
}

impl<Counts> State<Counts> {
    fn wipe(&mut self) {
        if self.width > 0 {
            let _ = write!(io::stderr(), "\r{}\r", " ".repeat(std::mem::take(&mut self.width)));
        }
    }
}

fn lock<Counts>(state: &Mutex<State<Counts>>) -> MutexGuard<'_, State<Counts>> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<Counts: Default + Send + 'static> StatusLine<Counts> {
    /// `None` unless standard error is a terminal.
    pub(super) fn new(describe: impl Fn(&Counts) -> String + Send + 'static) -> Option<Self> {
        io::stderr().is_terminal().then_some(())?;
        let state = State { counts: Counts::default(), width: 0, has_ended: false };
        let (shared, start) = (Arc::new(Mutex::new(state)), Instant::now());
        let own = Arc::clone(&shared);
        let tick = move || {
            thread::sleep(DELAY);
            loop {
                let mut state = lock(&own);
                if state.has_ended {
                    break;
                }
                let line = format!("{}, {} s", describe(&state.counts), start.elapsed().as_secs());
                state.width = state.width.max(line.len());
                let _ = write!(io::stderr(), "\r{line:width$}", width = state.width);
                drop(state);
                thread::sleep(REFRESH);
            }
        };
        thread::Builder::new().spawn(tick).ok().map(|_| Self(shared))
    }

    pub(super) fn set(&self, counts: Counts) {
        lock(&self.0).counts = counts;
    }

    /// Makes room for a message.
    pub(super) fn interrupt(&self, write: impl FnOnce()) {
        let mut state = lock(&self.0);
        state.wipe();
        write();
    }
}

impl<Counts> Drop for StatusLine<Counts> {
    fn drop(&mut self) {
        let mut state = lock(&self.0);
        state.wipe();
        state.has_ended = true;
    }
}
