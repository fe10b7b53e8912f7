//! A code object opened by its front end, to which this passes every question.

mod callees;
mod dynamic_shared;
mod open;

use isascope_amdgpu as amdgpu;
use isascope_amdgpu::assembly::{Assembly, Remark};
use isascope_containers::{Bytes, CodeObject};
use isascope_model::{
    Arch, Code, Effects, Idioms, Kernel, Kind, Listing, Operation, Setting, Signals, SourceMap,
    SymbolRefs,
};
use isascope_ptx as ptx;
use isascope_sass::{self as sass, Decoder, Disassembly};

pub use self::open::{AssemblerOptions, Unpack};
use crate::error::Cause;
use crate::{Error, demangle};

/// The wanted kernels that were compiled together for one architecture.
pub struct Module {
    pub object: CodeObject,
    pub arch: Option<Arch>,
    pub kernels: Vec<Kernel>,
    /// Nothing, if the code object was not unpacked.
    pub image: Bytes,
    content: Content,
}

enum Content {
    Sass(sass::Module),
    Ptx(ptx::Module),
    Hsaco(amdgpu::CodeObject),
    Assembly(Assembly),
    /// It was not unpacked, or no front end reads it.
    Opaque,
}

impl Module {
    pub fn error(&self, cause: impl Into<Cause>) -> Error {
        Error::new(&self.object.origin, cause)
    }

    pub fn sass(&self) -> Option<&sass::Module> {
        match &self.content {
            Content::Sass(sass) => Some(sass),
            _ => None,
        }
    }

    pub fn ptx(&self) -> Option<&ptx::Module> {
        match &self.content {
            Content::Ptx(ptx) => Some(ptx),
            _ => None,
        }
    }

    pub fn hsaco(&self) -> Option<&amdgpu::CodeObject> {
        match &self.content {
            Content::Hsaco(hsaco) => Some(hsaco),
            _ => None,
        }
    }

    pub fn assembly(&self) -> Option<&Assembly> {
        match &self.content {
            Content::Assembly(text) => Some(text),
            _ => None,
        }
    }

    /// What there is to tell about its text.
    pub fn remarks(&self) -> &[Remark] {
        self.assembly().map_or(&[], |text| &text.remarks)
    }

    /// Why it has no instructions to show, if it has none.
    pub fn opacity(&self) -> Option<Error> {
        matches!(self.content, Content::Opaque).then(|| self.opaque())
    }

    fn opaque(&self) -> Error {
        self.error(Cause::NotMachineCode(self.object.kind))
    }

    pub fn disassemble(&self, index: usize, decoder: Decoder) -> Result<Disassembly, Error> {
        let decoded = self.decode(index, decoder);
        // What a file has lost since it was mapped reads as zeros.
        if self.image.has_shrunk() { Err(self.error(Cause::Changed)) } else { decoded }
    }

    fn decode(&self, index: usize, decoder: Decoder) -> Result<Disassembly, Error> {
        match &self.content {
            Content::Sass(sass) => {
                sass.disassemble(index, decoder).map_err(|cause| self.error(cause))
            }
            Content::Ptx(ptx) => ptx
                .listing(&self.image, index)
                .map(Disassembly::new)
                .map_err(|cause| self.error(cause)),
            Content::Hsaco(_) | Content::Assembly(_) if decoder == Decoder::Vendor => {
                Err(self.error(amdgpu::Error::NoVendorDecoder))
            }
            Content::Hsaco(hsaco) => {
                let result = hsaco.disassemble(&self.image, &hsaco.functions[index]);
                let (listing, unknown) = result.map_err(|cause| self.error(cause))?;
                Ok(Disassembly { unknown, ..Disassembly::new(listing) })
            }
            Content::Assembly(text) => {
                let result = text.disassemble(&text.functions[index]);
                let (listing, unknown) = result.map_err(|cause| self.error(cause))?;
                Ok(Disassembly { unknown, ..Disassembly::new(listing) })
            }
            Content::Opaque => Err(self.opaque()),
        }
    }

    /// What a kernel's instructions do. The disassembly comes too if that was needed to tell.
    pub fn effects(
        &self,
        index: usize,
        decoder: Decoder,
    ) -> Result<(Effects, Option<Disassembly>), Error> {
        match &self.content {
            Content::Sass(sass) => {
                let disassembly = self.disassemble(index, decoder)?;
                Ok((sass.effects(&disassembly.listing), Some(disassembly)))
            }
            Content::Ptx(ptx) => {
                Ok((ptx.effects(&self.image, index).map_err(|cause| self.error(cause))?, None))
            }
            Content::Hsaco(hsaco) => {
                let disassembly = self.disassemble(index, decoder)?;
                Ok((
                    hsaco.effects(&hsaco.functions[index], &disassembly.listing),
                    Some(disassembly),
                ))
            }
            Content::Assembly(text) => {
                let disassembly = self.disassemble(index, decoder)?;
                Ok((text.effects(&text.functions[index], &disassembly.listing), Some(disassembly)))
            }
            Content::Opaque => Err(self.opaque()),
        }
    }

    /// A kernel's listing, with all that the analyses of paths need.
    pub fn code(&self, index: usize, listing: Listing) -> Result<Code, Error> {
        let effects = match &self.content {
            Content::Sass(sass) => sass.effects(&listing),
            Content::Hsaco(hsaco) => hsaco.effects(&hsaco.functions[index], &listing),
            Content::Assembly(text) => text.effects(&text.functions[index], &listing),
            Content::Ptx(ptx) => {
                return ptx.code(&self.image, index, listing).map_err(|cause| self.error(cause));
            }
            Content::Opaque => return Err(self.opaque()),
        };
        let flow = match self.sass() {
            Some(sass) => {
                sass.flow(index, &listing, &effects).map_err(|cause| self.error(cause))?
            }
            None => amdgpu::flow(&listing, &effects, &self.kernels[index]),
        };
        Ok(Code { listing, effects, flow })
    }

    /// The waits in some code, and what they can be for. PTX has none until it is compiled.
    pub fn signals(&self, Code { listing, effects, .. }: &Code) -> Signals {
        match &self.content {
            Content::Sass(_) => sass::signals(listing, effects),
            Content::Hsaco(_) | Content::Assembly(_) => amdgpu::signals(listing, effects),
            Content::Ptx(_) | Content::Opaque => Signals::default(),
        }
    }

    /// The idioms in a kernel's code, whose listing has been annotated.
    pub fn idioms(&self, index: usize, code: &Code) -> Idioms {
        let kernel = &self.kernels[index];
        match &self.content {
            Content::Sass(_) => sass::idioms(code, kernel),
            Content::Hsaco(hsaco) => {
                hsaco.idioms(&self.image, &hsaco.functions[index], code, kernel)
            }
            Content::Assembly(text) => text.functions[index].idioms(code, kernel),
            Content::Ptx(_) => ptx::idioms(code),
            Content::Opaque => Idioms::default(),
        }
    }

    /// What besides its instructions decides what a kernel does, or how it is launched.
    pub fn settings(&self, index: usize) -> Result<Vec<Setting>, Error> {
        Ok(match &self.content {
            Content::Sass(sass) => sass.settings(index).map_err(|cause| self.error(cause))?,
            Content::Hsaco(hsaco) => {
                let function = &hsaco.functions[index];
                let variables =
                    hsaco.variables(&self.image, function).map_err(|cause| self.error(cause))?;
                hsaco.settings(function).into_iter().chain(variables).collect()
            }
            Content::Assembly(text) => text.functions[index].settings.clone(),
            Content::Ptx(ptx) => ptx.settings(&self.image, index),
            Content::Opaque => Vec::new(),
        })
    }

    /// What is incidental in that code. `reads_data` asks for the constants that it refers to.
    pub fn symbol_refs(
        &self,
        index: usize,
        code: &Code,
        reads_data: bool,
    ) -> Result<SymbolRefs, Error> {
        match &self.content {
            Content::Sass(sass) => {
                sass.symbol_refs(index, code, reads_data).map_err(|cause| self.error(cause))
            }
            Content::Hsaco(hsaco) => {
                Ok(hsaco.symbol_refs(&self.image, &hsaco.functions[index], code, reads_data))
            }
            Content::Assembly(text) => Ok(text.functions[index].symbol_refs(code)),
            Content::Ptx(_) => Ok(ptx::symbol_refs(code, &self.kernels[index].name)),
            Content::Opaque => Err(self.opaque()),
        }
    }

    /// Says in a line what an operation of its code does.
    pub fn glossary(&self) -> fn(&Operation) -> Option<String> {
        match &self.content {
            Content::Sass(_) => sass::explain_opcode,
            Content::Ptx(_) => ptx::explain_opcode,
            _ => amdgpu::explain_opcode,
        }
    }

    /// The lines of PTX that a cubin's kernel came from, and that text, if the cubin keeps them.
    pub fn ptx_lines(&self, index: usize) -> Option<(SourceMap, Vec<u8>)> {
        let cubin = self.sass()?.cubin()?;
        let (map, text) = cubin.ptx_lines(&self.image, &cubin.functions[index]).ok()?;
        (!text.is_empty()).then_some((map, text))
    }

    /// Which source line each of a kernel's instructions came from, by the listing's offsets.
    pub fn source_map(&self, index: usize) -> Result<SourceMap, Error> {
        match &self.content {
            Content::Sass(sass) => sass.source_map(index).map_err(|cause| self.error(cause)),
            Content::Hsaco(hsaco) => hsaco
                .source_map(&self.image, &hsaco.functions[index])
                .map_err(|cause| self.error(cause)),
            Content::Ptx(ptx) => {
                ptx.source_map(&self.image, index).map_err(|cause| self.error(cause))
            }
            Content::Assembly(text) => {
                text.functions[index].source_map().map_err(|cause| self.error(cause))
            }
            Content::Opaque => Err(self.opaque()),
        }
    }

    /// Adds labels and notes. Parameters are named by the framework, or else by their types.
    pub fn annotate(
        &self,
        index: usize,
        listing: &mut Listing,
        demangled: &str,
    ) -> Result<(), Error> {
        match &self.content {
            Content::Sass(sass) => {
                let declared = match &self.kernels[index].launch {
                    Some(launch) => launch.parameters.clone(),
                    None => demangle::parameters(demangled),
                };
                sass.annotate(index, listing, &declared).map_err(|cause| self.error(cause))
            }
            Content::Hsaco(hsaco) => hsaco
                .annotate(&self.image, &hsaco.functions[index], listing)
                .map_err(|cause| self.error(cause)),
            Content::Assembly(text) => {
                text.functions[index].annotate(listing);
                Ok(())
            }
            // Source text has its own labels and names.
            Content::Ptx(_) | Content::Opaque => Ok(()),
        }
    }
}

impl Drop for Module {
    /// Otherwise the whole of a mapped library would come to count as our memory.
    fn drop(&mut self) {
        if self.object.kind != Kind::Sass {
            self.image.release();
        }
    }
}
