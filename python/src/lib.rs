//! `isascope._native`: runs subcommands in this process. The typed objects are in Python.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use isascope_command::caller::{self, Input, Outcome};
use isascope_command::{self as command, Message, Progress};
use pyo3::exceptions::{PyIndexError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

/// As much as a program's main thread has. Python's other threads may have far less.
const STACK_BYTES: usize = 8 << 20;

/// How long an interrupt or a word of progress may wait.
const POLL: Duration = Duration::from_millis(100);

/// Kernels that have been found.
#[pyclass(frozen, module = "isascope._native")]
struct Handle(caller::Build);

#[pymethods]
impl Handle {
    fn only(&self, position: usize) -> PyResult<Self> {
        self.0.only(position).map(Self).ok_or_else(|| PyIndexError::new_err(position))
    }
}

/// A path; or a name, a file's content, and what Triton keeps beside it.
#[derive(FromPyObject)]
enum Source {
    Memory(String, PyBackedBytes, Vec<(String, PyBackedBytes)>),
    Path(PathBuf),
}

impl From<Source> for Input {
    fn from(source: Source) -> Self {
        match source {
            Source::Path(path) => Self::Path(path),
            Source::Memory(name, bytes, beside) => {
                let beside = beside.into_iter().map(|(extension, it)| (extension, it.to_vec()));
                Self::Memory(name, bytes.to_vec(), beside.collect())
            }
        }
    }
}

/// Whether it is an error, its text, its file, its origin and its help.
type Told = (bool, String, Option<OsString>, Option<String>, Option<String>);
type Answer<'py> = (Bound<'py, PyBytes>, Vec<Told>);

fn answer(py: Python<'_>, Outcome { output, messages }: Outcome) -> Answer<'_> {
    let told = |Message { is_error, text, origin, help }| {
        let file = origin.as_ref().map(|origin| origin.file().into());
        (is_error, text, file, origin.map(|origin| origin.to_string()), help)
    };
    (PyBytes::new(py, &output), messages.into_iter().map(told).collect())
}

/// Only the cause: the rest of a usage error is about the command line.
fn bad_value(error: impl ToString) -> PyErr {
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default();
    PyValueError::new_err(cause.trim_start_matches("error: ").to_owned())
}

/// Does `work` on a thread of its own, without the GIL. This one stays free to take an interrupt.
fn supervise<Output: Send + 'static>(
    py: Python<'_>,
    on_progress: Option<Bound<'_, PyAny>>,
    work: impl FnOnce(Arc<Progress>) -> Output + Send + 'static,
) -> PyResult<Output> {
    let (progress, (sender, receiver)) = (Arc::<Progress>::default(), mpsc::channel());
    let (own, receiver) = (Arc::clone(&progress), Mutex::new(receiver));
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(work(own))))?;
    loop {
        let received = py.detach(|| receiver.lock().map(|it| it.recv_timeout(POLL)).ok());
        let tell = |()| on_progress.iter().try_for_each(|it| it.call1(progress.counts()).map(drop));
        py.check_signals().and_then(tell).inspect_err(|_| progress.cancel())?;
        match received {
            Some(Ok(output)) => return Ok(output),
            Some(Err(mpsc::RecvTimeoutError::Timeout)) => {}
            _ => return Err(PyRuntimeError::new_err("isascope failed; please report this input")),
        }
    }
}

#[pyfunction]
fn open(
    py: Python<'_>,
    arguments: Vec<OsString>,
    source: Source,
) -> PyResult<(Handle, Answer<'_>)> {
    let opened = supervise(py, None, |progress| caller::open(arguments, source.into(), progress))?;
    opened.map(|(build, outcome)| (Handle(build), answer(py, outcome))).map_err(bad_value)
}

#[pyfunction]
fn call<'py>(
    py: Python<'py>,
    arguments: Vec<OsString>,
    handles: Vec<Bound<'py, Handle>>,
    on_progress: Option<Bound<'py, PyAny>>,
) -> PyResult<Answer<'py>> {
    let builds = handles.iter().map(|handle| handle.get().0.clone()).collect();
    let outcome = supervise(py, on_progress, |progress| caller::call(arguments, builds, progress))?;
    Ok(answer(py, outcome.map_err(bad_value)?))
}

#[pyfunction]
fn triton_sass(py: Python<'_>, source: Source, function: Option<String>) -> PyResult<Answer<'_>> {
    let work = move |_| caller::triton_sass(source.into(), function.as_deref());
    Ok(answer(py, supervise(py, None, work)?))
}

#[pyfunction]
fn run(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| command::run(arguments))
}

#[pyfunction]
fn set_launcher(program: OsString, arguments: Vec<OsString>) {
    command::set_launcher(program, arguments);
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Handle, call, open, run, set_launcher, triton_sass};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
