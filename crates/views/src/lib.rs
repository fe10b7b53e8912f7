//! Results as text, JSON and CSV. Views append to a buffer, so that threads can render apart.
//!
//! Names come from the input, so no view lets them act as terminal escapes or formulas.

pub mod csv;
pub mod cuobjdump;
pub mod inventory;
pub mod json;
pub mod listing;
pub mod liveness;
mod name;
mod number;
pub mod objdump;
mod paint;
pub mod stats;
mod table;
pub mod triton;

use isascope_model::{Arch, Instruction, Kernel, Kind, Listing, Origin};

pub use number::{counted, grouped, size};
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

/// A code object that has been written to a file.
#[derive(Clone, Copy, Debug)]
pub struct SavedFile<'file> {
    /// The file's path.
    pub path: &'file str,
    /// The form of the code.
    pub kind: Kind,
    /// The GPU that it was compiled for.
    pub arch: Option<Arch>,
    /// The file's size.
    pub bytes: usize,
    /// Where the code object was found.
    pub origin: &'file Origin,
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
