//! Tar files, which are also the inside of conda and Debian packages and of `docker save`.

use std::collections::HashMap;
use std::io::{self, Cursor};
use std::sync::Arc;

use isascope_model::{Origin, Step};
use sha2::{Digest, Sha256};
use tar::{Archive, EntryType};

use crate::names::{self, Expected};
use crate::node::{Member, Node};
use crate::{Bytes, Cause};

const BLOCK_BYTES: usize = 512;

/// A file in a tar file.
struct Tarred {
    content: Bytes,
    path: String,
    /// All those of the archive, by path.
    files: Arc<HashMap<String, Bytes>>,
}

impl Member for Tarred {
    fn unpack(&mut self, _: &str) -> Result<Option<Bytes>, Cause> {
        check_digest(&self.path, &self.content).map(|()| Some(self.content.clone()))
    }

    fn neighbour(&mut self, path: &str, limit: u64) -> Option<Vec<u8>> {
        Some(self.files.get(path)?.clone().head(limit as usize).to_vec())
    }
}

/// The oldest form has no magic number, but every form has a checksum.
pub(crate) fn starts(head: &[u8]) -> bool {
    head.get(..BLOCK_BYTES).is_some_and(|block| {
        let mut header = tar::Header::from_byte_slice(block).clone();
        let recorded = header.cksum().ok();
        header.set_cksum();
        block[257..].starts_with(b"ustar") || recorded == header.cksum().ok()
    })
}

enum Item {
    File(Result<Bytes, Cause>),
    /// With the last part of its target.
    Link(String),
}

/// The members, up to the first whose header is broken.
pub(crate) fn expand(bytes: &Bytes, origin: &Origin) -> Vec<Node> {
    let mut items = Vec::new();
    let fault = list(bytes, &mut items).err();
    let files = items.iter().filter_map(|(path, item)| match item {
        Item::File(Ok(content)) => Some((path.clone(), content.clone())),
        _ => None,
    });
    let files = Arc::new(HashMap::from_iter(files));
    let mut by_name = HashMap::<&str, Option<&Bytes>>::new();
    for (path, _) in &items {
        let known = by_name.entry(last_part(path)).or_default();
        *known = known.or(files.get(path));
    }
    // A library's link often leads into another package. That of a kernel has no reason to.
    let broken = Vec::from_iter(items.iter().map(|(path, item)| {
        let Item::Link(target) = item else { return None };
        let expected = names::expected(last_part(path));
        match by_name.get(&**target) {
            Some(Some(content)) => {
                (content.is_empty() && expected.needs_content()).then_some(Cause::Empty)
            }
            Some(None) if target != last_part(path) => None,
            _ => (expected == Expected::GpuCode).then_some(Cause::BrokenLink),
        }
    }));
    let nodes = items.into_iter().zip(broken).filter_map(|((path, item), broken)| {
        let origin = origin.join(Step::Member(path.clone()));
        Some(match item {
            Item::File(Ok(content)) => {
                let member = Tarred { content, path: path.clone(), files: Arc::clone(&files) };
                Node::Member(Box::new(member), path, origin)
            }
            Item::File(Err(cause)) => Node::Failed(cause.at(&origin)),
            Item::Link(_) => Node::Failed(broken?.at(&origin)),
        })
    });
    nodes
        .chain(fault.map(|error| Node::Failed(Cause::damaged("tar file", error).at(origin))))
        .collect()
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn list(bytes: &Bytes, items: &mut Vec<(String, Item)>) -> io::Result<()> {
    let (mut archive, mut end) = (Archive::new(Cursor::new(&bytes[..])), 0);
    // Joined archives have their marks of an end in the middle.
    archive.set_ignore_zeros(true);
    for entry in archive.entries_with_seek()? {
        let entry = entry?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches("./").to_owned();
        let (start, kind) = (entry.raw_file_position(), entry.header().entry_type());
        let len = if kind.is_gnu_sparse() { entry.header().entry_size()? } else { entry.size() };
        end = start.saturating_add(len);
        let item = match kind {
            _ if kind.is_gnu_sparse() || path.contains("GNUSparseFile") => {
                Item::File(Err(Cause::Unsupported("a sparse member cannot be read".to_owned())))
            }
            EntryType::Regular | EntryType::Continuous => {
                Item::File(bytes.whole_part("the member", start, len))
            }
            EntryType::Symlink | EntryType::Link => {
                let target = entry.link_name_bytes().unwrap_or_default();
                Item::Link(last_part(&String::from_utf8_lossy(&target)).to_owned())
            }
            _ => continue,
        };
        items.push((path, item));
    }
    // Without this, a file that was cut between two members would pass for whole.
    let closed =
        end.div_ceil(BLOCK_BYTES as u64).saturating_add(1).saturating_mul(BLOCK_BYTES as u64);
    if end <= bytes.len() as u64 && closed > bytes.len() as u64 {
        return Err(io::Error::other("it lacks the mark of its end"));
    }
    Ok(())
}

/// A container image names each of its parts by its hash, which is a plain layer's only checksum.
fn check_digest(path: &str, content: &Bytes) -> Result<(), Cause> {
    let Some(recorded) = path.strip_prefix("blobs/sha256/").filter(|it| it.len() == 64) else {
        return Ok(());
    };
    let mut hash = Sha256::new();
    content.windows_of(16 << 20).for_each(|part| hash.update(&*part));
    match format!("{:x}", hash.finalize()) == recorded {
        true => Ok(()),
        false => Err(Cause::corrupt("image layer", "its SHA-256 is not the one in its name")),
    }
}
