//! Where control goes, and which writes leave a part of the old value.

use crate::{Access, Effects, InstId, Listing, Register, RegisterFile};

/// Where an instruction sends control.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// To one of these instructions.
    Jump(Vec<InstId>),
    /// To a place that nothing records.
    Unknown,
    /// To a function within this code, and back.
    Call(InstId),
    /// To a function elsewhere, and back. The [`Convention`] says what that may touch.
    CallOutside,
    /// Back to the caller.
    Return,
    /// Nowhere: the thread ends.
    Exit,
}

/// An instruction that can do something other than go on to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transfer {
    /// The instruction.
    pub index: InstId,
    /// Where it goes.
    pub destination: Destination,
    /// Whether it can also go straight on.
    pub is_conditional: bool,
}

impl Transfer {
    /// Whether control comes back to the next instruction.
    pub fn is_call(&self) -> bool {
        matches!(self.destination, Destination::Call(_) | Destination::CallOutside)
    }
}

/// What is left of a register's old value after an instruction has written it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overwrite {
    /// Nothing.
    #[default]
    Whole,
    /// All of it, in the threads where a guard is false.
    Guarded,
    /// Some bits or lanes. One read of the destination is listed only because of that.
    Partial,
}

/// The predicate under which an instruction runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    /// The predicate.
    pub register: Register,
    /// Whether it runs where that is false.
    pub is_negated: bool,
}

/// A change in the active lanes with no branch around it.
///
/// These nest within a block, and take effect after their instruction. Lanes that rejoin with no
/// split before have been off since the block's start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneChange {
    /// Some lanes are switched off.
    Split,
    /// Those run, and the others are switched off.
    Swap,
    /// All of them run again.
    Rejoin,
}

/// How registers pass between functions. Only the registers and counts of the accesses matter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Convention {
    /// What a callee may read. Those that were written and not read before the call are taken to be.
    pub arguments: Vec<Access>,
    /// What a callee may leave its results in.
    pub results: Vec<Access>,
    /// Whether a caller can keep a value in one of those, because it knows that the callee leaves it.
    pub may_keep_results: bool,
    /// What a caller may read after a return, by the same rule as `arguments`.
    pub returned: Vec<Access>,
    /// What is needed throughout, such as a stack pointer.
    pub reserved: Vec<Access>,
    /// What holds a value at the first instruction. `None` if any register may.
    pub supplied: Option<Vec<Access>>,
}

/// The name that source text gives to some registers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RegisterName {
    /// Their file.
    pub file: RegisterFile,
    /// The number of the first.
    pub first: u32,
    /// Such as `%rd4`.
    pub name: String,
}

/// What a front end knows about the paths through one kernel. Every list is sorted.
#[derive(Clone, Debug, Default)]
pub struct Flow {
    /// Branches, calls, returns and exits.
    pub transfers: Vec<Transfer>,
    /// One for each instruction.
    pub overwrites: Vec<Overwrite>,
    /// Those of the guarded instructions, as far as they are known.
    pub guards: Vec<(InstId, Guard)>,
    /// They affect the files that [have lanes](RegisterFile::has_lanes).
    pub lane_changes: Vec<(InstId, LaneChange)>,
    /// Each instruction that sets up a convergence barrier, and the one at which threads meet.
    pub reconvergence: Vec<(InstId, InstId)>,
    /// The first instruction of a callee, with a register that it only saves and restores.
    pub saved: Vec<(InstId, Register)>,
    /// The rules of calls.
    pub convention: Convention,
    /// Whether instructions are missing, as in a profile that lists only those that ran. An unknown
    /// one stands for each gap.
    pub has_gaps: bool,
    /// For virtual registers.
    pub names: Vec<RegisterName>,
}

impl Flow {
    /// The transfer of the instruction at an index, if it has one.
    pub fn transfer_at(&self, index: impl Into<InstId>) -> Option<&Transfer> {
        let found = self.transfers.binary_search_by_key(&index.into(), |each| each.index);
        found.ok().map(|at| &self.transfers[at])
    }

    /// The guard of the instruction at an index, if it has one that is known.
    pub fn guard_at(&self, index: impl Into<InstId>) -> Option<Guard> {
        let found = self.guards.binary_search_by_key(&index.into(), |(at, _)| *at);
        found.ok().map(|at| self.guards[at].1)
    }
}

/// A kernel's code with all that analyses need. The three parts are of the same instructions.
#[derive(Clone, Debug)]
pub struct Code {
    /// Its text, labels and notes.
    pub listing: Listing,
    /// Operations and registers.
    pub effects: Effects,
    /// Paths.
    pub flow: Flow,
}

impl Code {
    /// Whether the registers of any instruction are known. Without that, all counts would be 0.
    /// Across gaps, they would be wrong.
    pub fn knows_registers(&self) -> bool {
        let knows_any = || self.effects.certainties().any(|it| it != crate::Certainty::Unknown);
        !self.flow.has_gaps && (self.is_empty() || knows_any())
    }

    /// The number of instructions, without padding.
    pub fn len(&self) -> usize {
        self.flow.overwrites.len()
    }

    /// Whether there is no instruction.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The offset of the instruction at an index.
    pub fn offset(&self, index: impl Into<InstId>) -> u32 {
        self.listing.instructions()[index.into()].offset
    }

    /// The text of the instruction at an index.
    pub fn text(&self, index: impl Into<InstId>) -> &str {
        self.listing.text(&self.listing.instructions()[index.into()])
    }
}

/// What an instruction's text tells of where it sends control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steering {
    /// On to the next.
    Straight,
    /// To its target.
    Jump {
        /// Whether it can also go straight on.
        is_conditional: bool,
    },
    /// To a function and back, if its target is none or the label of one.
    Call,
    /// Out of its function.
    Leave {
        /// Whether it returns, and does not end the thread.
        returns: bool,
        /// Whether it can also go straight on.
        is_conditional: bool,
    },
    /// Where other instructions, tables or rare operands say.
    Computed,
}
