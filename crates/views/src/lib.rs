//! Results as text, JSON and CSV. Views append to a buffer, so that threads can render apart.
//!
//! Names come from the input, so no view lets them act as terminal escapes or formulas.

pub mod csv;
pub mod cuobjdump;
pub mod inventory;
pub mod json;
pub mod listing;
mod name;
mod number;
mod paint;
mod table;
pub mod triton;

use isascope_model::{Instruction, Kernel, Listing, Origin};

pub use number::counted;
pub use paint::{Paint, Tone, printable};

/// A kernel with the names by which views refer to it.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'kernel> {
    /// The kernel.
    pub kernel: &'kernel Kernel,
    /// What tells it from every other kernel of the run.
    pub id: &'kernel str,
    /// Its name as the source spells it.
    pub demangled: &'kernel str,
    /// Where it was found.
    pub origin: &'kernel Origin,
}

/// A listing, or the instructions of it that a search found.
#[derive(Clone, Copy, Debug)]
pub struct Excerpt<'listing> {
    /// The whole listing.
    pub listing: &'listing Listing,
    /// The instructions to show, if not all.
    pub matches: Option<&'listing [Instruction]>,
}

impl<'listing> Excerpt<'listing> {
    fn instructions(self) -> &'listing [Instruction] {
        self.matches.unwrap_or(self.listing.instructions())
    }
}
