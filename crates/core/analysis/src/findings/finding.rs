//! The kinds of finding.

use isascope_model::work::Factor;
use isascope_model::{InstId, SlowPath};

use super::loads::{EarlyWait, NarrowLoads};
use super::severity::Severity;
use super::spills::Spills;
use crate::Hazard;
use crate::memory::Array;

/// What was found. A list has an item for each of the finding's sites.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Detail<'map> {
    /// [`Explanation::occupancy`](super::Explanation::occupancy) has the reason.
    CannotLaunch,
    /// Uses that no wait covers. Either all are certain, or none.
    MissingWait(Vec<Hazard>),
    /// The compiler ran out of registers.
    Spills(Box<Spills<'map>>),
    /// An array in a thread's own memory. The sites are its reads.
    LocalArray {
        /// Whether the input cannot tell them from the reloads of spills.
        may_be_spills: bool,
    },
    /// [`Explanation::occupancy`](super::Explanation::occupancy) has the step.
    OccupancyStep,
    /// Waits right behind their loads, in loops.
    EarlyWait(Vec<EarlyWait>),
    /// Arithmetic in double precision on values of single precision. The sites are that arithmetic.
    DoublePrecision,
    /// Work that is done in software.
    SlowPath {
        /// Which work.
        path: SlowPath,
        /// How many of the sites work on doubles, which no compiler flag makes cheaper.
        doubles: usize,
    },
    /// Calls that were not inlined, with their callees where those are known.
    Calls(Vec<Option<String>>),
    /// Loads that one wider load could replace.
    NarrowLoads(Vec<NarrowLoads>),
    /// The hot loop of a product is bound by its loads, as it makes too little use of each value.
    LoadHeavyLoop,
    /// Lanes that lie so far apart in global memory that much of what is fetched goes unused.
    Uncoalesced {
        /// Their numbers in [`Explanation::memory`](super::Explanation::memory).
        accesses: Vec<usize>,
        /// Whether none would be left if the code took x for y and y for x. `None` if it reads no y.
        swap_mends: Option<bool>,
    },
    /// Lanes that need other words of one bank.
    BankConflicts {
        /// Likewise.
        accesses: Vec<usize>,
        /// What they access, and the layouts that would help.
        array: Array,
    },
    /// Warpgroup products of which each is awaited before the next starts. The sites are those.
    SerializedProducts {
        /// A call in the kernel, which is enough to make `ptxas` do that.
        call: Option<InstId>,
    },
    /// A loop of products that waits for its own iteration's loads first. The sites are those loads.
    NotPipelined,
    /// Loads that are narrow because the compiler did not know their alignment. The sites are those.
    LostAlignment {
        /// The widest of them.
        bytes: u32,
    },
    /// A matrix product by plain arithmetic. The sites are its multiply-adds.
    NoMatrixUnit(Factor),
}

impl Detail<'_> {
    /// Every [name](Self::name).
    pub const NAMES: [&'static str; 21] = [
        "cannot-launch",
        "missing-wait",
        "spills",
        "local-array",
        "occupancy-step",
        "early-wait",
        "double-precision",
        "integer-division",
        "float-division",
        "square-root",
        "trigonometry",
        "atomic-loop",
        "calls",
        "narrow-loads",
        "load-heavy-loop",
        "uncoalesced",
        "bank-conflicts",
        "serialized-wgmma",
        "not-pipelined",
        "lost-alignment",
        "no-matrix-unit",
    ];

    /// The name that output uses.
    pub fn name(&self) -> &'static str {
        match self {
            Self::CannotLaunch => "cannot-launch",
            Self::MissingWait(_) => "missing-wait",
            Self::Spills(_) => "spills",
            Self::LocalArray { .. } => "local-array",
            Self::OccupancyStep => "occupancy-step",
            Self::EarlyWait(_) => "early-wait",
            Self::DoublePrecision => "double-precision",
            Self::SlowPath { path: SlowPath::IntegerDivision, .. } => "integer-division",
            Self::SlowPath { path: SlowPath::FloatDivision, .. } => "float-division",
            Self::SlowPath { path: SlowPath::SquareRoot, .. } => "square-root",
            Self::SlowPath { path: SlowPath::Trigonometry, .. } => "trigonometry",
            Self::SlowPath { path: SlowPath::AtomicLoop, .. } => "atomic-loop",
            Self::Calls(_) => "calls",
            Self::NarrowLoads(_) => "narrow-loads",
            Self::LoadHeavyLoop => "load-heavy-loop",
            Self::Uncoalesced { .. } => "uncoalesced",
            Self::BankConflicts { .. } => "bank-conflicts",
            Self::SerializedProducts { .. } => "serialized-wgmma",
            Self::NotPipelined => "not-pipelined",
            Self::LostAlignment { .. } => "lost-alignment",
            Self::NoMatrixUnit(_) => "no-matrix-unit",
        }
    }
}

/// An instruction that shows a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The instruction.
    pub index: InstId,
    /// The loops that it is in.
    pub loop_depth: u32,
}

/// One thing to look at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding<'map> {
    /// How much it is likely to matter.
    pub severity: Severity,
    /// The samples of a profile that are charged to its instructions.
    pub cost: Option<u64>,
    /// Its share of the kernel's bound, in thousandths, if the bound can tell that.
    pub weight: Option<u16>,
    /// The kind of an earlier finding that it follows from.
    pub caused_by: Option<&'static str>,
    /// What it is.
    pub detail: Detail<'map>,
    /// Where it shows, the deepest in loops first, or for waits the nearest to its load. Empty if it
    /// is about the whole kernel.
    pub sites: Vec<Site>,
}

impl<'map> Finding<'map> {
    /// One that is yet to be weighed.
    pub(super) fn new(severity: Severity, detail: Detail<'map>, sites: Vec<Site>) -> Self {
        Self { severity, cost: None, weight: None, caused_by: None, detail, sites }
    }

    /// Whether it is about being wrong, and not about being slow.
    pub fn is_fault(&self) -> bool {
        matches!(self.detail, Detail::MissingWait(_) | Detail::CannotLaunch)
    }

    /// The depth of its deepest site.
    pub fn loop_depth(&self) -> Option<u32> {
        self.sites.iter().map(|site| site.loop_depth).max()
    }
}
