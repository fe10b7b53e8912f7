//! The verdicts on a kernel and on each of its instructions.

use isascope_model::InstId;

/// How far two kernels differ, from the least.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    /// At most in addresses and made-up names.
    Identical,
    /// The same instructions in the same order pass the same values in other registers.
    RenamedRegisters,
    /// They do that in another order within their blocks, or with other waits or controls.
    Rescheduled,
    /// Only the old build has it.
    Removed,
    /// Only the new build has it.
    Added,
    /// Anything else.
    Changed,
}

impl Status {
    /// From the least.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What became of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    /// Nothing.
    Same,
    /// It has other registers for the same values.
    Renamed,
    /// Its controls differ, or it only schedules and was added, removed or changed.
    Retimed,
    /// It has another place within its block.
    Moved,
    /// It is in another block, or has passed something that it may depend on.
    Relocated,
    /// It reads the same values in another order.
    Swapped,
    /// It reads another value, or its result goes elsewhere.
    Rewired,
    /// It leads to another block.
    Retargeted,
    /// Its registers or targets are not known, and registers around it were renamed.
    Unproven,
    /// Another opcode, modifier or constant took its part.
    Replaced,
    /// Only the old build has it.
    Removed,
    /// Only the new build has it.
    Added,
}

impl Change {
    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// That of a kernel with no other change.
    pub fn status(self) -> Status {
        match self {
            Self::Same => Status::Identical,
            Self::Renamed => Status::RenamedRegisters,
            Self::Retimed | Self::Moved => Status::Rescheduled,
            _ => Status::Changed,
        }
    }
}

/// An instruction of either build, or one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// The old one.
    pub old: Option<InstId>,
    /// The new one.
    pub new: Option<InstId>,
    /// How they differ.
    pub change: Change,
}
