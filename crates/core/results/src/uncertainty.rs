//! What keeps a result from being sure.

use isascope_analysis as analysis;
use schemars::JsonSchema;
use serde::Serialize;

use crate::words::counted;

/// What an analysis had to assume.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Uncertainty {
    /// Instructions whose registers are not known, such as `.unknown` or `v_movrels`. They are
    /// taken to touch none.
    pub unknown_instructions: usize,
    /// Jumps whose targets nothing records. They are taken to have no successor.
    pub unknown_targets: usize,
    /// Calls of other code, and returns to it, whose arguments and results were inferred.
    pub inferred_calls: usize,
}

impl Uncertainty {
    /// `None` if there is none.
    pub fn new(counts: analysis::Uncertainty) -> Option<Self> {
        (!counts.is_empty()).then_some(Self {
            unknown_instructions: counts.unknown_instructions,
            unknown_targets: counts.unknown_targets,
            inferred_calls: counts.inferred_calls,
        })
    }
}

/// What an analysis could not see through, as a phrase. `None` if there was nothing.
pub fn describe_uncertainty(uncertainty: analysis::Uncertainty) -> Option<String> {
    let phrases = [
        (uncertainty.unknown_instructions, "instruction", "whose registers are not known"),
        (uncertainty.unknown_targets, "jump", "whose targets are not known"),
        (uncertainty.inferred_calls, "call or return", "whose arguments or results are inferred"),
    ];
    let phrases = phrases.into_iter().filter(|(count, ..)| *count > 0);
    let phrases = phrases.map(|(count, noun, rest)| format!("{} {rest}", counted(count, noun)));
    Some(phrases.reduce(|a, b| format!("{a}; {b}"))?.replace("call or returns", "calls or returns"))
}
