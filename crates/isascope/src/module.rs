//! A code object opened by its front end. This is the one place that chooses a front end.

use std::sync::Arc;

use isascope_containers::{Bytes, CodeObject};
use isascope_model::{Arch, Kernel, Kind, Listing, SmSuffix};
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
    pub(crate) sass: Option<sass::Module>,
}

/// Which kinds of code object are worth unpacking.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unpack {
    Everything,
    MachineCode,
}

impl Module {
    /// The wanted modules of a code object. Only a saved listing has more than one.
    pub(crate) fn open(
        object: &CodeObject,
        filter: &Filter,
        unpack: Unpack,
    ) -> Result<Vec<Self>, Error> {
        let is_machine_code = matches!(object.kind, Kind::Cubin | Kind::Sass);
        let is_skipped = !is_machine_code && unpack == Unpack::MachineCode;
        let image = if is_skipped { Vec::new().into() } else { object.unpack()? };
        let module = |arch, kernels, sass| Self {
            object: object.clone(),
            arch,
            kernels,
            image: image.clone(),
            sass,
        };
        let from_sass = |sass: sass::Module| module(sass.arch(), sass.kernels(), Some(sass));
        let shared: sass::Image = Arc::new(image.clone());
        let mut modules = match object.kind {
            _ if is_skipped => vec![module(None, Vec::new(), None)],
            Kind::Cubin => {
                let cubin = sass::Module::from_cubin(shared)
                    .map_err(|cause| Error::new(&object.origin, cause))?;
                vec![from_sass(cubin)]
            }
            Kind::Sass => sass::Module::from_text(&shared).into_iter().map(from_sass).collect(),
            Kind::Ptx => {
                vec![module(isascope_ptx::target(&image), isascope_ptx::kernels(&image), None)]
            }
            // Its kernels cannot be told apart, so it stands for them all, without a name.
            opaque => vec![module(None, vec![Kernel::new(String::new(), opaque, None)], None)],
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
            (own, declared) => own.or(declared),
        };
        if !filter.wants_arch(self.arch) {
            return false;
        }
        let wanted: Vec<bool> =
            self.kernels.iter().map(|kernel| filter.wants_name(&kernel.name)).collect();
        self.sass.iter_mut().for_each(|sass| sass.retain(&wanted));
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

    fn machine_code(&self) -> Result<&sass::Module, Error> {
        self.sass.as_ref().ok_or_else(|| self.error(Cause::NotMachineCode(self.object.kind)))
    }

    pub(crate) fn disassemble(&self, index: usize, decoder: Decoder) -> Result<Disassembly, Error> {
        self.machine_code()?.disassemble(index, decoder).map_err(|cause| self.error(cause))
    }

    /// Adds labels and notes. Parameters are named by the framework, or else by their types.
    pub(crate) fn annotate(
        &self,
        index: usize,
        listing: &mut Listing,
        demangled: &str,
    ) -> Result<(), Error> {
        let declared = match &self.kernels[index].launch {
            Some(launch) => launch.parameters.clone(),
            None => demangle::parameters(demangled),
        };
        self.machine_code()?.annotate(index, listing, &declared).map_err(|cause| self.error(cause))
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
