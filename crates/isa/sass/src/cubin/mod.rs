//! Cubins of ELF ABI versions 7 and 8: their architecture, and each function's code and resources.
//!
//! The format is not documented. What is read here agrees with `cuobjdump -elf` and
//! `cuobjdump -res-usage` for toolkits 11.8 to 13.5.

mod attributes;
mod calls;
mod constants;
mod elf;
mod facts;
mod function;
mod info;
pub(crate) mod spills;
mod target;

use std::collections::HashMap;
use std::sync::OnceLock;

use isascope_lines::Lines;
use isascope_model::{Arch, DynamicShared, Kernel, Kind, Setting, SmSuffix, SourceMap};

use self::attributes::Attribute;
use self::constants::SharedBanks;
use self::elf::{Elf, Section};
use self::function::OwnSections;
use self::info::Info;
use crate::Error;
use crate::controls::has_wide_words;

pub(crate) use self::constants::Constants;
pub(crate) use self::elf::Relocation;
pub(crate) use self::facts::{Facts, ParameterSlot};
pub use self::function::Function;

/// The largest function read, so that offsets and its listing's text fit into 32 bits.
const MAX_CODE_BYTES: usize = 256 << 20;

/// CUDA 12.6, the oldest toolkit that is known to mark every spill.
const FIRST_MARKING_TOOLKIT: u32 = 126;

/// From sm_90, linking puts the driver's shared memory at the start of each kernel's section.
const RESERVED_SHARED_BYTES: u64 = 1024;

/// The index of a cubin. It holds ranges into the image, so it can outlive a borrow of it.
#[derive(Clone, Debug)]
pub struct Cubin {
    /// The GPU that it was compiled for.
    pub arch: Arch,
    /// The functions that have a section of their own, in the order of `cuobjdump -sass`.
    pub functions: Vec<Function>,
    /// The names of the ELF header's flags, as `cuobjdump` prints them after `.headerflags`.
    pub header_flags: String,
    /// The ELF ABI version: 7 up to CUDA 12, and 8 from CUDA 13 or sm_100.
    pub abi_version: u8,
    /// Whether it can be loaded as it is.
    pub(crate) is_linked: bool,
    /// Whether a call out of a kernel can reach more than what the driver supplies, such as `printf`.
    pub may_call_own_code: bool,
    lines: Lines,
    banks: Box<OnceLock<Result<SharedBanks, Error>>>,
}

/// What `.nv.info` says about one function symbol.
#[derive(Clone, Copy, Default)]
struct Usage {
    registers: Option<u32>,
    frame: Option<u32>,
    stack: Option<u32>,
}

impl Cubin {
    /// The architecture that the vendor's tools take it for. They do not see a suffix `f`.
    pub fn printed_arch(&self) -> Arch {
        match self.arch {
            Arch::Sm { suffix: SmSuffix::Family, .. } => self.arch.base(),
            arch => arch,
        }
    }

    /// Reads the headers, symbols and attributes. Of the code, only marked spills are touched.
    pub fn parse(image: &[u8]) -> Result<Self, Error> {
        let elf = Elf::parse(image)?;
        let (arch, header_flags) = target::read(&elf)?;
        let usage = usage_by_symbol(&elf)?;
        let mut owned = sections_by_owner(&elf);
        let mut symbols = elf.function_symbols()?;
        let (mut functions, mut own_symbols) = (Vec::new(), Vec::new());
        for text in elf.sections() {
            let Some(name) = elf.name(text)?.strip_prefix(b".text.") else { continue };
            let code = elf.range(text)?;
            let name = String::from_utf8_lossy(name).into_owned();
            check_code_size(&name, code.len(), arch)?;
            let mut symbols = symbols.remove(&text.index).unwrap_or_default();
            let own = symbols.iter().position(|symbol| symbol.name == name.as_bytes());
            let own = own.or_else(|| symbols.iter().position(|symbol| symbol.offset == 0));
            let own = own.map(|position| symbols.remove(position)).ok_or_else(|| {
                Error::Corrupt(format!("section .text.{name} has no function symbol"))
            })?;
            let sections = owned.remove(&text.index).unwrap_or_default();
            let frames = symbols.iter().filter_map(|symbol| usage.get(&symbol.index)?.frame);
            let inner_frame_bytes = frames.max().unwrap_or(0);
            let usage = usage.get(&own.index).copied().unwrap_or_default();
            own_symbols.push(own.index);
            let inner = symbols.iter().filter(|it| (1..code.len() as u64).contains(&it.offset));
            let inner_functions = Vec::from_iter(
                inner.map(|it| (it.offset as u32, String::from_utf8_lossy(it.name).into_owned())),
            );
            let mut kernel = Kernel::new(name, Kind::Cubin, Some(arch));
            kernel.is_entry = Some(own.is_entry);
            let info = Info::read(elf.data_at(sections.info)?, &mut kernel)?;
            describe(&mut kernel, &elf, text, &sections, usage);
            let has_marks = !info.spills.is_empty();
            if has_marks || info.toolkit >= FIRST_MARKING_TOOLKIT || usage.frame == Some(0) {
                let resources = &mut kernel.resources;
                let [own, all] =
                    spills::bytes(&image[code.clone()], &inner_functions, &info.spills, arch);
                resources.spills = Some(has_marks);
                resources.spill_store_bytes = own.map(|it| it.stored);
                resources.spill_load_bytes = own.map(|it| it.loaded);
                resources.all_spill_bytes = all.map(|it| it.stored + it.stored_in_shared);
            }
            functions.push(Function {
                kernel,
                load_address: Some(own.offset).filter(|&it| it > code.len() as u64),
                code,
                frame_bytes: usage.frame.unwrap_or(0),
                inner_frame_bytes,
                callees: Vec::new(),
                uses_tensor_memory: info.uses_tensor_memory,
                section_index: text.index,
                sections,
                inner_functions,
            });
        }
        calls::read(&elf, &mut functions, &own_symbols)?;
        mark_dynamic_shared(&elf, &mut functions)?;
        let may_call_own_code = !elf.is_linked() || functions.iter().any(|it| !it.is_entry());
        Ok(Self {
            is_linked: elf.is_linked(),
            may_call_own_code,
            arch,
            functions,
            header_flags,
            abi_version: elf.abi_version(),
            lines: Lines::default(),
            banks: Box::default(),
        })
    }

    /// What it says of the launch of one of its kernels.
    pub(crate) fn settings(image: &[u8], function: &Function) -> Result<Vec<Setting>, Error> {
        info::settings(Elf::parse(image)?.data_at(function.sections.info)?)
    }

    /// What one of its functions finds in the constant banks.
    pub(crate) fn constants<'a>(
        &'a self,
        image: &'a [u8],
        function: &Function,
    ) -> Result<Constants<'a>, Error> {
        let banks = self.banks.get_or_init(|| SharedBanks::read(image));
        let shared = banks.as_ref().map_err(Error::clone)?;
        Ok(Constants { literals: Self::literals(image, function)?, shared })
    }

    /// What a function has in bank 2.
    pub(crate) fn literals<'a>(image: &'a [u8], function: &Function) -> Result<&'a [u8], Error> {
        Elf::parse(image)?.data_at(function.sections.literals)
    }

    /// The source lines of one of its functions.
    pub(crate) fn source_map(&self, image: &[u8], function: &Function) -> Result<SourceMap, Error> {
        Ok(function.with_place(|code| self.lines.source_map(image, code))?)
    }

    /// The lines of PTX that one of its functions came from, and that text, if it keeps them.
    pub fn ptx_lines(
        &self,
        image: &[u8],
        function: &Function,
    ) -> Result<(SourceMap, Vec<u8>), Error> {
        Ok(function.with_place(|code| self.lines.ptx(image, code))?)
    }
}

/// No header says that a kernel has dynamic shared memory. But its section is then aligned for that
/// to follow, and `ptxas` does so for every kernel of the module. `nvlink` does it for each that needs it.
fn mark_dynamic_shared(elf: &Elf<'_>, functions: &mut [Function]) -> Result<(), Error> {
    const DYNAMIC_ALIGNMENT: u64 = 16;
    let is_aligned = |function: &Function| {
        let section = function.sections.shared.and_then(|index| elf.section(index));
        section.is_some_and(|section| section.alignment() >= DYNAMIC_ALIGNMENT)
    };
    let has_any = match elf.is_linked() {
        true => {
            elf.section_named(b".nv_debug.shared").is_some()
                || functions.iter().filter(|it| it.is_entry()).all(is_aligned)
        }
        false => elf.has_unplaced_shared()?,
    };
    for function in functions.iter_mut().filter(|it| has_any && it.is_entry()) {
        function.kernel.gaps.dynamic_shared = match elf.is_linked() {
            true if is_aligned(function) => DynamicShared::Open,
            true => DynamicShared::Unused,
            // Before linking, no address is a constant.
            false if function.kernel.resources.shared_bytes > Some(0) => DynamicShared::Likely,
            false => DynamicShared::Open,
        };
    }
    Ok(())
}

fn check_code_size(name: &str, len: usize, arch: Arch) -> Result<(), Error> {
    let word_bytes = if has_wide_words(arch) { 16 } else { 8 };
    let problem = if len > MAX_CODE_BYTES {
        format!("{name} is larger than the limit of 256 MiB")
    } else if !len.is_multiple_of(word_bytes) {
        format!("the {len} bytes of {name} are not whole instructions")
    } else {
        return Ok(());
    };
    Err(Error::Corrupt(problem))
}

/// A section that belongs to a function has that function's `.text` section in `sh_info`.
fn sections_by_owner(elf: &Elf<'_>) -> HashMap<usize, OwnSections> {
    let mut owned: HashMap<usize, OwnSections> = HashMap::new();
    for section in elf.sections() {
        let owner = section.info() as usize;
        if section.holds_relocations() {
            owned.entry(owner).or_default().relocations.push(section.index);
        } else if elf.name_starts_with(section, b".nv.info.") {
            owned.entry(owner).or_default().info = Some(section.index);
        } else if elf.name_starts_with(section, b".nv.shared.") {
            owned.entry(owner).or_default().shared = Some(section.index);
        } else if elf.name_starts_with(section, b".nv.constant2.") {
            owned.entry(owner).or_default().literals = Some(section.index);
        }
    }
    owned
}

fn usage_by_symbol(elf: &Elf<'_>) -> Result<HashMap<usize, Usage>, Error> {
    let mut usage: HashMap<usize, Usage> = HashMap::new();
    for record in attributes::records(elf.data_named(b".nv.info")?) {
        let record = record?;
        let (Some(symbol), value) = (record.word(0), record.word(1)) else { continue };
        let symbol = symbol as usize;
        match record.attribute {
            Attribute::REGCOUNT => usage.entry(symbol).or_default().registers = value,
            Attribute::FRAME_SIZE => usage.entry(symbol).or_default().frame = value,
            Attribute::MIN_STACK_SIZE => usage.entry(symbol).or_default().stack = value,
            _ => {}
        }
    }
    Ok(usage)
}

/// Adds what its sections and `.nv.info` tell.
fn describe(kernel: &mut Kernel, elf: &Elf, text: Section, own: &OwnSections, usage: Usage) {
    let resources = &mut kernel.resources;
    // These are the counts of `cuobjdump`. For a device function it takes the one in the section
    // header, which is 0 from sm_90 on.
    let in_header = text.info() >> 24;
    resources.registers = match kernel.is_entry {
        Some(true) => usage.registers.or(Some(in_header).filter(|&count| count > 0)),
        _ => Some(in_header),
    };
    resources.shared_bytes =
        Some(own.shared.and_then(|index| elf.section(index)).map_or(0, Section::size));
    resources.stack_bytes =
        Some(usage.stack.unwrap_or(0)).filter(|&bytes| bytes != u32::MAX).map(u64::from);
    resources.code_bytes = Some(text.size());
    let has_reserve = elf.is_linked()
        && kernel.arch.and_then(Arch::sm_number) >= Some(90)
        && resources.shared_bytes >= Some(RESERVED_SHARED_BYTES);
    kernel.reserved_shared_bytes = if has_reserve { RESERVED_SHARED_BYTES } else { 0 };
    // Older toolkits keep the count in the section's flags.
    kernel.barriers.get_or_insert((text.flags() >> 20) as u32 & 0x1f);
    kernel.parameter_bytes.get_or_insert(0);
}
