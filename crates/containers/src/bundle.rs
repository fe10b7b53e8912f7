//! Clang's offload bundle: a table of targets, then an image for each. It may be compressed.

use std::io::{self, Read};

use isascope_model::{Kind, Origin, Step};

use crate::compressed_bundle::{self, Compressed};
use crate::compression::Packed;
use crate::limits::{MAX_BUNDLE_ENTRIES, MAX_BUNDLE_ID_BYTES};
use crate::walk::Node;
use crate::{Bytes, Cause, CodeObject, elf};

/// Starts a plain bundle, and the name of each section of a bundled object file.
pub(crate) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// A row of the table.
pub(crate) struct Entry {
    id: String,
    pub(crate) start: u64,
    pub(crate) len: u64,
}

impl Entry {
    pub(crate) fn end(&self) -> u64 {
        self.start.saturating_add(self.len)
    }
}

/// Bundles back to back, with zeros between them. They are opened one at a time.
pub(crate) struct Bundles {
    bytes: Bytes,
    origin: Origin,
    offset: usize,
    entries_before: u32,
}

impl Bundles {
    pub(crate) fn node(bytes: Bytes, origin: Origin) -> Node {
        Node::Bundles(Self { bytes, origin, offset: 0, entries_before: 0 })
    }

    /// The images of the next bundle, then a node for the rest.
    pub(crate) fn expand(mut self) -> Vec<Node> {
        let padding = self.bytes[self.offset..].iter().position(|&byte| byte != 0);
        let Some(padding) = padding else { return Vec::new() };
        self.offset += padding;
        let (images, len) = match open(&self.bytes, self.offset) {
            Ok(opened) => opened,
            Err(cause) => return vec![Node::Failed(cause.at(&self.origin))],
        };
        let nodes = images.into_iter().map(|(id, image)| {
            self.entries_before += 1;
            let origin = self.origin.join(Step::Entry(self.entries_before));
            match image {
                Ok((kind, packed)) => Node::Found(CodeObject::bundled(kind, origin, &id, packed)),
                Err(cause) => Node::Failed(cause.at(&origin)),
            }
        });
        let mut nodes = Vec::from_iter(nodes);
        self.offset = self.offset.saturating_add(len).min(self.bytes.len());
        nodes.push(Node::Bundles(self));
        nodes
    }
}

/// An entry's id, and its image.
type Image = (String, Result<(Kind, Packed), Cause>);

/// The GPU images of the bundle at `offset`, and its length.
fn open(section: &Bytes, offset: usize) -> Result<(Vec<Image>, usize), Cause> {
    if section[offset..].starts_with(compressed_bundle::MAGIC) {
        return open_compressed(&Compressed::parse(section, offset)?);
    }
    let bytes = section.tail(offset);
    let (mut entries, len) = read_table(&mut &bytes[..]).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            Cause::corrupt("or truncated offload bundle", "its table ends early")
        }
        _ => Cause::corrupt("offload bundle", format!("at offset {offset:#x}, {error}")),
    })?;
    entries.retain(is_gpu_code);
    let images = entries.into_iter().map(|Entry { id, start, len }| {
        let place = start.saturating_add(offset as u64);
        let image = (bytes.part(start, len))
            .ok_or_else(|| Cause::truncated("the bundle entry", place, len, section))
            .and_then(|image| Ok((kind_of(&id, &image)?, Packed::Stored(image))));
        (id, image)
    });
    Ok((images.collect(), usize::try_from(len).unwrap_or(usize::MAX)))
}

fn open_compressed(bundle: &Compressed) -> Result<(Vec<Image>, usize), Cause> {
    let mut stream = bundle.stream()?;
    let (mut entries, len) = read_table(&mut stream).map_err(compressed_bundle::corrupt)?;
    if len > bundle.unpacked_len {
        return Err(compressed_bundle::corrupt("an entry ends after the bundle does"));
    }
    entries.retain(is_gpu_code);
    // One compiler run makes all of a bundle, so its first image tells the form of the others.
    let first = entries.iter().filter(|entry| !is_spirv(&entry.id)).min_by_key(|entry| entry.start);
    let head = first.map(|entry| stream.part(entry.start, entry.len.min(64))).transpose()?;
    let members = bundle.members(&entries);
    let images = entries.into_iter().zip(members).map(|(entry, member)| {
        let kind = kind_of(&entry.id, head.as_deref().unwrap_or_default());
        (entry.id, kind.map(|kind| (kind, Packed::Bundled(member))))
    });
    Ok((images.collect(), bundle.len))
}

/// The length of the bundle that starts `bytes`, or `None` if it is not all there.
pub(crate) fn extent(bytes: &Bytes) -> Option<usize> {
    if bytes.starts_with(compressed_bundle::MAGIC) {
        let bundle = Compressed::parse(bytes, 0).ok()?;
        return read_table(&mut bundle.stream().ok()?).ok().map(|_| bundle.len);
    }
    let (entries, len) = read_table(&mut &bytes[..]).ok()?;
    (!entries.is_empty() && len <= bytes.len() as u64).then_some(len as usize)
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
    let (mut entries, mut end) = (Vec::new(), MAGIC.len() as u64 + 8);
    for _ in 0..count {
        let [start, len, id_len] =
            [array(stream)?, array(stream)?, array(stream)?].map(u64::from_le_bytes);
        let mut id = vec![0; at_most(MAX_BUNDLE_ID_BYTES, "bytes of an id", id_len)? as usize];
        stream.read_exact(&mut id)?;
        end += 24 + id_len;
        entries.push(Entry { id: String::from_utf8_lossy(&id).into_owned(), start, len });
    }
    let mut filled = Vec::from_iter(entries.iter().filter(|entry| entry.len > 0));
    filled.sort_by_key(|entry| entry.start);
    for entry in filled {
        if entry.start < end {
            return Err(io::Error::other("its entries overlap"));
        }
        end = entry.end();
    }
    Ok((entries, end))
}

fn is_gpu_code(entry: &Entry) -> bool {
    entry.len > 0 && is_for_amd(&entry.id)
}

/// Whether an id such as `hipv4-amdgcn-amd-amdhsa--gfx942` is not the host's or another vendor's.
pub(crate) fn is_for_amd(id: &str) -> bool {
    id.contains("amdgcn") || id.contains("-amdhsa")
}

fn is_spirv(id: &str) -> bool {
    id.contains("spirv")
}

/// The form of the image that starts with `head`.
pub(crate) fn kind_of(id: &str, head: &[u8]) -> Result<Kind, Cause> {
    match head {
        _ if is_spirv(id) => Ok(Kind::Spirv),
        _ if head.starts_with(elf::MAGIC) => Ok(Kind::Hsaco),
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Ok(Kind::Bitcode),
        _ => Err(Cause::corrupt("bundle entry", "it is neither a code object nor bitcode")),
    }
}
