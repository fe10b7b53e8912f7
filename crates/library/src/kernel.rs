//! The public handle on a kernel.

use std::fmt;
use std::sync::{Arc, OnceLock};

use isascope_analysis::occupancy::{GivenLaunch, occupancy};
use isascope_model::{Arch, Code, Kind, Launch, Listing, Origin, Resources};
use isascope_sass::Decoder;

use crate::demangle::demangle;
use crate::error::Cause;
use crate::module::Module;
use crate::{Error, Finding, Occupancy, Pressure};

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
    pub fn new(module: Arc<Module>, index: usize, id: String) -> Self {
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

    /// Its occupancy, or `None` if the input does not tell: for PTX, or a device function.
    ///
    /// The threads and the dynamic shared memory per block override what the input records.
    ///
    /// ```
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
    /// let kernel = isascope_library::open("samples/filters.cubin").next().unwrap()?;
    /// // An SM of sm_90 has 228 KiB of shared memory, which is enough for two such blocks.
    /// let occupancy = kernel.occupancy(Some(128), Some(100 << 10)).unwrap();
    /// assert_eq!((occupancy.blocks, occupancy.waves), (2, 8));
    /// assert_eq!(occupancy.limiters, ["shared_memory"]);
    /// # Ok::<(), isascope_library::Error>(())
    /// ```
    pub fn occupancy(
        &self,
        threads: Option<u32>,
        dynamic_shared_bytes: Option<u64>,
    ) -> Option<Occupancy> {
        let given = GivenLaunch { threads: threads.filter(|&it| it > 0), dynamic_shared_bytes };
        occupancy(self.model(), &given).map(Occupancy::new)
    }

    /// The live registers of each register file. The general or vector registers come first.
    ///
    /// ```
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
    /// let kernel = isascope_library::open("samples/filters.cubin").next().unwrap()?;
    /// let general = &kernel.pressure()?[0];
    /// assert_eq!(general.file, "R");
    /// assert!(Some(general.peak) <= kernel.resources().registers);
    /// # Ok::<(), isascope_library::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If it cannot be disassembled, or the registers of none of its instructions are known.
    pub fn pressure(&self) -> Result<Vec<Pressure>, Error> {
        let code = self.code()?;
        let liveness = self.module.liveness(self.index, &code)?;
        let files = self.kind().register_files().iter();
        Ok(files.map(|&file| Pressure::new(&liveness, file, code.len())).collect())
    }

    /// What is likely to cost time, the weightiest first.
    ///
    /// ```
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
    /// let kernel = isascope_library::open("samples/filters.cubin").next().unwrap()?;
    /// let findings = kernel.findings()?;
    /// assert_eq!((findings[0].kind, findings[0].severity), ("spills", "high"));
    /// for (file, line) in findings[0].sites.iter().filter_map(|site| site.source.as_ref()) {
    ///     println!("{file}:{line}");
    /// }
    /// # Ok::<(), isascope_library::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Self::pressure`], and if its source lines are corrupt.
    pub fn findings(&self) -> Result<Vec<Finding>, Error> {
        let (code, map) = (self.code()?, self.module.source_map(self.index)?);
        if !code.knows_registers() {
            return Err(self.module.error(Cause::NoRegisters));
        }
        let explanation = self.module.explain(self.index, &code, &map, &GivenLaunch::default())?;
        Ok(Finding::all(&explanation, &code, &map))
    }

    fn code(&self) -> Result<Code, Error> {
        self.module.code(self.index, self.disassemble(Decoder::Own)?)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({} in {})", self.id, self.origin())
    }
}
