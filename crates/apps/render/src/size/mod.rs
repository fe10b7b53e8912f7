//! Where the bytes go, and how that changed: for people as text or Markdown, and as JSON or CSV.

mod change;
mod page;
mod summary;

use std::io::{self, Write};

use isascope_library::Log;
use isascope_library::size::Measured;
use serde_json::ser::Formatter;

use crate::paint::Layout;
use crate::{csv, json};

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
    Csv,
    Markdown,
}

pub fn write(
    out: &mut dyn Write,
    measured: &Measured<'_>,
    (format, layout): (Format, Layout),
    log: &Log,
) -> io::Result<()> {
    let (mut text, breakdown) = (Vec::new(), measured.breakdown());
    let page = || match measured.options.against.as_ref().zip(breakdown.against) {
        Some((input, old)) => {
            change::page(&measured.name, breakdown, (&input.name().display().to_string(), old))
        }
        None => summary::page(&measured.name, breakdown),
    };
    match format {
        Format::Text => page().write_text(&mut text, layout),
        Format::Markdown => page().write_markdown(&mut text),
        Format::Csv => text = csv::whole(&breakdown.table()),
        Format::Json => {
            out.write_all(json::start_of(&breakdown.summary(), FieldPerLine(0)).as_bytes())?;
            json::write_items(out, measured.kernels())?;
            text = json::end(log.errors(), None);
        }
    }
    out.write_all(&text)
}

/// Starts a line for each field of the outermost object. It counts the objects that are open.
struct FieldPerLine(usize);

impl Formatter for FieldPerLine {
    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.0 += 1;
        out.write_all(b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.0 -= 1;
        out.write_all(b"}")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first {
            b""
        } else if self.0 == 1 {
            b",\n"
        } else {
            b","
        })
    }
}
