//! Takes off a text what a terminal, a CI system, Markdown or RGA put around the code in it.
//!
//! Every line keeps its number, so that errors and listings name the user's lines.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

use crate::{Bytes, assembly, code_text};

/// What logs put before every line: the times of GitHub, GitLab, Azure and Jenkins; the steps of
/// Docker; a service, a rank or a test's number; a quotation's mark.
const PREFIX: &str = r"(?x) ^(?:
      (?:[^\t]+\t[^\t]+\t)? (?:\xef\xbb\xbf)? \[? \d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d (?:[.,]\d+)?
        (?:Z|[+-]\d\d:?\d\d)? \]? (?:\ \d\d[OE][+\ ] | \ )?
    | \[? \d\d:\d\d:\d\d (?:[.,]\d+)? \]? :? \ ?
    | \#\d+\ \d+\.\d+\ ?
    | [\w.-]+\ +\|\ ?
    | \[[\w\ ./:=-]+\] :? \ ?
    | \d+[:>]\ ?
    | >\ ?
    )+";

/// Prompts are looked for so far from a text's start and its end.
const PROMPT_REACH: usize = 4096;

/// The lines with which RGA describes a shader.
const RGA_HEADINGS: [&str; 5] = ["asic(", "type(", "sgpr_count(", "vgpr_count(", "wave_size("];

/// The text, which is UTF-8, as the tool printed it. It is copied only if something must go.
pub(crate) fn clean(text: Bytes) -> Bytes {
    type Step = fn(&[u8]) -> Option<Vec<u8>>;
    let steps: [Step; 5] =
        [without_colours, without_prefixes, without_fences, without_prompts, without_rga_headings];
    steps.into_iter().fold(text, |text, step| step(&text).map_or(text.clone(), Bytes::from))
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// Applies `edit` to each line, without its ending.
fn edited<'a>(text: &'a [u8], mut edit: impl FnMut(&'a [u8]) -> Cow<'a, [u8]>) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    for line in lines(text) {
        let (content, ending) = line.split_at(line.len() - usize::from(line.ends_with(b"\n")));
        result.extend_from_slice(&edit(content));
        result.extend_from_slice(ending);
    }
    result
}

fn without_colours(text: &[u8]) -> Option<Vec<u8>> {
    // Only what changes how text looks. Any other escape may have overwritten some of it.
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\x1b(?:\[[0-9;:]*[mK]|\[\?[0-9;]*[hl]|\(B|\][^\x07\x1b\n]*(?:\x07|\x1b\\))";
        RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
    });
    memchr::memchr(0x1b, text).map(|_| PATTERN.replace_all(text, &b""[..]).into_owned())
}

fn without_prefixes(text: &[u8]) -> Option<Vec<u8>> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        RegexBuilder::new(PREFIX).unicode(false).build().expect("the pattern is valid")
    });
    let mark = code_text::first_text_mark(text)?;
    let start = memchr::memrchr(b'\n', &text[..mark]).map_or(0, |end| end + 1);
    // One such line could be a label. The usual text is told without compiling the pattern.
    let neighbour = lines(&text[start..]).nth(1).or_else(|| lines(&text[..start]).last())?;
    let is_prefixed = !text[start..mark].trim_ascii().is_empty()
        && PATTERN.is_match(&text[start..mark])
        && PATTERN.is_match(neighbour);
    is_prefixed
        .then(|| edited(text, |line| line[PATTERN.find(line).map_or(0, |it| it.end())..].into()))
}

/// Of the parts between fences, only those with code stay.
fn without_fences(text: &[u8]) -> Option<Vec<u8>> {
    let is_fence =
        |line: &[u8]| [b"```", b"~~~"].iter().any(|it| line.trim_ascii_start().starts_with(*it));
    memmem::find(text, b"```").or_else(|| memmem::find(text, b"~~~"))?;
    let (mut parts, mut start, mut end) = (Vec::new(), 0, 0);
    for line in lines(text) {
        if is_fence(line) {
            parts.push(&text[start..end]);
            start = end + line.len();
        }
        end += line.len();
    }
    // A compiler underlines with tildes, and a comment may quote anything.
    if parts.is_empty() || code_text::is_ptx(text) || assembly::is_program(parts[0]) {
        return None;
    }
    parts.push(&text[start..]);
    let has_code = |part: &&[u8]| {
        code_text::holds_sass(part)
            || assembly::is_fragment(part)
            || code_text::ptx_starts(part).next().is_some()
    };
    let mut kept = parts.iter().map(has_code);
    let mut keeps = kept.next() == Some(true);
    Some(edited(text, |line| {
        if is_fence(line) {
            keeps = kept.next() == Some(true);
        }
        if keeps && !is_fence(line) { line.into() } else { Cow::default() }
    }))
}

/// Such as `$ ls`, `(env) me@host:~/src$ ls`, `PS C:\> ls`, or what `set -x` and CI systems echo.
fn is_prompt(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line);
    let line = line.trim_end();
    let line = line.strip_prefix('(').and_then(|it| it.split_once(") ")).map_or(line, |it| it.1);
    let (first, _) = line.split_once(' ').unwrap_or((line, ""));
    let names_host = first.split_once('@').is_some_and(|(user, _)| {
        let user = user.trim_start_matches('[');
        !user.is_empty()
            && user.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.".contains(&it))
    });
    matches!(first, "$" | "%" | "+" | "❯" | "➜")
        || first.starts_with("##[")
        || (first == "PS" && line.contains('>'))
        || (names_host && line.contains(['$', '#', '%']))
}

fn without_prompts(text: &[u8]) -> Option<Vec<u8>> {
    let head = &text[..text.len().min(PROMPT_REACH)];
    let tail = &text[text.len().saturating_sub(PROMPT_REACH)..];
    (lines(head).any(is_prompt) || lines(tail).skip(1).any(is_prompt))
        .then(|| edited(text, |line| if is_prompt(line) { Cow::default() } else { line.into() }))
}

/// RGA prints each instruction as `llvm-objdump` does, so its headings become that tool's.
fn without_rga_headings(text: &[u8]) -> Option<Vec<u8>> {
    let is_heading = |line: &[u8]| RGA_HEADINGS.iter().any(|it| line.starts_with(it.as_bytes()));
    memmem::find(text, b"asic(")?;
    lines(text).find(|line| line.trim_ascii_start().starts_with(b"asic("))?;
    let has_words = memmem::find(text, b"// 000000").is_some();
    let mut is_inside = false;
    Some(edited(text, |line| {
        let plain = line.trim_ascii();
        let name = plain.strip_prefix(b"shader ").inspect(|_| is_inside = true);
        is_inside &= plain != b"end";
        match name.or_else(|| plain.strip_suffix(b":")) {
            _ if !is_inside || is_heading(plain) => Cow::default(),
            Some(name) if has_words => [b"<", name, b">:"].concat().into(),
            Some(name) => [name, b":"].concat().into(),
            None => line.into(),
        }
    }))
}

#[cfg(test)]
mod tests {
    const CODE: &str = "k:\n\tv_mov_b32 v0, 1\n\ts_endpgm\n";

    fn cleaned(text: &str) -> String {
        String::from_utf8(super::clean(text.as_bytes().to_vec().into()).to_vec()).unwrap()
    }

    #[test]
    fn the_prefixes_of_logs_go() {
        for prefix in [
            "2026-03-01T10:11:12.1234567Z ",
            "build\tRun tests\t2026-03-01T10:11:12.1234567Z ",
            "2026-03-01T10:11:12.123456Z 01O ",
            "[2026-03-01T10:11:12.123Z] ",
            "10:11:12 ",
            "#12 3.456 ",
            "builder-1  | ",
            "[rank0]: ",
            "2026-03-01T10:11:12Z 7: ",
            "> ",
        ] {
            let log = String::from_iter(CODE.lines().map(|line| format!("{prefix}{line}\n")));
            assert_eq!(cleaned(&log), CODE, "{prefix:?}");
        }
    }

    #[test]
    fn what_surrounds_code_leaves_blank_lines() {
        for (before, after) in [
            ("$ cat k.s\n", "$\n"),
            ("(env) me@box:~/src$ cat k.s\n", "[me@box src]$ \n"),
            ("It fails:\n```asm\n", "```\nWhy?\n```c\nint x;\n```\n"),
        ] {
            let blank = |text: &str| "\n".repeat(text.lines().count());
            assert_eq!(
                cleaned(&[before, CODE, after].concat()),
                blank(before) + CODE + &blank(after)
            );
        }
        assert_eq!(cleaned(&CODE.replace("v_mov", "\x1b[01;31m\x1b[Kv_mov\x1b[m\x1b[K")), CODE);
        let shader = CODE.replace("k:", "shader k\n  asic(GFX10)") + "end\nNumVgprs = 1\n";
        assert_eq!(cleaned(&shader), CODE.replace("k:", "k:\n") + "\n\n");
    }

    #[test]
    fn code_that_looks_like_those_stays() {
        for code in [
            "1: s_endpgm\ns_branch 1b\n",
            "$L0:\n@%p1 bra $L0; // a@b $\n",
            "# 1 \"k.s\"\ns_endpgm\n",
        ] {
            assert_eq!(cleaned(code), code);
        }
    }
}
