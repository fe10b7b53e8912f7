//! What can be worked out about a kernel from the model alone.
//!
//! Nothing here knows a vendor's opcodes. What a front end could not tell stays unknown in every
//! result that depends on it.

mod budgets;
mod chains;
mod context;
pub mod cycles;
mod dataflow;
pub mod diff;
pub mod findings;
mod flow;
mod graph;
mod known_bits;
mod lanes;
mod lines;
mod lists;
mod liveness;
pub mod memory;
mod mix;
pub mod occupancy;
mod producers;
pub mod profile;
mod register_map;
mod searches;
mod sets;
mod slice;
mod spans;
#[cfg(test)]
mod tests;
mod uncertainty;
mod values;
mod waits;

pub use chains::{Chains, Definitions};
pub use context::{Context, Recognizer};
pub use dataflow::bits::TooLarge;
pub use flow::{Blocks, ControlFlow, Loop};
pub use lines::{Attribution, LineUse};
pub use liveness::{LiveRange, Liveness, Row, Rows, State, UnsetRead};
pub use mix::{Counts, Mix};
pub use producers::{Producer, ProducerKind, producers};
pub use uncertainty::Uncertainty;
pub use values::{Input, Value};
pub use waits::{Awaited, Hazard, Wait, Waits};
