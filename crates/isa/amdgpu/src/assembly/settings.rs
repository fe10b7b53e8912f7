//! What a text is read with, and which files it may include.
//!
//! A text can name any file, and what it includes is shown.

use std::io;
use std::path::{Path, PathBuf};

use isascope_amdgpu_source::read_file;
use isascope_model::Gfx;

/// Read wherever they are.
const ASSEMBLY: [&str; 4] = ["s", "asm", "inc", "amdgcn"];

/// Read under the folder of the including text.
const NEARBY: [&str; 8] = ["h", "hpp", "i", "inl", "def", "macros", "bin", "dat"];

/// What is known of a text besides its content.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings<'a> {
    /// Its file. Includes are looked for next to that.
    pub path: Option<&'a Path>,
    /// The lines of that file that come before it.
    pub lines_before: u32,
    /// The other folders for includes.
    pub include_folders: &'a [PathBuf],
    /// Symbols that are defined before its first line.
    pub symbols: &'a [(String, i64)],
    /// Its target, if it names none.
    pub gfx: Option<Gfx>,
    /// Whether it is a profiler's listing, which can lack instructions and has no lines of its own.
    pub is_of_profile: bool,
    /// Is told of each file that it includes.
    pub on_include: Option<fn(&Path)>,
}

impl Settings<'_> {
    pub(super) fn read_included(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        let Some(real) = path.canonicalize().ok().filter(|it| it.is_file()) else {
            return Ok(None);
        };
        let is_in = |folder: &Path| {
            Path::new(".").join(folder).canonicalize().is_ok_and(|it| real.starts_with(it))
        };
        let is_one_of = |known: &[&str]| {
            real.extension().is_some_and(|own| known.iter().any(|it| own.eq_ignore_ascii_case(it)))
        };
        let is_allowed = is_one_of(&ASSEMBLY)
            || self.include_folders.iter().any(|folder| is_in(folder))
            || (is_one_of(&NEARBY) && self.path.and_then(Path::parent).is_some_and(is_in));
        if !is_allowed {
            return Err(io::Error::other(
                "its name is not that of assembly; give its folder with -I to allow it",
            ));
        }
        self.on_include.inspect(|tell| tell(&real));
        read_file(&real)
    }
}
