//! Aligned columns for a terminal.

use isascope_results::name::elide;
use isascope_results::words::printable;
use unicode_width::UnicodeWidthStr;

use crate::paint::{Paint, Tone, pad};

const GAP: usize = 2;

/// The last column is not cut below this, however narrow the terminal.
const MIN_LAST_WIDTH: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Align {
    Left,
    Right,
}

/// A cell, or a faint dash.
pub(crate) fn known(text: Option<String>) -> (Tone, String) {
    text.map_or((Tone::Faint, "-".to_owned()), |text| (Tone::Plain, text))
}

struct Column {
    align: Align,
    /// The heading, then a cell per row.
    cells: Vec<(Tone, String)>,
    width: usize,
}

/// A table that is filled a column at a time.
#[derive(Default)]
pub(crate) struct Table {
    columns: Vec<Column>,
    /// The spaces before a table that is a part of something else. Its last column is then plain.
    indent: usize,
}

impl Table {
    pub(crate) fn indented(indent: usize) -> Self {
        Self { columns: Vec::new(), indent }
    }

    /// A column of plain cells, unless all are empty.
    pub(crate) fn plain(
        &mut self,
        heading: &str,
        align: Align,
        cells: impl Iterator<Item = String>,
    ) {
        let cells = Vec::from_iter(cells);
        if cells.iter().any(|cell| !cell.is_empty()) {
            self.column(heading, align, cells.into_iter().map(|cell| (Tone::Plain, cell)));
        }
    }

    pub(crate) fn column(
        &mut self,
        heading: &str,
        align: Align,
        cells: impl Iterator<Item = (Tone, String)>,
    ) {
        let cells = cells.map(|(tone, text)| (tone, printable(&text).into_owned()));
        let cells: Vec<_> = [(Tone::Faint, heading.to_owned())].into_iter().chain(cells).collect();
        let width = cells.iter().map(|(_, text)| text.width()).max().unwrap_or(0);
        self.columns.push(Column { align, cells, width });
    }

    /// Writes the table with a last column of `names`, cut to fit into `width` if one is given.
    pub(crate) fn write<'name>(
        &self,
        out: &mut Vec<u8>,
        paint: Paint,
        width: Option<usize>,
        names: impl Iterator<Item = &'name str>,
    ) {
        self.write_under(out, paint, width, "NAME", names);
    }

    /// [`Self::write`] with another heading for the last column.
    pub(crate) fn write_under<'name>(
        &self,
        out: &mut Vec<u8>,
        paint: Paint,
        width: Option<usize>,
        heading: &'name str,
        names: impl Iterator<Item = &'name str>,
    ) {
        let used: usize =
            self.columns.iter().map(|column| column.width + GAP).sum::<usize>() + self.indent;
        let last_tone = if self.indent == 0 { Tone::Strong } else { Tone::Plain };
        let name_width = width.map(|width| width.saturating_sub(used).max(MIN_LAST_WIDTH));
        let names = [(Tone::Faint, heading)].into_iter().chain(names.map(|name| (last_tone, name)));
        for (row, (tone, name)) in names.enumerate() {
            pad(out, self.indent);
            for column in &self.columns {
                let (tone, text) = &column.cells[row];
                let spare = column.width - text.width();
                let before = if column.align == Align::Right { spare } else { 0 };
                pad(out, before);
                paint.trusted(out, *tone, text.as_bytes());
                pad(out, spare - before + GAP);
            }
            let name = printable(name);
            match name_width {
                Some(width) => paint.trusted(out, tone, elide(&name, width).as_bytes()),
                None => paint.trusted(out, tone, name.as_bytes()),
            }
            while out.pop_if(|last| *last == b' ').is_some() {}
            out.push(b'\n');
        }
    }
}
