//! Splits a file into statements and their comments.

use std::rc::Rc;
use std::sync::Arc;

use super::cursor::literal_length;
use crate::Place;

/// Why [`split`] fails.
pub const UNCLOSED_COMMENT: &str = "no `*/` closes this comment";

/// A statement without its comments. Its indentation stays, for YAML.
#[derive(Debug, Clone)]
pub struct Line {
    pub text: Rc<str>,
    pub place: Place,
    pub comment: Option<Arc<str>>,
}

/// The lines of a file, however they end, without a byte-order mark.
pub fn physical_lines(bytes: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    let mut rest = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    (1..=u32::MAX).map_while(move |number| {
        if rest.is_empty() {
            return None;
        }
        let (line, after) =
            rest.split_at(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
        rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
        Some((number, line))
    })
}

/// The statements that are not blank, or the place of a `/*` that is never closed.
pub fn split(bytes: &[u8], file: u32) -> Result<Rc<[Line]>, Place> {
    let mut lines = Vec::new();
    let mut statement = Statement::default();
    let mut graph_indent = None;
    for (line, text) in physical_lines(bytes) {
        if statement.open_comment.is_none() && is_graph(text, &mut graph_indent) {
            continue;
        }
        statement.add(text, Place { file, line });
        if statement.open_comment.is_none() {
            lines.extend(statement.finish());
        }
    }
    statement.open_comment.map_or(Ok(lines.into()), Err)
}

/// Whether the line is under one of rocRoller's graph keys, which are most of its files.
fn is_graph(line: &[u8], key_indent: &mut Option<usize>) -> bool {
    let text = line.trim_ascii_start();
    let indent = line.len() - text.len();
    if key_indent.is_some_and(|key| text.is_empty() || indent > key) {
        return true;
    }
    let is_key = text.starts_with(b".kernel_graph:") || text.starts_with(b".kernel_graph_dot:");
    *key_indent = (is_key && indent > 0).then_some(indent);
    key_indent.is_some()
}

#[derive(Default)]
struct Statement {
    code: Vec<u8>,
    comment: Vec<u8>,
    place: Option<Place>,
    open_comment: Option<Place>,
}

impl Statement {
    fn add(&mut self, mut text: &[u8], place: Place) {
        if self.open_comment.is_none() && text.trim_ascii_start().starts_with(b"#") {
            return;
        }
        while !text.is_empty() {
            if self.open_comment.is_some() {
                let Some(end) = memchr::memmem::find(text, b"*/") else {
                    return self.add_comment(text);
                };
                self.add_comment(&text[..end]);
                self.open_comment = None;
                text = &text[end + 2..];
            }
            let (code, rest) = text.split_at(comment_start(text));
            if !code.trim_ascii().is_empty() {
                self.place.get_or_insert(place);
            }
            self.code.extend(code);
            match rest {
                [b'/', b'*', after @ ..] => {
                    self.code.push(b' ');
                    self.open_comment = Some(place);
                    text = after;
                }
                [b'/', b'/', comment @ ..] | [b';', comment @ ..] => {
                    return self.add_comment(comment);
                }
                _ => return,
            }
        }
    }

    /// Keeps only comments that follow code.
    fn add_comment(&mut self, text: &[u8]) {
        if self.place.is_some() {
            self.comment.push(b' ');
            self.comment.extend(text.trim_ascii());
        }
    }

    fn finish(&mut self) -> Option<Line> {
        let comment = self.comment.trim_ascii();
        let line = self.place.take().map(|place| Line {
            text: String::from_utf8_lossy(self.code.trim_ascii_end()).into(),
            place,
            comment: (!comment.is_empty()).then(|| String::from_utf8_lossy(comment).into()),
        });
        self.code.clear();
        self.comment.clear();
        line
    }
}

fn comment_start(text: &[u8]) -> usize {
    let mut at = 0;
    while at < text.len() {
        match text[at] {
            b';' => return at,
            b'/' if matches!(text.get(at + 1), Some(b'/' | b'*')) => return at,
            b'"' => at += literal_length(&text[at..]).unwrap_or(text.len()),
            b'\'' => at += literal_length(&text[at..]).unwrap_or(1),
            _ => at += 1,
        }
    }
    text.len()
}
