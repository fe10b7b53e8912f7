//! An account as a tree of any depth.

use std::cmp::Reverse;

use crate::label::{merged, shown};
use crate::{Account, Dimension, Figures, Label};

/// A group of bytes. Its children, if it has any, add up to it.
#[derive(Clone, Debug)]
pub struct Node<'account, Value = Figures> {
    /// What it is called.
    pub label: Label<'account>,
    /// Its size, or how that changed.
    pub value: Value,
    /// Its parts, by the next dimension.
    pub children: Vec<Self>,
}

impl Account {
    /// A level for each dimension, with the largest first. Past the `top` of each level, the rest
    /// is one node.
    pub fn tree(&self, by: &[Dimension], top: Option<usize>) -> Vec<Node<'_>> {
        self.nodes(&Vec::from_iter(0..self.rows.len()), by, top)
    }

    fn nodes(&self, rows: &[usize], by: &[Dimension], top: Option<usize>) -> Vec<Node<'_>> {
        let Some((&dimension, deeper)) = by.split_first() else { return Vec::new() };
        let groups = self.group(rows, dimension).into_iter();
        let mut groups = Vec::from_iter(
            groups.map(|(label, rows)| (label, self.sum(rows.iter().copied()), rows)),
        );
        groups.sort_by_key(|(label, Figures { bytes, .. }, _)| {
            (Reverse((bytes.stored, bytes.unpacked)), *label)
        });
        let (largest, rest) = groups.split_at(shown(groups.len(), top));
        let largest = largest.iter().map(|&(label, value, ref rows)| Node {
            label,
            value,
            children: self.nodes(rows, deeper, top),
        });
        let rest = (!rest.is_empty()).then(|| Node {
            label: Label::More(rest.len()),
            value: self.sum(merged(rest.iter().map(|(.., rows)| rows))),
            children: Vec::new(),
        });
        largest.chain(rest).collect()
    }
}
