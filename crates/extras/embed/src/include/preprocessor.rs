//! `#include` as in C, CUDA, HIP and OpenCL, and `.include` as in assembly.

use std::path::{Path, PathBuf};

use super::{Directive, IfMissing, Include, Kind, OPTIONAL_MARKER, Syntax};
use super::{delimited_name, lines, skip_blanks};

/// Finds includes as a compiler does, but evaluates no macro or condition.
///
/// A name in quotes is looked for beside the including file and then in the folders. One in angle
/// brackets is looked for in the folders, and is otherwise left for the compiler.
pub struct Preprocessor {
    /// The folders that `-I` would give a compiler.
    pub folders: Vec<PathBuf>,
}

impl Syntax for Preprocessor {
    fn scan(&self, text: &[u8]) -> Vec<Directive> {
        if self.included_part(text).is_none() {
            return Vec::new();
        }
        let mut is_optional = false;
        let directives = lines::spans(text).filter_map(|span| {
            let line = skip_blanks(&text[span.clone()]);
            let kind = directive(line, is_optional);
            is_optional = line.starts_with(OPTIONAL_MARKER.as_bytes());
            Some(Directive { span, kind: kind? })
        });
        directives.collect()
    }

    fn candidates(&self, include: &Include, includer: &Path, _: &Path) -> Vec<PathBuf> {
        let beside = includer.parent().filter(|_| !include.angled || include.name.is_absolute());
        let folders = beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        folders.map(|folder| folder.join(&include.name)).collect()
    }

    /// The directive's own LF stands in for the file's last.
    fn included_part<'a>(&self, file: &'a [u8]) -> Option<&'a [u8]> {
        memchr::memchr(0, file).is_none().then(|| file.strip_suffix(b"\n").unwrap_or(file))
    }
}

fn directive(line: &[u8], is_optional: bool) -> Option<Kind> {
    let (is_assembly, (word, rest)) = match line {
        [b'#', rest @ ..] => (false, first_word(skip_blanks(rest))),
        [b'.', rest @ ..] => (true, first_word(rest)),
        _ => return None,
    };
    let is_include =
        if is_assembly { word.eq_ignore_ascii_case(b"include") } else { word == b"include" };
    match (word, rest) {
        (_, [b'"', ..]) if is_include => {
            Some(delimited_name(rest, if is_optional { IfMissing::Drop } else { IfMissing::Fail }))
        }
        _ if is_assembly => None,
        (b"include", [b'<', ..]) => Some(delimited_name(rest, IfMissing::Keep)),
        (b"pragma", _) if first_word(rest).0 == b"once" => Some(Kind::Once),
        (b"if" | b"ifdef" | b"ifndef", _) => Some(Kind::If),
        (b"endif", _) => Some(Kind::EndIf),
        _ => None,
    }
}

/// An identifier, and what follows it from the next token on.
fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let len = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    let rest = skip_blanks(&text[len..]);
    let continued = rest.strip_prefix(b"\\").filter(|after| matches!(after, [b'\r' | b'\n', ..]));
    (&text[..len], continued.map_or(rest, skip_blanks))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"#include "a"
  #  include<b> // "not"
/* #include "not"
#include "not" */ #include "c"
// continued \
#include "not"
char *s = "/*", c = '"'; int n = 1'000; /*
#include "not" */
auto r = R"x(
#include "not" )"
)x";
#include \
  "d"
#include_next "not"
#include MACRO
; see macros/*.inc
	.INCLUDE "e"
/* */
"#;

    fn scan(text: &[u8]) -> Vec<Directive> {
        Preprocessor { folders: Vec::new() }.scan(text)
    }

    #[test]
    fn only_directives_that_a_compiler_would_see_are_found() {
        for text in [SOURCE.to_owned(), SOURCE.replace('\n', "\r\n")] {
            let names = scan(text.as_bytes()).into_iter().map(|directive| match directive.kind {
                Kind::Include(include) => include.name.display().to_string(),
                other => panic!("{other:?}"),
            });
            assert_eq!(Vec::from_iter(names), ["a", "b", "c", "d", "e"]);
        }
    }

    #[test]
    fn damaged_text_gives_whole_lines_in_order() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let mut text = SOURCE.as_bytes()[..random.usize(1..SOURCE.len())].to_vec();
            for _ in 0..6 {
                let at = random.usize(..text.len());
                text[at] = *random.choice(b"\n\r\\\"'/*R()<>#;\xff").unwrap();
            }
            let mut next_line = 0;
            for Directive { span, .. } in scan(&text) {
                assert!(span.start >= next_line && span.end <= text.len());
                assert!(span.start == 0 || text[span.start - 1] == b'\n');
                assert!(text.get(span.end).is_none_or(|&byte| byte == b'\n'));
                next_line = span.end + 1;
            }
        }
    }
}
