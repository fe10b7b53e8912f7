//! The frame around a run's items: JSON's brackets or CSV's heading, written only with content.

use anyhow::{Result, ensure};
use isascope_render::{json, parquet};

use super::diagnostics::Diagnostics;
use super::output::Output;
use super::shared::{Format, Shared};

pub(super) struct Document {
    output: Output,
    format: Format,
    /// What precedes the first item, and how many of that item's bytes to leave out.
    start: Option<(String, usize)>,
    /// Makes text from the input fit for the document.
    pub(super) quote: fn(&str) -> String,
    /// Set if the rows of CSV become Parquet.
    parquet: Option<parquet::Writer>,
}

impl Document {
    /// `list` names the items in JSON, and `csv_heading` is the first line of CSV.
    pub(super) fn new(output: Output, format: Format, list: &str, csv_heading: &str) -> Self {
        let start = match format {
            Format::Text => (String::new(), 0),
            Format::Json => json::start(list),
            Format::Csv => (csv_heading.to_owned(), 0),
        };
        Self { output, format, start: Some(start), quote: str::to_owned, parquet: None }
    }

    /// Takes the rows of CSV that has this heading, and writes them as Parquet.
    pub(super) fn parquet(output: Output, shared: &Shared, csv_heading: &str) -> Result<Self> {
        ensure!(!shared.writes_to_terminal(), "Parquet is not for a terminal; name a file with -o");
        let parquet = Some(parquet::Writer::new(csv_heading)?);
        Ok(Self { parquet, ..Self::new(output, Format::Csv, "", "") })
    }

    /// Writes any number of rendered items.
    pub(super) fn write(&mut self, mut items: &[u8]) -> Result<()> {
        if let Some((start, skipped)) = self.start.take_if(|_| !items.is_empty()) {
            self.output.write(start.as_bytes())?;
            items = &items[skipped..];
        }
        match &mut self.parquet {
            Some(parquet) if !items.is_empty() => self.output.write(&parquet.write(items)?),
            _ => self.output.write(items),
        }
    }

    /// Closes the document. A run that has nothing but errors writes nothing, unless it has a caller.
    pub(super) fn finish(mut self, diagnostics: &mut Diagnostics) -> Result<()> {
        diagnostics.report_changed_files();
        if let Some((start, _)) = self.start {
            if !diagnostics.errors.is_empty() && !diagnostics.is_recording() {
                return Ok(());
            }
            self.output.write(start.as_bytes())?;
        }
        match (self.format, diagnostics.withheld.note()) {
            (Format::Json, note) => {
                self.output.write(json::end(&diagnostics.errors, note.as_deref()).as_bytes())?
            }
            (Format::Text, Some(note)) => {
                self.output.write(format!("\nNote: {}\n", (self.quote)(&note)).as_bytes())?
            }
            _ => {}
        }
        if let Some(parquet) = self.parquet {
            self.output.write(&parquet.finish()?)?;
        }
        self.output.finish()
    }
}
