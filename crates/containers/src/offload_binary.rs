//! `.llvm.offloading`, where clang's newer driver keeps device code that is yet to be linked.

use isascope_model::{Origin, Overhead, Step};

use crate::bytes::array_at;
use crate::compression::Packed;
use crate::walk::Node;
use crate::{Bytes, Cause, CodeObject, bundle};

pub(crate) const SECTION: &str = ".llvm.offloading";

/// The magic number and version 1.
const MAGIC: &[u8] = b"\x10\xff\x10\xad\x01\0\0\0";

const HEADER_BYTES: u64 = 32;

/// More than the few keys that clang writes.
const MAX_KEYS: u64 = 64;

/// The AMD images of binaries that lie back to back.
pub(crate) fn expand(section: &Bytes, origin: &Origin) -> Vec<Node> {
    let (mut nodes, mut offset, mut other_bytes) = (Vec::new(), 0, 0);
    while let Some(padding) = section[offset..].iter().position(|&byte| byte != 0) {
        offset += padding;
        let Some((len, id, image)) = read(&section.tail(offset)) else {
            let detail = format!("none of version 1 is whole at offset {offset:#x}");
            nodes.push(Node::Failed(Cause::corrupt("offload binary", detail).at(origin)));
            break;
        };
        offset += len;
        if bundle::is_for_amd(&id) {
            let origin = origin.join(Step::Entry(nodes.len() as u32 + 1));
            let header_bytes = (len - image.len()) as u64;
            nodes.push(bundled_image(&id, image, header_bytes, origin));
        } else {
            other_bytes += len as u64;
        }
    }
    nodes.push(Node::overhead(Overhead::HostEntries, other_bytes));
    nodes
}

/// The node of an image that is stored as it is, under an id that names its target.
pub(crate) fn bundled_image(id: &str, image: Bytes, header_bytes: u64, origin: Origin) -> Node {
    match bundle::kind_of(id, &image) {
        Ok(kind) => {
            let mut object = CodeObject::bundled(kind, origin, id, Packed::Stored(image));
            object.storage.header_bytes = header_bytes;
            Node::Found(object)
        }
        Err(cause) => Node::Failed(cause.at(&origin)),
    }
}

/// The length, the triple and target, and the image of the binary that starts `bytes`.
fn read(bytes: &Bytes) -> Option<(usize, String, Bytes)> {
    let field = |base: u64, offset: u64| {
        array_at(bytes, usize::try_from(base.checked_add(offset)?).ok()?).map(u64::from_le_bytes)
    };
    let len = field(0, 8).filter(|&len| bytes.starts_with(MAGIC) && len >= HEADER_BYTES)?;
    let (binary, entry) = (bytes.part(0, len)?, field(0, 16)?);
    let (keys, key_count) = (field(entry, 8)?, field(entry, 16)?);
    let string = |offset| {
        let rest = binary.get(usize::try_from(field(keys, offset)?).ok()?..)?;
        std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()
    };
    let value = |key| {
        let index = (0..key_count.min(MAX_KEYS)).find(|index| string(index * 16) == Some(key))?;
        string(index * 16 + 8)
    };
    let id = format!("{}-{}", value("triple")?, value("arch").unwrap_or_default());
    Some((binary.len(), id, binary.part(field(entry, 24)?, field(entry, 32)?)?))
}
