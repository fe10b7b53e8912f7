//! What is left in a library whose code was split off: a marker that says where its archives are.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::Cause;

pub(crate) const SECTIONS: [&str; 2] = [".rocm_kpack_ref", ".kpackrf"];

/// In a marker's path, this stands for the GPU.
const ANY_GPU: &str = "@GFXARCH@";

/// What a library keeps in place of its code.
#[derive(Deserialize)]
pub(crate) struct Marker {
    kpack_search_paths: Vec<String>,
    /// The library's name in its archives.
    pub(crate) kernel_name: String,
}

impl Marker {
    pub(crate) fn read(section: &[u8]) -> Result<Self, Cause> {
        rmp_serde::from_slice(section).map_err(|error| Cause::corrupt("kpack marker", error))
    }

    /// The archives that it names for a library on disk, for every GPU.
    pub(crate) fn archives(&self, library: &Path) -> Vec<PathBuf> {
        let library = library.canonicalize().unwrap_or_default();
        let mut found = Vec::new();
        for path in self.kpack_search_paths.iter().map(|path| library.with_file_name(path)) {
            let pattern = path.file_name().unwrap_or_default().to_string_lossy();
            let (start, end) = pattern.split_once(ANY_GPU).unwrap_or((&pattern, ""));
            let beside = path.parent().and_then(|folder| folder.read_dir().ok());
            let fitting = beside.into_iter().flatten().flatten().filter(|entry| {
                let name = entry.file_name().to_string_lossy().into_owned();
                name.starts_with(start) && name.ends_with(end) && name.ends_with(".kpack")
            });
            found.extend(fitting.filter_map(|entry| entry.path().canonicalize().ok()));
        }
        found.retain(|path| path.is_file());
        found.sort();
        found.dedup();
        found
    }

    /// Why the library is unread, if no archive has its code.
    pub(crate) fn missing(&self) -> Cause {
        Cause::SplitOff(self.kpack_search_paths.join(" or ").replace(ANY_GPU, "*"))
    }
}
