//! The verdicts on a kernel and on each of its instructions.

/// How far two kernels differ, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    pub const ALL: [Self; 6] = [
        Self::Identical,
        Self::RenamedRegisters,
        Self::Rescheduled,
        Self::Removed,
        Self::Added,
        Self::Changed,
    ];

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Identical => "identical",
            Self::RenamedRegisters => "renamed-registers",
            Self::Rescheduled => "rescheduled",
            Self::Removed => "removed",
            Self::Added => "added",
            Self::Changed => "changed",
        }
    }
}

/// What became of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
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
        match self {
            Self::Same => "same",
            Self::Renamed => "renamed",
            Self::Retimed => "retimed",
            Self::Moved => "moved",
            Self::Relocated => "relocated",
            Self::Swapped => "swapped",
            Self::Rewired => "rewired",
            Self::Retargeted => "retargeted",
            Self::Unproven => "unproven",
            Self::Replaced => "replaced",
            Self::Removed => "removed",
            Self::Added => "added",
        }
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

/// An instruction of either build, or one of each. They are given by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// The old one.
    pub old: Option<u32>,
    /// The new one.
    pub new: Option<u32>,
    /// How they differ.
    pub change: Change,
}
