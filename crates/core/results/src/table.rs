//! Rows in typed columns, from which both CSV and Parquet are written.

use std::borrow::Cow;
use std::ops::Range;

/// Columns of one length. It has their names and types even without a row.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: Vec<(Cow<'static, str>, Cells)>,
    pub rows: usize,
}

/// The cells of one column. `None` and the empty text mean "not known".
#[derive(Clone, Debug)]
pub enum Cells {
    Integers(Vec<Option<u64>>),
    Floats(Vec<Option<f64>>),
    Booleans(Vec<Option<bool>>),
    /// One buffer, and each cell's part of it.
    Texts(String, Vec<Range<usize>>),
}

impl Cells {
    /// One cell as text, which is empty if it is not known.
    pub fn text(&self, row: usize) -> String {
        match self {
            Self::Integers(all) => all[row].map(|it| it.to_string()).unwrap_or_default(),
            Self::Floats(all) => all[row].map(|it| it.to_string()).unwrap_or_default(),
            Self::Booleans(all) => all[row].map(|it| it.to_string()).unwrap_or_default(),
            Self::Texts(text, all) => text[all[row].clone()].to_owned(),
        }
    }
}

/// What a cell can hold. It decides the type of its column.
pub trait Cell: Sized {
    fn cells(values: impl Iterator<Item = Option<Self>>) -> Cells;
}

impl<Known: Cell> Cell for Option<Known> {
    fn cells(values: impl Iterator<Item = Option<Self>>) -> Cells {
        Known::cells(values.map(Option::flatten))
    }
}

macro_rules! cells {
    ($($type:ty),* => |$values:ident| $cells:expr) => {$(
        impl Cell for $type {
            fn cells($values: impl Iterator<Item = Option<Self>>) -> Cells {
                $cells
            }
        }
    )*};
}

cells!(u64 => |all| Cells::Integers(all.collect()));
cells!(u8, u32, usize => |all| Cell::cells(all.map(|it| it.map(|it| it as u64))));
cells!(f64 => |all| Cells::Floats(all.collect()));
cells!(bool => |all| Cells::Booleans(all.collect()));
cells!(&str, &String, String => |all| texts(all));

fn texts(values: impl Iterator<Item = Option<impl AsRef<str>>>) -> Cells {
    let (mut buffer, mut last) = (String::new(), 0..0);
    let cells = values.map(|value| {
        let text = value.as_ref().map_or("", AsRef::as_ref);
        // A kernel's name runs to kilobytes, and is in each of its rows.
        if buffer[last.clone()] != *text {
            last = buffer.len()..buffer.len() + text.len();
            buffer.push_str(text);
        }
        last.clone()
    });
    let cells = cells.collect();
    Cells::Texts(buffer, cells)
}

/// Makes a [`Table`], a column at a time.
pub struct Builder<'rows, Row>(&'rows [Row], Table);

impl Table {
    /// Starts one with a row for each item.
    pub fn of<Row>(rows: &[Row]) -> Builder<'_, Row> {
        Builder(rows, Self { columns: Vec::new(), rows: rows.len() })
    }
}

impl<'rows, Row> Builder<'rows, Row> {
    pub fn column<Value: Cell>(
        mut self,
        name: impl Into<Cow<'static, str>>,
        value: impl Fn(&'rows Row) -> Value,
    ) -> Self {
        self.1.columns.push((name.into(), Value::cells(self.0.iter().map(value).map(Some))));
        self
    }

    pub fn finish(self) -> Table {
        self.1
    }
}
