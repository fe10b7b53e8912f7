//! An input that may not be GPU code, and whose content decides how it is read.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use isascope_containers::Bytes;
use isascope_library::Input;
use isascope_library::input::{bytes, name};

/// Whether it has a NUL near its start. A log can have some later, after a crash.
pub(super) fn is_binary(text: &[u8]) -> bool {
    const HEAD_BYTES: usize = 512;
    text.iter().take(HEAD_BYTES).any(|&byte| byte == 0)
}

/// An input whose content may decide how it is read. A pipe can be read only once, so that is kept.
pub(super) struct Peeked {
    pub(super) path: PathBuf,
    /// `None` inside for a folder, and for what cannot be read.
    content: OnceCell<Option<Bytes>>,
}

impl Peeked {
    /// Nothing is read yet.
    pub(super) fn all(paths: &[PathBuf]) -> Vec<Self> {
        paths.iter().map(|path| Self { path: path.clone(), content: OnceCell::new() }).collect()
    }

    pub(super) fn name(&self) -> String {
        name(&self.path)
    }

    /// As `input::text` gives it.
    pub(super) fn text(&self) -> Option<Bytes> {
        let content = self.content.get_or_init(|| bytes(&self.path).ok());
        content.as_ref().map(isascope_containers::shared_utf8)
    }

    /// Whether it is text that is not GPU code, so that its faults are those of some other format.
    pub(super) fn is_other_text(&self) -> bool {
        self.text()
            .is_some_and(|text| !is_binary(&text) && !isascope_containers::is_recognised(&text))
    }
}

/// Reads them as GPU code. That also reports why one could not be read.
pub(super) fn into_inputs(all: Vec<Peeked>) -> Vec<Input> {
    let into_input = |Peeked { path, content }| match content
        .into_inner()
        .flatten()
        .filter(|_| path == Path::new("-") || !path.is_file())
    {
        Some(it) => Input::Bytes { name: name(&path), bytes: it.to_vec(), beside: Vec::new() },
        None => Input::argument(&path),
    };
    all.into_iter().map(into_input).collect()
}
