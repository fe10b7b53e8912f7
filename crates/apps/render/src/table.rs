//! Aligned columns for a terminal.

use isascope_results::name::elide;
use isascope_results::table::Cell;
use isascope_results::words::printable;
use unicode_width::UnicodeWidthStr;

use crate::paint::{Screen, Tone, pad};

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

/// A table with a row for each item, which is filled a column at a time.
pub(crate) struct Table<'rows, Row> {
    rows: &'rows [Row],
    columns: Vec<Column>,
    /// The spaces before a table that is a part of something else. Its last column is then plain.
    indent: usize,
}

impl<'rows, Row> Table<'rows, Row> {
    pub(crate) fn new(rows: &'rows [Row], indent: usize) -> Self {
        Self { rows, columns: Vec::new(), indent }
    }

    /// A column of plain cells, unless all are empty.
    pub(crate) fn plain<Value: Cell>(
        &mut self,
        heading: &str,
        align: Align,
        value: impl Fn(&'rows Row) -> Value,
    ) {
        let cells = Value::cells(self.rows.iter().map(value).map(Some));
        let texts = (0..self.rows.len()).map(|row| (Tone::Plain, cells.text(row)));
        if texts.clone().any(|(_, text)| !text.is_empty()) {
            self.push(heading, align, texts);
        }
    }

    /// A column whose cells have tones of their own.
    pub(crate) fn toned(
        &mut self,
        heading: &str,
        align: Align,
        cell: impl Fn(&'rows Row) -> (Tone, String),
    ) {
        self.push(heading, align, self.rows.iter().map(cell));
    }

    /// A column with a cell for each row, in their order.
    pub(crate) fn push(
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

    /// Leaves out columns with these headings, in this order, until a last column of `last_width`
    /// fits the screen. Returns the headings of those that went.
    pub(crate) fn fit(
        &mut self,
        screen: &Screen<'_>,
        spare: impl Iterator<Item = &'static str>,
        last_width: usize,
    ) -> Vec<&'static str> {
        let mut left_out = Vec::new();
        for heading in spare {
            let used = self.columns.iter().map(|it| it.width + GAP).sum::<usize>() + self.indent;
            if screen.room(used, 0) >= last_width.min(MIN_LAST_WIDTH) {
                break;
            }
            left_out.extend(
                self.columns.extract_if(.., |it| it.cells[0].1 == heading).map(|_| heading),
            );
        }
        left_out
    }

    /// Writes the table with a last column that is cut to fit the screen.
    pub(crate) fn write<Text: AsRef<str>>(
        &self,
        screen: &mut Screen<'_>,
        heading: &str,
        last: impl Fn(&'rows Row) -> Text,
    ) {
        self.write_row(screen, 0, Tone::Faint, heading);
        let tone = if self.indent == 0 { Tone::Strong } else { Tone::Plain };
        for (at, row) in self.rows.iter().enumerate() {
            self.write_row(screen, 1 + at, tone, last(row).as_ref());
        }
    }

    fn write_row(&self, screen: &mut Screen<'_>, row: usize, last_tone: Tone, last: &str) {
        let mut used = self.indent;
        pad(screen.out, used);
        for column in &self.columns {
            let (tone, text) = &column.cells[row];
            let spare = column.width - text.width();
            let before = if column.align == Align::Right { spare } else { 0 };
            pad(screen.out, before);
            screen.paint.trusted(screen.out, *tone, text.as_bytes());
            pad(screen.out, spare - before + GAP);
            used += column.width + GAP;
        }
        let last = printable(last);
        let cut = screen.width.map(|_| elide(&last, screen.room(used, MIN_LAST_WIDTH)));
        screen.paint.trusted(screen.out, last_tone, cut.as_ref().unwrap_or(&last).as_bytes());
        while screen.out.pop_if(|last| *last == b' ').is_some() {}
        screen.blank();
    }
}
