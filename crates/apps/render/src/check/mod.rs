//! How a check came out: for people, as JSON, for a pull request, and as SARIF.

mod report;
mod sarif;
mod text;

use std::io::{self, Write};

use isascope_library::check::Checked;
use serde_json::ser::CompactFormatter;

use self::report::Report;
use crate::json;
use crate::paint::Layout;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
}

/// `is_long` shows people every problem, with whole names.
pub fn write(
    out: &mut dyn Write,
    checked: &Checked,
    (format, mut layout): (Format, Layout),
    is_long: bool,
) -> io::Result<()> {
    let (mut text, report) = (Vec::new(), Report { checked, is_long });
    layout.width.take_if(|_| is_long);
    match format {
        Format::Text => text::write_text(&mut text, layout, report),
        Format::Markdown => text::write_markdown(&mut text, report),
        Format::Sarif => sarif::write_sarif(&mut text, report),
        Format::Json => {
            out.write_all(json::start_of(&checked.summary(), CompactFormatter).as_bytes())?;
            json::write_items(out, checked.kernel_results())?;
            text = json::end(&checked.errors, None);
        }
    }
    out.write_all(&text)
}
