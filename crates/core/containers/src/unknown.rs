//! Files of no kind that we open: whether each is plainly no GPU code, or unread for a reason.

use isascope_model::Origin;
use memchr::memmem;

use crate::names::{self, Expected};
use crate::node::Node;
use crate::{Bytes, Cause, bundle, code_text, elf, embedded, fatbin};

/// Wrappers that can hold anything, by their magic numbers.
const WRAPPERS: [(&[u8], &str); 10] = [
    (b"7z\xbc\xaf\x27\x1c", "7z"),
    (b"Rar!\x1a\x07", "RAR"),
    (b"\xed\xab\xee\xdb", "RPM"),
    (b"\x04\x22\x4d\x18", "LZ4"),
    (b"LZIP\x01", "lzip"),
    (b"\x89LZO\0", "lzop"),
    (b"\x1f\x9d\x90", "compress"),
    (b"hsqs", "SquashFS"),
    (b"MSCF\0\0\0\0", "Cabinet"),
    (b"\x5d\0\0\x80\0\xff", "LZMA"),
];

/// Code for other hosts, which shares our extensions: Mach-O, WebAssembly and LLVM's bitcode.
const OTHER_CODE: [&[u8]; 5] =
    [b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm", BITCODE, b"\0\0\xff\xff"];
const BITCODE: &[u8] = b"BC\xc0\xde";

/// A file that ends within one of these was cut short.
const MAGICS: [&[u8]; 4] = [elf::MAGIC, fatbin::MAGIC, bundle::MAGIC, b"!<arch>\n"];

/// The images behind a prefix, as JIT caches store them, or why the file is unread.
pub(crate) fn expand(
    bytes: &Bytes,
    origin: &Origin,
    name: &str,
    is_named: bool,
) -> Result<Vec<Node>, Cause> {
    let (expected, is_text) = (names::expected(name), code_text::is_text(bytes));
    let wrapper = WRAPPERS.iter().find(|(magic, _)| !is_text && bytes.starts_with(magic));
    if let Some((_, wrapper)) = wrapper {
        return Err(Cause::Wrapper(wrapper));
    }
    if !is_text && (is_named || !matches!(expected, Expected::Data | Expected::Source)) {
        let images = embedded::expand(bytes, origin, is_named || expected == Expected::GpuCode);
        if !images.is_empty() {
            // A database cuts what it stores into pages, so an image in it is not in one piece.
            let is_database = bytes.starts_with(b"SQLite format 3\0");
            return if is_database { Err(Cause::Wrapper("SQLite")) } else { Ok(images) };
        }
    }
    let has = |mark: &[u8]| memmem::find(bytes, mark).is_some();
    let is_other_code = OTHER_CODE.iter().any(|magic| bytes.starts_with(magic));
    let starts_a_magic = |magic: &&[u8]| magic.starts_with(bytes) && (!is_text || bytes.len() > 1);
    match expected {
        _ if bytes.is_empty() && expected.needs_content() => Err(Cause::Empty),
        _ if bytes.is_empty() => Ok(Vec::new()),
        _ if MAGICS.iter().any(starts_a_magic) => {
            Err(Cause::truncated("the header", 0, 8.max(bytes.len() as u64 + 1), bytes))
        }
        _ if expected.needs_content() && bytes.starts_with(b"version https://git-lfs") => {
            Err(Cause::LfsPointer)
        }
        _ if bytes.starts_with(BITCODE) && (has(b".nv_fatbin") || has(b".hip_fatbin")) => {
            Err(Cause::Unsupported(
                "its GPU code is inside the host's LTO bitcode; give the linked file".to_owned(),
            ))
        }
        Expected::GpuCode | Expected::Package => Err(Cause::NotAsNamed(names::extension(name))),
        // A text is a linker's script, unless it is as short as a magic number.
        Expected::HostCode if !is_other_code && (!is_text || bytes.len() <= 8) => {
            Err(Cause::NotAsNamed(names::extension(name)))
        }
        _ => Ok(Vec::new()),
    }
}
