//! A code object opened by its front end. This is the one place that chooses a front end.

use std::path::PathBuf;
use std::sync::Arc;

use isascope_amdgpu as amdgpu;
use isascope_amdgpu::assembly::{Assembly, Remark, Settings};
use isascope_containers::{Bytes, CodeObject};
use isascope_model::{Arch, Effects, Kernel, Kind, Listing, SmSuffix};
use isascope_ptx as ptx;
use isascope_sass::{self as sass, Decoder, Disassembly};

use crate::error::Cause;
use crate::filter::Filter;
use crate::{Error, demangle};

/// The wanted kernels that were compiled together for one architecture.
pub(crate) struct Module {
    pub(crate) object: CodeObject,
    pub(crate) arch: Option<Arch>,
    pub(crate) kernels: Vec<Kernel>,
    /// Nothing, if the code object was not unpacked.
    pub(crate) image: Bytes,
    code: Code,
}

enum Code {
    Sass(sass::Module),
    Ptx(ptx::Module),
    Hsaco(amdgpu::CodeObject),
    Assembly(Assembly),
    /// It was not unpacked, or no front end reads it.
    Opaque,
}

/// Which kinds of code object are worth unpacking.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unpack {
    Everything,
    /// All that a front end can read.
    Instructions,
    MachineCode,
}

/// What an assembler would be told on its command line.
#[derive(Clone, Debug, Default)]
pub(crate) struct AssemblerOptions {
    pub(crate) include_folders: Vec<PathBuf>,
    pub(crate) symbols: Vec<(String, i64)>,
}

impl Module {
    /// The wanted modules of a code object. Only a saved listing has more than one.
    pub(crate) fn open(
        object: &CodeObject,
        filter: &Filter,
        assembler: &AssemblerOptions,
        unpack: Unpack,
    ) -> Result<Vec<Self>, Error> {
        let is_skipped = match object.kind {
            Kind::Cubin | Kind::Sass | Kind::Hsaco | Kind::Assembly => false,
            Kind::Ptx => unpack == Unpack::MachineCode,
            _ => unpack != Unpack::Everything,
        };
        let image = if is_skipped { Vec::new().into() } else { object.unpack()? };
        let module = |arch, kernels, code| Self {
            object: object.clone(),
            arch,
            kernels,
            image: image.clone(),
            code,
        };
        let from_sass = |sass: sass::Module| module(sass.arch(), sass.kernels(), Code::Sass(sass));
        let shared: sass::Image = Arc::new(image.clone());
        let mut modules = match object.kind {
            _ if is_skipped => vec![module(None, Vec::new(), Code::Opaque)],
            Kind::Cubin => {
                let cubin = sass::Module::from_cubin(shared)
                    .map_err(|cause| Error::new(&object.origin, cause))?;
                vec![from_sass(cubin)]
            }
            Kind::Sass => sass::Module::from_text(&shared).into_iter().map(from_sass).collect(),
            Kind::Ptx => {
                let ptx =
                    ptx::Module::open(&image).map_err(|cause| Error::new(&object.origin, cause))?;
                vec![module(ptx.arch(), ptx.kernels(), Code::Ptx(ptx))]
            }
            Kind::Hsaco => {
                let (hsaco, kernels) = amdgpu::CodeObject::parse(&image)
                    .map_err(|cause| Error::new(&object.origin, cause))?;
                vec![module(Some(Arch::Gfx(hsaco.gfx)), kernels, Code::Hsaco(hsaco))]
            }
            Kind::Assembly => {
                let settings = Settings {
                    path: object.path(),
                    lines_before: object.first_line.saturating_sub(1),
                    include_folders: &assembler.include_folders,
                    symbols: &assembler.symbols,
                    gfx: object.arch().and_then(Arch::gfx).or(filter.only_gfx()),
                };
                let texts = Assembly::read(&image, &settings)
                    .map_err(|cause| Error::new(&object.origin, cause))?;
                let open = |(text, kernels): (Assembly, _)| {
                    module(text.gfx.map(Arch::Gfx), kernels, Code::Assembly(text))
                };
                texts.into_iter().map(open).collect()
            }
            // Its kernels cannot be told apart, so it stands for them all, without a name.
            opaque => {
                vec![module(None, vec![Kernel::new(String::new(), opaque, None)], Code::Opaque)]
            }
        };
        modules.retain_mut(|module| module.select(filter));
        Ok(modules)
    }

    /// Completes the kernels, and drops the unwanted. Returns whether the module is wanted.
    fn select(&mut self, filter: &Filter) -> bool {
        self.arch = match (self.arch, self.object.arch()) {
            // The suffix `f` may be known to the container alone.
            (Some(own), Some(declared @ Arch::Sm { suffix: SmSuffix::Family, .. }))
                if own == declared.base() =>
            {
                Some(declared)
            }
            // So may the name of a processor that is too new.
            (Some(Arch::Gfx(own)), Some(declared)) if !own.is_known() => Some(declared),
            (own, declared) => own.or(declared),
        };
        if !filter.wants_arch(self.arch) {
            return false;
        }
        let wanted: Vec<bool> =
            self.kernels.iter().map(|kernel| filter.wants_name(&kernel.name)).collect();
        match &mut self.code {
            Code::Sass(sass) => sass.retain(&wanted),
            Code::Ptx(ptx) => ptx.retain(&wanted),
            Code::Hsaco(hsaco) => hsaco.retain(&wanted),
            Code::Assembly(text) => text.retain(&wanted),
            Code::Opaque => {}
        }
        let mut wanted = wanted.into_iter();
        self.kernels.retain(|_| wanted.next() == Some(true));
        for kernel in &mut self.kernels {
            kernel.arch = self.arch;
            kernel.launch =
                self.object.launch.as_deref().filter(|_| kernel.is_entry != Some(false)).cloned();
        }
        filter.patterns.is_empty() || !self.kernels.is_empty()
    }

    fn error(&self, cause: impl Into<Cause>) -> Error {
        Error::new(&self.object.origin, cause)
    }

    pub(crate) fn sass(&self) -> Option<&sass::Module> {
        match &self.code {
            Code::Sass(sass) => Some(sass),
            _ => None,
        }
    }

    pub(crate) fn hsaco(&self) -> Option<&amdgpu::CodeObject> {
        match &self.code {
            Code::Hsaco(hsaco) => Some(hsaco),
            _ => None,
        }
    }

    pub(crate) fn assembly(&self) -> Option<&Assembly> {
        match &self.code {
            Code::Assembly(text) => Some(text),
            _ => None,
        }
    }

    /// What there is to tell about its text.
    pub(crate) fn remarks(&self) -> &[Remark] {
        self.assembly().map_or(&[], |text| &text.remarks)
    }

    /// Why it has no instructions to show, if it has none.
    pub(crate) fn opacity(&self) -> Option<Error> {
        matches!(self.code, Code::Opaque).then(|| self.opaque())
    }

    fn opaque(&self) -> Error {
        self.error(Cause::NotMachineCode(self.object.kind))
    }

    pub(crate) fn disassemble(&self, index: usize, decoder: Decoder) -> Result<Disassembly, Error> {
        match &self.code {
            Code::Sass(sass) => sass.disassemble(index, decoder).map_err(|cause| self.error(cause)),
            Code::Ptx(ptx) => ptx
                .listing(&self.image, index)
                .map(Disassembly::new)
                .map_err(|cause| self.error(cause)),
            Code::Hsaco(_) | Code::Assembly(_) if decoder == Decoder::Vendor => {
                Err(self.error(amdgpu::Error::NoVendorDecoder))
            }
            Code::Hsaco(hsaco) => {
                let result = hsaco.disassemble(&self.image, &hsaco.functions[index]);
                let (listing, unknown) = result.map_err(|cause| self.error(cause))?;
                Ok(Disassembly { unknown, ..Disassembly::new(listing) })
            }
            Code::Assembly(text) => {
                let result = text.disassemble(&text.functions[index]);
                let (listing, unknown) = result.map_err(|cause| self.error(cause))?;
                Ok(Disassembly { unknown, ..Disassembly::new(listing) })
            }
            Code::Opaque => Err(self.opaque()),
        }
    }

    /// What a kernel's instructions do. The disassembly comes too if that was needed to tell.
    pub(crate) fn effects(
        &self,
        index: usize,
        decoder: Decoder,
    ) -> Result<(Effects, Option<Disassembly>), Error> {
        match &self.code {
            Code::Sass(sass) => {
                let disassembly = self.disassemble(index, decoder)?;
                Ok((sass.effects(&disassembly.listing), Some(disassembly)))
            }
            Code::Ptx(ptx) => {
                Ok((ptx.effects(&self.image, index).map_err(|cause| self.error(cause))?, None))
            }
            Code::Hsaco(hsaco) => {
                let disassembly = self.disassemble(index, decoder)?;
                Ok((
                    hsaco.effects(&hsaco.functions[index], &disassembly.listing),
                    Some(disassembly),
                ))
            }
            Code::Assembly(text) => {
                let disassembly = self.disassemble(index, decoder)?;
                Ok((text.effects(&text.functions[index], &disassembly.listing), Some(disassembly)))
            }
            Code::Opaque => Err(self.opaque()),
        }
    }

    /// Adds labels and notes. Parameters are named by the framework, or else by their types.
    pub(crate) fn annotate(
        &self,
        index: usize,
        listing: &mut Listing,
        demangled: &str,
    ) -> Result<(), Error> {
        match &self.code {
            Code::Sass(sass) => {
                let declared = match &self.kernels[index].launch {
                    Some(launch) => launch.parameters.clone(),
                    None => demangle::parameters(demangled),
                };
                sass.annotate(index, listing, &declared).map_err(|cause| self.error(cause))
            }
            Code::Hsaco(hsaco) => hsaco
                .annotate(&self.image, &hsaco.functions[index], listing)
                .map_err(|cause| self.error(cause)),
            Code::Assembly(text) => {
                text.functions[index].annotate(listing);
                Ok(())
            }
            // Source text has its own labels and names.
            Code::Ptx(_) | Code::Opaque => Ok(()),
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
