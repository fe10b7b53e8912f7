//! Lines and tables, which can be written as text or as Markdown.

use std::iter::once;

use isascope_results::name;
use isascope_results::size::spell;
use isascope_size::{Dimension, Label, Node};

use crate::markdown;
use crate::paint::{Layout, Tone};
use crate::table::{Align, Table};

/// Marks a figure that is a share of a compressed stream.
const SHARE: char = '~';
const SHARE_NOTE: &str =
    "~ marks a share of compressed bytes, in proportion to unpacked size. It is not a measurement.";

/// A part of a line.
pub(super) enum Span {
    /// Our own words.
    Words(String),
    /// Text from the input.
    Name(String),
}

pub(super) struct Row {
    pub(super) cells: Vec<String>,
    pub(super) depth: usize,
    pub(super) name: String,
    /// That without a kernel's signature, for where room is short.
    pub(super) short_name: String,
}

/// Columns of figures, and a last one of names.
pub(super) struct Sheet {
    pub(super) headings: Vec<&'static str>,
    pub(super) name_heading: String,
    pub(super) rows: Vec<Row>,
}

enum Block {
    Line(Vec<Span>),
    Sheet(Sheet),
}

/// A title, and what stands under it.
pub(super) struct Page {
    title: Vec<Span>,
    blocks: Vec<Block>,
}

pub(super) fn marked(figure: String, is_share: bool) -> String {
    if is_share { format!("{SHARE}{figure}") } else { figure }
}

/// `ns::gemm<float, 4>/VARIANT` of `void ns::gemm<float, 4>(float*)/VARIANT`.
pub(super) fn short_kernel_name(label: &str) -> String {
    let variant = label.rfind(")/").map_or("", |at| &label[at + 1..]);
    format!("{}{variant}", name::without_signature(label))
}

impl Sheet {
    /// A row for each node, with its children under it.
    pub(super) fn of_tree<Value>(
        nodes: &[Node<'_, Value>],
        by: &[Dimension],
        headings: Vec<&'static str>,
        cells: impl Fn(&Value) -> Vec<String>,
    ) -> Self {
        let mut rows = Vec::new();
        let mut pending = Vec::from_iter(nodes.iter().rev().map(|node| (node, 0)));
        while let Some((node, depth)) = pending.pop() {
            let name = spell(node.label).into_owned();
            let short_name = match (node.label, by[depth]) {
                (Label::Name(label), Dimension::Kernel) => short_kernel_name(label),
                _ => name.clone(),
            };
            rows.push(Row { cells: cells(&node.value), depth, name, short_name });
            // An only child of the same name says nothing new.
            let (mut children, mut depth) = (&node.children, depth + 1);
            while let [only] = children.as_slice()
                && only.label == node.label
            {
                (children, depth) = (&only.children, depth + 1);
            }
            pending.extend(children.iter().rev().map(|child| (child, depth)));
        }
        let names = Vec::from_iter(by.iter().map(|dimension| dimension.name().to_uppercase()));
        Self { headings, name_heading: names.join(" > "), rows }
    }

    fn write_text(&self, out: &mut Vec<u8>, layout: Layout) {
        let mut table = Table::default();
        for (index, heading) in self.headings.iter().enumerate() {
            table.plain(
                heading,
                Align::Right,
                self.rows.iter().map(|row| row.cells[index].clone()),
            );
        }
        let names = Vec::from_iter(self.rows.iter().map(|row| {
            let name = if layout.width.is_some() { &row.short_name } else { &row.name };
            "  ".repeat(row.depth) + name
        }));
        let names = names.iter().map(String::as_str);
        table.write_under(out, layout.paint, layout.width, &self.name_heading, names);
    }

    fn write_markdown(&self, out: &mut Vec<u8>) {
        let figures = Vec::from_iter(self.headings.iter().map(|heading| format!("{heading}:")));
        let headings = once(&self.name_heading).chain(&figures).map(String::as_str);
        let rows = self.rows.iter().map(|Row { cells, depth, short_name, .. }| {
            let name = "&emsp;".repeat(*depth) + &markdown::name(short_name);
            once(name).chain(cells.iter().map(|cell| without_strikes(cell))).collect()
        });
        markdown::write_table(out, &Vec::from_iter(headings), rows);
    }
}

impl Page {
    pub(super) fn new(title: Vec<Span>) -> Self {
        Self { title, blocks: Vec::new() }
    }

    pub(super) fn line(&mut self, spans: Vec<Span>) {
        self.blocks.push(Block::Line(spans));
    }

    pub(super) fn words(&mut self, words: String) {
        self.line(vec![Span::Words(words)]);
    }

    /// Adds a table, unless it is empty.
    pub(super) fn sheet(&mut self, sheet: Sheet) {
        if !sheet.rows.is_empty() {
            self.blocks.push(Block::Sheet(sheet));
        }
    }

    fn has_share(&self) -> bool {
        self.blocks.iter().any(|block| match block {
            Block::Line(spans) => {
                spans.iter().any(|span| matches!(span, Span::Words(text) if text.contains(SHARE)))
            }
            Block::Sheet(sheet) => {
                sheet.rows.iter().flat_map(|row| &row.cells).any(|cell| cell.contains(SHARE))
            }
        })
    }

    pub(super) fn write_text(&self, out: &mut Vec<u8>, layout: Layout) {
        let joined = |spans: &[Span]| {
            String::from_iter(spans.iter().map(|(Span::Words(text) | Span::Name(text))| &**text))
        };
        layout.paint.line(out, Tone::Strong, &joined(&self.title));
        for block in &self.blocks {
            match block {
                Block::Line(spans) => {
                    layout.paint.line(out, Tone::Plain, &format!("  {}", joined(spans)));
                }
                Block::Sheet(sheet) => {
                    out.push(b'\n');
                    sheet.write_text(out, layout);
                }
            }
        }
        if self.has_share() {
            out.push(b'\n');
            layout.paint.line(out, Tone::Faint, SHARE_NOTE);
        }
    }

    pub(super) fn write_markdown(&self, out: &mut Vec<u8>) {
        let joined = |spans: &[Span]| {
            String::from_iter(spans.iter().map(|span| match span {
                Span::Words(words) => without_strikes(words),
                Span::Name(name) => markdown::code(name),
            }))
        };
        out.extend(format!("### {}\n\n", joined(&self.title)).bytes());
        for run in self.blocks.chunk_by(|a, b| matches!((a, b), (Block::Line(_), Block::Line(_)))) {
            for block in run {
                match block {
                    Block::Line(spans) => out.extend(format!("- {}\n", joined(spans)).bytes()),
                    Block::Sheet(sheet) => sheet.write_markdown(out),
                }
            }
            out.push(b'\n');
        }
        if self.has_share() {
            out.extend(format!("{}\n", without_strikes(SHARE_NOTE)).bytes());
        }
    }
}

/// Text between two tildes would be struck through.
fn without_strikes(words: &str) -> String {
    words.replace(SHARE, r"\~")
}
