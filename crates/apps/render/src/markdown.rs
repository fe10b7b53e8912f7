//! Markdown as GitHub and GitLab read it. Text from the input goes only into code spans.

use isascope_results::diagnostic::Diagnostic;
use isascope_results::name::elide;
use isascope_results::words::printable;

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

/// Writes a table. A heading that ends in `:` aligns its column to the right.
pub(crate) fn write_table(
    out: &mut Vec<u8>,
    headings: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
) {
    let titles = headings.iter().map(|heading| heading.trim_end_matches(':').to_owned());
    let rules = headings
        .iter()
        .map(|heading| if heading.ends_with(':') { "--:" } else { "---" }.to_owned());
    for row in [titles.collect(), rules.collect()].into_iter().chain(rows) {
        // A backslash of the text would otherwise undo the one before a bar.
        let cells = row.iter().map(|cell| cell.replace("\\|", "\\ |").replace('|', "\\|"));
        out.extend(format!("| {} |\n", Vec::from_iter(cells).join(" | ")).bytes());
    }
}

/// Writes a paragraph for each part of the input that could not be read.
pub fn write_errors(out: &mut Vec<u8>, errors: &[Diagnostic]) {
    for error in errors {
        out.extend(format!("\nError: {}\n", code(&error.to_string())).bytes());
    }
}
