//! Folders, in the order of their names, and the links in them.

use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use isascope_model::Origin;

use crate::Cause;
use crate::names::{self, Expected};
use crate::node::Node;

/// Sees to it that each file and folder of a walk is visited once, however many links lead to it.
#[derive(Default)]
pub(crate) struct Folders {
    /// The first folder and the targets of the links that were followed, without links in them.
    covered: HashSet<PathBuf>,
}

impl Folders {
    /// The files and folders inside.
    pub(crate) fn expand(&mut self, folder: &Path) -> Result<Vec<Node>, Cause> {
        let mut entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
        let real = folder.canonicalize()?;
        if self.covered.is_empty() {
            self.covered.insert(real.clone());
        }
        entries.sort_by_cached_key(DirEntry::file_name);
        let nodes = entries.iter().filter_map(|entry| {
            let (path, name) = (entry.path(), entry.file_name());
            match entry.file_type() {
                Err(error) => Some(failed(error.into(), &path)),
                Ok(kind) if kind.is_symlink() => self.follow(path, &real),
                Ok(_) if self.covered.contains(&real.join(&name)) => None,
                // Triton writes into such a folder and then moves the result out of it.
                Ok(kind) if kind.is_dir() && name.to_string_lossy().starts_with("tmp.pid_") => None,
                Ok(kind) => node(path, kind),
            }
        });
        Ok(nodes.collect())
    }

    /// Whether a file, given without links, is one that the walk visits.
    pub(crate) fn covers(&self, real: &Path) -> bool {
        real.ancestors().any(|place| self.covered.contains(place))
    }

    fn follow(&mut self, link: PathBuf, folder: &Path) -> Option<Node> {
        let target = link.canonicalize().and_then(|real| Ok((real.metadata()?, real)));
        let Ok((metadata, real)) = target else { return Some(failed(Cause::BrokenLink, &link)) };
        if self.covers(&real) {
            // Under its own name, the target may not count as damaged.
            let says_more = expected(&link).needs_content() && expected(&link) != expected(&real);
            return (metadata.is_file() && says_more).then_some(Node::Alias(link));
        }
        // A link to a folder above is a loop.
        if folder.starts_with(&real) {
            return None;
        }
        self.covered.insert(real);
        node(link, metadata.file_type())
    }
}

fn expected(path: &Path) -> Expected {
    names::expected(&path.file_name().unwrap_or_default().to_string_lossy())
}

fn node(path: PathBuf, kind: fs::FileType) -> Option<Node> {
    if kind.is_dir() {
        Some(Node::Folder(path))
    } else if kind.is_file() {
        Some(Node::File(path))
    } else {
        // A pipe would wait for a writer, and a device has no end.
        let cause = Cause::Unsupported("it is not a regular file".to_owned());
        expected(&path).needs_content().then(|| failed(cause, &path))
    }
}

fn failed(cause: Cause, path: &Path) -> Node {
    Node::Failed(cause.at(&Origin::new(path)))
}
