//! The graphs as a table for a terminal.

use isascope_graph::Change;
use isascope_render::{Paint, Tone};
use isascope_results::words::grouped;

use super::view::View;

const HEADINGS: [&str; 7] =
    ["GRAPH", "LINE", "NODES", "EDGES", "NODE CHANGES", "EDGE CHANGES", "TITLE"];

pub(super) fn table(views: &[View<'_>], paint: Paint) -> Vec<u8> {
    let mut rows = Vec::from_iter(views.iter().map(row));
    if !rows.is_empty() {
        rows.insert(0, HEADINGS.map(str::to_owned));
    }
    let has_changes = views.iter().any(|view| view.compared_with.is_some());
    let columns = (0..HEADINGS.len() - 1)
        .filter(|&column| has_changes || !HEADINGS[column].ends_with("CHANGES"));
    let widths = Vec::from_iter(
        columns.map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0)),
    );
    let mut out = Vec::new();
    for (index, [cells @ .., title]) in rows.iter().enumerate() {
        let cells = String::from_iter(
            cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}  ")),
        );
        let [cell_tone, title_tone] =
            if index == 0 { [Tone::Faint; 2] } else { [Tone::Plain, Tone::Strong] };
        paint.text(&mut out, cell_tone, &cells);
        paint.text(&mut out, title_tone, title);
        out.push(b'\n');
    }
    out
}

fn row(view: &View<'_>) -> [String; 7] {
    let (removed_nodes, removed_edges) = view.graph.count(Change::Removed);
    let (nodes, edges) =
        (view.graph.nodes().len() - removed_nodes, view.graph.edges().len() - removed_edges);
    let counts = Change::ALL.map(|change| view.graph.count(change));
    let [node_changes, edge_changes] = [counts.map(|count| count.0), counts.map(|count| count.1)]
        .map(|counts| match (view.compared_with, counts) {
            (None, _) => "-".to_owned(),
            (_, [0, 0, 0]) => "none".to_owned(),
            (_, [added, removed, changed]) => format!("+{added} -{removed} ~{changed}"),
        });
    let [nodes, edges] = [nodes, edges].map(|count| grouped(count as u64));
    let [number, line] = [view.number, view.source.line].map(|it| it.to_string());
    [number, line, nodes, edges, node_changes, edge_changes, view.title.clone()]
}
