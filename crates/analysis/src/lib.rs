//! What can be worked out about a kernel from the model alone.
//!
//! Nothing here knows a vendor's opcodes. What a front end could not tell stays unknown in every
//! result that depends on it.

mod mix;
mod producers;

pub use mix::{Counts, Mix};
pub use producers::{Producer, ProducerKind, producers};
