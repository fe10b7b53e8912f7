//! Wheels and other zip files. A member is kept only if it may hold GPU code.

use std::io::{self, Cursor, Read};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use isascope_model::{Origin, Step};
use zip::{CompressionMethod, ZipArchive};

use crate::ahead::Ahead;
use crate::node::{Member, Node};
use crate::stream::{self, Releasing};
use crate::{Bytes, Cause};

/// A member that takes up less is unpacked when its turn comes.
const LARGE_BYTES: u64 = 1 << 20;

type Unpacked = Result<Option<Bytes>, Cause>;

/// A file in a zip archive.
#[derive(Clone)]
struct Zipped {
    archive: ZipArchive<Cursor<Bytes>>,
    whole: Bytes,
    index: usize,
}

/// One of those, with the large ones of its archive.
struct InTurn(Zipped, Arc<Mutex<Ahead<Unpacked>>>);

/// The members in the order of the archive's directory.
pub(crate) fn expand(
    bytes: &Bytes,
    origin: &Origin,
    threads: Option<NonZeroUsize>,
) -> Result<Vec<Node>, Cause> {
    let mut archive = ZipArchive::new(Cursor::new(bytes.clone()))
        .map_err(|error| Cause::damaged("zip file", error))?;
    // Members that share their bytes would multiply the work without bound.
    let len = bytes.len() as u64;
    let stored = Vec::from_iter((0..archive.len()).map(|at| stored_len(&mut archive, at)));
    if stored.iter().flatten().copied().filter(|&size| size <= len).fold(0, u64::saturating_add)
        > len
    {
        return Err(Cause::corrupt("zip file", "its members overlap"));
    }
    bytes.release();
    let ahead = Arc::new(Mutex::new(Ahead::new(threads)));
    let members = archive.file_names_raw().enumerate().filter(|(_, name)| !name.ends_with(b"/"));
    let nodes = members.map(|(index, name)| {
        let name = String::from_utf8_lossy(name).into_owned();
        let origin = origin.join(Step::Member(name.clone()));
        let member = Zipped { archive: archive.clone(), whole: bytes.clone(), index };
        if stored[index] >= Some(LARGE_BYTES) {
            let (mut own, name) = (member.clone(), origin.file_name());
            ahead
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .add(index, move || own.unpack(&name));
        }
        Node::Member(Box::new(InTurn(member, Arc::clone(&ahead))), name, origin)
    });
    Ok(nodes.collect())
}

impl Zipped {
    fn unpack(&mut self, name: &str) -> Unpacked {
        let unreadable = |error| Cause::Unsupported(format!("cannot unpack this member: {error}"));
        let mut again = self.archive.clone();
        let file = self.archive.by_index(self.index).map_err(unreadable)?;
        let stored =
            file.data_start().and_then(|start| self.whole.part(start, file.compressed_size()));
        let in_place = stored.clone().filter(|_| file.compression() == CompressionMethod::Stored);
        let stored = stored.unwrap_or_else(|| Vec::new().into());
        let mut file = Releasing::new(file, stored.clone());
        let content = match in_place {
            // Reading it through checks the CRC.
            Some(content) => {
                io::copy(&mut file, &mut io::sink()).map(|_| Some(content)).map_err(Cause::Io)
            }
            None => stream::sift(file, name, || {
                Bytes::read(Releasing::new(again.by_index(self.index).map_err(unreadable)?, stored))
            }),
        };
        content.map_err(|cause| match cause {
            Cause::Io(error) => Cause::corrupt("zip member", error),
            other => other,
        })
    }
}

fn stored_len(archive: &mut ZipArchive<Cursor<Bytes>>, index: usize) -> Option<u64> {
    Some(archive.by_index_raw(index).ok()?.compressed_size())
}

impl Member for InTurn {
    fn unpack(&mut self, name: &str) -> Unpacked {
        let done = self.1.lock().unwrap_or_else(PoisonError::into_inner).take(self.0.index);
        done.unwrap_or_else(|| self.0.unpack(name))
    }

    fn zipped_len(&mut self) -> Option<u64> {
        stored_len(&mut self.0.archive, self.0.index)
    }

    fn neighbour(&mut self, name: &str, limit: u64) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        self.0.archive.by_name(name).ok()?.take(limit).read_to_end(&mut content).ok()?;
        Some(content)
    }
}
