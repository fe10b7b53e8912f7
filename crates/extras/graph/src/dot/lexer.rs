//! DOT's tokens.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memchr2_iter, memmem};

use crate::Value;

/// Text that is not DOT.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct SyntaxError {
    /// The line, from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub(super) enum Keyword {
    Strict,
    Graph,
    Digraph,
    Subgraph,
    Node,
    Edge,
}

#[derive(PartialEq, Eq)]
pub(super) enum Token<'text> {
    Keyword(Keyword),
    /// A name, a numeral, a quoted string or an HTML string.
    Id(Value<'text>),
    /// `->` or `--`.
    Link {
        is_directed: bool,
    },
    /// Any other character.
    Mark(u8),
    End,
}

pub(super) struct Lexer<'text> {
    text: &'text str,
    /// Where the last token starts.
    pub(super) start: usize,
    /// Where it ends.
    pub(super) end: usize,
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The length of the HTML string that `bytes` start with, brackets included.
pub(super) fn html_length(bytes: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let close = memchr2_iter(b'<', b'>', bytes).find(|&at| {
        depth += if bytes[at] == b'<' { 1 } else { -1_isize };
        depth == 0
    });
    close.map(|at| at + 1)
}

impl<'text> Lexer<'text> {
    pub(super) fn new(text: &'text str) -> Self {
        Self { text, start: 0, end: 0 }
    }

    /// An error at the last token.
    pub(super) fn error(&self, cause: impl Into<String>) -> SyntaxError {
        let before = &self.text.as_bytes()[..self.start];
        // The end of the text counts as its last line.
        let before = if self.start == self.text.len() { before.trim_ascii_end() } else { before };
        SyntaxError { line: memchr_iter(b'\n', before).count() + 1, cause: cause.into() }
    }

    /// The last token as a message shows it.
    pub(super) fn spelling(&self) -> String {
        match &self.text[self.start..self.end] {
            "" => "the end of the text".to_owned(),
            token => format!("`{}`", String::from_iter(token.chars().take(40))),
        }
    }

    pub(super) fn next(&mut self) -> Result<Token<'text>, SyntaxError> {
        self.skip_blanks()?;
        let rest = self.rest();
        let digits = |from: usize| {
            from + rest[from..].iter().take_while(|byte| byte.is_ascii_digit()).count()
        };
        Ok(match *rest {
            [] => Token::End,
            [b'"', ..] => Token::Id(self.concatenation()?.into()),
            [b'<', ..] => {
                let length = html_length(rest).ok_or_else(|| self.error("this `<` has no `>`"))?;
                Token::Id(Value { text: self.take(length)[1..length - 1].into(), is_html: true })
            }
            [b'-', b'>' | b'-', ..] => Token::Link { is_directed: self.take(2) == "->" },
            [b'0'..=b'9', ..] | [b'-' | b'.', b'0'..=b'9', ..] | [b'-', b'.', b'0'..=b'9', ..] => {
                let whole = digits(usize::from(rest[0] == b'-'));
                let length = if rest.get(whole) == Some(&b'.') { digits(whole + 1) } else { whole };
                Token::Id(self.take(length).into())
            }
            [byte, ..] if is_word_byte(byte) => {
                let word = self.take(rest.iter().take_while(|&&byte| is_word_byte(byte)).count());
                word.parse().map_or_else(|_| Token::Id(word.into()), Token::Keyword)
            }
            [byte, ..] => {
                self.end += 1;
                Token::Mark(byte)
            }
        })
    }

    fn rest(&self) -> &'text [u8] {
        &self.text.as_bytes()[self.end..]
    }

    fn take(&mut self, length: usize) -> &'text str {
        self.end += length;
        &self.text[self.end - length..self.end]
    }

    fn skip_blanks(&mut self) -> Result<(), SyntaxError> {
        loop {
            self.start = self.end;
            let rest = self.rest();
            self.end += match *rest {
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                // A byte order mark, which is in the middle if files were joined.
                [0xef, 0xbb, 0xbf, ..] => 3,
                [b'#', ..] | [b'/', b'/', ..] => memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', ..] => {
                    let length = memmem::find(&rest[2..], b"*/");
                    length.ok_or_else(|| self.error("this comment has no end"))? + 4
                }
                _ => return Ok(()),
            };
        }
    }

    /// Quoted strings joined by `+`.
    fn concatenation(&mut self) -> Result<Cow<'text, str>, SyntaxError> {
        let mut text = self.quoted()?;
        while let [b'+', after @ ..] = self.rest().trim_ascii_start()
            && let next @ [b'"', ..] = after.trim_ascii_start()
        {
            self.end = self.text.len() - next.len();
            text.to_mut().push_str(&self.quoted()?);
        }
        Ok(text)
    }

    /// Only `\"` and an escaped line end mean something here. Other escapes are the label's business.
    fn quoted(&mut self) -> Result<Cow<'text, str>, SyntaxError> {
        self.end += 1;
        let mut text = Cow::Borrowed("");
        loop {
            let length = memchr2(b'"', b'\\', self.rest())
                .ok_or_else(|| self.error("this string has no end"))?;
            text += self.take(length);
            let (length, meaning) = match self.rest() {
                [b'\\', b'"', ..] => (2, "\""),
                [b'\\', b'\\', ..] => (2, r"\\"),
                [b'\\', b'\n', ..] => (2, ""),
                [b'\\', ..] => (1, r"\"),
                _ => {
                    self.end += 1;
                    return Ok(text);
                }
            };
            self.end += length;
            text += meaning;
        }
    }
}
