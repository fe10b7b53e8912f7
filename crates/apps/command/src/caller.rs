//! Subcommands as calls from another program in this process: the Python package.
//!
//! A call prints nothing, and can work on builds that an earlier call opened. So each result is
//! the command's own, and a kernel is found only once.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use isascope_containers::Walk;

use super::compat::triton_disasm;
use super::diagnostics::{Diagnostics, Message};
use super::progress::Progress;
use super::{Arguments, parse, survey};
use isascope_library::catalog::{self, Entry};

/// Kernels that have been found. They stay as they are if their file changes.
#[derive(Clone)]
pub struct Build(pub(super) Arc<[Entry]>);

impl Build {
    /// One of its kernels, by its position in the output of [`open`].
    pub fn only(&self, position: usize) -> Option<Self> {
        Some(Self(Arc::new([self.0.get(position)?.clone()])))
    }
}

/// What there is to open.
pub enum Input {
    /// A file or a folder.
    Path(PathBuf),
    /// A name, a file's content, and what Triton's cache would hold beside it, by extension.
    Memory(String, Vec<u8>, Vec<(String, Vec<u8>)>),
}

impl Input {
    fn into_walk(self) -> Walk {
        match self {
            Self::Path(path) => Walk::path(path).with_copies(true),
            Self::Memory(name, bytes, beside) => {
                Walk::bytes_with_neighbours(&name, bytes, |extension| {
                    Some(beside.iter().find(|(own, _)| own == extension)?.1.clone())
                })
            }
        }
    }
}

/// What a call would have printed.
pub struct Outcome {
    /// Its results.
    pub output: Vec<u8>,
    /// Its errors and warnings.
    pub messages: Vec<Message>,
}

/// What takes the place of the command's paths and its standard output.
#[derive(Clone, Default)]
pub(super) struct Caller {
    /// One for each path, or none if the paths are to be read.
    pub(super) builds: Vec<Build>,
    output: Arc<Mutex<Vec<u8>>>,
    progress: Arc<Progress>,
}

impl Write for Caller {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.progress.go_on()?;
        self.output.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Opens an input with the filters among the arguments, which are those of `ls`, and lists it.
pub fn open(
    arguments: Vec<OsString>,
    input: Input,
    progress: Arc<Progress>,
) -> Result<(Build, Outcome), clap::Error> {
    let arguments = parse(arguments)?;
    let mut diagnostics = Diagnostics::recording(Arc::clone(&progress));
    let path = if let Input::Path(path) = &input { path.clone() } else { PathBuf::new() };
    let reader = survey::reader(&arguments.shared, [path.as_path()].into_iter());
    let found = catalog::entries(&reader, [input.into_walk()].into_iter());
    let entries = found.take_while(|_| progress.go_on().is_ok());
    let build =
        Build(entries.filter_map(|it| it.map_err(|it| diagnostics.unreadable(&it)).ok()).collect());
    let caller = Caller { builds: vec![build.clone()], progress, ..Caller::default() };
    Ok((build, execute(arguments, caller, diagnostics)))
}

/// Runs a subcommand. Any `builds` stand for its paths.
pub fn call(
    arguments: Vec<OsString>,
    builds: Vec<Build>,
    progress: Arc<Progress>,
) -> Result<Outcome, clap::Error> {
    let diagnostics = Diagnostics::recording(Arc::clone(&progress));
    Ok(execute(parse(arguments)?, Caller { builds, progress, ..Caller::default() }, diagnostics))
}

/// The text of Triton's `extract`. It is empty if there is no such function.
pub fn triton_sass(input: Input, function: Option<&str>) -> Outcome {
    let mut diagnostics = Diagnostics::recording(Arc::default());
    let output = triton_disasm::render(input.into_walk(), function, &mut diagnostics);
    Outcome { output, messages: diagnostics.into_messages(Ok(())) }
}

fn execute(arguments: Arguments, caller: Caller, mut diagnostics: Diagnostics) -> Outcome {
    let (Arguments { command, mut shared }, output) = (arguments, Arc::clone(&caller.output));
    shared.caller = Some(caller);
    let result = command.run(&shared, &mut diagnostics);
    let output = std::mem::take(&mut *output.lock().unwrap_or_else(PoisonError::into_inner));
    Outcome { output, messages: diagnostics.into_messages(result) }
}
