//! Tells a file's kind from its content.

use isascope_model::Kind;
use memchr::memmem;

use crate::{assembly, bundle, compressed_bundle, elf, fatbin, text};

/// How much of a file decides its kind.
pub(crate) const HEAD_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Elf(Kind),
    Bundle,
    BundledText,
    Assembly,
    Fatbin,
    Host,
    Archive,
    Zip,
    Ptx,
    Sass,
}

impl Format {
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Elf(kind) => kind.name(),
            Self::Bundle | Self::BundledText => "offload bundle",
            Self::Assembly => "AMDGPU assembly",
            Self::Fatbin => "fatbin",
            Self::Host => "host binary",
            Self::Archive => "static library",
            Self::Zip => "zip file",
            Self::Ptx => "PTX text",
            Self::Sass => "SASS text",
        }
    }
}

/// The kind of the file that starts with `bytes`.
pub(crate) fn format(bytes: &[u8]) -> Option<Format> {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let starts = |prefixes: &[&[u8]]| prefixes.iter().any(|prefix| head.starts_with(prefix));
    if let Some(kind) = elf::gpu_kind(head) {
        Some(Format::Elf(kind))
    } else if starts(&[bundle::MAGIC]) || compressed_bundle::starts(head) {
        Some(Format::Bundle)
    } else if starts(&[&fatbin::MAGIC[..4]]) {
        Some(Format::Fatbin)
    } else if starts(&[elf::MAGIC]) || is_pe(head) || is_coff(head) {
        Some(Format::Host)
    } else if starts(&[b"!<arch>\n", b"!<thin>\n"]) {
        Some(Format::Archive)
    } else if starts(&[b"PK\x03\x04", b"PK\x05\x06"]) {
        Some(Format::Zip)
    } else {
        match &*text::to_utf8(head) {
            head if is_ptx(head) => Some(Format::Ptx),
            head if is_sass(head) => Some(Format::Sass),
            head if assembly::is_bundled(head) => Some(Format::BundledText),
            head => (assembly::may_start(head) && assembly::is_program(&text::to_utf8(bytes)))
                .then_some(Format::Assembly),
        }
    }
}

/// Whether a whole file is GPU code or a container of it, sound or not.
pub fn is_recognised(bytes: &[u8]) -> bool {
    format(bytes).or_else(|| whole_text(bytes)).is_some()
}

/// Whether the file that starts with `head` is worth unpacking.
pub(crate) fn is_promising(head: &[u8]) -> bool {
    format(head).is_some() || assembly::may_start(&text::to_utf8(head))
}

/// The kind of a text that the user named, which is worth reading beyond its head. It may start
/// with long comments, be a piece of a listing, or be a log that has one in it.
pub(crate) fn whole_text(bytes: &[u8]) -> Option<Format> {
    match &*text::to_utf8(bytes) {
        text if is_ptx(text) => Some(Format::Ptx),
        text if text[..text.len().min(HEAD_BYTES)].contains(&0) => None,
        text if holds_sass(text) => Some(Format::Sass),
        text => assembly::is_fragment(text).then_some(Format::Assembly),
    }
}

fn holds_sass(text: &[u8]) -> bool {
    let is_address = |before: &[u8]| {
        let digits = before.iter().rev().take_while(|byte| byte.is_ascii_hexdigit()).count();
        digits >= 4 && before[..before.len() - digits].ends_with(b"/*")
    };
    let is_instruction = |after: &[u8]| {
        let mut line = after.trim_ascii_start().iter().take(512).take_while(|&&byte| byte != b'\n');
        // The first word, after any kind of space, is a guard or an opcode.
        line.find(|byte| byte.is_ascii_graphic())
            .is_some_and(|&first| first == b'@' || first.is_ascii_uppercase())
            && line.any(|&byte| byte == b';')
    };
    memmem::find_iter(text, b"*/")
        .any(|at| is_address(&text[..at]) && is_instruction(&text[at + 2..]))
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

/// PTX starts with `.version` and a number, after any comments.
pub(crate) fn is_ptx(mut text: &[u8]) -> bool {
    loop {
        text = text.trim_ascii_start();
        let end = match text {
            [b'/', b'/', ..] | [b'#', ..] => memchr::memchr2(b'\n', b'\r', text),
            [b'/', b'*', ..] => memmem::find(text, b"*/").map(|at| at + 2),
            _ => break,
        };
        let Some(end) = end else { return false };
        text = &text[end..];
    }
    let number = text.strip_prefix(b".version").and_then(|rest| rest.trim_ascii_start().first());
    number.is_some_and(u8::is_ascii_digit)
}

/// Saved listings start with one of their tool's headings.
fn is_sass(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    let headings: [&[u8]; 5] =
        [b"Fatbin ", b"code for sm_", b"member ", b".headerflags", b".target"];
    let marks: [&[u8]; 2] = [b".headerflags", b".elftype"];
    headings.iter().any(|heading| text.starts_with(heading))
        && marks.iter().any(|mark| memmem::find(text, mark).is_some())
}
