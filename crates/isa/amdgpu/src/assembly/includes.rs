//! Which files assembly may include. A text can name any file, and what it includes is shown.

use std::io;
use std::path::Path;

use isascope_amdgpu_source::{Disk, Files};

use super::Settings;

/// Read wherever they are.
const ASSEMBLY: [&str; 4] = ["s", "asm", "inc", "amdgcn"];

/// Read under the folder of the including text.
const NEARBY: [&str; 8] = ["h", "hpp", "i", "inl", "def", "macros", "bin", "dat"];

impl Files for Settings<'_> {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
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
        Disk.read(&real)
    }
}
