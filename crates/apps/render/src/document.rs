//! The frame around a run's items: JSON's brackets or CSV's heading, written only with content.

use std::io::{self, Write};

use isascope_library::Log;
use isascope_results::table::Table;

use crate::paint::Layout;
use crate::{csv, json, parquet};

/// How a document is framed. Whatever is not data, such as Markdown or a chart, is framed as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Csv,
    Parquet,
}

/// Where the results of one run go, and in what form.
pub struct Document<'out> {
    out: &'out mut dyn Write,
    pub format: Format,
    pub layout: Layout,
    /// What precedes the first item. `None` once there has been one.
    start: Option<String>,
    /// Makes text from the input fit for the document.
    pub(crate) quote: fn(&str) -> String,
    parquet: Option<parquet::Writer>,
}

impl<'out> Document<'out> {
    pub fn new(out: &'out mut dyn Write, format: Format, layout: Layout) -> Self {
        let start = Some(String::new());
        Self { out, format, layout, start, quote: str::to_owned, parquet: None }
    }

    /// Says what is to come: `list` names the items in JSON, and `heading` has the columns.
    pub fn begin(&mut self, list: &str, heading: Option<&Table>) -> io::Result<()> {
        match (self.format, heading) {
            (Format::Json, _) => self.start = Some(json::start(list)),
            (Format::Csv, Some(heading)) => self.start = Some(csv::heading(heading)),
            (Format::Parquet, Some(heading)) => self.parquet = Some(parquet::Writer::new(heading)?),
            _ => {}
        }
        Ok(())
    }

    /// Writes any number of rendered items.
    pub fn write(&mut self, mut items: &[u8]) -> io::Result<()> {
        if let Some(start) = self.start.take_if(|_| !items.is_empty()) {
            self.out.write_all(start.as_bytes())?;
            items = &items[usize::from(self.format == Format::Json)..];
        }
        self.out.write_all(items)
    }

    pub fn write_item(&mut self, item: &impl serde::Serialize) -> io::Result<()> {
        let mut text = Vec::new();
        json::write_item(&mut text, item);
        self.write(&text)
    }

    /// Writes rows of CSV or Parquet.
    pub fn write_table(&mut self, table: &Table) -> io::Result<()> {
        let mut bytes = Vec::new();
        match &mut self.parquet {
            Some(parquet) => {
                self.start.take_if(|_| table.rows > 0);
                bytes = parquet.write(table)?;
            }
            None => csv::write_rows(&mut bytes, table),
        }
        self.write(&bytes)
    }

    /// Whether it has no item yet.
    pub fn is_empty(&self) -> bool {
        self.start.is_some()
    }

    /// Closes the frame, with the errors and with the note on source text that was left out.
    pub fn finish(self, log: &Log) -> io::Result<()> {
        let end = match (self.format, log.withheld(), self.parquet) {
            (Format::Json, note, _) => json::end(log.errors(), note.as_deref()),
            (Format::Text, Some(note), _) => format!("\nNote: {}\n", (self.quote)(&note)).into(),
            (.., Some(parquet)) => parquet.finish()?,
            _ => Vec::new(),
        };
        self.out.write_all(self.start.unwrap_or_default().as_bytes())?;
        self.out.write_all(&end)
    }
}
