//! Lines and tables, which can be written as text or as Markdown.

use std::iter::once;

use isascope_results::name;
use isascope_results::size::spell;
use isascope_size::{Dimension, Label, Node};
use itertools::Itertools;

use crate::markdown;
use crate::paint::{Screen, Tone};
use crate::table::{Align, Table};

/// Marks a figure that is a share of a compressed stream.
const SHARE: char = '~';
const SHARE_NOTE: &str =
    "~ marks a share of compressed bytes, in proportion to unpacked size. It is not a measurement.";

#[derive(PartialEq, Eq)]
pub(super) struct Row {
    pub(super) cells: Vec<String>,
    pub(super) depth: usize,
    pub(super) name: String,
    /// That without a kernel's signature, for where room is short.
    pub(super) short_name: String,
}

/// A title, and what stands under it.
pub(super) struct Page<'out> {
    screen: Screen<'out>,
    is_markdown: bool,
    has_share: bool,
}

pub(super) fn marked(figure: String, is_share: bool) -> String {
    if is_share { format!("{SHARE}{figure}") } else { figure }
}

/// `ns::gemm<float, 4>/VARIANT` of `void ns::gemm<float, 4>(float*)/VARIANT`.
pub(super) fn short_kernel_name(label: &str) -> String {
    let variant = label.rfind(")/").map_or("", |at| &label[at + 1..]);
    format!("{}{variant}", name::without_signature(label))
}

/// Such as `FILE > ARCH`.
pub(super) fn name_heading(by: &[Dimension]) -> String {
    by.iter().map(|dimension| dimension.name().to_uppercase()).join(" > ")
}

/// A row for each node, with its children under it.
pub(super) fn rows_of<Value>(
    nodes: &[Node<'_, Value>],
    by: &[Dimension],
    cells: impl Fn(&Value) -> Vec<String>,
) -> Vec<Row> {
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
    rows
}

impl<'out> Page<'out> {
    pub(super) fn new(screen: Screen<'out>, is_markdown: bool) -> Self {
        Self { screen, is_markdown, has_share: false }
    }

    /// Text from the input, as a part of a line.
    pub(super) fn name(&self, text: &str) -> String {
        if self.is_markdown { markdown::code(text) } else { text.to_owned() }
    }

    /// Our own words, as a part of a line.
    pub(super) fn words(&mut self, text: &str) -> String {
        self.has_share |= text.contains(SHARE);
        // Text between two tildes would be struck through.
        if self.is_markdown { text.replace(SHARE, r"\~") } else { text.to_owned() }
    }

    pub(super) fn title(&mut self, name: &str, old_name: Option<String>) {
        let title = once(name).chain(old_name.as_deref()).map(|it| self.name(it)).join(" against ");
        match self.is_markdown {
            true => self.screen.out.extend(format!("### {title}\n\n").bytes()),
            false => self.screen.line(Tone::Strong, &title),
        }
    }

    /// A line that is made of [`Self::name`]s and [`Self::words`].
    pub(super) fn line(&mut self, text: &str) {
        let lead = if self.is_markdown { "- " } else { "  " };
        self.screen.line(Tone::Plain, &format!("{lead}{text}"));
    }

    /// A line of our own words alone.
    pub(super) fn say(&mut self, text: &str) {
        let words = self.words(text);
        self.line(&words);
    }

    /// Columns of figures, and one of names. Without a row, it is left out.
    pub(super) fn table(&mut self, headings: &[&str], name_heading: &str, rows: &[Row]) {
        if rows.is_empty() {
            return;
        }
        self.separate();
        if self.is_markdown {
            let figures = Vec::from_iter(headings.iter().map(|heading| format!("{heading}:")));
            let headings = once(name_heading).chain(figures.iter().map(String::as_str));
            let rows = rows.iter().map(|Row { cells, depth, short_name, .. }| {
                let name = "&emsp;".repeat(*depth) + &markdown::name(short_name);
                once(name).chain(cells.iter().map(|cell| self.words(cell))).collect()
            });
            let table = markdown::table(&Vec::from_iter(headings), rows).unwrap_or_default();
            return self.screen.out.extend(format!("{table}\n\n").bytes());
        }
        self.has_share |= rows.iter().flat_map(|row| &row.cells).any(|cell| cell.contains(SHARE));
        let (mut table, is_short) = (Table::new(rows, 0), self.screen.width.is_some());
        for (index, heading) in headings.iter().enumerate() {
            table.plain(heading, Align::Right, |row| &row.cells[index]);
        }
        table.write(&mut self.screen, name_heading, |row| {
            "  ".repeat(row.depth) + if is_short { &row.short_name } else { &row.name }
        });
    }

    /// Says what the mark of a share means, if there was one.
    pub(super) fn finish(mut self) {
        if self.has_share || self.is_markdown {
            self.separate();
        }
        if self.has_share {
            let tone = if self.is_markdown { Tone::Plain } else { Tone::Faint };
            let note = self.words(SHARE_NOTE);
            self.screen.line(tone, &note);
        }
    }

    /// Ends a run of lines with an empty one.
    fn separate(&mut self) {
        if !self.screen.out.ends_with(b"\n\n") {
            self.screen.blank();
        }
    }
}
