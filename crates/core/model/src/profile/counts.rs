//! What was counted at one instruction.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// How a warp came to be where a sample found it. That decides which instruction is the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stall {
    /// It issued, or was ready while another warp issued.
    Ready,
    /// A scoreboard, for what goes through the L1 cache.
    LongScoreboard,
    /// A scoreboard, for shared memory and the other units with no fixed latency.
    ShortScoreboard,
    /// One of AMD's wait counters.
    Counter,
    /// A matrix product that runs apart from its warp.
    Matrix,
    /// The stall count of the instruction before.
    StallCount,
    /// A result of fixed latency, which the hardware tracks.
    Dependency,
    /// Other warps, at a barrier.
    Barrier,
    /// The same, sampled at the instruction after the barrier.
    AfterBarrier,
    /// A memory fence.
    Fence,
    /// The stores that are still under way at its end.
    Drain,
    /// The target of a branch.
    Branch,
    /// It sleeps.
    Sleep,
    /// The queue or the pipe that the instruction needs is full.
    Busy,
    /// The instruction has not been fetched.
    Fetch,
    /// A miss in the constant cache.
    ConstantMiss,
    /// A trace's cycles in which the instruction could not issue.
    TracedStall,
    /// A trace's cycles in which it issued or ran.
    TracedIssue,
    /// A trace's cycles between the instruction before and this one.
    Idle,
    /// A sample with no reason, which can be up to two instructions late.
    Late,
    /// Nothing that says what it waits for.
    Other,
}

/// A stall with the profiler's name for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reason {
    /// Such as `long_scoreboard`.
    pub name: Arc<str>,
    /// What that means.
    pub stall: Stall,
}

impl Reason {
    /// One with a name.
    pub fn new(name: &str, stall: Stall) -> Self {
        Self { name: name.into(), stall }
    }
}

/// What is counted besides samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumCount)]
pub enum Count {
    /// How often a warp executed it.
    Executed,
    /// The active lanes, summed over the executions, or over the samples where those are not counted.
    Lanes,
    /// Those of them whose guard was true.
    TrueLanes,
    /// Passes through shared memory.
    Wavefronts,
    /// The passes that it would take with no bank conflict.
    IdealWavefronts,
    /// Sectors of global memory that it asked for.
    Sectors,
    /// The sectors that would hold the same bytes.
    IdealSectors,
}

/// Those of one instruction, or the sum of several.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    values: [u64; <Count as strum::EnumCount>::COUNT],
    /// The samples that were taken here, or a trace's cycles. None is 0.
    pub stalls: BTreeMap<Reason, u64>,
}

impl Counts {
    /// All its stalls.
    pub fn samples(&self) -> u64 {
        self.stalls.values().fold(0, |sum, &it| sum.saturating_add(it))
    }

    /// Counts more samples of one reason.
    pub fn stall(&mut self, reason: &Reason, samples: u64) {
        if samples > 0 {
            let sum = self.stalls.entry(reason.clone()).or_default();
            *sum = sum.saturating_add(samples);
        }
    }

    /// Adds those of another instruction or launch.
    pub fn add(&mut self, other: &Self) {
        for (own, more) in self.values.iter_mut().zip(other.values) {
            *own = own.saturating_add(more);
        }
        other.stalls.iter().for_each(|(reason, &samples)| self.stall(reason, samples));
    }

    /// The greatest of its numbers.
    pub fn greatest(&self) -> u64 {
        self.values.into_iter().fold(self.samples(), u64::max)
    }
}

impl<'a> FromIterator<&'a Counts> for Counts {
    fn from_iter<All: IntoIterator<Item = &'a Counts>>(all: All) -> Self {
        let mut sum = Self::default();
        all.into_iter().for_each(|it| sum.add(it));
        sum
    }
}

impl Index<Count> for Counts {
    type Output = u64;

    fn index(&self, count: Count) -> &u64 {
        &self.values[count as usize]
    }
}

impl IndexMut<Count> for Counts {
    fn index_mut(&mut self, count: Count) -> &mut u64 {
        &mut self.values[count as usize]
    }
}
