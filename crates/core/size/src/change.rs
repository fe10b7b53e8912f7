//! What changed between two builds, as a tree.

use std::cmp::Reverse;

use crate::label::{merged, shown};
use crate::{Account, Bytes, Dimension, Label, Node};

/// Two builds' accounts.
#[derive(Clone, Copy, Debug)]
pub struct Change<'account> {
    /// The earlier one.
    pub old: &'account Account,
    /// The later one.
    pub new: &'account Account,
}

/// The size of something in two builds. `None` where it is absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    /// In the earlier one.
    pub old: Option<Bytes>,
    /// In the later one.
    pub new: Option<Bytes>,
}

impl Difference {
    /// The growth in stored bytes.
    pub fn stored(&self) -> i64 {
        let stored = |side: Option<Bytes>| side.map_or(0, |bytes| bytes.stored as i64);
        stored(self.new) - stored(self.old)
    }

    /// The growth in unpacked bytes, if either build has any.
    pub fn unpacked(&self) -> Option<i64> {
        let [old, new] = [self.old, self.new].map(|side| side?.unpacked);
        old.or(new).map(|_| new.unwrap_or(0) as i64 - old.unwrap_or(0) as i64)
    }

    /// Whether [`Self::stored`] rests on a share of a compressed stream.
    pub fn is_share(&self) -> bool {
        [self.old, self.new].into_iter().flatten().any(|bytes| bytes.is_share)
    }

    /// A share moves whenever anything in its stream does, so that alone is no change.
    fn is_change(&self) -> bool {
        self.old.is_some() != self.new.is_some()
            || self.unpacked().unwrap_or(0) != 0
            || (self.stored() != 0 && !self.is_share())
    }
}

/// The rows of the old and of the new account.
type Rows = [Vec<usize>; 2];

impl<'account> Change<'account> {
    /// All that no filter left out.
    pub fn total(self) -> Difference {
        Difference { old: Some(self.old.total().bytes), new: Some(self.new.total().bytes) }
    }

    /// As [`Account::tree`], with the greatest changes first and all that is unchanged as one
    /// node. It is empty if nothing changed.
    pub fn tree(self, by: &[Dimension], top: Option<usize>) -> Vec<Node<'account, Difference>> {
        let rows = [self.old, self.new].map(|account| Vec::from_iter(0..account.rows.len()));
        self.nodes(&rows, by, top)
    }

    fn nodes(
        self,
        rows: &Rows,
        by: &[Dimension],
        top: Option<usize>,
    ) -> Vec<Node<'account, Difference>> {
        let Some((&dimension, deeper)) = by.split_first() else { return Vec::new() };
        let nodes = self.pairs(rows, dimension).into_iter().map(|(label, rows)| {
            let children = self.nodes(&rows, deeper, top);
            (Node { label, value: self.difference(&rows), children }, rows)
        });
        let (mut changed, same): (Vec<_>, Vec<_>) =
            nodes.partition(|(node, _)| node.value.is_change() || !node.children.is_empty());
        if changed.is_empty() {
            return Vec::new();
        }
        // Where stored sizes are shares, only the unpacked ones tell what changed most.
        let has_shares = changed.iter().any(|(node, _)| node.value.is_share());
        changed.sort_by_key(|(Node { label, value, .. }, _)| {
            let unpacked = value.unpacked().filter(|_| has_shares);
            (Reverse(unpacked.unwrap_or(value.stored()).unsigned_abs()), *label)
        });
        let rest = changed.split_off(shown(changed.len(), top));
        let folded = [(Label::More(rest.len()), rest), (Label::Unchanged(same.len()), same)];
        let folded = folded.into_iter().filter(|(_, nodes)| !nodes.is_empty());
        let folded = folded.map(|(label, nodes)| {
            let rows = [0, 1].map(|side| merged(nodes.iter().map(|(_, rows)| &rows[side])));
            Node { label, value: self.difference(&rows), children: Vec::new() }
        });
        changed.into_iter().map(|(node, _)| node).chain(folded).collect()
    }

    fn pairs(self, [old, new]: &Rows, by: Dimension) -> Vec<(Label<'account>, Rows)> {
        let (mut old, new) = (self.old.group(old, by), self.new.group(new, by));
        // Two lone files are builds of each other, whatever they are called.
        let is_lone =
            by == Dimension::File && self.old.files.len() == 1 && self.new.files.len() == 1;
        let mut pairs = Vec::from_iter(new.into_iter().map(|(label, new)| {
            let old =
                if is_lone { old.pop().map(|(_, rows)| rows) } else { old.swap_remove(&label) };
            (label, [old.unwrap_or_default(), new])
        }));
        pairs.extend(old.into_iter().map(|(label, old)| (label, [old, Vec::new()])));
        pairs
    }

    fn difference(self, [old, new]: &Rows) -> Difference {
        let bytes = |account: &Account, rows: &[usize]| {
            (!rows.is_empty()).then(|| account.sum(rows.iter().copied()).bytes)
        };
        Difference { old: bytes(self.old, old), new: bytes(self.new, new) }
    }
}
