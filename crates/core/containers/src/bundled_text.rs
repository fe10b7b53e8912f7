//! Splits the assembly that `clang -S` bundles for several targets.

use isascope_model::{Kind, Origin, Overhead, Step};
use memchr::memmem;

use crate::assembly::PART_START;
use crate::compression::Packed;
use crate::node::Node;
use crate::{Bytes, Cause, CodeObject, bundle};

const PART_END: &[u8] = b"# __CLANG_OFFLOAD_BUNDLE____END__ ";

/// The position of the last byte of each line, whichever way lines end.
fn line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"))
}

/// The part of bundled text for each AMD target.
pub(crate) fn expand(text: &Bytes, origin: &Origin) -> Vec<Node> {
    let (mut nodes, mut offset, mut line) = (Vec::new(), 0, 1);
    let mut other_bytes = 0;
    let count_lines = |text: &[u8]| line_ends(text).count() as u32;
    while let Some(gap) = memmem::find(&text[offset..], PART_START) {
        line += count_lines(&text[offset..offset + gap]);
        let rest = text.tail(offset + gap + PART_START.len());
        let id_len = line_ends(&rest).next().map_or(rest.len(), |at| at + 1);
        let id = String::from_utf8_lossy(rest[..id_len].trim_ascii());
        let Some(len) = memmem::find(&rest[id_len..], PART_END) else {
            let detail = format!("the part that starts at line {line} has no end");
            nodes.push(Node::Failed(Cause::damaged("bundle", detail).at(origin)));
            break;
        };
        let part = rest.tail(id_len).head(len);
        let first_line = line + 1;
        line = first_line + count_lines(&part);
        offset += gap + PART_START.len() + id_len + len;
        if bundle::is_for_amd(&id) {
            let origin = origin.join(Step::Entry(nodes.len() as u32 + 1));
            let mut object = CodeObject::bundled(Kind::Assembly, origin, &id, Packed::Stored(part));
            object.storage.header_bytes = (PART_START.len() + id_len) as u64;
            nodes.push(Node::Found(CodeObject { first_line, fatbin: Some(0), ..object }));
        } else {
            other_bytes += (PART_START.len() + id_len + len) as u64;
        }
    }
    nodes.push(Node::overhead(Overhead::HostEntries, other_bytes));
    nodes
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_part_of_bundled_text_keeps_its_line_and_target() {
        let text = "\n# __CLANG_OFFLOAD_BUNDLE____START__ hip-amdgcn-amd-amdhsa--gfx942\ns_nop 0\n\
                    # __CLANG_OFFLOAD_BUNDLE____END__ hip-amdgcn-amd-amdhsa--gfx942\n";
        for ending in ["\n", "\r\n", "\r"] {
            let walk = crate::Walk::bytes("k.s", text.repeat(2).replace('\n', ending).into());
            let parts = walk
                .map(Result::unwrap)
                .map(|part| format!("{} {}", part.first_line, part.arch().unwrap()));
            assert_eq!(Vec::from_iter(parts), ["3 gfx942", "7 gfx942"]);
        }
    }
}
