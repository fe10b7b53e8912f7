//! Tells a file's kind from its content.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use isascope_model::Kind;
use memchr::memmem;

use crate::stream::Compression;
use crate::{
    assembly, bundle, compressed_bundle, elf, fatbin, kpack, offload_binary, tar, text, transcript,
};

/// How much of a file decides its kind.
const HEAD_BYTES: usize = 16 << 10;

/// Every whole listing or program has one of these, near the start of a line.
const TEXT_MARKS: [&[u8]; 9] = [
    b"/*00",
    b".headerflags",
    b".version ",
    b".target sm_",
    b".amdgcn_target",
    b".amdhsa_kernel",
    b"hsa_code_object",
    b"elf64-amdgpu",
    b"s_endpgm",
];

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

/// Whether it starts as text does. A tool may end PTX with zeros, and a crash may leave some in a log.
pub(crate) fn is_text(bytes: &[u8]) -> bool {
    let head = text::to_utf8(&bytes[..bytes.len().min(HEAD_BYTES)]);
    !matches!(*head, [0x7f, ..]) && (!head.contains(&0) || is_ptx(&head))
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

/// Whether a text has code from its first line, so that its name does not matter.
pub(crate) fn starts_as_code(text: &[u8]) -> bool {
    let head = &text[..text.len().min(HEAD_BYTES)];
    is_ptx(text)
        || is_sass(head)
        || assembly::is_bundled(head)
        || (assembly::may_start(head) && assembly::is_program(text))
}

/// Whether the file that starts with `head` is worth keeping whole. UTF-16 hides every mark.
pub(crate) fn is_promising(head: &[u8]) -> bool {
    format(head).is_some()
        || matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
        || starts_as_code(head)
}

fn searcher<'a>(marks: impl IntoIterator<Item = &'a [u8]>) -> AhoCorasick {
    // Only this kind of match is found with vector instructions.
    let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(marks);
    searcher.expect("a few short patterns are within every limit")
}

/// Where the first sign of GPU code is in a text.
pub(crate) fn first_text_mark(text: &[u8]) -> Option<usize> {
    static SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| searcher(TEXT_MARKS));
    SEARCHER.find(text).map(|found| found.start())
}

/// Whether some bytes have any sign of GPU code, as text or as an image.
pub(crate) fn has_marks(bytes: &[u8]) -> bool {
    const IMAGES: [&[u8]; 4] = [elf::MAGIC, fatbin::MAGIC, bundle::MAGIC, compressed_bundle::MAGIC];
    static SEARCHER: LazyLock<AhoCorasick> =
        LazyLock::new(|| searcher(TEXT_MARKS.into_iter().chain(IMAGES)));
    SEARCHER.is_match(bytes)
}

/// The starts of the lines at which modules of PTX begin: a `.version`, and soon after it a `.target`.
pub(crate) fn ptx_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    memmem::find_iter(text, b".version").filter_map(|at| {
        let indent = text[..at].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
        let (start, near) = (at - indent, &text[at..text.len().min(at + 256)]);
        let starts_line = matches!(text[..start].last(), None | Some(b'\n' | b'\r'));
        (starts_line && is_ptx(near) && memmem::find(near, b".target").is_some()).then_some(start)
    })
}

/// Whether a text has an instruction of a saved listing.
pub(crate) fn holds_sass(text: &[u8]) -> bool {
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
pub(crate) fn is_sass(text: &[u8]) -> bool {
    let text = text[..text.len().min(HEAD_BYTES)].trim_ascii_start();
    let headings: [&[u8]; 5] =
        [b"Fatbin ", b"code for sm_", b"member ", b".headerflags", b".target"];
    let marks: [&[u8]; 2] = [b".headerflags", b".elftype"];
    headings.iter().any(|heading| text.starts_with(heading))
        && marks.iter().any(|mark| memmem::find(text, mark).is_some())
}
