//! Where the bytes go, and how that changed: for people as text or Markdown, and as JSON or CSV.

mod change;
mod page;
mod summary;

use std::io::{self, Write};

use isascope_library::Log;
use isascope_library::size::Measured;
use serde_json::ser::Formatter;

use self::page::Page;
use crate::paint::Layout;
use crate::{csv, json};

#[derive(Clone, Copy, PartialEq, Eq)]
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
    match format {
        Format::Csv => text = csv::whole(&breakdown.table()),
        Format::Json => {
            let start = (breakdown.summary(), FieldPerLine(0));
            json::write_whole(out, start, measured.kernels(), log.errors())?;
        }
        Format::Text | Format::Markdown => {
            let old = measured.options.against.as_ref().zip(breakdown.against);
            let mut page = Page::new(layout.on(&mut text), format == Format::Markdown);
            page.title(&measured.name, old.map(|(input, _)| input.name().display().to_string()));
            match old {
                Some((_, old)) => change::write(&mut page, breakdown, old),
                None => summary::write(&mut page, breakdown),
            }
            page.finish();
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
        let separator: &[u8] = if self.0 == 1 { b",\n" } else { b"," };
        out.write_all(if first { b"" } else { separator })
    }
}
