//! What kind of work an instruction does, in words that all instruction sets share.

use crate::{DataType, Modifiers};

/// The kind of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Class {
    /// Integer arithmetic.
    Integer,
    /// Floating-point arithmetic.
    Float,
    /// Reciprocals, roots, logarithms and other transcendental functions.
    Special,
    /// Matrix products.
    Matrix,
    /// Shifts, and work on bits.
    Logic,
    /// Comparisons and selections.
    Compare,
    /// Conversions between types.
    Convert,
    /// Copies between registers.
    Move,
    /// Reads of memory.
    Load,
    /// Writes to memory.
    Store,
    /// Atomic updates of memory.
    Atomic,
    /// Copies from memory to memory, prefetches and cache control.
    Copy,
    /// Texture, surface and image accesses.
    Texture,
    /// Exchanges and votes between the threads of a warp.
    Warp,
    /// Barriers, fences and waits.
    Sync,
    /// Branches, calls, returns and convergence.
    Control,
    /// Does nothing.
    Nop,
    /// Known, but none of the above.
    Other,
    /// The front end does not know the instruction.
    Unknown,
}

impl Class {
    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Space {
    /// The device's memory.
    Global,
    /// A block's on-chip memory, which AMD calls LDS.
    Shared,
    /// A thread's own memory, which AMD calls scratch.
    Local,
    /// Memory that is read through the constant cache.
    #[strum(serialize = "const")]
    Constant,
    /// The parameters of a kernel or a call.
    #[strum(serialize = "param")]
    Parameter,
    /// Whichever one the address points into.
    Generic,
    /// Textures, surfaces and images.
    Texture,
    /// The tensor cores' own memory.
    Tensor,
}

impl Space {
    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A count of a wave's unfinished operations, for which its code waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Counter {
    /// Vector memory before gfx12. From gfx10 on, only what returns data.
    Vm,
    /// Vector stores, on gfx10 and gfx11.
    Vs,
    /// LDS, GDS, scalar memory and messages, before gfx12.
    Lgkm,
    /// Exports, and reads of interpolation parameters.
    Exp,
    /// Vector loads, from gfx12 on. The rest are those of gfx12 too.
    Load,
    /// Vector stores.
    Store,
    /// Samples of images.
    Sample,
    /// Ray intersections.
    Bvh,
    /// LDS.
    Ds,
    /// Scalar memory and messages.
    Km,
    /// Asynchronous copies.
    Async,
    /// Tensor copies.
    Tensor,
    /// One of NVIDIA's six scoreboards.
    Scoreboard(u8),
    /// The scoreboard of NVIDIA's warpgroup products.
    Warpgroup,
}

impl Counter {
    /// Every counter of AMD's.
    pub const ALL: &[Self] = &[
        Self::Vm,
        Self::Vs,
        Self::Lgkm,
        Self::Exp,
        Self::Load,
        Self::Store,
        Self::Sample,
        Self::Bvh,
        Self::Ds,
        Self::Km,
        Self::Async,
        Self::Tensor,
    ];

    /// The name that wait instructions use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vm => "vmcnt",
            Self::Vs => "vscnt",
            Self::Lgkm => "lgkmcnt",
            Self::Exp => "expcnt",
            Self::Load => "loadcnt",
            Self::Store => "storecnt",
            Self::Sample => "samplecnt",
            Self::Bvh => "bvhcnt",
            Self::Ds => "dscnt",
            Self::Km => "kmcnt",
            Self::Async => "asynccnt",
            Self::Tensor => "tensorcnt",
            Self::Scoreboard(number) => ["SB0", "SB1", "SB2", "SB3", "SB4", "SB5"]
                .get(usize::from(number))
                .unwrap_or(&"SB6"),
            Self::Warpgroup => "gsb0",
        }
    }
}

/// What holds a warp up at an instruction that synchronises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// Other warps.
    Barrier,
    /// Its own earlier accesses to memory.
    Fence,
    /// Time.
    Sleep,
    /// Nothing, but its scoreboard stands for the asynchronous copies before it.
    Commit,
}

/// What all the instructions with one mnemonic have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operation {
    /// The mnemonic without modifiers, such as `add` or `MUFU`.
    pub opcode: String,
    /// The opcode with those modifiers that choose another job, such as `add.cc` or `MUFU.RCP`.
    pub name: String,
    /// The kind of work.
    pub class: Class,
    /// What its mnemonic says besides the opcode and the types.
    pub modifiers: Modifiers,
    /// The type of the result, or of a matrix product's factors.
    pub result_type: Option<DataType>,
    /// For a conversion, the type of its source, if the mnemonic gives it.
    pub input_type: Option<DataType>,
    /// Whether it only waits, fills time or steers the scheduler.
    pub only_schedules: bool,
    /// What it makes its warp wait for, besides counters.
    pub hold: Option<Hold>,
    /// The memory that it accesses. For a copy, that is the destination.
    pub space: Option<Space>,
    /// The counters that it raises until it is done.
    pub counters: Vec<Counter>,
    /// Whether it can finish before earlier operations on those counters, or after later ones.
    pub is_unordered: bool,
    /// Operations with the same number write their registers in the order in which they were issued.
    pub write_order: Option<u8>,
    /// How many of its kind its counters can hold. One more does not issue until the oldest is done.
    pub max_under_way: u8,
}

impl Operation {
    /// An operation without a type that accesses no memory.
    pub fn new(opcode: &str, class: Class) -> Self {
        let (opcode, name) = (opcode.to_owned(), opcode.to_owned());
        Self {
            opcode,
            name,
            class,
            modifiers: Modifiers::default(),
            result_type: None,
            input_type: None,
            only_schedules: class == Class::Nop,
            hold: None,
            space: None,
            counters: Vec::new(),
            is_unordered: false,
            write_order: Some(0),
            max_under_way: 63,
        }
    }

    /// The size of its type, if that is one element of whole bytes.
    pub fn bytes(&self) -> Option<u32> {
        let single = self.result_type.filter(|it| it.elements == 1)?;
        Some(single.bits / 8).filter(|&bytes| bytes > 0)
    }

    /// Whether its result is one float of so many bits.
    pub fn gives_float(&self, bits: u32) -> bool {
        self.result_type.is_some_and(|it| it.is_float(bits, 1))
    }
}
