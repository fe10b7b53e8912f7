//! Each result as one serde type. JSON, CSV, Parquet, Python and the page all come from these.
//!
//! A module holds a result, the way from an analysis to it, and the sentences that it contains.

#![expect(missing_docs, reason = "a field whose name says it all has no comment")]

pub mod check;
pub mod column;
pub mod cycles;
pub mod dependencies;
pub mod diagnostic;
pub mod diff;
pub mod explain;
pub mod flow;
pub mod hunks;
pub mod instruction;
pub mod kernel;
pub mod liveness;
pub mod memory;
pub mod mix;
pub mod name;
pub mod occupancy;
pub mod places;
pub mod profile;
pub mod saved_file;
pub mod size;
pub mod subject;
pub mod table;
pub mod uncertainty;
pub mod waits;
pub mod words;

/// What calls return. Each type serializes to the command's JSON. `None` means "not known".
pub mod types {
    pub use crate::check::{Check, Coverage, Figures, Form, KernelCheck, Problem, Support};
    pub use crate::column::Column;
    pub use crate::cycles::{
        Chain, ChainLink, Cycles, HotLoopChange, HotLoopFigures, InstructionCost, LoopBound,
        PipeUse, Role, Tuning,
    };
    pub use crate::dependencies::Input;
    pub use crate::diagnostic::Fault;
    pub use crate::diff::{Diff, Edit, KernelDiff, Measures, Setting};
    pub use crate::explain::{
        Cause, Explanation, Finding, InnerLoop, Producer, Site, SpillCount, SpillKind, SpillLine,
        Spills, Traffic,
    };
    pub use crate::flow::{Block, ControlFlow, Loop};
    pub use crate::instruction::{Controls, Instruction, Note, Operand};
    pub use crate::kernel::{AmdResources, KernelInfo, Launch, Launches, Parameter};
    pub use crate::liveness::{LineUse, LiveRow, Liveness, Peak, Value};
    pub use crate::memory::change::WorstAccesses;
    pub use crate::memory::{Layouts, Memory, MemoryAccess, Padding, Swizzle};
    pub use crate::mix::Mix;
    pub use crate::occupancy::{NextStep, Occupancy, Reduction};
    pub use crate::places::{Place, SourceLine};
    pub use crate::profile::{
        Breakdown, Callee, ExcessAccess, HotLine, HotLoop, Limiter, Profile, ProfileSummary,
        ProfiledInstruction, StallCause, TimeChange, TimeMoved,
    };
    pub use crate::size::{
        Bytes, Duplicate, Growth, GrowthNode, HostFile, HostSection, Image, KernelSize, Size,
        SizeChange, SizeNode, Totals,
    };
    pub use crate::subject::{AmdTarget, Identity};
    pub use crate::uncertainty::Uncertainty;
    pub use crate::waits::{Awaited, MissingWait, Wait, Waits};
}
