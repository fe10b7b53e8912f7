//! The rows of a profiler's CSV, also as a spreadsheet saves it again.

use csv::{ByteRecord, ReaderBuilder};
use memchr::memmem;

use crate::error::Error;

const DELIMITERS: [u8; 3] = *b",;\t";

/// A heading is looked for at so many mentions of its first column.
const MAX_TRIES: usize = 16;

/// Where the first line starts that has all of some columns, and what stands between them.
pub(crate) fn find_heading(text: &[u8], columns: &[&str]) -> Option<(usize, u8)> {
    memmem::find_iter(text, columns[0]).take(MAX_TRIES).find_map(|at| {
        let start = memchr::memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1);
        let line = text[start..].split(|byte| b"\r\n".contains(byte)).next()?;
        let has_all = |&delimiter: &u8| {
            let first = rows(line, 0, delimiter).next().and_then(Result::ok);
            first.is_some_and(|row| columns.iter().all(|name| row.column(name).is_some()))
        };
        Some((start, DELIMITERS.into_iter().find(has_all)?))
    })
}

/// Those from an offset on, without the blank ones.
pub(crate) fn rows(
    text: &[u8],
    start: usize,
    delimiter: u8,
) -> impl Iterator<Item = Result<Record, Error>> {
    let lines_before = memchr::memchr_iter(b'\n', &text[..start]).count() as u64;
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    let records = builder.from_reader(&text[start..]).into_byte_records();
    let records = records.filter(|it| !it.as_ref().is_ok_and(|it| it.as_slice().is_empty()));
    records.map(move |cells| {
        let cells = cells.map_err(|it| Error::Row { line: 0, problem: it.to_string() })?;
        Ok(Record { line: lines_before + cells.position().map_or(0, csv::Position::line), cells })
    })
}

pub(crate) struct Record {
    pub(crate) line: u64,
    cells: ByteRecord,
}

impl Record {
    pub(crate) fn error(&self, problem: impl Into<String>) -> Error {
        Error::Row { line: self.line, problem: problem.into() }
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
        self.cells.iter().map(String::from_utf8_lossy)
    }

    /// Where a heading has a name.
    pub(crate) fn column(&self, name: &str) -> Option<usize> {
        self.cells.iter().position(|cell| cell == name.as_bytes())
    }

    pub(crate) fn text(&self, column: usize) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.cells.get(column).unwrap_or_default())
    }

    /// Fails if it stops before a heading's last column.
    pub(crate) fn check_length(&self, heading: &Self) -> Result<(), Error> {
        let wanted = heading.cells.iter().rposition(|it| !it.is_empty()).map_or(0, |last| last + 1);
        match self.cells.len() {
            len if len >= wanted => Ok(()),
            len => {
                Err(self.error(format!("it has {len} of {wanted} columns, and may be cut short")))
            }
        }
    }

    /// The whole number in a column of `heading`. A cell with no value is 0.
    pub(crate) fn count(&self, heading: &Self, column: usize) -> Result<u64, Error> {
        let text = self.text(column);
        let problem = || {
            let (name, text) = (heading.text(column), &text);
            self.error(format!(
                "{name} is `{text:.40}`, and no whole number; a spreadsheet may have rounded it"
            ))
        };
        whole_number(&text).ok_or_else(problem)
    }
}

/// `ncu` groups digits by the locale's rules.
fn whole_number(text: &str) -> Option<u64> {
    if matches!(text, "" | "-") {
        return Some(0);
    }
    let groups = Vec::from_iter(text.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']));
    match groups[..] {
        [whole, "0" | "00"] => whole.parse().ok(),
        [first, ref rest @ ..] if rest.iter().all(|it| it.len() == 3) => groups
            .concat()
            .parse()
            .ok()
            .filter(|_| rest.is_empty() || (1..=3).contains(&first.len())),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn digits_are_grouped_in_any_way_but_not_rounded() {
        for text in ["1234567", "1,234,567", "1.234.567", "1 234 567", "1234567.0"] {
            assert_eq!(super::whole_number(text), Some(1_234_567), "{text}");
        }
        for text in ["1.23E+06", "12.5", "-3", "1234,567", "many"] {
            assert_eq!(super::whole_number(text), None, "{text}");
        }
    }
}
