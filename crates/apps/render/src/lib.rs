//! Results as text, JSON and CSV. Views append to a buffer, so that threads can render apart.
//!
//! Names come from the input, so no view lets them act as terminal escapes or formulas.

pub mod check;
pub mod csv;
pub mod cuobjdump;
pub mod dependencies;
pub mod diff;
pub mod explain;
pub mod flow;
mod heading;
pub mod inventory;
pub mod json;
pub mod listing;
pub mod liveness;
pub mod markdown;
mod name;
mod number;
pub mod objdump;
pub mod occupancy;
pub mod page;
mod paint;
pub mod parquet;
mod places;
pub mod size;
mod source;
pub mod stats;
mod table;
pub mod triton;
pub mod waits;

use isascope_model::{Arch, Instruction, Kernel, Kind, Listing, Origin};

pub use heading::describe_uncertainty;
pub use name::family;
pub use number::{counted, grouped, size};
pub use paint::{Paint, Tone, printable};
pub use places::Places;
pub use source::Source;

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

/// A [`Subject`] that owns its demangled name.
#[derive(Clone, Debug)]
pub struct Named<'kernel> {
    /// The kernel.
    pub kernel: &'kernel Kernel,
    /// What tells it from every other kernel of its build.
    pub id: &'kernel str,
    /// Its name as the source spells it.
    pub demangled: String,
    /// Where it was found.
    pub origin: &'kernel Origin,
}

impl Named<'_> {
    fn subject(&self) -> Subject<'_> {
        Subject {
            kernel: self.kernel,
            id: self.id,
            demangled: &self.demangled,
            origin: self.origin,
        }
    }

    /// Such as `sm_90`, or `sm_90 ptx` for what is not machine code.
    fn target(&self) -> String {
        form(self.kernel.kind, self.kernel.arch)
    }

    /// Its name without the signature, and any variant.
    fn title(&self) -> String {
        let name = if self.demangled.is_empty() {
            "(unnamed)"
        } else {
            name::without_signature(&self.demangled)
        };
        self.kernel
            .launch
            .as_ref()
            .map_or_else(|| name.to_owned(), |it| format!("{name} {}", it.variant))
    }
}

fn form(kind: Kind, arch: Option<Arch>) -> String {
    match (arch, kind) {
        (Some(arch), Kind::Cubin | Kind::Sass | Kind::Hsaco | Kind::Assembly) => arch.to_string(),
        (Some(arch), _) => format!("{arch} {}", kind.name()),
        (None, _) => kind.name().to_owned(),
    }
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
    /// Their source lines, if those are to be shown.
    pub source: Option<Source<'listing>>,
    /// Their live ranges, if those are to be shown.
    pub ranges: Option<liveness::Ranges<'listing>>,
    /// Where each instruction's inputs come from, if that is to be shown.
    pub inputs: Option<&'listing dependencies::Inputs>,
}

impl<'listing> Excerpt<'listing> {
    /// All of a listing, and nothing beside it.
    pub fn whole(listing: &'listing Listing) -> Self {
        Self { listing, matches: None, source: None, ranges: None, inputs: None }
    }

    fn instructions(self) -> &'listing [Instruction] {
        self.matches.unwrap_or(self.listing.instructions())
    }
}

/// An error's message, after the part of the input that it is about.
fn located(origin: Option<&Origin>, message: &str) -> String {
    origin.map_or_else(|| message.to_owned(), |origin| format!("{origin}: {message}"))
}
