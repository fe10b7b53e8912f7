//! Folders, in the order of their names.

use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;

use isascope_model::Origin;

use crate::Cause;
use crate::walk::Node;

/// The files and folders inside. Links to folders are not followed, as they can form a loop. A
/// link to a neighbouring file is skipped, or `libx.so` and `libx.so.1` would both be shown.
pub(crate) fn expand(folder: &Path) -> Vec<Node> {
    let listed = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<DirEntry>>>);
    let mut entries = match listed {
        Ok(entries) => entries,
        Err(error) => return vec![Node::Failed(Cause::Io(error).at(&Origin::new(folder)))],
    };
    entries.sort_by_cached_key(DirEntry::file_name);
    let nodes = entries.iter().filter_map(|entry| {
        let (path, kind) = (entry.path(), entry.file_type().ok()?);
        if kind.is_dir() {
            // Triton writes into such a folder and then moves the result out of it.
            let is_unfinished = entry.file_name().to_string_lossy().starts_with("tmp.pid_");
            return (!is_unfinished).then_some(Node::Folder(path));
        }
        let is_new_file = kind.is_file() || (path.is_file() && !points_into(&path, folder));
        is_new_file.then_some(Node::File(path))
    });
    nodes.collect()
}

fn points_into(link: &Path, folder: &Path) -> bool {
    match (link.canonicalize(), folder.canonicalize()) {
        (Ok(target), Ok(folder)) => target.starts_with(folder),
        _ => false,
    }
}
