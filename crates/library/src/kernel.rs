//! The public handle on a kernel.

use std::fmt;
use std::sync::{Arc, OnceLock};

use isascope_analysis::occupancy::{GivenLaunch, occupancy};
use isascope_analysis::{Mix, producers};
use isascope_model::{self as model, Arch, Kind, Launch, Listing, Origin, RegisterFile, Resources};
use isascope_results::subject::Subject;
use isascope_results::types::{self as results, Finding, Occupancy};
use isascope_sass::Decoder;

use crate::analysis::{Analysis, Detail, Loader};
use crate::demangle::demangle;
use crate::error::Error;
use crate::module::Module;
use crate::slot::Slot;
use crate::source_text::{Quote, SourceText};
use crate::tally::Event;
use crate::workers::TASK_BYTES;

/// A kernel, or a device function that was compiled on its own.
///
/// It keeps its code object, so that it can be disassembled at any time. A method that needs the
/// instructions fails if they cannot be decoded, as for LTO code, or if the source lines are corrupt.
#[derive(Clone)]
pub struct Kernel {
    /// Without its arguments, which in a large library outweigh all else.
    pub(crate) model: model::Kernel,
    id: String,
    demangled: OnceLock<String>,
    origin: Arc<Origin>,
    /// Tells its fatbin or bundle from the others of its file.
    pub(crate) fatbin: Option<u64>,
    /// Among the kernels of its module.
    pub(crate) index: usize,
    bytes: Option<u64>,
    slot: Slot,
    decoder: Decoder,
}

/// How many registers of one file are in use along a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pressure {
    /// The vendor's name for the file, such as `R` or `VGPR`.
    pub file: &'static str,
    /// For each instruction, those that it reads or writes or that are needed after it. The
    /// padding after a kernel's end has no count.
    pub counts: Vec<u32>,
    /// The greatest of the counts.
    pub peak: u32,
    /// False if the kernel has an unknown instruction, a jump to an unknown place, or a call whose
    /// arguments were inferred.
    pub is_certain: bool,
}

#[doc(hidden)]
impl Kernel {
    /// All those of a module.
    pub(crate) fn all(
        module: &Module,
        slot: &Slot,
        decoder: Decoder,
        mut id: impl FnMut(&model::Kernel) -> String,
    ) -> Vec<Self> {
        let origin = Arc::new(module.object.origin.clone());
        Vec::from_iter(module.kernels.iter().enumerate().map(|(index, kernel)| {
            let mut model = kernel.clone();
            model.arguments = None;
            Self {
                bytes: module.code_bytes(index),
                model,
                id: id(kernel),
                demangled: OnceLock::new(),
                origin: Arc::clone(&origin),
                fatbin: module.object.fatbin,
                index,
                slot: slot.clone(),
                decoder,
            }
        }))
    }

    pub fn model(&self) -> &model::Kernel {
        &self.model
    }

    pub fn subject(&self) -> Subject<'_> {
        self.subject_named(self.demangled())
    }

    /// The same with a name that is not kept.
    pub fn subject_named<'a>(&'a self, demangled: &'a str) -> Subject<'a> {
        Subject { kernel: &self.model, id: &self.id, demangled, origin: &self.origin }
    }

    /// Of its machine code, or of its PTX.
    pub fn bytes(&self) -> Option<u64> {
        self.bytes
    }

    /// A measure of the work that it is.
    pub fn weight(&self) -> u64 {
        self.bytes.unwrap_or(TASK_BYTES / 8)
    }

    #[doc(hidden)]
    pub fn module(&self) -> Result<Arc<Module>, Error> {
        let is_same =
            |it: &Arc<Module>| it.kernels.get(self.index).is_some_and(|it| it.name == self.name());
        let changed = || Error::new(&self.origin, isascope_containers::Cause::Changed);
        self.slot.module()?.filter(is_same).ok_or_else(changed)
    }

    pub(crate) fn launches(&self) -> Result<Vec<isascope_profiles::Launch>, Error> {
        Ok(self.module()?.launches_of(self.index).cloned().collect())
    }

    /// As [`Loader::analyse`].
    pub fn analyse<Output>(
        &self,
        loader: &Loader,
        detail: Detail,
        events: &mut Vec<Event>,
        work: impl FnOnce(&Analysis<'_>) -> Result<Output, Error>,
    ) -> Result<Output, Error> {
        loader.analyse((&*self.module()?, self.index, &self.id), detail, events, work)
    }

    fn ask<Output>(
        &self,
        detail: Detail,
        work: impl FnOnce(&Analysis<'_>) -> Result<Output, Error>,
    ) -> Result<Output, Error> {
        let source_text = SourceText::new(&Quote::Nothing, Default::default());
        let (loader, mut events) = (Loader { decoder: self.decoder, source_text }, Vec::new());
        let output = self.analyse(&loader, detail, &mut events, work)?;
        match events.pop() {
            Some(Event::UnreadableLines(error)) => Err(error),
            _ => Ok(output),
        }
    }
}

impl Kernel {
    /// A key that is unique in its input and the same from build to build.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The mangled name. Empty for LTO code, and for saved text without a heading.
    pub fn name(&self) -> &str {
        &self.model.name
    }

    /// The name as the source spells it.
    pub fn demangled(&self) -> &str {
        self.demangled.get_or_init(|| demangle(self.name()))
    }

    /// The GPU that it was compiled for. Only saved text without a heading lacks one.
    pub fn arch(&self) -> Option<Arch> {
        self.model.arch
    }

    /// The form that it is stored in.
    pub fn kind(&self) -> Kind {
        self.model.kind
    }

    /// True if the host launches it, false for a device function, `None` if the input does not say.
    pub fn is_entry(&self) -> Option<bool> {
        self.model.is_entry
    }

    /// Where it was found.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Its registers, memory and code size.
    pub fn resources(&self) -> &Resources {
        &self.model.resources
    }

    /// On AMD, the threads of a wave: 32 or 64.
    pub fn wave_size(&self) -> Option<u8> {
        self.model.wave_size
    }

    /// How it is launched, if it comes from a Triton cache.
    pub fn launch(&self) -> Option<&Launch> {
        self.model.launch.as_deref()
    }

    /// Its instructions, with labels and notes.
    ///
    /// An instruction that the decoder does not account for is marked
    /// [`is_unknown`](model::Instruction::is_unknown), never guessed.
    ///
    /// # Errors
    ///
    /// If it is LTO code, if it is corrupt, or if it needs the vendor's tool and that
    /// gives no text.
    pub fn disassemble(&self, decoder: Decoder) -> Result<Listing, Error> {
        let module = self.module()?;
        let mut listing = module.disassemble(self.index, decoder)?.listing;
        module.annotate(self.index, &mut listing, self.demangled())?;
        Ok(listing)
    }

    /// Its occupancy, or `None` if the input does not tell: for PTX, or a device function.
    ///
    /// The threads and the dynamic shared memory per block override what the input records.
    pub fn occupancy(
        &self,
        threads: Option<u32>,
        dynamic_shared_bytes: Option<u64>,
    ) -> Option<Occupancy> {
        let given = GivenLaunch::new(threads.filter(|&it| it > 0), dynamic_shared_bytes);
        occupancy(&self.model, &given).map(|it| Occupancy::new(&self.model, &it))
    }

    /// The live registers of each register file. The general or vector registers come first.
    ///
    /// # Errors
    ///
    /// If it cannot be disassembled, or the registers of none of its instructions are known.
    pub fn pressure(&self) -> Result<Vec<Pressure>, Error> {
        self.ask(Detail::Annotated, |analysis| {
            let liveness = analysis.live_ranges()?;
            let is_certain = liveness.uncertainty.is_empty();
            let of_file = |&file: &RegisterFile| {
                let mut counts = liveness.counts(file).to_vec();
                counts.resize(analysis.code().len(), 0);
                let peak = counts.iter().copied().max().unwrap_or(0);
                Pressure { file: file.name(), counts, peak, is_certain }
            };
            Ok(self.kind().register_files().iter().map(of_file).collect())
        })
    }

    /// What is likely to cost time, the weightiest first.
    ///
    /// # Errors
    ///
    /// As [`Self::pressure`], and if its source lines are corrupt.
    pub fn findings(&self) -> Result<Vec<Finding>, Error> {
        Ok(self.explain(&GivenLaunch::default())?.findings)
    }

    /// Those findings for a launch, with the occupancy, the inner loop and what was not checked.
    pub fn explain(&self, launch: &GivenLaunch) -> Result<results::Explanation, Error> {
        self.ask(Detail::Named, |it| it.live_ranges().and_then(|_| it.explain(launch)))
    }

    /// All that its headers tell, as `isascope ls` has it.
    pub fn info(&self, launch: &GivenLaunch) -> Result<results::KernelInfo, Error> {
        let kernel = &self.module()?.kernels[self.index];
        let subject = Subject { kernel, ..self.subject() };
        let tuning = kernel
            .launch
            .as_ref()
            .and_then(|_| self.ask(Detail::Annotated, |it| it.tuning(launch)).ok()?);
        Ok(results::KernelInfo {
            tuning,
            ..results::KernelInfo::new(subject, occupancy(kernel, launch).as_ref())
        })
    }

    /// Its instructions as data, with their operands and source lines.
    pub fn instructions(&self) -> Result<Vec<results::Instruction>, Error> {
        self.ask(Detail::Named, |it| Ok(it.instructions()))
    }

    /// The values that there are for each instruction, such as the number of live registers.
    pub fn columns(&self) -> Result<Vec<results::Column>, Error> {
        self.ask(Detail::Annotated, |it| it.columns())
    }

    /// The live registers at each instruction, and the values at each file's peak.
    pub fn liveness(&self) -> Result<results::Liveness, Error> {
        self.ask(Detail::Named, |it| it.liveness())
    }

    /// What each wait waits for, and the uses that no wait covers. PTX has none, which is an error.
    pub fn waits(&self) -> Result<results::Waits, Error> {
        self.ask(Detail::Named, |it| it.waits())
    }

    /// What each access to shared and global memory costs. PTX has none yet, which is an error.
    pub fn memory(&self, launch: &GivenLaunch) -> Result<results::Memory, Error> {
        self.ask(Detail::Named, |it| it.memory(launch))
    }

    /// The least cycles of each loop, and what sets them. PTX has none yet, which is an error.
    pub fn cycles(&self, launch: &GivenLaunch) -> Result<results::Cycles, Error> {
        self.ask(Detail::Named, |it| it.cycles(launch))
    }

    /// What a profiler measured of all its launches together, with the stalls charged to their
    /// causes. `None` if it was not profiled.
    pub fn profile(&self) -> Result<Option<results::Profile>, Error> {
        self.ask(Detail::Named, |it| it.profile(&it.launches(), true))
    }

    /// The same for each launch alone.
    pub fn profiles(&self) -> Result<Vec<results::Profile>, Error> {
        self.ask(Detail::Named, |it| it.each_profile(&it.launches()))
    }

    /// Its blocks and loops.
    pub fn control_flow(&self) -> Result<results::ControlFlow, Error> {
        self.ask(Detail::Annotated, |it| it.control_flow())
    }

    /// How many instructions it has of each sort.
    pub fn mix(&self) -> Result<results::Mix, Error> {
        let (effects, _) = self.module()?.effects(self.index, self.decoder)?;
        Ok(results::Mix::new(&Mix::new(&effects, &producers(&effects))))
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({} in {})", self.id, self.origin())
    }
}
