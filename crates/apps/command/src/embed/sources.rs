//! The files to embed: their paths, names and bytes.

use std::path::{self, Component, Path, PathBuf};

use anyhow::{Context, Result};
use isascope_containers::{Bytes, shared_utf8};
use isascope_embed::File;
use isascope_embed::include::{self, Inliner, Preprocessor};
use isascope_library::input;

pub(super) struct Source {
    pub(super) name: Vec<u8>,
    label: String,
    data: Bytes,
    /// The absolute path, if the data is what a file there holds.
    verbatim: Option<PathBuf>,
}

impl Source {
    /// Its name is its path from `base`, or else the last part of its path.
    pub(super) fn read(
        path: &Path,
        base: Option<&Path>,
        inliner: Option<&mut Inliner<Preprocessor>>,
    ) -> Result<Self> {
        let label = input::name(path);
        let data = input::bytes(path)?;
        let name = match base {
            _ if is_stdin(path) => b"stdin".to_vec(),
            Some(base) => name_under(base, path)
                .with_context(|| format!("{label} is not in {}", base.display()))?,
            None => path.file_name().unwrap_or_default().as_encoded_bytes().to_vec(),
        };
        // This is the path that an include trace shows.
        let shown = if is_stdin(path) { Path::new(&label) } else { path };
        if let Some(inliner) = inliner
            && let Some(text) = inliner.expand(shown, &shared_utf8(&data))?
        {
            return Ok(Self { name, label, data: text.into(), verbatim: None });
        }
        // A pipe cannot be read a second time.
        let verbatim = path.canonicalize().ok().filter(|file| !is_stdin(path) && file.is_file());
        Ok(Self { name, label, data, verbatim })
    }

    pub(super) fn file(&self) -> File<'_> {
        let Self { name, label, data, verbatim } = self;
        File { name, label, data, path: verbatim.as_deref() }
    }
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// The path from `base`, with `/` on every system.
fn name_under(base: &Path, path: &Path) -> Option<Vec<u8>> {
    let (base, path) = (without_dots(base)?, without_dots(path)?);
    let parts = path.strip_prefix(base).ok()?.iter().map(|part| part.as_encoded_bytes());
    Some(Vec::from_iter(parts).join(&b'/'))
}

/// Links are not followed, so that a linked file keeps the name that it was given.
fn without_dots(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for component in path::absolute(path).ok()?.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    Some(plain)
}

/// Names files to embed.
pub(crate) enum Argument {
    File(PathBuf),
    /// `@LIST` has a path on each line. Empty lines and those that start with `#` are skipped.
    List(PathBuf),
}

impl Argument {
    pub(crate) fn new(word: &Path) -> Self {
        let list = word.as_os_str().as_encoded_bytes().strip_prefix(b"@");
        list.map_or_else(|| Self::File(word.to_owned()), |it| Self::List(include::path_from(it)))
    }
}

/// The paths of the files, and those of the lists.
pub(crate) fn paths(arguments: &[Argument]) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut files, mut lists) = (Vec::new(), Vec::new());
    for argument in arguments {
        match argument {
            Argument::File(path) => files.push(path.clone()),
            Argument::List(list) => {
                let text = input::text(lists.push_mut(list.clone()))?;
                let lines = text.split(|&byte| byte == b'\n');
                let lines = lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line));
                let lines = lines.filter(|line| !matches!(line, [] | [b'#', ..]));
                files.extend(lines.map(include::path_from));
            }
        }
    }
    Ok((files, lists))
}
