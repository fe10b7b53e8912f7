//! The variants that Inductor's autotuner chose.
//!
//! Its cache has each variant in `triton/DEVICE/HASH/`, and each choice in `XX/KEY.best_config`,
//! which is JSON whose `triton_cache_hash` is that `HASH`. The field may be missing or null.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::note_input;

/// A choice is a few hundred bytes.
const MAX_CHOICE_BYTES: u64 = 64 << 10;

/// The choices for each device's folder, which are read when its first variant is asked about.
#[derive(Default)]
pub(crate) struct Winners(HashMap<PathBuf, Choices>);

struct Choices {
    folders: HashSet<OsString>,
    /// The names of the kernels in those.
    kernels: HashSet<OsString>,
}

impl Winners {
    /// Whether a file is of a chosen variant. `None` if no variant of its name was chosen.
    pub(crate) fn has(&mut self, file: &Path) -> Option<bool> {
        let variant = std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?;
        let device = variant.parent()?;
        let cache = device.parent().filter(|it| it.ends_with("triton"))?.parent()?;
        let choices = self.0.entry(device.into()).or_insert_with(|| Choices::read(cache, device));
        let is_decided = choices.kernels.contains(file.file_stem()?);
        is_decided.then_some(choices.folders.contains(variant.file_name()?))
    }
}

impl Choices {
    fn read(cache: &Path, device: &Path) -> Self {
        let is_shard = |path: &PathBuf| path.file_name().is_some_and(|name| name.len() == 2);
        let files = entries(cache).filter(is_shard).flat_map(|shard| entries(&shard));
        let folders = HashSet::from_iter(files.filter_map(|path| chosen_folder(&path)));
        // A hash comes from a file, so it is compared with names and never made into a path.
        let is_chosen = |path: &PathBuf| path.file_name().is_some_and(|it| folders.contains(it));
        let files = entries(device).filter(is_chosen).flat_map(|folder| entries(&folder));
        let kernels = files.filter_map(|path| Some(path.file_stem()?.to_owned())).collect();
        Self { folders, kernels }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn chosen_folder(path: &Path) -> Option<OsString> {
    if path.extension()? != "best_config" || !path.is_file() {
        return None;
    }
    note_input(path);
    let mut text = Vec::new();
    File::open(path).ok()?.take(MAX_CHOICE_BYTES).read_to_end(&mut text).ok()?;
    Some(serde_json::from_slice::<Value>(&text).ok()?["triton_cache_hash"].as_str()?.into())
}
