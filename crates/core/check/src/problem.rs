//! What a check has found.

use isascope_model::InstId;

use crate::Metric;

/// How a check came out, from the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    /// It holds.
    Passed,
    /// It may or may not hold.
    Unsure,
    /// It does not hold.
    Failed,
}

impl Verdict {
    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One thing that does not hold, or cannot be told.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Never [`Verdict::Passed`].
    pub verdict: Verdict,
    /// The setting that it is about, such as `max-registers` or `baseline`.
    pub check: &'static str,
    /// The number that is at fault, if one is.
    pub metric: Option<Metric>,
    /// For people.
    pub message: String,
    /// The index of the instruction that shows it, if one does.
    pub instruction: Option<InstId>,
    /// The file and line that the kernel's author wrote there, or at the kernel's start.
    pub source: Option<(String, u32)>,
}

impl Problem {
    /// One that does not hold.
    pub fn failed(check: &'static str, message: String) -> Self {
        Self {
            verdict: Verdict::Failed,
            check,
            metric: None,
            message,
            instruction: None,
            source: None,
        }
    }

    /// One that cannot be told.
    pub fn unsure(check: &'static str, message: String) -> Self {
        Self { verdict: Verdict::Unsure, ..Self::failed(check, message) }
    }
}
