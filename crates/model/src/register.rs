//! Register files, and what an instruction does to their registers.

/// A set of registers that is numbered and allocated on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum RegisterFile {
    /// NVIDIA's general registers, 32 bits per thread.
    R,
    /// NVIDIA's predicates, one bit per thread.
    P,
    /// NVIDIA's uniform registers, 32 bits per warp.
    UR,
    /// NVIDIA's uniform predicates, one bit per warp.
    UP,
    /// The virtual registers of PTX, with numbers that the front end gives them.
    Virtual,
}

impl RegisterFile {
    /// The vendor's name for the file, which is also the prefix of its registers.
    pub fn name(self) -> &'static str {
        match self {
            Self::R => "R",
            Self::P => "P",
            Self::UR => "UR",
            Self::UP => "UP",
            Self::Virtual => "%",
        }
    }
}

/// Whether registers are read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    /// The instruction uses the value.
    Read,
    /// The instruction replaces the value.
    Write,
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
}
