//! Where results go: standard output, a pager, or a file that appears whole or not at all.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Result, ensure};
use isascope_library::files::staged::{self, IfUnchanged, Staged};
use isascope_library::{Log, Scan};
use isascope_render::{Document, Format};

use super::diagnostics::{Diagnostics, Progress};
use super::shared::{Inputs, Shared};

pub(super) struct Output {
    destination: Staged,
    inputs: Vec<PathBuf>,
    progress: Option<Progress>,
    /// Whether that ends with the first output, which may go to the same screen.
    shares_screen: bool,
    /// Declared last, so that the pager sees the end of its input before it is awaited.
    _pager: Option<Pager>,
}

struct Pager(Child);

impl Drop for Pager {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

impl Output {
    pub(super) fn stdout() -> Self {
        Self::new(Staged::stdout())
    }

    fn new(destination: Staged) -> Self {
        Self { destination, inputs: Vec::new(), progress: None, shares_screen: true, _pager: None }
    }

    /// The destination that the flags ask for. It is never one of the `inputs`.
    pub(super) fn open(
        shared: &Shared,
        inputs: &[PathBuf],
        diagnostics: &mut Diagnostics,
    ) -> Result<Self> {
        let progress = Some(diagnostics.show_progress());
        if let Some(path) = shared.output_file() {
            return Ok(Self { progress, ..Self::file(path, inputs)? });
        }
        if !shared.no_pager
            && shared.writes_to_terminal()
            && let Some(mut pager) = start_pager()
            && let Some(pipe) = pager.stdin.take()
        {
            diagnostics.hold_until_finish();
            let destination = Staged::direct(Box::new(pipe), "the pager".to_owned());
            return Ok(Self { progress, _pager: Some(Pager(pager)), ..Self::new(destination) });
        }
        Ok(Self { progress, ..Self::stdout() })
    }

    /// A file that appears whole or not at all. It is never one of the `inputs`.
    pub(super) fn file(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let destination = Staged::open(Some(path), IfUnchanged::Replace)?;
        Ok(Self { inputs: inputs.to_vec(), shares_screen: false, ..Self::new(destination) })
    }

    /// Writes a whole document. A run that has nothing but errors writes nothing.
    pub(super) fn document<Failure: Into<anyhow::Error>>(
        mut self,
        shared: &Shared,
        format: Format,
        log: &mut Log,
        write: impl FnOnce(&mut Document<'_>, &mut Log) -> Result<(), Failure>,
    ) -> Result<()> {
        let is_readable = format != Format::Parquet || !shared.writes_to_terminal();
        ensure!(is_readable, "Parquet is not for a terminal; name a file with -o");
        let mut document = Document::new(&mut self, format, shared.layout());
        write(&mut document, log).map_err(Into::into)?;
        log.report_changed_files();
        if document.is_empty() && !log.errors().is_empty() {
            return Ok(());
        }
        document.finish(log)?;
        self.finish()
    }

    /// Writes the last bytes, or the only ones, and [finishes](Self::finish).
    pub(super) fn finish_with(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes)?;
        self.finish()
    }

    /// Completes the output. Without this call, a file is left as it was.
    pub(super) fn finish(self) -> Result<()> {
        staged::commit(vec![self.destination], self.inputs.iter().map(PathBuf::as_path))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.progress.take_if(|_| self.shares_screen && !bytes.is_empty());
        self.destination.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.destination.flush()
    }
}

impl Inputs {
    /// Goes through their kernels once, with the renderer `write` and its `options`.
    pub(super) fn document<Options>(
        &self,
        shared: &Shared,
        format: Format,
        diagnostics: &mut Diagnostics,
        options: Options,
        write: fn(&mut Document<'_>, Scan, Options, &mut Log) -> io::Result<()>,
    ) -> Result<()> {
        let output = Output::open(shared, &self.paths, diagnostics)?;
        let scan = shared.scan(self.all());
        output.document(shared, format, diagnostics, |out, log| write(out, scan, options, log))
    }
}

/// `$PAGER`, or `less` set up as git does: it keeps colours and quits if one screen is enough.
fn start_pager() -> Option<Child> {
    let line = env::var("PAGER").unwrap_or_else(|_| "less".to_owned());
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next()?);
    if env::var_os("LESS").is_none() {
        command.env("LESS", "FRX");
    }
    command.args(words).stdin(Stdio::piped()).spawn().ok()
}
