//! How a check came out: for people, as JSON, for a pull request, and as SARIF.

mod grid;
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

/// The last line of the text, such as `Failed: 3 kernels checked, 2 failed`.
pub fn conclusion(checked: &Checked) -> String {
    Report { checked, is_long: false }.conclusion()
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
        Format::Text => text::write(&mut layout.on(&mut text), report),
        Format::Markdown => text = text::markdown(report),
        Format::Sarif => text = sarif::log(report).into_bytes(),
        Format::Json => {
            let start = (checked.summary(), CompactFormatter);
            json::write_whole(out, start, checked.kernel_results(), &checked.errors)?;
        }
    }
    out.write_all(&text)
}
