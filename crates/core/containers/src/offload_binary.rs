//! LLVM's offload binaries, in which clang's newer driver and OpenMP keep device code.
//!
//! One of version 1 has a single image, and one of version 2 a table of them.

use isascope_model::{Origin, Overhead, Step};

use crate::bytes::{after_zeros, array_at};
use crate::compression::Packed;
use crate::limits::MAX_BUNDLE_ENTRIES;
use crate::node::Node;
use crate::{Bytes, Cause, CodeObject, bundle, fatbin};

pub(crate) const SECTION: &str = ".llvm.offloading";

pub(crate) const MAGIC: &[u8] = b"\x10\xff\x10\xad";

const HEADER_BYTES: u64 = 32;
const ENTRY_BYTES: u64 = 40;

/// More than the few keys that clang writes.
const MAX_KEYS: u64 = 64;

/// The images of binaries that lie back to back.
pub(crate) fn expand(section: &Bytes, origin: &Origin) -> Vec<Node> {
    let (mut nodes, mut offset, mut other_bytes) = (Vec::new(), 0, 0);
    while let Some(start) = after_zeros(section, offset) {
        let Some((len, images)) = read(&section.tail(start)) else {
            let detail = format!("none of version 1 or 2 is whole at offset {start:#x}");
            nodes.push(Node::Failed(Cause::corrupt("offload binary", detail).at(origin)));
            break;
        };
        offset = start + len;
        let stored = images.iter().map(|(_, image)| image.len()).fold(0, usize::saturating_add);
        let mut header_bytes = len.saturating_sub(stored) as u64;
        for (id, image) in images {
            if bundle::is_for_gpu(&id) && !image.is_empty() {
                let origin = origin.join(Step::Entry(nodes.len() as u32 + 1));
                nodes.push(bundled_image(&id, image, std::mem::take(&mut header_bytes), origin));
            } else {
                other_bytes += image.len() as u64;
            }
        }
        other_bytes += header_bytes;
    }
    nodes.push(Node::overhead(Overhead::HostEntries, other_bytes));
    nodes
}

/// The node of an image that is stored as it is, under an id that names its target.
pub(crate) fn bundled_image(id: &str, image: Bytes, header_bytes: u64, origin: Origin) -> Node {
    if image.starts_with(fatbin::MAGIC) {
        return Node::later(move || fatbin::expand(&image, &origin));
    }
    match bundle::kind_of(id, &image) {
        Ok(kind) => {
            let mut object = CodeObject::bundled(kind, origin, id, Packed::Stored(image));
            // The images of a section are one program's, for each of its targets.
            (object.storage.header_bytes, object.fatbin) = (header_bytes, Some(0));
            Node::Found(object)
        }
        Err(cause) => Node::Failed(cause.at(&origin)),
    }
}

/// The length of the binary that starts `bytes`, and each image with its triple and target.
fn read(bytes: &Bytes) -> Option<(usize, Vec<(String, Bytes)>)> {
    let field = |base: u64, offset: u64| {
        array_at(bytes, usize::try_from(base.checked_add(offset)?).ok()?).map(u64::from_le_bytes)
    };
    let len = field(0, 8).filter(|&len| bytes.starts_with(MAGIC) && len >= HEADER_BYTES)?;
    let (binary, table) = (bytes.part(0, len)?, field(0, 16)?);
    let (count, key_bytes) = match u32::from_le_bytes(array_at(bytes, 4)?) {
        1 => (1, 16),
        2 => (field(0, 24).filter(|count| (1..=MAX_BUNDLE_ENTRIES).contains(count))?, 24),
        _ => return None,
    };
    let image = |index: u64| {
        let entry = table.checked_add(index * ENTRY_BYTES)?;
        let (keys, key_count) = (field(entry, 8)?, field(entry, 16)?);
        let string = |offset, most: u64| {
            let rest = binary.get(usize::try_from(field(keys, offset)?).ok()?..)?;
            let rest = &rest[..rest.len().min(most.min(4096) as usize)];
            str::from_utf8(rest.split(|&byte| byte == 0).next()?).ok()
        };
        let value = |key| {
            let mut places = (0..key_count.min(MAX_KEYS)).map(|index| index * key_bytes);
            let at = places.find(|&at| string(at, u64::MAX) == Some(key))?;
            string(at + 8, if key_bytes == 24 { field(keys, at + 16)? } else { u64::MAX })
        };
        let content = binary.part(field(entry, 24)?, field(entry, 32)?)?;
        // An entry may hold only keys.
        let triple = value("triple").or(content.is_empty().then_some(""))?;
        Some((format!("{triple}-{}", value("arch").unwrap_or_default()), content))
    };
    Some((binary.len(), (0..count).map(image).collect::<Option<_>>()?))
}
