//! Reads one whole input that is not a container of GPU code, or that may not be.

use std::cell::OnceCell;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use isascope_containers::{Bytes, Walk};

use super::shared::{self, Shared};

/// The bytes of a file, which is mapped if it can be. `-` is standard input.
pub(super) fn bytes(path: &Path) -> Result<Bytes> {
    let bytes = if path == Path::new("-") { Bytes::read(stdin()) } else { Bytes::open(path) };
    bytes.with_context(|| format!("cannot read {}", name(path)))
}

/// Standard input. A file behind it counts as an input.
pub(super) fn stdin() -> io::StdinLock<'static> {
    isascope_containers::note_input(Path::new("/dev/stdin"));
    io::stdin().lock()
}

/// [`bytes`] without a byte order mark, and converted from UTF-16 if that is what it says.
/// Anything else is left as it is: line ends, and bytes that are not UTF-8.
pub(super) fn text(path: &Path) -> Result<Bytes> {
    Ok(isascope_containers::shared_utf8(&bytes(path)?))
}

/// Whether it has a NUL near its start. A log can have some later, after a crash.
pub(super) fn is_binary(text: &[u8]) -> bool {
    const HEAD_BYTES: usize = 512;
    text.iter().take(HEAD_BYTES).any(|&byte| byte == 0)
}

/// What messages call an input.
pub(super) fn name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// An input whose content may decide how it is read. A pipe can be read only once, so that is kept.
pub(super) struct Peeked {
    pub(super) path: PathBuf,
    /// `None` inside for a folder, and for what cannot be read.
    content: OnceCell<Option<Bytes>>,
}

impl Peeked {
    /// Nothing is read yet, nor ever if a caller has opened them already.
    pub(super) fn all(shared: &Shared, paths: &[PathBuf]) -> Vec<Self> {
        let content = shared.opened(0).map_or_else(OnceCell::new, |_| OnceCell::from(None));
        paths.iter().map(|path| Self { path: path.clone(), content: content.clone() }).collect()
    }

    pub(super) fn name(&self) -> String {
        name(&self.path)
    }

    /// As [`text`] gives it.
    pub(super) fn text(&self) -> Option<Bytes> {
        let content = self.content.get_or_init(|| bytes(&self.path).ok());
        content.as_ref().map(isascope_containers::shared_utf8)
    }

    /// Whether it is text that is not GPU code, so that its faults are those of some other format.
    pub(super) fn is_other_text(&self) -> bool {
        self.text()
            .is_some_and(|text| !is_binary(&text) && !isascope_containers::is_recognised(&text))
    }

    /// Reads it as GPU code. That also reports why it could not be read.
    pub(super) fn into_walk(self) -> Walk {
        let content = self.content.into_inner().flatten();
        match content.filter(|_| self.path == Path::new("-") || !self.path.is_file()) {
            Some(content) => Walk::bytes(&name(&self.path), content.to_vec()),
            None => shared::walk(&self.path),
        }
    }
}
