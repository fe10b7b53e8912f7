//! Just enough of a YAML tree to pick values out of metadata and to write one of them again.

use std::borrow::Cow;
use std::fmt::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

/// Metadata that cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is none.
    #[error("no metadata: it should be between a line `---` and a line `...`")]
    NoMetadata,
    /// It is malformed at this line of the file, from 1, for this reason.
    #[error("line {0}: {1}")]
    Malformed(usize, String),
}

/// Bounds the recursion of writing and of dropping a tree.
const MAX_DEPTH: usize = 500;

/// Bounds how many bytes aliases may add, as each can double a document.
const MAX_ALIASED_BYTES: usize = 64 << 20;

pub(super) struct Node<'text> {
    pub(super) line: usize,
    tag: Option<Cow<'text, Tag>>,
    content: Content<'text>,
    /// How many levels and about how many bytes it has when it is written.
    height: usize,
    bytes: usize,
}

enum Content<'text> {
    Scalar(Cow<'text, str>, ScalarStyle),
    Sequence(Vec<Rc<Node<'text>>>),
    /// Keys and values in turn.
    Mapping(Vec<Rc<Node<'text>>>),
}

/// Reads the first document of a text that has `lines_before` it in its file.
pub(super) fn parse(text: &str, lines_before: usize) -> Result<Rc<Node<'_>>, Error> {
    let malformed = |line: usize, cause: &str| Error::Malformed(line, format!("bad YAML: {cause}"));
    let mut open: Vec<(usize, Node<'_>)> = Vec::new();
    let mut anchors = FxHashMap::<usize, Rc<Node<'_>>>::default();
    let (mut root, mut aliased_bytes) = (None, 0);
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|error| malformed(lines_before + error.marker().line(), error.info()))?;
        let line = lines_before + span.start.line();
        let new = |tag, content, bytes| Node { line, tag, content, height: 0, bytes };
        let (anchor, node) = match event {
            Event::SequenceStart(anchor, tag) => {
                open.push((anchor, new(tag, Content::Sequence(Vec::new()), 1)));
                continue;
            }
            Event::MappingStart(anchor, tag) => {
                open.push((anchor, new(tag, Content::Mapping(Vec::new()), 1)));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (anchor, node) =
                    open.pop().ok_or_else(|| malformed(line, "an end with no start"))?;
                (anchor, Rc::new(node))
            }
            Event::Scalar(text, style, anchor, tag) => {
                let bytes = text.len() + 1;
                (anchor, Rc::new(new(tag, Content::Scalar(text, style), bytes)))
            }
            Event::Alias(anchor) => {
                let node = anchors
                    .get(&anchor)
                    .ok_or_else(|| malformed(line, "an alias is inside its own anchor"))?;
                aliased_bytes += node.bytes + node.bytes * open.len();
                (0, Rc::clone(node))
            }
            _ => continue,
        };
        if node.height + open.len() > MAX_DEPTH || aliased_bytes > MAX_ALIASED_BYTES {
            return Err(malformed(line, "it is nested too deeply, or its aliases repeat too much"));
        }
        if anchor != 0 {
            anchors.insert(anchor, Rc::clone(&node));
        }
        match open.last_mut() {
            Some((_, parent)) => parent.push(node),
            None => drop(root.get_or_insert(node)),
        }
    }
    root.ok_or_else(|| malformed(lines_before + 1, "it is empty"))
}

impl<'text> Node<'text> {
    fn push(&mut self, child: Rc<Self>) {
        self.height = self.height.max(child.height + 1);
        self.bytes += child.bytes;
        if let Content::Sequence(children) | Content::Mapping(children) = &mut self.content {
            children.push(child);
        }
    }

    /// A mapping's value for `key`, unless that is null.
    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        let Content::Mapping(children) = &self.content else { return None };
        let [_, value] =
            children.as_chunks().0.iter().rfind(|[name, _]| name.text() == Some(key))?;
        let is_null = matches!(&value.content, Content::Scalar(text, ScalarStyle::Plain)
            if matches!(text.as_ref(), "" | "~" | "null" | "Null" | "NULL"));
        (!is_null).then_some(value)
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Content::Scalar(text, _) = &self.content { Some(text) } else { None }
    }

    pub(super) fn items(&self) -> &[Rc<Self>] {
        if let Content::Sequence(items) = &self.content { items } else { &[] }
    }

    /// The node as a document in block style. A scalar stays plain or quoted, and so keeps its type.
    pub(super) fn to_yaml(&self) -> String {
        let mut out = String::new();
        self.write(&mut out, 0, true);
        out.split_off(usize::from(out.starts_with(' '))) + "\n"
    }

    /// `may_share_line` says whether a collection can start on the current line, as it can after a dash.
    fn write(&self, out: &mut String, indent: usize, may_share_line: bool) {
        if let Some(tag) = &self.tag {
            let _ = write!(out, " !<{}{}>", tag.handle, tag.suffix);
        }
        let start_entry = |out: &mut String, index: usize| {
            if index == 0 && may_share_line && self.tag.is_none() {
                out.push(' ');
            } else {
                out.push('\n');
                out.extend(std::iter::repeat_n(' ', indent));
            }
        };
        match &self.content {
            Content::Scalar(text, style) => {
                out.push(' ');
                write_scalar(out, text, *style);
            }
            Content::Sequence(items) if items.is_empty() => out.push_str(" []"),
            Content::Mapping(children) if children.is_empty() => out.push_str(" {}"),
            Content::Sequence(items) => {
                for (index, item) in items.iter().enumerate() {
                    start_entry(out, index);
                    out.push('-');
                    item.write(out, indent + 2, true);
                }
            }
            Content::Mapping(children) => {
                for (index, [key, value]) in children.as_chunks().0.iter().enumerate() {
                    start_entry(out, index);
                    match (&key.content, &key.tag) {
                        (Content::Scalar(text, style), None) => write_scalar(out, text, *style),
                        _ => {
                            out.push('?');
                            key.write(out, indent + 2, true);
                            start_entry(out, 1);
                        }
                    }
                    out.push(':');
                    value.write(out, indent + 2, false);
                }
            }
        }
    }
}

fn write_scalar(out: &mut String, text: &str, style: ScalarStyle) {
    if style == ScalarStyle::Plain && !text.contains('\n') {
        return out.push_str(if text.is_empty() { "null" } else { text });
    }
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str(r"\n"),
            _ if character.is_control()
                || matches!(character, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}') =>
            {
                let _ = write!(out, "\\u{:04x}", u32::from(character));
            }
            _ => out.push(character),
        }
    }
    out.push('"');
}
