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
            Self::Host => "host binary",
            Self::Archive => "archive",
            Self::Zip => "zip file",
            Self::Tar => "tar file",
            Self::Compressed(compression) => compression.description(),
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

impl Compression {
    fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, 8, ..] => Some(Self::Gzip),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            // The second is a frame to skip, with which `pzstd` starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Some(Self::Bzip2),
            _ => None,
        }
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Gzip => "gzip file",
            Self::Xz => "xz file",
            Self::Zstd => "zstd file",
            Self::Bzip2 => "bzip2 file",
        }
    }
}

/// The kind of the binary file that starts with `bytes`.
pub(crate) fn format(bytes: &[u8]) -> Option<Format> {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let starts = |prefixes: &[&[u8]]| prefixes.iter().any(|prefix| head.starts_with(prefix));
    if let Some(kind) = elf::gpu_kind(head) {
        Some(Format::Elf(kind))
    } else if tar::starts(head) {
        Some(Format::Tar)
    } else if starts(&[bundle::MAGIC]) || compressed_bundle::starts(head) {
        Some(Format::Bundle)
    } else if starts(&[offload_binary::MAGIC]) {
        Some(Format::OffloadBinary)
    } else if starts(&[kpack::MAGIC]) && !is_text(head) {
        Some(Format::Kpack)
    } else if starts(&[&fatbin::MAGIC[..4]]) {
        Some(Format::Fatbin)
    } else if starts(&[elf::MAGIC]) || is_pe(head) || is_coff(head) {
        Some(Format::Host)
    } else if starts(&[b"!<arch>\n", b"!<thin>\n"]) {
        Some(Format::Archive)
    } else if starts(&[b"PK\x03\x04", b"PK\x05\x06"]) {
        Some(Format::Zip)
    } else {
        Compression::of(head).map(Format::Compressed)
    }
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
    match object::FileKind::parse(head) {
        Ok(object::FileKind::Coff) => head.get(16..18) == Some(&[0, 0]) && has_section_name(head),
        Ok(object::FileKind::CoffBig) => true,
        _ => false,
    }
}

fn has_section_name(coff: &[u8]) -> bool {
    coff.get(20).is_some_and(|first| b"./_".contains(first))
}
