//! Work that finishes after its instruction has issued, and the waits for it.

use crate::{Counter, InstId};

/// A set of operations that finish in the order in which they were issued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Queue(pub u8);

/// What a counter's operation is not done with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unfinished {
    /// The registers that it writes, if any.
    Results,
    /// The registers that it reads.
    Sources,
}

/// An instruction's part in waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// It holds until the counter is at most `allowed`.
    Wait {
        /// The counter.
        counter: Counter,
        /// How many operations may still be under way.
        allowed: u8,
    },
    /// It raises the counter until it is done.
    Raise {
        /// The counter.
        counter: Counter,
        /// `None` if it can finish in any order, so that only a wait for 0 is sure to cover it.
        queue: Option<Queue>,
        /// What must not be touched until then.
        unfinished: Unfinished,
    },
}

/// The signals of one kernel.
#[derive(Clone, Debug, Default)]
pub struct Signals {
    /// Each with its instruction, in the order in which they take effect.
    pub list: Vec<(InstId, Signal)>,
    /// The loads that go straight into shared memory, in order, each with its address there if
    /// that is a constant.
    pub shared_fills: Vec<(InstId, Option<i64>)>,
    /// Whether a callee within the code may be hand-written, and so need not start by waiting.
    pub has_free_callees: bool,
}
