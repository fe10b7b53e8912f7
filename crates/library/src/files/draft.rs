//! A file that has no name until it is whole, so that even a killed run leaves nothing behind.

use std::fs::{File, Permissions};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

pub struct Draft {
    pub file: File,
    pub target: PathBuf,
    /// Those of the file that it replaces.
    permissions: Option<Permissions>,
}

/// A whole file under a hidden name, from which a rename to its target is atomic.
pub struct Ready(TempPath, PathBuf);

impl Draft {
    pub fn new(target: PathBuf) -> io::Result<Self> {
        let permissions = target.metadata().ok().map(|old| old.permissions());
        Ok(Self { file: tempfile::tempfile_in(folder_of(&target))?, target, permissions })
    }

    /// Does all that can fail for want of space.
    pub fn complete(mut self) -> io::Result<Ready> {
        let mut hidden = tempfile::Builder::new();
        let (hidden, folder) = (hidden.prefix(".isascope"), folder_of(&self.target));
        let path = match hidden.make_in(folder, |path| link(&self.file, path)) {
            Ok(linked) => linked.into_temp_path(),
            Err(_) => {
                let mut copy = hidden.make_in(folder, |path| File::create_new(path))?;
                self.file.rewind()?;
                io::copy(&mut self.file, copy.as_file_mut())?;
                copy.into_temp_path()
            }
        };
        self.permissions.map(|old| std::fs::set_permissions(&path, old)).transpose()?;
        Ok(Ready(path, self.target))
    }
}

impl Ready {
    pub fn put_in_place(self) -> io::Result<()> {
        self.0.persist(self.1).map_err(|failure| failure.error)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Gives an unnamed file a name, where the system can.
#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(linkat(CWD, own, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
