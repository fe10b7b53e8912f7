//! What there is to read: a path, standard input, or bytes in memory.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use isascope_containers::{Bytes, Walk, profile_format};
use isascope_profiles::Format;

use crate::workers::Workers;

/// Where kernels are to be found. Any path converts into one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// A file or a folder.
    Path(PathBuf),
    /// Standard input.
    Stdin,
    /// A file in memory.
    Bytes {
        /// What stands for it in origins and errors.
        name: String,
        /// Its content.
        bytes: Vec<u8>,
        /// What Triton's cache would hold beside it, by extension, such as `json`.
        beside: Vec<(String, Vec<u8>)>,
    },
}

impl<AnyPath: AsRef<Path>> From<AnyPath> for Input {
    fn from(path: AnyPath) -> Self {
        Self::Path(path.as_ref().to_owned())
    }
}

impl Input {
    /// A path as a command line has it, where `-` is standard input.
    pub fn argument(path: &Path) -> Self {
        if path == Path::new("-") { Self::Stdin } else { path.into() }
    }

    /// What origins call it.
    pub fn name(&self) -> &Path {
        match self {
            Self::Path(path) => path,
            Self::Stdin => Path::new(STDIN),
            Self::Bytes { name, .. } => Path::new(name),
        }
    }

    pub(crate) fn is_folder(&self) -> bool {
        matches!(self, Self::Path(path) if path.is_dir())
    }

    /// The kind of profile that it is. A pipe can be read only once, so it is taken for none.
    pub(crate) fn profile_format(&self) -> Option<Format> {
        match self {
            Self::Path(path) if path.extension().is_some_and(|it| it == "ncu-repz") => {
                Some(Format::Report)
            }
            Self::Path(path) if path.is_file() => profile_format(&Bytes::open(path).ok()?),
            Self::Bytes { bytes, .. } => profile_format(bytes),
            _ => None,
        }
    }

    pub(crate) fn is_report(&self) -> bool {
        self.profile_format() == Some(Format::Report)
    }

    pub(crate) fn into_walk(self, workers: &Workers) -> Walk {
        let walk = match self {
            Self::Path(path) => Walk::path(path),
            Self::Stdin => Walk::stream(STDIN, stdin()),
            Self::Bytes { name, bytes, beside } if beside.is_empty() => Walk::bytes(&name, bytes),
            Self::Bytes { name, bytes, beside } => {
                Walk::bytes_with_neighbours(&name, bytes, |extension| {
                    Some(beside.iter().find(|(own, _)| own == extension)?.1.clone())
                })
            }
        };
        walk.with_threads(workers.count)
    }
}

const STDIN: &str = "<stdin>";

/// The bytes of a file, which is mapped if it can be. `-` is standard input.
pub fn bytes(path: &Path) -> Result<Bytes> {
    let bytes = if path == Path::new("-") { Bytes::read(stdin()) } else { Bytes::open(path) };
    bytes.with_context(|| format!("cannot read {}", name(path)))
}

/// Standard input. A file behind it counts as an input.
fn stdin() -> io::StdinLock<'static> {
    isascope_containers::note_input(Path::new("/dev/stdin"));
    io::stdin().lock()
}

/// [`bytes`] without a byte order mark, and converted from UTF-16 if that is what it says.
/// Anything else is left as it is: line ends, and bytes that are not UTF-8.
pub fn text(path: &Path) -> Result<Bytes> {
    Ok(isascope_containers::shared_utf8(&bytes(path)?))
}

/// What messages call an input.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { STDIN.to_owned() } else { path.display().to_string() }
}

/// An input's name without its folder, which is nobody's business once a result is passed on.
pub fn file_name(path: &Path) -> String {
    name(path.file_name().map_or(path, Path::new))
}
