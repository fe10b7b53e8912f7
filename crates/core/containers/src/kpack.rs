//! ROCm's kpack archives, which hold the code that was split from its libraries.
//!
//! An archive is a header, the code objects, and a table in MessagePack.

use std::collections::BTreeMap;

use isascope_model::{Kind, Origin, Overhead, Step, Storage, Stream};
use serde::Deserialize;

use crate::bytes::array_at;
use crate::compression::Packed;
use crate::node::Node;
use crate::{Bytes, Cause, CodeObject};

pub(crate) const MAGIC: &[u8] = b"KPAK";

const HEADER_BYTES: u64 = 16;

#[derive(Deserialize)]
struct Table {
    /// By binary, and then by target.
    toc: BTreeMap<String, BTreeMap<String, Entry>>,
    compression_scheme: Option<String>,
    #[serde(default)]
    blobs: Vec<Blob>,
    #[serde(default)]
    zstd_offset: u64,
}

#[derive(Deserialize)]
struct Entry {
    ordinal: usize,
    original_size: Option<u64>,
}

#[derive(Clone, Copy, Deserialize)]
struct Blob {
    offset: u64,
    size: u64,
}

fn corrupt(detail: impl ToString) -> Cause {
    Cause::damaged("kpack archive", detail)
}

/// The code objects of an archive, of all its binaries or of one. Their names are added to `binaries`.
pub(crate) fn expand(
    bytes: &Bytes,
    origin: &Origin,
    only: Option<&str>,
    binaries: &mut impl Extend<String>,
) -> Result<Vec<Node>, Cause> {
    let (table, is_zstd) = read(bytes)?;
    let (mut nodes, mut stored_bytes) = (Vec::new(), 0_u64);
    for (key, targets) in table.toc {
        // A binary has a key for each of its bundles, as in `lib/libk.so#0`.
        let binary = key.rsplit_once('#').map_or(&*key, |(binary, _)| binary);
        if only.is_some_and(|only| only != binary) {
            continue;
        }
        binaries.extend([binary.to_owned()]);
        for ((target, entry), number) in targets.into_iter().zip(1..) {
            let origin = origin.join(Step::Section(key.clone())).join(Step::Entry(number));
            nodes.push(match image(bytes, &table.blobs, is_zstd, &entry) {
                Ok((packed, storage)) => {
                    stored_bytes = stored_bytes.saturating_add(storage.payload_bytes);
                    let object = CodeObject::bundled(Kind::Hsaco, origin, &target, packed);
                    Node::Found(CodeObject { storage, ..object })
                }
                Err(cause) => Node::Failed(cause.at(&origin)),
            });
        }
    }
    let header_bytes = (bytes.len() as u64).saturating_sub(stored_bytes);
    nodes.push(Node::overhead(Overhead::Headers, header_bytes));
    Ok(nodes)
}

/// The table, with a blob for each code object, and whether those are compressed.
fn read(bytes: &Bytes) -> Result<(Table, bool), Cause> {
    let cut = || Cause::truncated("the kpack header", 0, HEADER_BYTES, bytes);
    let start = array_at(bytes, 8).map(u64::from_le_bytes).ok_or_else(cut)?;
    if let Some(version @ (0 | 2..)) = array_at(bytes, 4).map(u32::from_le_bytes) {
        return Err(Cause::Unsupported(format!(
            "kpack archives of version {version} cannot be read"
        )));
    }
    let text = bytes.tail(usize::try_from(start).unwrap_or(usize::MAX));
    let mut table: Table = rmp_serde::from_slice(&text).map_err(corrupt)?;
    match table.compression_scheme.as_deref() {
        None | Some("none") => Ok((table, false)),
        Some("zstd-per-kernel") => {
            table.blobs =
                frames(bytes, table.zstd_offset).ok_or_else(|| corrupt("its frames end early"))?;
            Ok((table, true))
        }
        Some(other) => {
            Err(Cause::Unsupported(format!("kpack's compression {other:?} cannot be read")))
        }
    }
}

/// A count, and then each frame after its size.
fn frames(bytes: &[u8], start: u64) -> Option<Vec<Blob>> {
    let number = |at: u64| array_at(bytes, usize::try_from(at).ok()?).map(u32::from_le_bytes);
    let (count, mut end) = (number(start)?, start + 4);
    let next = |_| {
        let blob = Blob { size: number(end)?.into(), offset: end + 4 };
        end = blob.offset + blob.size;
        Some(blob)
    };
    (0..count).map(next).collect()
}

fn image(
    bytes: &Bytes,
    blobs: &[Blob],
    is_zstd: bool,
    entry: &Entry,
) -> Result<(Packed, Storage), Cause> {
    let &Blob { offset, size } =
        blobs.get(entry.ordinal).ok_or_else(|| corrupt("an entry has no content"))?;
    let stored = bytes.whole_part("the entry", offset, size)?;
    let stream = is_zstd.then_some(Stream { key: offset, bytes: size });
    let storage = Storage { payload_bytes: size, stream, ..Storage::default() };
    if !is_zstd {
        return Ok((Packed::Stored(stored), storage));
    }
    let len =
        entry.original_size.or_else(|| zstd::zstd_safe::get_frame_content_size(&stored).ok()?);
    let len = len.ok_or_else(|| corrupt("an entry has no size"))?;
    Ok((Packed::Zstd { frame: stored, len }, storage))
}
