//! The frame around a run's items: JSON's brackets or CSV's heading, written only with content.

use anyhow::Result;
use isascope_views::json;

use super::diagnostics::Diagnostics;
use super::output::Output;
use super::shared::Format;

pub(super) struct Document {
    output: Output,
    format: Format,
    /// What precedes the first item, and how many of that item's bytes to leave out.
    start: Option<(String, usize)>,
}

impl Document {
    /// `list` names the items in JSON, and `csv_heading` is the first line of CSV.
    pub(super) fn new(output: Output, format: Format, list: &str, csv_heading: &str) -> Self {
        let start = match format {
            Format::Text => (String::new(), 0),
            Format::Json => json::start(list),
            Format::Csv => (csv_heading.to_owned(), 0),
        };
        Self { output, format, start: Some(start) }
    }

    /// Writes any number of rendered items.
    pub(super) fn write(&mut self, mut items: &[u8]) -> Result<()> {
        if let Some((start, skipped)) = self.start.take_if(|_| !items.is_empty()) {
            self.output.write(start.as_bytes())?;
            items = &items[skipped..];
        }
        self.output.write(items)
    }

    /// Closes the document. A run that has nothing but errors writes nothing.
    pub(super) fn finish(mut self, diagnostics: &Diagnostics) -> Result<()> {
        if let Some((start, _)) = self.start {
            if !diagnostics.errors.is_empty() {
                return Ok(());
            }
            self.output.write(start.as_bytes())?;
        }
        if self.format == Format::Json {
            self.output.write(json::end(&diagnostics.errors).as_bytes())?;
        }
        self.output.finish()
    }
}
