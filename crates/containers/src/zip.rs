//! Wheels and other zip files. A member is unpacked only if its start looks promising.

use std::io::{Cursor, Read};

use isascope_model::{Origin, Step};
use zip::{CompressionMethod, ZipArchive};

use crate::walk::Node;
use crate::{Bytes, Cause, sniff};

/// A file in a zip archive.
pub(crate) struct Member {
    archive: ZipArchive<Cursor<Bytes>>,
    whole: Bytes,
    index: usize,
    pub(crate) name: String,
}

/// The members in the order of the archive's directory.
pub(crate) fn expand(bytes: &Bytes, origin: &Origin) -> Vec<Node> {
    let mut archive = match ZipArchive::new(Cursor::new(bytes.clone())) {
        Ok(archive) => archive,
        Err(error) => {
            return vec![Node::Failed(Cause::corrupt("or truncated zip file", error).at(origin))];
        }
    };
    // Members that share their bytes would multiply the work without bound.
    let stored =
        (0..archive.len()).filter_map(|at| Some(archive.by_index_raw(at).ok()?.compressed_size()));
    if stored.filter(|&size| size <= bytes.len() as u64).fold(0, u64::saturating_add)
        > bytes.len() as u64
    {
        return vec![Node::Failed(Cause::corrupt("zip file", "its members overlap").at(origin))];
    }
    bytes.release();
    let members = archive.file_names_raw().enumerate().filter(|(_, name)| !name.ends_with(b"/"));
    let nodes = members.map(|(index, name)| {
        let name = String::from_utf8_lossy(name).into_owned();
        let origin = origin.join(Step::Member(name.clone()));
        Node::Zipped(Member { archive: archive.clone(), whole: bytes.clone(), index, name }, origin)
    });
    nodes.collect()
}

impl Member {
    /// The content, or `None` if it is of no kind that can hold GPU code.
    pub(crate) fn unpack(&mut self) -> Result<Option<Bytes>, Cause> {
        let unreadable = |error| Cause::Unsupported(format!("cannot unpack this member: {error}"));
        let mut file = self.archive.by_index(self.index).map_err(unreadable)?;
        let stored =
            file.data_start().and_then(|start| self.whole.part(start, file.compressed_size()));
        let is_stored = file.compression() == CompressionMethod::Stored;
        let mut head = Vec::new();
        let result = match file.by_ref().take(sniff::HEAD_BYTES as u64).read_to_end(&mut head) {
            Err(error) => Err(Cause::Io(error)),
            Ok(_) if !sniff::is_promising(&head) => return Ok(None),
            Ok(_) if is_stored && stored.is_some() => {
                // Reading it through checks the CRC; the content is then used in place.
                return match std::io::copy(&mut file, &mut std::io::sink()) {
                    Ok(_) => Ok(stored),
                    Err(error) => Err(Cause::corrupt("zip member", error)),
                };
            }
            Ok(_) => {
                Bytes::read(head.as_slice().chain(Releasing { file, stored, since_release: 0 }))
            }
        };
        result.map(Some).map_err(|cause| match cause {
            Cause::Io(error) => Cause::corrupt("zip member", error),
            other => other,
        })
    }

    /// What it takes up in the archive, without its headers.
    pub(crate) fn zipped_len(&mut self) -> Option<u64> {
        Some(self.archive.by_index_raw(self.index).ok()?.compressed_size())
    }

    /// Up to `limit` bytes of another member of the same archive.
    pub(crate) fn neighbour(&mut self, name: &str, limit: u64) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        self.archive.by_name(name).ok()?.take(limit).read_to_end(&mut content).ok()?;
        Some(content)
    }
}

/// Gives the mapped pages of a large member back while it is being unpacked.
struct Releasing<R> {
    file: R,
    stored: Option<Bytes>,
    since_release: usize,
}

impl<R: Read> Read for Releasing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        const INTERVAL_BYTES: usize = 16 << 20;
        let len = self.file.read(buffer)?;
        self.since_release += len;
        if len == 0 || self.since_release >= INTERVAL_BYTES {
            self.stored.iter().for_each(Bytes::release);
            self.since_release = 0;
        }
        Ok(len)
    }
}
