//! Where the bytes go, and how that changed: for people as text or Markdown, and as JSON or CSV.

mod change;
mod csv;
mod json;
mod page;
mod summary;

use std::borrow::Cow;

use isascope_size::{Account, Change, Dimension, Label};

pub use self::csv::write_csv;
pub use self::json::{json_start, write_kernel};
use self::page::Page;
use crate::inventory::Layout;
use crate::number::grouped;

/// The levels of the tree in JSON and CSV, unless others are asked for.
const DATA_LEVELS: &[Dimension] =
    &[Dimension::File, Dimension::Arch, Dimension::Kind, Dimension::Family];

/// An account, and what its inputs are called.
#[derive(Clone, Copy, Debug)]
pub struct Build<'a> {
    /// The inputs as they were given.
    pub name: &'a str,
    /// Their bytes.
    pub account: &'a Account,
}

/// What to show.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    /// The inputs.
    pub build: Build<'a>,
    /// An earlier build, if the change since that is wanted.
    pub against: Option<Build<'a>>,
    /// The levels of the tree. With none, people get a summary.
    pub by: &'a [Dimension],
    /// The rows to show at each level, if not the format's default.
    pub top: Option<usize>,
}

impl<'a> Report<'a> {
    /// Writes it for a terminal.
    pub fn write_text(self, out: &mut Vec<u8>, layout: Layout) {
        self.page().write_text(out, layout);
    }

    /// Writes it for a pull request.
    pub fn write_markdown(self, out: &mut Vec<u8>) {
        self.page().write_markdown(out);
    }

    fn page(self) -> Page {
        match self.against {
            Some(old) => change::page(self, old),
            None => summary::page(self),
        }
    }

    fn change(self) -> Option<Change<'a>> {
        self.against.map(|old| Change { old: old.account, new: self.build.account })
    }

    fn data_levels(self) -> &'a [Dimension] {
        if self.by.is_empty() { DATA_LEVELS } else { self.by }
    }
}

fn spell(label: Label<'_>) -> Cow<'_, str> {
    match label {
        Label::Name(text) | Label::Other(text) => text.into(),
        Label::More(count) => format!("({} more)", grouped(count as u64)).into(),
        Label::Unchanged(count) => format!("({} unchanged)", grouped(count as u64)).into(),
    }
}
