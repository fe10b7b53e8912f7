//! Replaces include directives with the files that they name.
//!
//! The [`Inliner`] walks the files and keeps the limits. A [`Syntax`] says which lines are
//! directives and where their files are; [`Preprocessor`] is that of C and of assemblers.

mod inliner;
mod lines;
mod preprocessor;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fmt, io};

pub use inliner::Inliner;
pub use preprocessor::Preprocessor;

/// The most files that may be open at once, the source among them.
pub const MAX_DEPTH: usize = 256;
/// The most directives that may be followed for one source.
pub const MAX_INCLUDES: usize = 100_000;
/// The most bytes that includes may add to one source.
pub const MAX_INCLUDED_BYTES: usize = 256 << 20;

/// On the line before a directive, says that its file may be missing.
pub const OPTIONAL_MARKER: &str = "//inliner-include-optional";
/// The byte order mark of UTF-8. An included file loses it, as it is valid only at the very start.
pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// The rules of one language. Text is a list of lines with an LF between each two.
pub trait Syntax {
    /// The directives of a text, in order and without overlaps.
    fn scan(&self, text: &[u8]) -> Vec<Directive>;

    /// The paths to try for an include in `includer`, which is part of `source`.
    fn candidates(&self, include: &Include, includer: &Path, source: &Path) -> Vec<PathBuf>;

    /// The start of an included file that is to be inlined, or `None` if the file is not text.
    fn included_part<'a>(&self, file: &'a [u8]) -> Option<&'a [u8]> {
        Some(file)
    }
}

/// Lines that mean something to the inliner.
#[derive(Debug, PartialEq, Eq)]
pub struct Directive {
    /// One or more whole lines, without the last one's LF.
    pub span: Range<usize>,
    /// What they mean.
    pub kind: Kind,
}

/// What a directive means.
#[derive(Debug, PartialEq, Eq)]
pub enum Kind {
    /// It gives way to a file.
    Include(Include),
    /// It is left out.
    Dropped,
    /// `#pragma once`.
    Once,
    /// It opens a conditional part.
    If,
    /// It closes one.
    EndIf,
    /// It is an error, for this reason.
    Malformed(&'static str),
}

/// A request for a file.
#[derive(Debug, PartialEq, Eq)]
pub struct Include {
    /// The name as it is written.
    pub name: PathBuf,
    /// Whether it is in angle brackets.
    pub angled: bool,
    /// What to do if there is no such file.
    pub if_missing: IfMissing,
}

/// What becomes of a directive whose file is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfMissing {
    /// It is an error.
    Fail,
    /// It is left out.
    Drop,
    /// It stays, for the compiler to resolve.
    Keep,
}

/// Why a source could not be inlined, and where.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct Error {
    /// What went wrong.
    pub cause: Cause,
    /// The directive at fault.
    pub place: Place,
    /// The directives that led there, innermost first.
    pub included_from: Vec<Place>,
}

/// A line of a file.
#[derive(Debug)]
pub struct Place {
    /// The file.
    pub path: PathBuf,
    /// Counted from 1.
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path.display(), self.line)
    }
}

/// What is wrong with a directive.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// No file has this name.
    #[error("cannot find the included file {0}")]
    NotFound(PathBuf),
    /// The file is there, but cannot be read.
    #[error("cannot read {0}: {1}")]
    Unreadable(PathBuf, io::Error),
    /// The name is of a folder, a pipe or a device.
    #[error("{0} is not a file")]
    NotAFile(PathBuf),
    /// The file is binary, or in UTF-16.
    #[error("{0} cannot be included, as it has NUL bytes; is it binary, or UTF-16?")]
    NotText(PathBuf),
    /// The directive is not well formed.
    #[error("{0}")]
    Malformed(&'static str),
    /// The file is already being inlined.
    #[error("include cycle: {0} includes itself")]
    Cycle(PathBuf),
    /// See [`MAX_DEPTH`].
    #[error("includes are nested more than {MAX_DEPTH} files deep")]
    TooDeep,
    /// See [`MAX_INCLUDES`] and [`MAX_INCLUDED_BYTES`].
    #[error("includes expand to over {MAX_INCLUDES} files or {} MiB", MAX_INCLUDED_BYTES >> 20)]
    TooLarge,
}

/// The path that some bytes of a text name. Only Unix has paths that are not Unicode.
pub fn path_from(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes);
    #[cfg(not(unix))]
    let name = &*String::from_utf8_lossy(bytes);
    name.into()
}

/// Reads the name from text that starts with its opening `"` or `<`.
pub fn delimited_name(text: &[u8], if_missing: IfMissing) -> Kind {
    let angled = text.starts_with(b"<");
    let rest = text.get(1..).unwrap_or_default();
    let end = memchr::memchr2(if angled { b'>' } else { b'"' }, b'\n', rest);
    match end.filter(|&len| rest[len] != b'\n') {
        None => Kind::Malformed("the included file's name is not closed"),
        Some(0) => Kind::Malformed("the included file's name is empty"),
        Some(len) => Kind::Include(Include { name: path_from(&rest[..len]), angled, if_missing }),
    }
}

/// Text without its leading white space and block comments.
pub fn skip_blanks(mut text: &[u8]) -> &[u8] {
    loop {
        text = text.trim_ascii_start();
        let comment = text.strip_prefix(b"/*");
        match comment.and_then(|rest| Some(&rest[memchr::memmem::find(rest, b"*/")? + 2..])) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}
