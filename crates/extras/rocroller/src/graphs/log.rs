//! The graphs in a debug log, which has one after each transform.

use std::ops::Range;

use memchr::memmem::{self, Finder};

use super::scan::brackets;

/// What starts a graph, anywhere in a line.
pub(super) const START: &str = "digraph {";

/// How far the end of a graph is sought beyond what looks like the start of another.
const MAX_LOOKAHEAD: usize = 1 << 20;

/// Where the graphs are.
///
/// A graph goes up to its closing brace, and on over any blanks that are all there is before an empty line or the
/// end. One that is never closed stops at the first empty line, or else at the next graph.
pub fn graphs_in_log(log: &str) -> Vec<Range<usize>> {
    let finder = Finder::new(START);
    let next_start =
        |from: usize| finder.find(&log.as_bytes()[from..]).map_or(log.len(), |at| from + at);
    let empty_line = |range: Range<usize>| {
        memmem::find(log[range.clone()].as_bytes(), b"\n\n")
            .map_or(range.end, |at| range.start + at)
    };
    let mut graphs = Vec::new();
    let mut start = next_start(0);
    while start < log.len() {
        let next = next_start(start + START.len());
        // The next start may be text in a label or a comment of this graph.
        let close = closing_brace(&log[start..next]).or_else(|| {
            let through_next = log.get(start..next + START.len())?;
            let is_text = brackets(through_next, |byte| byte == b'{').all(|at| start + at < next);
            let limit = log.floor_char_boundary(next + MAX_LOOKAHEAD);
            is_text.then(|| closing_brace(&log[start..empty_line(start..limit)]))?
        });
        let end = match close {
            Some(length) => {
                let close = start + length;
                let blanks_end = log.len() - log[close..].trim_ascii_start().len();
                let end = empty_line(close..blanks_end);
                if end < blanks_end || end == log.len() { end } else { close }
            }
            None => empty_line(start..next),
        };
        graphs.push(start..end);
        start = if end <= next { next } else { next_start(end) };
    }
    graphs
}

/// The length of the graph that `text` starts with, if it is closed.
fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0_isize;
    let close = brackets(text, |byte| byte != b']').find(|&at| {
        depth += if text.as_bytes()[at] == b'{' { 1 } else { -1 };
        depth == 0
    });
    close.map(|at| at + 1)
}
