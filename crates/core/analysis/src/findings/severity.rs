//! The scale that findings are ranked by.

/// How much a finding is likely to matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    /// A small part of the bound, or a hint.
    Low,
    /// A cost that is worth acting on.
    Medium,
    /// Most of the bound, spills to memory in a loop, or a wait that some path lacks.
    High,
    /// The kernel does not run, or can give wrong results.
    Error,
}

impl Severity {
    /// From the lowest.
    pub const ALL: [Self; 4] = [Self::Low, Self::Medium, Self::High, Self::Error];

    /// The least that is shown by default.
    pub const MATTERS: Self = Self::Medium;

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
