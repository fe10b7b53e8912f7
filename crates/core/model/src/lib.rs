//! The vendor-neutral model that front ends fill and that analyses and views read.

mod arch;
mod block;
mod calls;
mod data_type;
mod descriptor;
mod effects;
mod flow;
mod gfx;
mod glossary;
mod idioms;
mod index;
mod instruction;
mod kernel;
mod listing;
mod modifier;
pub mod operand;
mod operation;
mod origin;
mod piece;
mod pressure;
pub mod profile;
mod register;
pub mod semantics;
mod source;
mod storage;
mod symbol;
mod symbol_refs;
pub mod target;
mod waits;
pub mod work;

pub use arch::{Arch, ParseArchError, SmSuffix};
pub use block::BlockShape;
pub use calls::add_callees;
pub use data_type::{DataType, Number};
pub use descriptor::{Descriptor, Enabled, Granules, Supplied};
pub use effects::{Certainty, Effect, Effects};
pub use flow::{
    Code, Convention, Destination, Flow, Guard, LaneChange, Overwrite, RegisterName, Steering,
    Transfer,
};
pub use gfx::Gfx;
pub use glossary::Glossary;
pub use idioms::{Idioms, PlainLoad, SlowPath, Spill, SpillKind};
pub use index::{BlockId, InstId, LoopId};
pub use instruction::{Controls, Encoding, Instruction};
pub use kernel::{
    Argument, DynamicShared, Gaps, Kernel, Kind, Launch, Parameter, Resources, Setting,
    TensorMemory,
};
pub use listing::{Label, Link, Listing, Note, NoteKind};
pub use modifier::{Modifier, Modifiers};
pub use operation::{Class, Counter, Hold, Operation, Space};
pub use origin::{Origin, Step};
pub use piece::{Lexer, Piece, lex_guarded, piece_len};
pub use pressure::{Allocation, FilePressure, Peak, Pressure, PressureRow};
pub use register::{Access, Direction, Part, Register, RegisterFile};
pub use source::{FileId, FrameId, SourceLine, SourceMap, source_path};
pub use storage::{Extent, Overhead, Storage, Stream, byte_range, shares};
pub use symbol::stable_name;
pub use symbol_refs::{Reference, Referent, SymbolRefs, digest};
pub use waits::{Queue, Signal, Signals, Unfinished};
