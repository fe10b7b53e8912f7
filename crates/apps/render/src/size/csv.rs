//! A row for each leaf of the tree, with a column for each level. The rows add up to the total.

use std::borrow::Cow;

use isascope_size::{Bytes, Node};

use super::{Report, spell};
use crate::csv::{cell, write_rows};

const BYTES: [&str; 3] = ["stored_bytes", "unpacked_bytes", "stored_is_share"];

type Cells<'a> = Vec<Cow<'a, str>>;

/// Writes the heading and the rows.
pub fn write_csv(out: &mut Vec<u8>, report: Report<'_>) {
    let by = report.data_levels();
    let mut heading = Cells::from_iter(by.iter().map(|level| level.name().into()));
    heading.extend(BYTES.map(Cow::from));
    let mut rows = Vec::new();
    if let Some(change) = report.change() {
        heading.extend(BYTES.map(|name| format!("old_{name}").into()));
        add_leaves(&mut rows, &change.tree(by, report.top), &[], by.len(), &|difference| {
            [bytes(difference.new), bytes(difference.old)].concat()
        });
    } else {
        heading.extend(["images", "kernels"].map(Cow::from));
        let tree = report.build.account.tree(by, report.top);
        add_leaves(&mut rows, &tree, &[], by.len(), &|figures| {
            let counts = [figures.images, figures.kernels].map(|count| cell(Some(count)));
            [bytes(Some(figures.bytes)), counts.into()].concat()
        });
    }
    write_rows(out, [heading].into_iter().chain(rows));
}

fn bytes(bytes: Option<Bytes>) -> Cells<'static> {
    vec![
        cell(bytes.map(|bytes| bytes.stored)),
        cell(bytes.and_then(|bytes| bytes.unpacked)),
        cell(bytes.map(|bytes| bytes.is_share)),
    ]
}

fn add_leaves<'a, Value>(
    rows: &mut Vec<Cells<'a>>,
    nodes: &[Node<'a, Value>],
    above: &[Cow<'a, str>],
    levels: usize,
    figures: &dyn Fn(&Value) -> Cells<'static>,
) {
    for node in nodes {
        let mut row = [above, &[spell(node.label)]].concat();
        if node.children.is_empty() {
            row.resize(levels, Cow::Borrowed(""));
            row.extend(figures(&node.value));
            rows.push(row);
        } else {
            add_leaves(rows, &node.children, &row, levels, figures);
        }
    }
}
