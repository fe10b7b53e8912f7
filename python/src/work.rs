//! Runs a call of the library without the GIL, and brings back its result and its messages.

use std::ffi::OsString;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use isascope_library::log::Listener;
use isascope_library::{Diagnostic, Level, Log};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// As much as a program's main thread has. Python's other threads may have far less.
const STACK_BYTES: usize = 8 << 20;

/// How long an interrupt or a word of progress may wait.
const POLL: Duration = Duration::from_millis(100);

/// Whether it is an error, its text, its file, its origin and its help.
type Message = (bool, String, Option<OsString>, Option<String>, Option<String>);

/// A result, unless the call failed, and its errors and warnings.
pub type Answer<Output = Vec<u8>> = PyResult<(Option<Output>, Vec<Message>)>;

pub type Failure = Box<dyn std::error::Error>;

#[derive(Default)]
struct Progress {
    files: AtomicUsize,
    kernels: AtomicUsize,
    is_cancelled: AtomicBool,
}

struct Watcher(Arc<Progress>);

impl Listener for Watcher {
    fn advance(&mut self, files: usize, kernels: usize) -> bool {
        self.0.files.store(files, Relaxed);
        self.0.kernels.store(kernels, Relaxed);
        !self.0.is_cancelled.load(Relaxed)
    }
}

fn message(Diagnostic { level, message, origin, help }: Diagnostic) -> Option<Message> {
    let (file, origin) = origin.map(|it| (it.file().into(), it.to_string())).unzip();
    (level != Level::Note).then(|| (level == Level::Error, message, file, origin, help))
}

/// Does `work` on a thread of its own. This one stays free to take an interrupt.
pub fn supervise<Output: Send + 'static>(
    py: Python<'_>,
    on_progress: Option<Bound<'_, PyAny>>,
    work: impl FnOnce(&mut Log) -> Result<Output, Failure> + Send + 'static,
) -> Answer<Output> {
    let (progress, (sender, receiver)) = (Arc::<Progress>::default(), mpsc::channel());
    let (watcher, receiver) = (Watcher(Arc::clone(&progress)), Mutex::new(receiver));
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let mut log = Log::new(watcher);
        let output = work(&mut log).map_err(|failure| match failure.downcast::<Diagnostic>() {
            Ok(known) if log.errors().contains(&known) => {}
            Ok(refusal) => log.tell(*refusal),
            Err(other) => log.error(&other.to_string(), None, None),
        });
        drop(sender.send((output.ok(), log.finish().into_iter().filter_map(message).collect())));
    })?;
    loop {
        let received = py.detach(|| receiver.lock().map(|it| it.recv_timeout(POLL)).ok());
        let counts = (progress.files.load(Relaxed), progress.kernels.load(Relaxed));
        let tell = |()| on_progress.iter().try_for_each(|it| it.call1(counts).map(drop));
        py.check_signals()
            .and_then(tell)
            .inspect_err(|_| progress.is_cancelled.store(true, Relaxed))?;
        match received {
            Some(Ok(output)) => return Ok(output),
            Some(Err(mpsc::RecvTimeoutError::Timeout)) => {}
            _ => return Err(PyRuntimeError::new_err("isascope failed; please report this input")),
        }
    }
}
