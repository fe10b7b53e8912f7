//! The kernels of one cubin, or of one cubin's part of a saved listing.

use std::sync::Arc;

use isascope_model::{Arch, Effects, Kernel, Kind, Listing, Parameter};

use crate::cubin::Facts;
use crate::decode::CubinDecoder;
use crate::{Cubin, Decoder, Disassembly, Error, annotate, effects, saved};

/// The bytes of a cubin or a saved listing, wherever they are kept.
pub type Image = Arc<dyn AsRef<[u8]> + Send + Sync>;

enum Code {
    Cubin(CubinDecoder),
    Saved(saved::Module),
}

/// Kernels that were compiled together for one architecture.
pub struct Module {
    image: Image,
    code: Code,
}

impl Module {
    /// Opens a cubin.
    pub fn from_cubin(image: Image) -> Result<Self, Error> {
        let cubin = Cubin::parse((*image).as_ref())?;
        Ok(Self { code: Code::Cubin(CubinDecoder::new(cubin)), image })
    }

    /// Opens text saved from `cuobjdump -sass` or `nvdisasm`, which can cover many cubins.
    pub fn from_text(image: &Image) -> Vec<Self> {
        let modules = saved::index((**image).as_ref()).into_iter();
        modules.map(|module| Self { image: Arc::clone(image), code: Code::Saved(module) }).collect()
    }

    fn bytes(&self) -> &[u8] {
        (*self.image).as_ref()
    }

    /// The architecture. Only a fragment of a saved listing can lack one.
    pub fn arch(&self) -> Option<Arch> {
        match &self.code {
            Code::Cubin(decoder) => Some(decoder.cubin.arch),
            Code::Saved(module) => module.arch,
        }
    }

    /// The architecture as `cuobjdump` prints it after `code for`, which is without an `f`.
    pub fn printed_arch(&self) -> Option<Arch> {
        match &self.code {
            Code::Cubin(decoder) => Some(decoder.cubin.printed_arch()),
            Code::Saved(module) => module.arch,
        }
    }

    /// What `cuobjdump` prints after `.headerflags`.
    pub fn header_flags(&self) -> Option<&str> {
        match &self.code {
            Code::Cubin(decoder) => Some(&decoder.cubin.header_flags),
            Code::Saved(module) => module.header_flags.as_deref(),
        }
    }

    /// Whether `cuobjdump` prints a `.target` line for it.
    pub fn has_target_line(&self) -> bool {
        match &self.code {
            Code::Cubin(decoder) => decoder.cubin.abi_version >= 8,
            Code::Saved(module) => module.has_target_line,
        }
    }

    /// The kernels and device functions. Other methods take an index into this list.
    pub fn kernels(&self) -> Vec<Kernel> {
        let kernel = |name: &str, kind, is_entry, resources| {
            let mut kernel = Kernel::new(name.to_owned(), kind, self.arch());
            (kernel.is_entry, kernel.resources) = (is_entry, resources);
            kernel
        };
        match &self.code {
            Code::Cubin(decoder) => Vec::from_iter(
                decoder
                    .cubin
                    .functions
                    .iter()
                    .map(|f| kernel(&f.name, Kind::Cubin, Some(f.is_entry), f.resources)),
            ),
            Code::Saved(module) => Vec::from_iter(
                module
                    .functions
                    .iter()
                    .map(|f| kernel(&f.name, Kind::Sass, f.is_entry, f.resources)),
            ),
        }
    }

    /// Keeps the kernels whose flag is set, so that the vendor's tool is asked for no others.
    pub fn retain(&mut self, keep: &[bool]) {
        let mut flags = keep.iter().copied();
        let mut next = || flags.next().unwrap_or(false);
        match &mut self.code {
            Code::Cubin(decoder) => decoder.cubin.functions.retain(|_| next()),
            Code::Saved(module) => module.functions.retain(|_| next()),
        }
    }

    /// Does now the slow work that all the kernels share. Calling it is optional.
    pub fn prepare(&self, decoder: Decoder) {
        if let Code::Cubin(cubin) = &self.code {
            cubin.prepare(self.bytes(), decoder);
        }
    }

    /// One kernel's instructions. Saved text is kept as it is, whatever the decoder.
    pub fn disassemble(&self, index: usize, decoder: Decoder) -> Result<Disassembly, Error> {
        let mut disassembly = match &self.code {
            Code::Cubin(cubin) => cubin.disassemble(self.bytes(), index, decoder)?,
            Code::Saved(module) => {
                let (listing, _) = module.functions[index].parse(self.bytes())?;
                let unknown = listing.instructions().iter().filter(|i| i.is_unknown).count();
                Disassembly { unknown, ..Disassembly::new(listing) }
            }
        };
        effects::mark_padding(&mut disassembly.listing);
        Ok(disassembly)
    }

    /// What the instructions of one of its listings do.
    pub fn effects(&self, listing: &Listing) -> Effects {
        effects::build(listing, self.printed_arch())
    }

    /// Adds labels and notes to that kernel's listing. `declared` names its parameters.
    pub fn annotate(
        &self,
        index: usize,
        listing: &mut Listing,
        declared: &[Parameter],
    ) -> Result<(), Error> {
        let (name, facts) = match &self.code {
            Code::Cubin(decoder) => {
                let function = &decoder.cubin.functions[index];
                (&function.name, Facts::read(self.bytes(), function)?)
            }
            Code::Saved(module) => {
                let function = &module.functions[index];
                (&function.name, function.parse(self.bytes())?.1)
            }
        };
        annotate::annotate(listing, name, &facts, declared);
        Ok(())
    }
}
