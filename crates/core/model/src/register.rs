//! Register files, and what an instruction does to their registers.

/// A set of registers that is numbered and allocated on its own.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum RegisterFile {
    /// NVIDIA's general registers, 32 bits per thread. PTX's get their numbers from its front end.
    R,
    /// NVIDIA's predicates, one bit per thread.
    P,
    /// NVIDIA's uniform registers, 32 bits per warp.
    UR,
    /// NVIDIA's uniform predicates, one bit per warp.
    UP,
    /// AMD's vector registers, 32 bits per thread.
    Vgpr,
    /// AMD's accumulation registers, 32 bits per thread.
    Agpr,
    /// AMD's scalar registers, 32 bits per wave.
    Sgpr,
    /// AMD's scalar registers for trap handlers.
    Ttmp,
    /// The vector condition code: 0 is its low half and 1 its high half.
    Vcc,
    /// The mask of active threads, in two halves.
    Exec,
    /// The scalar condition code.
    Scc,
    /// The register for LDS addresses, messages and indexing.
    M0,
    /// The base address of scratch memory, in two halves.
    FlatScratch,
    /// The mask of threads whose memory access must be replayed, in two halves.
    XnackMask,
    /// The 32-bit places in a thread's memory that hold spilled values.
    #[strum(serialize = "SLOT")]
    SpillSlot,
}

impl RegisterFile {
    /// Every file, in order.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// What precedes a register's number in an instruction. `None` for a file with a name instead.
    pub fn prefix(self) -> Option<&'static str> {
        match self {
            Self::R | Self::P | Self::UR | Self::UP => Some(self.name()),
            Self::Vgpr => Some("v"),
            Self::Agpr => Some("a"),
            Self::Sgpr => Some("s"),
            Self::Ttmp => Some("ttmp"),
            Self::SpillSlot => Some("slot"),
            _ => None,
        }
    }

    /// Whether a write leaves the values of lanes that a mask has switched off.
    pub fn has_lanes(self) -> bool {
        matches!(self, Self::Vgpr | Self::Agpr)
    }

    /// The vendor's name for the file.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register {
    /// Its file.
    pub file: RegisterFile,
    /// Its number there.
    pub number: u32,
}

/// Whether registers are read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    /// The instruction uses the value.
    Read,
    /// The instruction replaces the value.
    Write,
}

/// How much of each register an access covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Part {
    /// All of it.
    Whole,
    /// Its low 16 bits. A write keeps the others.
    Low,
    /// Its high 16 bits. A write keeps the others.
    High,
}

/// A run of consecutive registers that one instruction reads or writes.
///
/// An operand that is both read and written gives two accesses. Constant registers such as `RZ`
/// and `PT` give none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Access {
    /// The file that holds the registers.
    pub file: RegisterFile,
    /// The number of the first register.
    pub first: u32,
    /// How many registers the operand spans.
    pub count: u32,
    /// What happens to them.
    pub direction: Direction,
    /// How much of each.
    pub part: Part,
}

impl From<Register> for Access {
    /// A read of it.
    fn from(Register { file, number }: Register) -> Self {
        Self::new(file, number, 1, Direction::Read)
    }
}

impl Access {
    /// An access to whole registers.
    pub const fn new(file: RegisterFile, first: u32, count: u32, direction: Direction) -> Self {
        Self { file, first, count, direction, part: Part::Whole }
    }

    /// Whether a register is one of them.
    pub fn contains(self, register: Register) -> bool {
        self.file == register.file && register.number.wrapping_sub(self.first) < self.count
    }

    /// The registers, one by one.
    pub fn registers(self) -> impl Iterator<Item = Register> + Clone {
        (self.first..self.first + self.count)
            .map(move |number| Register { file: self.file, number })
    }
}
