//! rocprofv3's names for why a sampled wave did not issue.

use isascope_model::profile::{Reason, Stall};

/// In the order of their numbers.
const REASONS: [(&str, Stall); 10] = [
    ("NONE", Stall::Other),
    ("NO_INSTRUCTION_AVAILABLE", Stall::Fetch),
    ("ALU_DEPENDENCY", Stall::Dependency),
    ("WAITCNT", Stall::Counter),
    ("INTERNAL_INSTRUCTION", Stall::TracedIssue),
    ("BARRIER_WAIT", Stall::Barrier),
    ("ARBITER_NOT_WIN", Stall::Ready),
    ("ARBITER_WIN_EX_STALL", Stall::Busy),
    ("OTHER_WAIT", Stall::Other),
    ("SLEEP_WAIT", Stall::Sleep),
];

const PREFIX: &str = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_";

pub(super) fn issued() -> Reason {
    Reason::new("ISSUED", Stall::Ready)
}

/// That of a sample that an interrupt took.
pub(super) fn unknown() -> Reason {
    Reason::new("unknown", Stall::Late)
}

pub(super) fn numbered(number: usize) -> Reason {
    let other = || Reason::new(&format!("REASON_{number}"), Stall::Other);
    REASONS.get(number).map_or_else(other, |&(name, stall)| Reason::new(name, stall))
}

pub(super) fn named(name: &str) -> Reason {
    let name = name.strip_prefix(PREFIX).unwrap_or(name);
    Reason::new(name, REASONS.iter().find(|it| it.0 == name).map_or(Stall::Other, |it| it.1))
}
