//! What integer instructions compute, in one small form that all instruction sets share.
//!
//! A front end lowers one instruction at a time to a [`Lowered`]: steps on words of 32 bits, and the
//! registers that take their results. A register that the instruction writes, and that the front end
//! leaves out, gets a value that is not known.

mod access;
mod lowered;
mod step;

pub use self::access::{Form, MemoryAccess};
pub use self::lowered::{Condition, Lowered};
pub use self::step::{Comparison, Input, Op, Rounding, Source, Step, Table};
use crate::{Argument, InstId};

/// The high word of a generic address in shared memory. No code depends on the true one.
pub const SHARED_WINDOW: u32 = 0x7f00_0000;

/// Likewise, in a thread's own memory.
pub const LOCAL_WINDOW: u32 = 0x7f01_0000;

/// What the instructions of one kernel compute.
pub trait Semantics {
    /// Writes the registers that hold something when the kernel starts.
    fn start(&self, out: &mut Lowered);

    /// Adds what an instruction does to an empty `out`. `None` if it is not understood.
    fn lower(&mut self, index: InstId, out: &mut Lowered) -> Option<()>;

    /// A number for all besides its text that the lowering of an instruction rests on, so that the
    /// result can serve other kernels. `None` if it rests on this kernel.
    fn dialect(&self, index: InstId) -> Option<u32>;

    /// The word at an aligned offset in a table that the launch fills.
    fn word(&self, table: Table, offset: u32) -> Source;

    /// The kernel's parameters, in order.
    fn parameters(&self) -> Vec<Argument>;
}
