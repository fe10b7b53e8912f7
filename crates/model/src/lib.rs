//! The vendor-neutral model that front ends fill and that analyses and views read.

mod arch;
mod effects;
mod gfx;
mod instruction;
mod kernel;
mod listing;
mod operation;
mod origin;
mod piece;
mod pressure;
mod register;

pub use arch::{Arch, ParseArchError, SmSuffix};
pub use effects::{Certainty, Effect, Effects};
pub use gfx::Gfx;
pub use instruction::{Controls, Encoding, Instruction};
pub use kernel::{Argument, Kernel, Kind, Launch, Parameter, Resources};
pub use listing::{Label, Listing, Note, NoteKind};
pub use operation::{Class, Counter, Operation, Space};
pub use origin::{Origin, Step};
pub use piece::{Lexer, Piece};
pub use pressure::{Allocation, FilePressure, Peak, Pressure, PressureRow};
pub use register::{Access, Direction, Part, RegisterFile};
