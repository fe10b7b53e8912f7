//! What keeps a result from being sure.

use isascope_model::{Certainty, Destination, Effects, Flow};

/// Counts of the things in a kernel that an analysis could not see through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uncertainty {
    /// Instructions whose registers are not known exactly.
    pub unknown_instructions: usize,
    /// Branches whose targets are not known.
    pub unknown_targets: usize,
    /// Calls of code elsewhere, and returns to it, whose arguments and results were inferred.
    pub inferred_calls: usize,
}

impl Uncertainty {
    /// Those that do not depend on liveness.
    pub fn new(effects: &Effects, flow: &Flow) -> Self {
        let inexact = effects.certainties().filter(|it| *it != Certainty::Exact);
        let open = flow.transfers.iter().filter(|each| each.destination == Destination::Unknown);
        Self {
            unknown_instructions: inexact.count(),
            unknown_targets: open.count(),
            inferred_calls: 0,
        }
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}
