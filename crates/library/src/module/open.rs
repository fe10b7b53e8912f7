//! Chooses the front end for a code object, and keeps the kernels that a filter wants.

use std::path::PathBuf;
use std::sync::Arc;

use isascope_amdgpu as amdgpu;
use isascope_amdgpu::assembly::{Assembly, Settings};
use isascope_containers::CodeObject;
use isascope_model::{Arch, DynamicShared, Kernel, Kind, SmSuffix};
use isascope_ptx as ptx;
use isascope_sass as sass;

use super::{Content, Module};
use crate::Error;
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
            Err(error) => return vec![Err(error)],
        };
        let mut results = Vec::new();
        for mut module in modules {
            module.settle_arch();
            if filter.wants_arch(module.arch) {
                module.add_amd_callees();
                let faults = module.select(filter);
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
    ) -> Result<Vec<Self>, Error> {
        let is_skipped = match object.kind {
            Kind::Cubin | Kind::Sass | Kind::Hsaco | Kind::Assembly => false,
            Kind::Ptx => unpack == Unpack::MachineCode,
            _ => unpack != Unpack::Everything,
        };
        let image = if is_skipped { Vec::new().into() } else { object.unpack()? };
        let module = |arch, kernels, content| Self {
            object: object.clone(),
            arch,
            kernels,
            image: image.clone(),
            content,
        };
        let from_sass =
            |sass: sass::Module| module(sass.arch(), sass.kernels(), Content::Sass(sass));
        let shared: sass::Image = Arc::new(image.clone());
        Ok(match object.kind {
            _ if is_skipped => vec![module(None, Vec::new(), Content::Opaque)],
            Kind::Cubin => {
                let cubin = sass::Module::from_cubin(shared)
                    .map_err(|cause| Error::new(&object.origin, cause))?;
                vec![from_sass(cubin)]
            }
            Kind::Sass => sass::Module::from_text(&shared).into_iter().map(from_sass).collect(),
            Kind::Ptx => {
                let ptx =
                    ptx::Module::open_part(&image, object.first_line.saturating_sub(1) as usize)
                        .map_err(|cause| Error::new(&object.origin, cause))?;
                vec![module(ptx.arch(), ptx.kernels(), Content::Ptx(ptx))]
            }
            Kind::Hsaco => {
                let (hsaco, kernels) = amdgpu::CodeObject::parse(&image)
                    .map_err(|cause| Error::new(&object.origin, cause))?;
                vec![module(Some(Arch::Gfx(hsaco.gfx)), kernels, Content::Hsaco(hsaco))]
            }
            Kind::Assembly => {
                let settings = Settings {
                    path: object.path(),
                    lines_before: object.first_line.saturating_sub(1),
                    include_folders: &assembler.include_folders,
                    symbols: &assembler.symbols,
                    gfx: object.arch().and_then(Arch::gfx).or(filter.only_gfx()),
                    on_include: Some(isascope_containers::note_input),
                };
                let texts = Assembly::read(&image, &settings)
                    .map_err(|cause| Error::new(&object.origin, cause))?;
                let open = |(text, kernels): (Assembly, _)| {
                    module(text.gfx.map(Arch::Gfx), kernels, Content::Assembly(text))
                };
                texts.into_iter().map(open).collect()
            }
            // Its kernels cannot be told apart, so it stands for them all, without a name.
            opaque => {
                vec![module(None, vec![Kernel::new(String::new(), opaque, None)], Content::Opaque)]
            }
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
        let mut wanted: Vec<bool> =
            self.kernels.iter().map(|kernel| filter.wants_name(&kernel.name)).collect();
        let faults: Vec<Option<Error>> = match &self.content {
            Content::Sass(sass) => {
                sass.faults().into_iter().map(|it| Some(self.error(it?))).collect()
            }
            Content::Assembly(text) => {
                text.faults().into_iter().map(|it| Some(self.error(it?))).collect()
            }
            _ => Vec::new(),
        };
        // A cut also hides whatever came after it, so no name rules it out.
        wanted.iter_mut().zip(&faults).for_each(|(is_wanted, fault)| *is_wanted &= fault.is_none());
        match &mut self.content {
            Content::Sass(sass) => sass.retain(&wanted),
            Content::Ptx(ptx) => ptx.retain(&wanted),
            Content::Hsaco(hsaco) => hsaco.retain(&wanted),
            Content::Assembly(text) => text.retain(&wanted),
            Content::Opaque => {}
        }
        let mut wanted = wanted.into_iter();
        self.kernels.retain(|_| wanted.next() == Some(true));
        for kernel in &mut self.kernels {
            kernel.arch = self.arch;
            kernel.launch =
                self.object.launch.as_deref().filter(|_| kernel.is_entry != Some(false)).cloned();
            let lacks_size =
                kernel.launch.as_ref().is_some_and(|it| it.dynamic_shared_bytes.is_none());
            kernel.gaps.lacks_launch = self.object.lacks_launch || lacks_size;
            if kernel.gaps.lacks_launch {
                kernel.gaps.dynamic_shared = DynamicShared::Likely;
            }
        }
        faults.into_iter().flatten().collect()
    }
}
