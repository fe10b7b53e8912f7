//! Tells GPU code from other text.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem;

use crate::{assembly, text};

/// How much of a file decides its kind.
pub(crate) const HEAD_BYTES: usize = 16 << 10;

/// Every whole listing or program has one of these, near the start of a line.
pub(crate) const TEXT_MARKS: [&[u8]; 9] = [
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

/// Whether it starts as text does. A tool may end PTX with zeros, and a crash may leave some in a log.
pub(crate) fn is_text(bytes: &[u8]) -> bool {
    let head = text::to_utf8(&bytes[..bytes.len().min(HEAD_BYTES)]);
    !matches!(*head, [0x7f, ..]) && (!head.contains(&0) || is_ptx(&head))
}

/// Whether a text has code from its first line, so that its name does not matter.
pub(crate) fn starts_as_code(text: &[u8]) -> bool {
    let head = &text[..text.len().min(HEAD_BYTES)];
    is_ptx(text)
        || is_sass(head)
        || assembly::is_bundled(head)
        || (assembly::may_start(head) && assembly::is_program(text))
}

pub(crate) fn searcher<'a>(marks: impl IntoIterator<Item = &'a [u8]>) -> AhoCorasick {
    // Only this kind of match is found with vector instructions.
    let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(marks);
    searcher.expect("a few short patterns are within every limit")
}

/// Where the first sign of GPU code is in a text.
pub(crate) fn first_text_mark(text: &[u8]) -> Option<usize> {
    static SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| searcher(TEXT_MARKS));
    SEARCHER.find(text).map(|found| found.start())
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
