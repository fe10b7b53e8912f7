//! Assembly without what differs between two builds of the same code.

use memchr::{memchr2, memmem};

use super::lines;
use super::scan::string_length;

/// The lines of code, without metadata, graphs, comments and empty lines. The last has no line end.
///
/// With `keeps_trailing`, the comments after code stay, and indentation goes instead.
pub fn normalize(assembly: &str, keeps_trailing: bool) -> String {
    let [graph, start, end] =
        ["kernel_graph_dot", ".amdgpu_metadata", ".end_amdgpu_metadata"].map(memmem::Finder::new);
    let mut out = String::new();
    let mut is_in_metadata = false;
    for (_, line) in lines(assembly) {
        let has = |finder: &memmem::Finder<'_>, line: &str| finder.find(line.as_bytes()).is_some();
        if is_in_metadata && !has(&end, line) {
            continue;
        }
        let line = if keeps_trailing { line.trim() } else { without_comment(line).trim_end() };
        if line.is_empty() || line.starts_with("//") || has(&graph, line) {
            continue;
        }
        if is_in_metadata || has(&start, line) {
            is_in_metadata = !has(&end, line);
            continue;
        }
        out.extend([line, "\n"]);
    }
    out.pop();
    out
}

/// The line up to a `//` that is not in a string. A quote that is not closed starts no string.
fn without_comment(line: &str) -> &str {
    let bytes = line.as_bytes();
    let mut at = 0;
    while let Some(found) = memchr2(b'/', b'"', &bytes[at..]) {
        at += found + 1;
        match bytes[at - 1..] {
            [b'/', b'/', ..] => return &line[..at - 1],
            [b'"', ..] => match string_length(&bytes[at..]) {
                Some(length) => at += length,
                None => return line[at..].find("//").map_or(line, |found| &line[..at + found]),
            },
            _ => {}
        }
    }
    line
}
