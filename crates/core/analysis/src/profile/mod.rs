//! A profile on a kernel's code: where warps waited, and what for.

mod blame;
mod causes;
mod change;
mod frequency;
mod hot;
mod kind;
mod limiter;
mod measured;
mod named_registers;

pub use self::blame::Charge;
pub use self::causes::Cause;
pub use self::change::{Spent, TimeChange};
pub use self::hot::{Excess, HotLine, HotLoop};
pub use self::kind::Kind;
pub use self::limiter::Limiter;
pub use self::measured::{Measured, Misplaced};
