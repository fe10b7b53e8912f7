//! Where results go: standard output, a pager, or a file that appears whole or not at all.

use std::env;
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail};
use tempfile::{NamedTempFile, TempPath};

use super::diagnostics::Diagnostics;
use super::shared::Shared;

const BUFFER_BYTES: usize = 64 << 10;

pub(super) struct Output {
    writer: BufWriter<Box<dyn Write>>,
    /// Names the destination in errors.
    name: String,
    /// A temporary file, and the path that it takes once it is complete.
    replacement: Option<(TempPath, PathBuf)>,
    /// Declared after `writer`, so that the pager sees the end of its input before it is awaited.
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
        Self::new(Box::new(io::stdout().lock()), "standard output")
    }

    fn new(writer: Box<dyn Write>, name: &str) -> Self {
        let writer = BufWriter::with_capacity(BUFFER_BYTES, writer);
        Self { writer, name: name.to_owned(), replacement: None, _pager: None }
    }

    /// The destination that the flags ask for. It is never one of the `inputs`.
    pub(super) fn open(
        shared: &Shared,
        inputs: &[PathBuf],
        diagnostics: &mut Diagnostics,
    ) -> Result<Self> {
        if let Some(path) = shared.output_file() {
            return Self::file(path, inputs);
        }
        if !shared.no_pager
            && io::stdout().is_terminal()
            && let Some(mut pager) = start_pager()
            && let Some(pipe) = pager.stdin.take()
        {
            diagnostics.hold_until_finish();
            return Ok(Self {
                _pager: Some(Pager(pager)),
                ..Self::new(Box::new(pipe), "the pager")
            });
        }
        Ok(Self::stdout())
    }

    /// A file that appears whole or not at all. It is never one of the `inputs`.
    pub(super) fn file(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        Self::create(path, inputs).with_context(|| format!("cannot write {}", path.display()))
    }

    fn create(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let name = path.display().to_string();
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            // A device or a pipe cannot be replaced.
            return Ok(Self::new(Box::new(File::options().write(true).open(path)?), &name));
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
            bail!("it is also an input");
        }
        let (file, temporary) = temporary_beside(&target)?.into_parts();
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        Ok(Self { replacement: Some((temporary, target)), ..Self::new(Box::new(file), &name) })
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).with_context(|| format!("cannot write {}", self.name))
    }

    /// Completes the output. Without this call, a file is left as it was.
    pub(super) fn finish(mut self) -> Result<()> {
        let result = self.writer.flush().and_then(|()| match self.replacement.take() {
            Some((temporary, path)) => temporary.persist(path).map_err(|failure| failure.error),
            None => Ok(()),
        });
        result.with_context(|| format!("cannot write {}", self.name))
    }
}

/// Writes all of a file, as [`Output::file`] does.
pub(super) fn write_file(path: &Path, inputs: &[PathBuf], content: &[u8]) -> Result<()> {
    let mut output = Output::file(path, inputs)?;
    output.write(content)?;
    output.finish()
}

/// A hidden file with ordinary permissions, from which a rename to `path` is atomic.
pub(super) fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    tempfile::Builder::new().prefix(".isascope").make_in(folder, |path| File::create_new(path))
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
