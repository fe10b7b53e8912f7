//! Includes as `addkernels` finds them: by each line's first word, with no preprocessing.

use std::path::{Path, PathBuf};

use isascope_embed::include::{
    BYTE_ORDER_MARK, Directive, IfMissing, Include, Kind, OPTIONAL_MARKER, Syntax, delimited_name,
    skip_blanks,
};
use memchr::{memchr, memchr_iter};

const NO_DIRECTIVE: Kind = Kind::Malformed("an include directive must follow the optional marker");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Language {
    Assembly,
    C,
    /// Has no directive, so that only the optional markers go.
    Plain,
}

impl Language {
    /// `None` for a source that is embedded untouched.
    pub(super) fn of(source: &Path, inlines: bool) -> Option<Self> {
        match source.extension()?.to_str()? {
            "s" if inlines => Some(Self::Assembly),
            "cl" | "hpp" if inlines => Some(Self::C),
            "s" | "cl" | "hpp" | "cpp" => Some(Self::Plain),
            _ => None,
        }
    }

    fn include(self, line: &[u8], if_missing: IfMissing) -> Option<Kind> {
        let rest = match self {
            Self::Assembly => after_word(line, ".include")?,
            Self::C => after_word(line, "#include")?,
            Self::Plain => return None,
        };
        let name = match skip_blanks(rest) {
            name @ [b'"' | b'<', ..] => Some(name),
            _ => memchr(b'"', rest).or_else(|| memchr(b'<', rest)).map(|at| &rest[at..]),
        };
        Some(match name {
            None => Kind::Malformed("the include directive names no file"),
            Some([b'<', ..]) if self == Self::Assembly => {
                Kind::Malformed(".include takes a name in quotes, not in angle brackets")
            }
            Some(name) => delimited_name(name, if_missing),
        })
    }
}

impl Syntax for Language {
    fn scan(&self, text: &[u8]) -> Vec<Directive> {
        let mut directives = Vec::new();
        let (mut start, mut follows_marker) = (0, false);
        for end in memchr_iter(b'\n', text).chain([text.len()]) {
            let mut line = &text[start..end];
            if start == 0 {
                line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
            }
            line = &line[line.iter().take_while(|&&byte| is_space(byte)).count()..];
            let is_marker = after_word(line, OPTIONAL_MARKER).is_some();
            let awaits_directive = is_marker && *self != Self::Plain;
            let kind = if follows_marker {
                self.include(line, IfMissing::Drop).or(Some(NO_DIRECTIVE))
            } else if awaits_directive && end == text.len() {
                Some(NO_DIRECTIVE)
            } else if is_marker {
                Some(Kind::Dropped)
            } else {
                self.include(line, IfMissing::Fail)
            };
            directives.extend(kind.map(|kind| Directive { span: start..end, kind }));
            (start, follows_marker) = (end + 1, awaits_directive);
        }
        directives
    }

    /// At every depth, names are relative to the top source.
    fn candidates(&self, include: &Include, _: &Path, source: &Path) -> Vec<PathBuf> {
        vec![source.parent().unwrap_or(source).join(&include.name)]
    }
}

/// The rest of a line whose first word is this one, in any case.
fn after_word<'a>(line: &'a [u8], word: &str) -> Option<&'a [u8]> {
    let (start, rest) = line.split_at_checked(word.len())?;
    let is_word = start[0] == word.as_bytes()[0] && start.eq_ignore_ascii_case(word.as_bytes());
    (is_word && rest.first().is_none_or(|&byte| is_space(byte))).then_some(rest)
}

/// C's `isspace`, which unlike Rust's has the vertical tab.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
