//! What warps wait for, in words that both vendors share.

use isascope_model::{Class, Hold, Operation, Space};

/// The kinds of cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// An access to the device's memory, also through a generic address or a texture.
    GlobalMemory,
    /// An access to a thread's own memory: a spill, or an array.
    LocalMemory,
    /// An access to shared memory.
    SharedMemory,
    /// A constant or a parameter.
    ConstantMemory,
    /// The result of a unit with no fixed latency, such as a special function or a shuffle.
    SlowResult,
    /// A matrix product that runs apart from its warp.
    Matrix,
    /// Room in the queue of a memory instruction.
    MemoryQueue,
    /// A pipe that is busy.
    Pipe,
    /// The fixed latency of the instruction before.
    Dependency,
    /// Other warps.
    Barrier,
    /// A memory fence.
    Fence,
    /// Stores, at the kernel's end.
    Drain,
    /// The target of a branch.
    Branch,
    /// The instruction cache.
    Fetch,
    /// Time.
    Sleep,
    /// Nothing: the warp issues, or is ready to.
    Issue,
    /// What the profile and the code do not tell.
    Uncharged,
}

impl Kind {
    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// That of a wait for an operation's result.
    pub(super) fn of_result(operation: &Operation) -> Self {
        match (operation.class, operation.space) {
            (Class::Matrix, _) => Self::Matrix,
            _ if operation.hold == Some(Hold::Barrier) => Self::Barrier,
            (Class::Copy, _) => Self::GlobalMemory,
            (_, Some(Space::Global | Space::Generic | Space::Texture)) => Self::GlobalMemory,
            (_, Some(Space::Local)) => Self::LocalMemory,
            (_, Some(Space::Shared)) => Self::SharedMemory,
            (_, Some(Space::Constant | Space::Parameter)) => Self::ConstantMemory,
            _ => Self::SlowResult,
        }
    }

    /// Whether it is spread over the code by its nature, so that no one line is its cause.
    pub fn is_diffuse(self) -> bool {
        matches!(
            self,
            Self::Dependency | Self::Branch | Self::Fetch | Self::Issue | Self::Uncharged
        )
    }
}
