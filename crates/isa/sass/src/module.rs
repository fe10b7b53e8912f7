//! The kernels of one cubin, or of one cubin's part of a saved listing.

use std::collections::BTreeSet;
use std::sync::Arc;

use isascope_model::semantics::Semantics;
use isascope_model::{
    Arch, Effects, Flow, Idioms, InstId, Kernel, Kind, Listing, Parameter, Setting, SourceMap,
    SymbolRefs, add_callees,
};

use crate::cubin::{Facts, spills};
use crate::decode::CubinDecoder;
use crate::{
    Cubin, Decoder, Disassembly, Error, annotate, effects, flow, idioms, saved, saves, semantics,
    symbol_refs, usage,
};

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

    /// The index of its cubin, unless it is saved text.
    pub fn cubin(&self) -> Option<&Cubin> {
        match &self.code {
            Code::Cubin(decoder) => Some(&decoder.cubin),
            Code::Saved(_) => None,
        }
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

    /// The kernels and device functions. Other methods take an index into this list. A callee that
    /// [`Self::retain`] has dropped counts as unread.
    pub fn kernels(&self) -> Vec<Kernel> {
        let describe = |function: &saved::Function| {
            let mut kernel = Kernel::new(function.name.clone(), Kind::Sass, self.arch());
            (kernel.is_entry, kernel.resources) = (function.is_entry, function.resources);
            kernel
        };
        let cubin = match &self.code {
            Code::Cubin(decoder) => &decoder.cubin,
            Code::Saved(module) => return module.functions.iter().map(describe).collect(),
        };
        let mut kernels =
            Vec::from_iter((0..cubin.functions.len()).map(|at| self.kernel(cubin, at)));
        let callees = Vec::from_iter(cubin.functions.iter().map(|it| it.callees.clone()));
        add_callees(&mut kernels, &callees);
        kernels
    }

    /// One function of a cubin, with what only its instructions tell. Few need to be decoded for that.
    fn kernel(&self, cubin: &Cubin, index: usize) -> Kernel {
        let function = &cubin.functions[index];
        let (mut kernel, is_entry) = (function.kernel.clone(), function.is_entry());
        kernel.gaps.is_unlinked = !cubin.is_linked;
        kernel.gaps.lacks_callees = !cubin.is_linked && !function.callees.is_empty();
        // The linker works out the stack, so until then only the frame is recorded.
        if kernel.resources.stack_bytes.is_some_and(|it| it < function.frame_bytes.into())
            && is_entry
        {
            kernel.correct().stack_bytes = Some(function.frame_bytes.into());
        }
        let has_saves = kernel.resources.spills.is_some()
            && (function.inner_frame_bytes > 0 || (function.frame_bytes > 0 && !is_entry));
        let is_needed = function.uses_tensor_memory || has_saves;
        let Some(Ok(Disassembly { listing, .. })) =
            is_needed.then(|| self.disassemble(index, Decoder::Own))
        else {
            return kernel;
        };
        let effects = self.effects(&listing);
        kernel.tensor_memory =
            function.uses_tensor_memory.then(|| usage::tensor_memory(&listing, &effects));
        if !has_saves {
            return kernel;
        }
        let inner = &function.inner_functions;
        let starts = inner.iter().filter_map(|(offset, _)| listing.index_of(*offset));
        let mut starts = Vec::from_iter(starts.chain((!is_entry).then_some(InstId(0))));
        starts.sort_unstable();
        let marked = BTreeSet::from_iter(self.facts(index).unwrap_or_default().spills);
        let saves = saves::instructions(&listing, &effects, &starts).into_iter();
        let saves = Vec::from_iter(
            saves.map(|at| listing.code()[at].offset).filter(|it| !marked.contains(it)),
        );
        if !saves.is_empty() {
            let bytes =
                spills::bytes(&self.bytes()[function.code.clone()], inner, &saves, cubin.arch);
            let ([own, all], resources) = (bytes.map(Option::unwrap_or_default), kernel.correct());
            resources.spills = Some(true);
            resources.spill_store_bytes = resources.spill_store_bytes.map(|it| it + own.stored);
            resources.spill_load_bytes = resources.spill_load_bytes.map(|it| it + own.loaded);
            resources.all_spill_bytes = resources.all_spill_bytes.map(|it| it + all.stored);
        }
        kernel
    }

    /// Why each kernel cannot be read, for those of a saved listing that was cut or garbled.
    pub fn faults(&self) -> Vec<Option<Error>> {
        match &self.code {
            Code::Cubin(_) => Vec::new(),
            Code::Saved(text) => text.functions.iter().map(|it| it.fault(self.bytes())).collect(),
        }
    }

    /// What a cubin says of a kernel's launch.
    pub fn settings(&self, index: usize) -> Result<Vec<Setting>, Error> {
        self.cubin()
            .map_or(Ok(Vec::new()), |cubin| Cubin::settings(self.bytes(), &cubin.functions[index]))
    }

    /// Keeps the kernels whose flag is set, so that the vendor's tool is asked for no others.
    pub fn retain(&mut self, keep: &[bool]) {
        let mut flags = keep.iter().copied();
        let mut next = || flags.next().unwrap_or(false);
        match &mut self.code {
            Code::Cubin(decoder) => {
                decoder.cubin.functions.retain(|_| next());
                let kept = Vec::from_iter((0..keep.len()).filter(|&at| keep[at]));
                for callee in decoder.cubin.functions.iter_mut().flat_map(|it| &mut it.callees) {
                    *callee = callee.and_then(|old| kept.binary_search(&old).ok());
                }
            }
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

    /// Which source line each of a kernel's instructions came from.
    pub fn source_map(&self, index: usize) -> Result<SourceMap, Error> {
        match &self.code {
            Code::Cubin(CubinDecoder { cubin, .. }) => {
                cubin.source_map(self.bytes(), &cubin.functions[index])
            }
            Code::Saved(module) => module.functions[index].source_map(self.bytes()),
        }
    }

    /// Adds labels and notes to that kernel's listing. `declared` names its parameters.
    pub fn annotate(
        &self,
        index: usize,
        listing: &mut Listing,
        declared: &[Parameter],
    ) -> Result<(), Error> {
        annotate::annotate(listing, self.name(index), &self.facts(index)?, declared);
        Ok(())
    }

    /// What is incidental in that kernel's code. `reads_data` asks for what its constants hold.
    pub fn symbol_refs(
        &self,
        index: usize,
        code: &isascope_model::Code,
        reads_data: bool,
    ) -> Result<SymbolRefs, Error> {
        let constants = match &self.code {
            Code::Cubin(CubinDecoder { cubin, .. }) if reads_data => {
                Some(cubin.constants(self.bytes(), &cubin.functions[index])?)
            }
            _ => None,
        };
        Ok(symbol_refs::find(code, self.name(index), &self.facts(index)?, constants.as_ref()))
    }

    /// The idioms of that kernel's annotated code.
    pub fn idioms(&self, index: usize, code: &isascope_model::Code, kernel: &Kernel) -> Idioms {
        let name_at = |offset| {
            let cubin = self.cubin()?;
            cubin.constants(self.bytes(), &cubin.functions[index]).ok()?.symbol_at(offset)
        };
        idioms::build(code, kernel, &name_at)
    }

    /// What the instructions of that kernel's code compute.
    pub fn semantics<'code>(
        &'code self,
        index: usize,
        code: &'code isascope_model::Code,
    ) -> Result<impl Semantics + use<'code>, Error> {
        let sm = self.arch().and_then(Arch::sm_number).unwrap_or_default();
        let literals = self.cubin().map(|it| Cubin::literals(self.bytes(), &it.functions[index]));
        let literals = literals.transpose()?.unwrap_or_default();
        Ok(semantics::Sass::new(code, sm, self.facts(index)?.parameters, literals))
    }

    fn name(&self, index: usize) -> &str {
        match &self.code {
            Code::Cubin(decoder) => &decoder.cubin.functions[index].kernel.name,
            Code::Saved(module) => &module.functions[index].name,
        }
    }

    /// The paths through that kernel's listing.
    pub fn flow(&self, index: usize, listing: &Listing, effects: &Effects) -> Result<Flow, Error> {
        flow::build(listing, effects, || self.facts(index))
    }

    fn facts(&self, index: usize) -> Result<Facts, Error> {
        match &self.code {
            Code::Cubin(decoder) => Facts::read(self.bytes(), &decoder.cubin.functions[index]),
            Code::Saved(module) => Ok(module.functions[index].parse(self.bytes())?.1),
        }
    }
}
