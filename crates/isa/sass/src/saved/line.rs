//! The kinds of line in the output of `cuobjdump -sass` and `nvdisasm`.

use crate::Error;

/// Text copied from a web page has these for spaces.
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// One line, without the white space around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Line<'text> {
    /// `/*0010*/ TEXT ; /* 0xLOW */`, with all that follows the address.
    Instruction { offset: u32, rest: &'text [u8] },
    /// `/* 0xHIGH */` on a line of its own.
    Bits(u64),
    /// `code for sm_90`
    CodeFor(&'text [u8]),
    /// `Function : NAME`
    Function(&'text [u8]),
    /// `..........`, which closes a function in `cuobjdump`.
    End,
    /// `.NAME ARGUMENTS`
    Directive { name: &'text [u8], arguments: &'text [u8] },
    /// `NAME:`
    Label(&'text [u8]),
    /// `//## File "NAME", line 3`, with all that follows `File`.
    Source(&'text [u8]),
    /// An instruction after some other text, such as a log's prefix of a form that is not known.
    Garbled,
    /// A comment, a heading, or whatever else was saved with the listing.
    Other,
}

/// Each line with its offset in `text`. A line ends at LF, CRLF or a lone CR.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, Line<'_>)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let len = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = (start, classify(trim(&rest[..len])));
        start += len + if rest[len..].starts_with(b"\r\n") { 2 } else { 1 };
        Some(line)
    })
}

/// An error in the line at an offset.
pub(super) fn error_at(text: &[u8], offset: usize, problem: &str) -> Error {
    let line = lines(text).take_while(|&(start, _)| start <= offset).count();
    Error::Text { line, problem: problem.to_owned() }
}

fn trim(mut text: &[u8]) -> &[u8] {
    loop {
        text = text.trim_ascii();
        match text.strip_prefix(NO_BREAK_SPACE).or_else(|| text.strip_suffix(NO_BREAK_SPACE)) {
            Some(shorter) => text = shorter,
            None => return text,
        }
    }
}

/// The value of a comment `/* 0x0123456789abcdef */` at the start of `text`.
pub(super) fn bits(text: &[u8]) -> Option<u64> {
    let (digits, rest) =
        trim(text.strip_prefix(b"/*")?).strip_prefix(b"0x")?.split_at_checked(16)?;
    trim(rest)
        .starts_with(b"*/")
        .then(|| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok())?
}

fn classify(line: &[u8]) -> Line<'_> {
    if line.starts_with(b"/*") {
        return bits(line).map(Line::Bits).or_else(|| instruction(line)).unwrap_or(Line::Other);
    }
    if let Some(place) = line.strip_prefix(b"//## File") {
        return Line::Source(trim(place));
    }
    // `nvdisasm -plr` draws live ranges in a comment after every line.
    let line = trim(memchr::memmem::find(line, b"//").map_or(line, |comment| &line[..comment]));
    let is_space =
        |&at: &usize| line[at].is_ascii_whitespace() || line[at..].starts_with(NO_BREAK_SPACE);
    let first_len = (0..line.len()).find(is_space).unwrap_or(line.len());
    let (first, rest) = (&line[..first_len], trim(&line[first_len..]));
    match first {
        b"code" => rest.strip_prefix(b"for").map_or(Line::Other, |arch| Line::CodeFor(trim(arch))),
        b"Function" => {
            rest.strip_prefix(b":").map_or(Line::Other, |name| Line::Function(trim(name)))
        }
        [b'.', b'.', ..] => Line::End,
        [name @ .., b':'] if rest.is_empty() => Line::Label(name),
        [b'.', name @ ..] => Line::Directive { name, arguments: rest },
        _ if has_instruction(line) => Line::Garbled,
        _ => Line::Other,
    }
}

fn has_instruction(line: &[u8]) -> bool {
    line.contains(&b';')
        && memchr::memmem::find_iter(line, b"/*").any(|at| instruction(&line[at..]).is_some())
}

fn instruction(line: &[u8]) -> Option<Line<'_>> {
    let digits = line[2..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    let offset = u32::from_str_radix(str::from_utf8(&line[2..2 + digits]).ok()?, 16).ok()?;
    let rest = trim(line[2 + digits..].strip_prefix(b"*/")?);
    // `nvdisasm` also gives data an address, as in `/*0040*/ .word 0x0`.
    let is_data = rest.starts_with(b".") && !rest.starts_with(b".unknown");
    (digits >= 4 && !is_data).then_some(Line::Instruction { offset, rest })
}
