//! Cuts the executable sections into functions, by their symbols.

use std::ops::Range;

use isascope_amdgpu_source::settings::Words;
use object::read::elf::{SectionHeader, Sym};
use object::{LittleEndian as LE, elf};
use rustc_hash::FxHashMap;

use super::descriptor;
use super::elf::{Elf, Section};
use crate::Error;

const STT_AMDGPU_HSA_KERNEL: u8 = 10;

/// Names can share their bytes, but in no real file do they add up to this many times its size.
const MAX_NAME_RATIO: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Function,
    /// A kernel of version 2, which starts with its header.
    HeadedKernel,
    Label,
    Data,
}

impl Role {
    pub(super) fn starts_function(self) -> bool {
        matches!(self, Self::Function | Self::HeadedKernel)
    }
}

/// A kernel, a device function, or code that comes before any function's symbol.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its symbol. Empty if it has none.
    pub name: String,
    /// The index of its section.
    pub section_index: usize,
    /// The address of its symbol. In a relocatable object, sections start at 0.
    pub address: u64,
    /// What its symbol covers in the image. For a symbol without a size, the same as `padded`.
    pub code: Range<usize>,
    /// From the same start up to the next function, or to the section's end.
    pub padded: Range<usize>,
    /// How much of the start of `code` is version 2's `amd_kernel_code_t`, and no instruction.
    pub header_bytes: usize,
    /// 32 or 64, if it is known.
    pub wave_size: Option<u8>,
    /// That of its symbol. Code before any function has that of a label.
    pub(super) role: Role,
    pub(super) section_name: Range<usize>,
    /// The padding before it that no other function has.
    pub(super) lead_bytes: usize,
    /// From its descriptor.
    pub(super) words: Option<Words>,
    /// The block that it requires and its cluster, if it has metadata.
    pub(super) shapes: Option<[Option<[u64; 3]>; 2]>,
}

/// A symbol in an executable section.
#[derive(Clone, Debug)]
pub(super) struct Symbol {
    section: usize,
    pub(super) address: u64,
    size: u64,
    pub(super) name: Range<usize>,
    pub(super) role: Role,
    pub(super) is_untyped: bool,
}

impl Symbol {
    pub(super) fn place(&self) -> (usize, u64) {
        (self.section, self.address)
    }
}

/// Kernel descriptors, by the name of their kernel.
pub(super) type Descriptors<'data> = FxHashMap<&'data [u8], &'data [u8; descriptor::BYTES]>;

fn is_code(section: &Section) -> bool {
    section.sh_type(LE) == elf::SHT_PROGBITS && section.sh_flags(LE).0 & elf::SHF_EXECINSTR.0 != 0
}

/// The symbols of executable sections in the order of `llvm-objdump`, and the descriptors.
pub(super) fn read<'data>(elf: &Elf<'data>) -> Result<(Vec<Symbol>, Descriptors<'data>), Error> {
    let table = elf.symbols()?;
    let (mut symbols, mut descriptors) = (Vec::new(), Descriptors::default());
    let mut name_bytes = 0;
    for (index, symbol) in table.enumerate() {
        let role = match symbol.st_type() {
            elf::STT_FUNC => Role::Function,
            elf::STT_NOTYPE => Role::Label,
            elf::STT_OBJECT => Role::Data,
            other if other.0 == STT_AMDGPU_HSA_KERNEL => Role::HeadedKernel,
            _ => continue,
        };
        let Some(section_index) = table.symbol_section(LE, symbol, index)? else { continue };
        let section = elf.sections.section(section_index)?;
        let (name, address) = (table.symbol_name(LE, symbol)?, symbol.st_value(LE));
        name_bytes += name.len();
        if name_bytes > MAX_NAME_RATIO * elf.image.len() {
            return Err(Error::Corrupt("the names of its symbols overlap".to_owned()));
        }
        if let Some(kernel) = name.strip_suffix(b".kd").filter(|_| !role.starts_function()) {
            let offset = address.wrapping_sub(section.sh_addr(LE)) as usize;
            let content = elf.image[elf.range(section)?].get(offset..);
            let content = content.and_then(<[u8]>::first_chunk).ok_or_else(|| outside(name))?;
            descriptors.insert(kernel, content);
        }
        if is_code(section) && !name.is_empty() {
            symbols.push(Symbol {
                section: section_index.0,
                address,
                size: symbol.st_size(LE),
                name: elf.range_of(name),
                role,
                is_untyped: role == Role::Label,
            });
        }
    }
    let name = |symbol: &Symbol| &elf.image[symbol.name.clone()];
    for symbol in symbols.iter_mut().filter(|symbol| symbol.is_untyped) {
        // Hand-written kernels may leave out `.type`.
        if descriptors.contains_key(name(symbol)) {
            symbol.role = Role::Function;
        }
    }
    symbols.sort_unstable_by(|a, b| a.place().cmp(&b.place()).then_with(|| name(a).cmp(name(b))));
    Ok((symbols, descriptors))
}

fn outside(name: &[u8]) -> Error {
    Error::Corrupt(format!("{} lies outside its section", String::from_utf8_lossy(name)))
}

pub(super) fn functions(elf: &Elf<'_>, symbols: &[Symbol]) -> Result<Vec<Function>, Error> {
    let mut functions = Vec::new();
    for (index, section) in elf.sections.enumerate().filter(|(_, section)| is_code(section)) {
        let (content, base) = (elf.range(section)?, section.sh_addr(LE));
        let section_name = elf.range_of(elf.section_name(index)?);
        let end = base.checked_add(content.len() as u64);
        let end = end.ok_or_else(|| Error::Corrupt("a section has no valid address".to_owned()))?;
        let first_of = |section| symbols.partition_point(|symbol| symbol.section < section);
        let own = &symbols[first_of(index.0)..first_of(index.0 + 1)];
        let starts = Vec::from_iter(own.iter().filter(|symbol| symbol.role.starts_function()));
        if let Some(stray) = starts.iter().find(|start| !(base..=end).contains(&start.address)) {
            return Err(outside(&elf.image[stray.name.clone()]));
        }
        let position = |address: u64| content.start + (address - base) as usize;
        let function = |name: Range<usize>, address: u64, size: u64, next: u64| Function {
            name: String::from_utf8_lossy(&elf.image[name]).into_owned(),
            section_index: index.0,
            address,
            code: position(address)..match size {
                0 => position(next),
                _ => position(address.saturating_add(size).min(next)),
            },
            padded: position(address)..position(next),
            header_bytes: 0,
            wave_size: None,
            role: Role::Label,
            section_name: section_name.clone(),
            lead_bytes: 0,
            words: None,
            shapes: None,
        };

        let first = starts.first().map_or(end, |start| start.address);
        let label = own.iter().rfind(|symbol| symbol.address == base && symbol.is_untyped);
        let lead = &elf.image[content.start..position(first)];
        let is_padding = !starts.is_empty() && label.is_none() && is_padding(lead);
        if !lead.is_empty() && !is_padding {
            let name = label.map_or(0..0, |label| label.name.clone());
            functions.push(function(name, base, 0, first));
        }
        let mut lead_bytes = if is_padding { lead.len() } else { 0 };
        for start in &starts {
            let next = starts.get(starts.partition_point(|other| other.address <= start.address));
            let next = next.map_or(end, |next| next.address);
            let found = function(start.name.clone(), start.address, start.size, next);
            let lead_bytes = std::mem::take(&mut lead_bytes);
            functions.push(Function { lead_bytes, role: start.role, ..found });
        }
    }
    Ok(functions)
}

/// Whether it is only zeros, `s_nop 0` and `s_code_end`.
fn is_padding(code: &[u8]) -> bool {
    let mut words = code.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    words.all(|word| matches!(word, 0 | 0xbf80_0000 | 0xbf9f_0000))
}
