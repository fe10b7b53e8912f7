//! A profile's counts at each instruction, and its stalls charged to their causes.

use isascope_model::profile::{Count, Counts, Profile};
use isascope_model::{BlockId, InstId};

use super::blame::{Blame, Charge};
use super::frequency::Frequencies;
use crate::Context;

/// A count lies within an instruction, so the profile is of other code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the profile has a count at offset {0:#x}, where no instruction starts")]
pub struct Misplaced(pub u32);

/// One function's part of a profile.
#[derive(Clone, Debug)]
pub struct Measured {
    /// Its `counts` are those that lie outside the function.
    pub profile: Profile,
    /// For each instruction.
    pub counts: Vec<Counts>,
    /// Those of the function and the rest together.
    pub total: Counts,
    /// In order of where they were sampled. They add up to the function's stalls.
    pub charges: Vec<Charge>,
    /// For each instruction, the samples that are charged to it.
    pub caused: Vec<u64>,
    /// Whether the code has no scoreboards, so that causes were inferred from the names of registers.
    pub is_by_names: bool,
    /// Whether the code lacks instructions.
    pub has_gaps: bool,
    pub(super) frequencies: Frequencies,
}

impl Context<'_> {
    /// Takes from a profile the counts of this code, which starts so far from the kernel's entry.
    pub fn measure(&self, mut profile: Profile, start: i64) -> Result<Measured, Misplaced> {
        let (listing, total) = (&self.code.listing, profile.total());
        let mut counts = vec![Counts::default(); self.code.len()];
        let end = listing
            .code()
            .last()
            .map_or(0, |it| i64::from(it.offset) + it.encoding.len().max(1) as i64);
        for (at, own) in profile.counts.extract_if(start..start.saturating_add(end), |_, _| true) {
            let offset = (at - start) as u32;
            counts[listing.index_of(offset).ok_or(Misplaced(offset))?] = own;
        }
        let is_counted = profile.has(Count::Executed);
        let frequencies = Frequencies::new(&self.code, self.control_flow(), &counts, is_counted);
        let has_stalls = counts.iter().any(|it| !it.stalls.is_empty());
        let blame = has_stalls.then(|| Blame::new(self, &counts, &frequencies, is_counted));
        let (charges, is_by_names) =
            blame.map(|it| (it.charges(), it.is_by_names())).unwrap_or_default();
        let (mut caused, has_gaps) = (vec![0; counts.len()], self.code.flow.has_gaps);
        for (cause, samples) in charges.iter().filter_map(|it| Some((it.cause?, it.samples))) {
            caused[cause] += samples;
        }
        Ok(Measured { profile, counts, total, charges, caused, is_by_names, has_gaps, frequencies })
    }
}

impl Measured {
    /// The samples of the whole launch.
    pub fn samples(&self) -> u64 {
        self.total.samples()
    }

    /// Whether it has anything for single instructions.
    pub fn has_counts(&self) -> bool {
        self.total.greatest() > 0
    }

    /// False only if executions were counted, and a block has none.
    pub fn may_have_run(&self, block: BlockId) -> bool {
        self.frequencies.of_block(block) > 0.0
    }

    /// How often warps ran a block, if executions were counted.
    pub(crate) fn frequency(&self, block: BlockId) -> f64 {
        self.frequencies.of_block(block)
    }

    /// The samples that are charged to some instructions, of which each counts once.
    pub fn cost(&self, instructions: impl IntoIterator<Item = InstId>) -> u64 {
        let distinct = std::collections::BTreeSet::from_iter(instructions);
        distinct.into_iter().map(|it| self.caused[it]).sum()
    }

    /// The mean number of lanes in some counts, of [`Count::Lanes`] or [`Count::TrueLanes`].
    pub fn lanes(&self, counts: &Counts, which: Count) -> Option<f64> {
        let times = if self.profile.has(Count::Executed) {
            counts[Count::Executed]
        } else {
            counts.samples()
        };
        (self.profile.has(which) && times > 0).then(|| counts[which] as f64 / times as f64)
    }
}
