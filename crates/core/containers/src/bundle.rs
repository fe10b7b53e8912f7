//! Clang's offload bundle: a table of targets, then an image for each. It may be compressed.

use std::io::{self, Read};
use std::num::NonZeroUsize;

use isascope_model::{Kind, Origin, Overhead, Step, Storage, Stream, shares};

use crate::bytes::after_zeros;
use crate::compressed_bundle::{self, Checks, Compressed};
use crate::compression::Packed;
use crate::limits::{MAX_BUNDLE_ENTRIES, MAX_BUNDLE_ID_BYTES};
use crate::node::Node;
use crate::{Bytes, Cause, CodeObject, code_text, elf};

/// Starts a plain bundle, and the name of each section of a bundled object file.
pub(crate) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// The magic number and the number of entries.
const HEADER_BYTES: u64 = MAGIC.len() as u64 + 8;

/// A row of the table.
struct Entry {
    id: String,
    /// The size of the row itself.
    row_bytes: u64,
    start: u64,
    len: u64,
}

/// The node of bundles that lie back to back, with zeros between them. They are opened one at a time.
pub(crate) fn node(bytes: Bytes, origin: Origin, threads: Option<NonZeroUsize>) -> Node {
    Node::later(move || expand(Checks::new(&bytes, threads), bytes, origin, 0, 0))
}

/// The images of the next bundle from `offset` on, then a node for the rest. So many `entries` came before.
fn expand(
    mut checks: Checks,
    bytes: Bytes,
    origin: Origin,
    offset: usize,
    mut entries: u32,
) -> Vec<Node> {
    let Some(offset) = after_zeros(&bytes, offset) else { return Vec::new() };
    let Opened { images, len, header_bytes, host_bytes } = match open(&bytes, offset, &mut checks) {
        Ok(opened) => opened,
        Err(cause) => return vec![Node::Failed(cause.at(&origin))],
    };
    let mut nodes = Vec::new();
    for (id, storage, image) in images {
        entries += 1;
        let origin = origin.join(Step::Entry(entries));
        nodes.push(match image {
            Ok((kind, packed)) => {
                let object = CodeObject::bundled(kind, origin, &id, packed);
                Node::Found(CodeObject { storage, fatbin: Some(offset as u64), ..object })
            }
            Err(cause) => Node::Failed(cause.at(&origin)),
        });
    }
    nodes.push(Node::overhead(Overhead::Headers, header_bytes));
    nodes.push(Node::overhead(Overhead::HostEntries, host_bytes));
    nodes.push(Node::later(move || {
        expand(checks, bytes, origin, offset.saturating_add(len), entries)
    }));
    nodes
}

/// An entry's id, what it takes up, and its image.
type Image = (String, Storage, Result<(Kind, Packed), Cause>);

/// The GPU images of one bundle, and what else it is made of.
struct Opened {
    images: Vec<Image>,
    len: usize,
    header_bytes: u64,
    host_bytes: u64,
}

fn open(section: &Bytes, offset: usize, checks: &mut Checks) -> Result<Opened, Cause> {
    if section[offset..].starts_with(compressed_bundle::MAGIC) {
        let bundle = Compressed::parse(section, offset)?;
        return open_compressed(&bundle, checks.verify(offset, &bundle)?, offset as u64);
    }
    let bytes = section.tail(offset);
    let (mut entries, len) = read_table(&mut &bytes[..]).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => Cause::damaged("offload bundle", "its table ends early"),
        _ => Cause::corrupt("offload bundle", format!("at offset {offset:#x}, {error}")),
    })?;
    let len = usize::try_from(len).unwrap_or(usize::MAX);
    // An entry's padding runs to the next image, or after the last one to the next bundle.
    let zeros = bytes.tail(len).iter().take_while(|&&byte| byte == 0).count();
    let filled = entries.iter().filter(|entry| entry.len > 0).map(|entry| entry.start);
    let mut starts = Vec::from_iter(filled.chain([len.saturating_add(zeros) as u64]));
    starts.sort_unstable();
    // An id that was damaged must not make an image pass for the host's.
    let others = entries.extract_if(.., |entry| {
        let start = usize::try_from(entry.start).unwrap_or(usize::MAX);
        !is_gpu_code(entry) && elf::gpu_kind(&bytes.tail(start).head(entry.len as usize)).is_none()
    });
    let host_bytes =
        others.map(|entry| entry.row_bytes.saturating_add(entry.len)).fold(0, u64::saturating_add);
    let images = entries.into_iter().map(|Entry { id, row_bytes, start, len }| {
        let next = starts.get(starts.partition_point(|&other| other <= start));
        let room = next.map_or(0, |next| next.min(&(bytes.len() as u64)).saturating_sub(start));
        let padding_bytes = room.saturating_sub(len);
        let storage =
            Storage { header_bytes: row_bytes, payload_bytes: len, padding_bytes, stream: None };
        let place = start.saturating_add(offset as u64);
        let image = (bytes.part(start, len))
            .ok_or_else(|| Cause::truncated("the bundle entry", place, len, section))
            .and_then(|image| Ok((kind_of(&id, &image)?, Packed::Stored(image))));
        (id, storage, image)
    });
    Ok(Opened { images: images.collect(), len, header_bytes: HEADER_BYTES, host_bytes })
}

fn open_compressed(
    bundle: &Compressed,
    plain: Option<Bytes>,
    offset: u64,
) -> Result<Opened, Cause> {
    let mut stream = bundle.stream(plain.clone())?;
    let (mut entries, len) = read_table(&mut stream).map_err(compressed_bundle::corrupt)?;
    if len > bundle.unpacked_len {
        return Err(compressed_bundle::corrupt("an entry ends after the bundle does"));
    }
    // The table and the padding compress to next to nothing, so only the images have a share.
    let shares = shares(bundle.stream_len(), entries.iter().map(|entry| entry.len)).zip(&entries);
    let shares = shares.filter(|(_, entry)| is_gpu_code(entry)).map(|(share, _)| share);
    let shares = Vec::from_iter(shares);
    let shared = Stream { key: offset, bytes: shares.iter().sum() };
    entries.retain(is_gpu_code);
    // One compiler run makes all of a bundle, so its first image tells the form of the others.
    let first = entries.iter().filter(|entry| !is_spirv(&entry.id)).min_by_key(|entry| entry.start);
    let head = first.map(|entry| stream.part(entry.start, entry.len.min(64))).transpose()?;
    let members = bundle.members(entries.iter().map(|entry| (entry.start, entry.len)), plain);
    let images = entries.into_iter().zip(members).zip(shares).map(|((entry, member), share)| {
        let storage = Storage { payload_bytes: share, stream: Some(shared), ..Storage::default() };
        let kind = kind_of(&entry.id, head.as_deref().unwrap_or_default());
        (entry.id, storage, kind.map(|kind| (kind, Packed::Bundled(member))))
    });
    Ok(Opened {
        images: images.collect(),
        len: bundle.len,
        header_bytes: bundle.len as u64 - bundle.stream_len(),
        host_bytes: bundle.stream_len() - shared.bytes,
    })
}

/// The length of the bundle that starts `bytes`, or `None` if it is not all there.
pub(crate) fn extent(bytes: &Bytes) -> Option<usize> {
    if bytes.starts_with(compressed_bundle::MAGIC) {
        let bundle = Compressed::parse(bytes, 0).ok()?;
        return read_table(&mut bundle.stream(None).ok()?).ok().map(|_| bundle.len);
    }
    let (entries, len) = read_table(&mut &bytes[..]).ok()?;
    (!entries.is_empty() && len <= bytes.len() as u64).then_some(len as usize)
}

/// Whether `bytes` start as only a real bundle does, whole or not.
pub(crate) fn has_header(bytes: &Bytes) -> bool {
    let has_entries = |(entries, _): (Vec<Entry>, u64)| entries.iter().any(is_gpu_code);
    compressed_bundle::has_header(bytes) || read_table(&mut &bytes[..]).is_ok_and(has_entries)
}

/// The entries, and the length of the whole bundle, which is recorded nowhere.
fn read_table(stream: &mut impl Read) -> io::Result<(Vec<Entry>, u64)> {
    fn array<const N: usize>(stream: &mut impl Read) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        stream.read_exact(&mut bytes).map(|()| bytes)
    }
    let at_most = |limit: u64, what: &str, value: u64| match value <= limit {
        true => Ok(value),
        false => Err(io::Error::other(format!("{value} {what} are over the limit of {limit}"))),
    };
    if array::<{ MAGIC.len() }>(stream)? != MAGIC {
        return Err(io::Error::other("the magic number is missing"));
    }
    let count = at_most(MAX_BUNDLE_ENTRIES, "entries", u64::from_le_bytes(array(stream)?))?;
    let (mut entries, mut end) = (Vec::new(), HEADER_BYTES);
    for _ in 0..count {
        let [start, len, id_len] =
            [array(stream)?, array(stream)?, array(stream)?].map(u64::from_le_bytes);
        let mut id = vec![0; at_most(MAX_BUNDLE_ID_BYTES, "bytes of an id", id_len)? as usize];
        stream.read_exact(&mut id)?;
        let (id, row_bytes) = (String::from_utf8_lossy(&id).into_owned(), 24 + id_len);
        end += row_bytes;
        entries.push(Entry { id, row_bytes, start, len });
    }
    let mut filled = Vec::from_iter(entries.iter().filter(|entry| entry.len > 0));
    filled.sort_by_key(|entry| entry.start);
    for entry in filled {
        if entry.start < end {
            return Err(io::Error::other("its entries overlap"));
        }
        end = entry.start.saturating_add(entry.len);
    }
    Ok((entries, end))
}

fn is_gpu_code(entry: &Entry) -> bool {
    entry.len > 0 && is_for_gpu(&entry.id)
}

/// Whether an id such as `hipv4-amdgcn-amd-amdhsa--gfx942` is not the host's or another vendor's.
pub(crate) fn is_for_amd(id: &str) -> bool {
    id.contains("amdgcn") || id.contains("-amdhsa")
}

/// Whether it is AMD's or NVIDIA's.
pub(crate) fn is_for_gpu(id: &str) -> bool {
    is_for_amd(id) || id.contains("nvptx")
}

fn is_spirv(id: &str) -> bool {
    id.contains("spirv")
}

/// The form of the image that starts with `head`.
pub(crate) fn kind_of(id: &str, head: &[u8]) -> Result<Kind, Cause> {
    match head {
        _ if is_spirv(id) => Ok(Kind::Spirv),
        _ if let Some(kind) = elf::gpu_kind(head) => Ok(kind),
        _ if head.starts_with(elf::MAGIC) && is_for_amd(id) => Ok(Kind::Hsaco),
        _ if head.starts_with(elf::MAGIC) => Ok(Kind::Cubin),
        _ if !is_for_amd(id) && (head.starts_with(b"//") || code_text::is_ptx(head)) => {
            Ok(Kind::Ptx)
        }
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Ok(Kind::Bitcode),
        _ => Err(Cause::corrupt("bundle entry", "it is neither a code object nor bitcode")),
    }
}
