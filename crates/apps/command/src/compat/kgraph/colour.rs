//! The original's colours: a line is blue where it is new, and red where it is about to go, or yellow if it is both.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use isascope_rocroller::graphs::{attribute_list_ends, lines};

use super::difflib::Matcher;

/// A line that a neighbouring graph does not have.
#[derive(Clone)]
pub(super) struct Mark {
    /// Where the line is in its graph.
    line: Range<usize>,
    attributes: &'static str,
}

/// Gives equal lines equal numbers.
#[derive(Default)]
struct Numbering<'text> {
    numbers: HashMap<&'text str, usize>,
    /// For each number, the line that last followed it. That mostly follows it again, which saves hashing it.
    followers: Vec<Option<(&'text str, usize)>>,
}

impl<'text> Numbering<'text> {
    fn numbers(&mut self, graph: &'text str) -> Vec<usize> {
        let mut previous = 0;
        let number = |(_, line)| {
            let number = match self.followers.get(previous) {
                Some(&Some((follower, number))) if follower == line => number,
                _ => {
                    let number = *self.numbers.entry(line).or_insert(self.followers.len());
                    self.followers.resize(self.numbers.len(), None);
                    self.followers[previous] = Some((line, number));
                    number
                }
            };
            previous = number;
            number
        };
        lines(graph).map(number).collect()
    }
}

/// The marks of each graph.
pub(super) fn marks(graphs: &[&str]) -> Vec<Vec<Mark>> {
    let mut numbering = Numbering::default();
    let mut numbered = graphs.iter().map(|graph| numbering.numbers(graph));
    let mut matcher = Matcher::default();
    let mut current = numbered.next().unwrap_or_default();
    let mut is_old = vec![true; current.len()];
    let marks = graphs.iter().map(|graph| {
        let next = numbered.next();
        let (stays, next_is_old) = match &next {
            Some(next) => matcher.matched(&current, next),
            None => (vec![true; current.len()], Vec::new()),
        };
        let mark = |((start, line), states): ((usize, &str), (&bool, bool))| {
            let attributes = match states {
                (true, true) => return None,
                (true, false) => "color=red",
                (false, true) => "color=blue",
                (false, false) => "color=blue,color=yellow",
            };
            (!is_invisible(line)).then_some(Mark { line: start..start + line.len(), attributes })
        };
        let marks = lines(graph).zip(is_old.iter().zip(stays)).filter_map(mark).collect();
        (current, is_old) = (next.unwrap_or_default(), next_is_old);
        marks
    });
    marks.collect()
}

/// The graph with each mark at the end of its line's first list of attributes. A line with no list stays as it is.
pub(super) fn apply<'graph>(graph: &'graph str, marks: &[Mark]) -> Cow<'graph, str> {
    if marks.is_empty() {
        return graph.into();
    }
    let mut out = String::with_capacity(graph.len() + 24 * marks.len());
    let mut ends = attribute_list_ends(graph).peekable();
    let mut copied = 0;
    for Mark { line, attributes } in marks {
        while ends.next_if(|&end| end < line.start).is_some() {}
        if let Some(end) = ends.next_if(|&end| end < line.end) {
            let comma = if graph[..end].trim_end().ends_with(['[', ',', ';']) { "" } else { "," };
            out.extend([&graph[copied..end], comma, attributes]);
            copied = end;
        }
    }
    (out + &graph[copied..]).into()
}

/// Whether the line sets a `style` with `invis` in it.
fn is_invisible(line: &str) -> bool {
    line.match_indices("style").any(|(at, name)| {
        let Some(value) = line[at + name.len()..].trim_start().strip_prefix('=') else {
            return false;
        };
        let is_in_label =
            line[..at].replace(r"\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
        let value = match value.trim_start().strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => value.trim_start().split(|character: char| !character.is_alphanumeric()).next(),
        };
        !is_in_label && value.is_some_and(|value| value.contains("invis"))
    })
}
