//! Markdown as GitHub and GitLab read it. Text from the input goes only into code spans.

use isascope_results::diagnostic::Diagnostic;
use isascope_results::name::elide;
use isascope_results::words::printable;
use itertools::Itertools;

/// A table with longer names is hard to read.
const MAX_NAME_WIDTH: usize = 100;

/// A code span, in which nothing is a link, a tag or a mention.
pub fn code(text: &str) -> String {
    let text = printable(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, space) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    if text.is_empty() { String::new() } else { format!("{fence}{space}{text}{space}{fence}") }
}

/// [`code`] of a name, cut to a length that suits a table.
pub(crate) fn name(text: &str) -> String {
    code(&elide(text, MAX_NAME_WIDTH))
}

/// A table, unless it has no row. A heading that ends in `:` aligns its column to the right.
pub(crate) fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Option<String> {
    let mut rows = rows.peekable();
    rows.peek()?;
    let titles = headings.iter().map(|it| it.trim_end_matches(':').to_owned());
    let rules = headings.iter().map(|it| if it.ends_with(':') { "--:" } else { "---" }.to_owned());
    let lines = [titles.collect(), rules.collect()].into_iter().chain(rows);
    // A backslash of the text would otherwise undo the one before a bar.
    let escape = |cell: &String| cell.replace("\\|", "\\ |").replace('|', "\\|");
    Some(lines.map(|cells| format!("| {} |", cells.iter().map(escape).join(" | "))).join("\n"))
}

/// Headings, paragraphs and tables, and then a paragraph for each part of the input that could not
/// be read.
pub(crate) fn document(blocks: Vec<String>, errors: &[Diagnostic]) -> Vec<u8> {
    let errors = errors.iter().map(|error| format!("Error: {}", code(&error.to_string())));
    (blocks.into_iter().chain(errors).join("\n\n") + "\n").into_bytes()
}
