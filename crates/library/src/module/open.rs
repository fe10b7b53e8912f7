//! Chooses the front end for a code object, and keeps the kernels that a filter wants.

use std::path::PathBuf;
use std::sync::Arc;

use isascope_amdgpu as amdgpu;
use isascope_amdgpu::assembly::{Assembly, Settings};
use isascope_containers::CodeObject;
use isascope_model::{Arch, DynamicShared, Kernel, Kind, SmSuffix};
use isascope_ptx as ptx;
use isascope_sass as sass;

use super::Module;
use super::front_end::FrontEnd;
use crate::Error;
use crate::error::Cause;
use crate::filter::Filter;

/// Which kinds of code object are worth unpacking.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unpack {
    Everything,
    /// All that a front end can read.
    Instructions,
    MachineCode,
}

/// What an assembler would be told on its command line.
#[derive(Clone, Debug, Default)]
pub struct AssemblerOptions {
    pub include_folders: Vec<PathBuf>,
    pub symbols: Vec<(String, i64)>,
}

impl Module {
    /// The wanted modules of a code object, and the parts of it that cannot be read. Only a saved
    /// listing has more than one module.
    pub fn open(
        object: &CodeObject,
        filter: &Filter,
        assembler: &AssemblerOptions,
        unpack: Unpack,
    ) -> Vec<Result<Self, Error>> {
        let modules = match Self::parse(object, filter, assembler, unpack) {
            Ok(modules) => modules,
            Err(cause) => return vec![Err(Error::new(&object.origin, cause))],
        };
        let mut results = Vec::new();
        for mut module in modules {
            module.settle_arch();
            if filter.wants_arch(module.arch) {
                module.add_amd_callees();
                let lost = module.lost_launches(filter);
                let faults = Vec::from_iter(module.select(filter).into_iter().chain(lost));
                module.add_launches();
                let is_wanted =
                    !module.kernels.is_empty() || (filter.patterns.is_empty() && faults.is_empty());
                results.extend(is_wanted.then_some(Ok(module)));
                results.extend(faults.into_iter().map(Err));
            }
        }
        results
    }

    fn parse(
        object: &CodeObject,
        filter: &Filter,
        assembler: &AssemblerOptions,
        unpack: Unpack,
    ) -> Result<Vec<Self>, Cause> {
        let is_skipped = match unpack {
            Unpack::Everything => false,
            Unpack::Instructions => object.kind.is_opaque(),
            Unpack::MachineCode => !object.kind.is_machine_code(),
        };
        let image =
            if is_skipped { Vec::new().into() } else { object.unpack().map_err(|it| it.cause)? };
        let module = |arch, kernels, front_end: Option<Box<dyn FrontEnd>>| {
            let (object, image) = (object.clone(), image.clone());
            Self { object, arch, kernels, image, front_end, spans: Vec::new() }
        };
        let from_sass =
            |sass: sass::Module| module(sass.arch(), sass.kernels(), Some(Box::new(sass)));
        let shared = Arc::new(image.clone()) as _;
        let lines_before = object.first_line.saturating_sub(1);
        Ok(match object.kind {
            _ if is_skipped => vec![module(None, Vec::new(), None)],
            Kind::Cubin => vec![from_sass(sass::Module::from_cubin(shared)?)],
            Kind::Sass => sass::Module::from_text(&shared).into_iter().map(from_sass).collect(),
            Kind::Ptx => {
                let ptx = ptx::Module::open_part(&image, lines_before as usize)?;
                vec![module(ptx.arch(), ptx.kernels(), Some(Box::new(ptx)))]
            }
            Kind::Hsaco => {
                let (hsaco, kernels) = amdgpu::CodeObject::parse(&image)?;
                vec![module(Some(Arch::Gfx(hsaco.gfx)), kernels, Some(Box::new(hsaco)))]
            }
            Kind::Assembly => {
                let settings = Settings {
                    path: object.path(),
                    lines_before,
                    include_folders: &assembler.include_folders,
                    symbols: &assembler.symbols,
                    gfx: object.arch().and_then(Arch::gfx).or(filter.only_gfx()),
                    is_of_profile: object.listing().is_some(),
                    on_include: Some(isascope_containers::note_input),
                };
                let open = |(text, kernels): (Assembly, _)| {
                    module(text.gfx.map(Arch::Gfx), kernels, Some(Box::new(text)))
                };
                Assembly::read(&image, &settings)?.into_iter().map(open).collect()
            }
            // Its kernels cannot be told apart, so it stands for them all, without a name.
            opaque => vec![module(None, vec![Kernel::new(String::new(), opaque, None)], None)],
        })
    }

    fn settle_arch(&mut self) {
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
    }

    /// Completes the kernels, and drops the unwanted and those that are not whole. Returns what is
    /// wrong with the latter.
    fn select(&mut self, filter: &Filter) -> Vec<Error> {
        let variant = self.object.variant();
        let mut wanted: Vec<bool> =
            self.kernels.iter().map(|kernel| filter.wants_kernel(&kernel.name, variant)).collect();
        let faults = self.front_end.as_ref().map(|own| own.faults()).unwrap_or_default();
        // A cut also hides whatever came after it, so no name rules it out.
        wanted.iter_mut().zip(&faults).for_each(|(is_wanted, fault)| *is_wanted &= fault.is_none());
        if let Some(own) = &mut self.front_end {
            own.retain(&wanted);
            self.spans = own.spans();
        }
        let mut wanted = wanted.into_iter();
        self.kernels.retain(|_| wanted.next() == Some(true));
        for kernel in &mut self.kernels {
            kernel.arch = self.arch;
            kernel.launch = self.object.launch.clone().filter(|_| kernel.is_entry != Some(false));
            let lacks_size =
                kernel.launch.as_ref().is_some_and(|it| it.dynamic_shared_bytes.is_none());
            kernel.gaps.lacks_launch = self.object.lacks_launch || lacks_size;
            if kernel.gaps.lacks_launch {
                kernel.gaps.dynamic_shared = DynamicShared::Likely;
            }
        }
        faults.into_iter().flatten().map(|cause| self.error(cause)).collect()
    }
}
