//! The public handle on a kernel.

use std::fmt;
use std::sync::{Arc, OnceLock};

use isascope_model::{Arch, Kind, Launch, Listing, Origin, Resources};
use isascope_sass::Decoder;

use crate::Error;
use crate::demangle::demangle;
use crate::module::Module;

/// A kernel, or a device function that was compiled on its own.
///
/// It keeps its code object in memory, so that it can be disassembled at any time.
#[derive(Clone)]
pub struct Kernel {
    module: Arc<Module>,
    index: usize,
    id: String,
    demangled: OnceLock<String>,
}

impl Kernel {
    pub(crate) fn new(module: Arc<Module>, index: usize, id: String) -> Self {
        Self { module, index, id, demangled: OnceLock::new() }
    }

    fn model(&self) -> &isascope_model::Kernel {
        &self.module.kernels[self.index]
    }

    /// A key that is unique in its input and the same from build to build.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The mangled name. Empty for LTO code, and for saved text without a heading.
    pub fn name(&self) -> &str {
        &self.model().name
    }

    /// The name as the source spells it.
    pub fn demangled(&self) -> &str {
        self.demangled.get_or_init(|| demangle(self.name()))
    }

    /// The GPU that it was compiled for. Only saved text without a heading lacks one.
    pub fn arch(&self) -> Option<Arch> {
        self.model().arch
    }

    /// The form that it is stored in.
    pub fn kind(&self) -> Kind {
        self.model().kind
    }

    /// True if the host launches it, false for a device function, `None` if the input does not say.
    pub fn is_entry(&self) -> Option<bool> {
        self.model().is_entry
    }

    /// Where it was found.
    pub fn origin(&self) -> &Origin {
        &self.module.object.origin
    }

    /// Its registers, memory and code size.
    pub fn resources(&self) -> &Resources {
        &self.model().resources
    }

    /// On AMD, the threads of a wave: 32 or 64.
    pub fn wave_size(&self) -> Option<u8> {
        self.model().wave_size
    }

    /// How it is launched, if it comes from a Triton cache.
    pub fn launch(&self) -> Option<&Launch> {
        self.model().launch.as_ref()
    }

    /// Its instructions, with labels and notes.
    ///
    /// An instruction that the decoder does not account for is marked
    /// [`is_unknown`](crate::Instruction::is_unknown), never guessed.
    ///
    /// # Errors
    ///
    /// If it is LTO code, if it is corrupt, or if it needs the vendor's tool and that
    /// gives no text.
    pub fn disassemble(&self, decoder: Decoder) -> Result<Listing, Error> {
        let mut listing = self.module.disassemble(self.index, decoder)?.listing;
        self.module.annotate(self.index, &mut listing, self.demangled())?;
        Ok(listing)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({} in {})", self.id, self.origin())
    }
}
