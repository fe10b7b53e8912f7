//! Tells a file's kind from its content.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use isascope_model::Kind;
use memchr::memmem;

use crate::code_text::{
    HEAD_BYTES, TEXT_MARKS, holds_sass, is_text, ptx_starts, searcher, starts_as_code,
};
use crate::{
    assembly, bundle, compressed_bundle, elf, fatbin, kpack, offload_binary, tar, text, transcript,
};

/// The kinds of binary file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Elf(Kind),
    Bundle,
    OffloadBinary,
    Kpack,
    Fatbin,
    Report,
    Host,
    Archive,
    Zip,
    Tar,
    Compressed(Compression),
}

impl Format {
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Elf(kind) => kind.name(),
            Self::Bundle => "offload bundle",
            Self::OffloadBinary => "offload binary",
            Self::Kpack => "kpack archive",
            Self::Fatbin => "fatbin",
            Self::Report => "report",
            Self::Host => "host binary",
            Self::Archive => "archive",
            Self::Zip => "zip file",
            Self::Tar => "tar file",
            Self::Compressed(Compression::Gzip) => "gzip file",
            Self::Compressed(Compression::Xz) => "xz file",
            Self::Compressed(Compression::Zstd) => "zstd file",
            Self::Compressed(Compression::Bzip2) => "bzip2 file",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    Gzip,
    Xz,
    Zstd,
    Bzip2,
}

/// The kind of the binary file that starts with `bytes`.
pub(crate) fn format(bytes: &[u8]) -> Option<Format> {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let starts = |prefix: &[u8]| head.starts_with(prefix);
    Some(match head {
        _ if let Some(kind) = elf::gpu_kind(head) => Format::Elf(kind),
        _ if tar::starts(head) => Format::Tar,
        _ if starts(bundle::MAGIC) || compressed_bundle::starts(head) => Format::Bundle,
        _ if starts(offload_binary::MAGIC) => Format::OffloadBinary,
        _ if starts(kpack::MAGIC) && !is_text(head) => Format::Kpack,
        _ if starts(&fatbin::MAGIC[..4]) => Format::Fatbin,
        _ if starts(isascope_profiles::Format::MAGIC) => Format::Report,
        _ if starts(elf::MAGIC) || is_pe(head) || is_coff(head) => Format::Host,
        _ if starts(b"!<arch>\n") || starts(b"!<thin>\n") => Format::Archive,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Format::Zip,
        [0x1f, 0x8b, 8, ..] => Format::Compressed(Compression::Gzip),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Format::Compressed(Compression::Xz),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Format::Compressed(Compression::Zstd),
        // A frame to skip, with which `pzstd` starts.
        [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Format::Compressed(Compression::Zstd),
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Format::Compressed(Compression::Bzip2),
        _ => return None,
    })
}

/// Whether a whole file is GPU code or a container of it, sound or not.
pub fn is_recognised(bytes: &crate::Bytes) -> bool {
    let has_code = |text: &[u8]| {
        starts_as_code(text)
            || holds_sass(text)
            || ptx_starts(text).next().is_some()
            || assembly::is_fragment(text)
    };
    format(bytes).is_some()
        || crate::profile_format(bytes).is_some()
        || (is_text(bytes) && has_code(&transcript::clean(text::shared_utf8(bytes))))
}

/// Whether the file that starts with `head` is worth keeping whole. UTF-16 hides every mark.
pub(crate) fn is_promising(head: &[u8]) -> bool {
    format(head).is_some()
        || matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
        || starts_as_code(head)
}

/// Whether some bytes have any sign of GPU code, as text or as an image.
pub(crate) fn has_marks(bytes: &[u8]) -> bool {
    const IMAGES: [&[u8]; 4] = [elf::MAGIC, fatbin::MAGIC, bundle::MAGIC, compressed_bundle::MAGIC];
    static SEARCHER: LazyLock<AhoCorasick> =
        LazyLock::new(|| searcher(TEXT_MARKS.into_iter().chain(IMAGES)));
    SEARCHER.is_match(bytes)
}

fn is_pe(head: &[u8]) -> bool {
    head.starts_with(b"MZ") && memmem::find(head, b"PE\0\0").is_some()
}

/// COFF objects have no magic number: they start with their machine and have no optional header.
fn is_coff(head: &[u8]) -> bool {
    let has_section_name = head.get(20).is_some_and(|first| b"./_".contains(first));
    match object::FileKind::parse(head) {
        Ok(object::FileKind::Coff) => head.get(16..18) == Some(&[0, 0]) && has_section_name,
        Ok(object::FileKind::CoffBig) => true,
        _ => false,
    }
}
