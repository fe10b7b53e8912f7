//! What each wait waits for, and the uses that no wait covers.

mod fills;
mod guards;
#[cfg(test)]
mod tests;
mod tracer;

use isascope_model::{Counter, InstId, Register, Unfinished};

/// An operation that a wait sees to its end, on some path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Awaited {
    /// Its instruction.
    pub index: InstId,
    /// How many instructions back that is on the shortest path: 1 for the one just before.
    pub distance: u32,
    /// Whether the wait is for its results, or only for it to have read its sources.
    pub unfinished: Unfinished,
}

/// One counter of one waiting instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wait {
    /// The instruction.
    pub index: InstId,
    /// The counter.
    pub counter: Counter,
    /// How many operations may still be under way after it.
    pub allowed: u8,
    /// Those that no earlier wait has covered, in order.
    pub awaited: Vec<Awaited>,
}

/// A use of a register, or of shared memory, that an operation may not have written yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hazard {
    /// The instruction that uses it.
    pub index: InstId,
    /// The first such register. `None` for shared memory.
    pub register: Option<Register>,
    /// False if the instruction only writes it, so that the late result would replace its own.
    pub is_read: bool,
    /// The operation's instruction.
    pub producer: InstId,
    /// How many instructions back that is on the shortest path.
    pub distance: u32,
    /// The counter to wait for.
    pub counter: Counter,
    /// The most that such a wait may allow.
    pub allowed: u8,
    /// Whether no branch that could go another way lies between the two. If one does, the path
    /// with the hazard may be one that never runs.
    pub is_certain: bool,
}

/// The waits of one kernel, in order.
#[derive(Clone, Debug, Default)]
pub struct Waits {
    /// The waits.
    pub waits: Vec<Wait>,
    /// For each result and counter, the first use that no wait covers. A certain one is preferred.
    /// The nearest to their operations come first, as they are the likeliest to go wrong.
    pub hazards: Vec<Hazard>,
    /// Whether some operations were no longer followed: too many, or into a subroutine.
    pub is_cut: bool,
    /// The reads of shared memory while a load into it is under way, which may be to another place.
    pub undecided_reads: usize,
}

impl Waits {
    /// Those of one instruction.
    pub fn at(&self, index: InstId) -> &[Wait] {
        let from = &self.waits[self.waits.partition_point(|it| it.index < index)..];
        &from[..from.partition_point(|it| it.index == index)]
    }

    /// Whether there is no hazard beyond those listed.
    pub fn is_complete(&self) -> bool {
        !self.is_cut && self.undecided_reads == 0
    }
}
