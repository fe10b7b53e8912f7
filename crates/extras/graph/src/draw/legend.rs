//! The key to the marks of changes, in a band at the top of the page.

use isascope_drawing::{Font, Outline, Page, Point, Stroke, Style, Text};

use crate::decorate::Look;
use crate::{Change, Graph};

pub(super) const HEIGHT: f64 = 32.0;

const FONT: Font = Font::helvetica(12.0);
const GAP: f64 = 8.0;
const SAMPLE_WIDTH: f64 = 28.0;

/// The changes that a graph has, each with its caption.
pub(super) fn entries(graph: &Graph<'_>) -> Vec<(Change, String)> {
    let entry = |change: Change| {
        let (nodes, edges) = graph.count(change);
        let counts = [(nodes, "node"), (edges, "edge")].into_iter().filter(|&(count, _)| count > 0);
        let counts = counts
            .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        (nodes + edges > 0)
            .then(|| (change, format!("{}: {}", change.name(), Vec::from_iter(counts).join(", "))))
    };
    Change::ALL.into_iter().filter_map(entry).collect()
}

pub(super) fn draw(page: &mut Page, entries: Vec<(Change, String)>) {
    let mut x = GAP;
    for (change, caption) in entries {
        let Look { line, fill, dash } = Look::of(change);
        let (corner, height) = (Point::new(x, GAP), HEIGHT - 2.0 * GAP);
        let stroke = Stroke { color: line, width: Look::LINE_WIDTH, dash };
        let style = Style { fill: Some(fill), stroke: Some(stroke) };
        page.shape(Outline::Rectangle { corner, width: SAMPLE_WIDTH, height }, style);
        let start = Point::new(x + SAMPLE_WIDTH + GAP, HEIGHT / 2.0 + FONT.size / 3.0);
        x = start.x + FONT.width(&caption) + 2.0 * GAP;
        page.text(Text::new(caption, start, FONT));
        page.width = page.width.max(x);
    }
}
