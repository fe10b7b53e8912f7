//! Loads that go straight into shared memory, and the reads that depend on them.
//!
//! Addresses in registers are not followed, and a pipeline reads one buffer while it fills the next.
//! So a read is only known to need a load under way if nothing else can have put its data there.

use isascope_model::{Class, Effects, InstId, Signals, Space};
use rustc_hash::FxHashSet;

pub(super) struct Fills<'kernel> {
    fills: &'kernel [(InstId, Option<i64>)],
    /// The same without those that fill a place again.
    firsts: Vec<(InstId, Option<i64>)>,
    /// The first instruction that writes shared memory from a register.
    first_store: usize,
}

impl<'kernel> Fills<'kernel> {
    pub(super) fn new(effects: &Effects, signals: &'kernel Signals) -> Self {
        let is_store = |&index: &usize| {
            let operation = effects.at(index).operation;
            matches!(operation.class, Class::Store | Class::Atomic)
                && matches!(operation.space, Some(Space::Shared | Space::Generic))
        };
        let end = if signals.shared_fills.is_empty() { 0 } else { effects.iter().len() };
        let (fills, mut places) = (&signals.shared_fills, FxHashSet::default());
        let firsts = fills.iter().filter(|(_, place)| place.is_none_or(|it| places.insert(it)));
        Self {
            fills,
            firsts: firsts.copied().collect(),
            first_store: (0..end).find(is_store).unwrap_or(end),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.fills.is_empty()
    }

    pub(super) fn has(&self, inst: InstId) -> bool {
        self.fills.binary_search_by_key(&inst, |fill| fill.0).is_ok()
    }

    /// Whether all that the code before a read has put into shared memory is still under way, or is
    /// being replaced.
    pub(super) fn are_only_source(
        &self,
        read: InstId,
        pending: impl Iterator<Item = InstId>,
    ) -> bool {
        let pending = pending.filter(|inst| *inst < read);
        let pending =
            pending.filter_map(|inst| self.fills.binary_search_by_key(&inst, |it| it.0).ok());
        let pending = Vec::from_iter(pending.map(|at| self.fills[at]));
        let is_replaced = |&(index, place): &(InstId, Option<i64>)| {
            pending.iter().any(|it| it.0 == index || (place.is_some() && it.1 == place))
        };
        let mut earlier = self.firsts.iter().take_while(|fill| fill.0 < read);
        self.first_store > read.as_usize() && !pending.is_empty() && earlier.all(is_replaced)
    }
}
