//! The ELF layer of a code object.

use std::ops::Range;

use isascope_model::byte_range;
use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader, SectionTable, SymbolTable};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex};

use crate::Error;

const EM_AMDGPU: u16 = 224;
const ELFOSABI_AMDGPU_HSA: u8 = 64;

type Header = FileHeader64<LE>;
type Symbols<'data> = SymbolTable<'data, Header>;
pub(super) type Note<'data> = object::read::elf::Note<'data, Header>;
pub(super) type Section = SectionHeader64<LE>;

pub(super) struct Elf<'data> {
    pub(super) image: &'data [u8],
    header: &'data Header,
    pub(super) sections: SectionTable<'data, Header>,
}

/// A request to put a symbol's address into an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Bytes from the function's start.
    pub offset: u64,
    /// One of `R_AMDGPU_*`.
    pub kind: u32,
    /// The symbol, or for a section's symbol the section.
    pub symbol: String,
    /// What is added to the address. `None` if the instruction holds that.
    pub addend: Option<i64>,
}

fn fit(image: &[u8], what: &str, offset: u64, len: u64) -> Result<Range<usize>, Error> {
    byte_range(image, offset, len).map_err(|lack| Error::Truncated(format!("{what} {lack}")))
}

impl<'data> Elf<'data> {
    pub(super) fn parse(image: &'data [u8]) -> Result<Self, Error> {
        fit(image, "the ELF header", 0, size_of::<Header>() as u64)?;
        let header = Header::parse(image)
            .ok()
            .filter(|header| header.is_little_endian() && header.e_machine(LE).0 == EM_AMDGPU)
            .ok_or_else(|| Error::Corrupt("not a 64-bit ELF file for AMDGPU".to_owned()))?;
        let table_len = u64::from(header.e_shnum(LE)) * u64::from(header.e_shentsize(LE));
        fit(image, "the section table", header.e_shoff(LE), table_len)?;
        let sections = header.sections(LE, image)?;
        if sections.is_empty() {
            return Err(Error::Corrupt("it has no sections".to_owned()));
        }
        Ok(Self { image, header, sections })
    }

    pub(super) fn flags(&self) -> u32 {
        self.header.e_flags(LE).0
    }

    pub(super) fn version(&self) -> Option<u8> {
        let ident = &self.header.e_ident;
        (ident.os_abi.0 == ELFOSABI_AMDGPU_HSA).then(|| ident.abi_version.saturating_add(2))
    }

    pub(super) fn is_relocatable(&self) -> bool {
        self.header.e_type(LE) == elf::ET_REL
    }

    /// Where a section's content lies in the image.
    pub(super) fn range(&self, section: &Section) -> Result<Range<usize>, Error> {
        let (offset, len) = section.file_range(LE).unwrap_or_default();
        fit(self.image, "a section", offset, len)
    }

    /// Where a name that was read from the image lies in it.
    pub(super) fn range_of(&self, name: &[u8]) -> Range<usize> {
        let start = name.first().and_then(|first| self.image.element_offset(first)).unwrap_or(0);
        start..start + name.len()
    }

    /// All symbols, or in a stripped object those that the loader needs.
    pub(super) fn symbols(&self) -> Result<Symbols<'data>, Error> {
        let of_type = |kind| self.sections.symbols(LE, self.image, kind);
        let all = of_type(elf::SHT_SYMTAB)?;
        Ok(if all.is_empty() { of_type(elf::SHT_DYNSYM)? } else { all })
    }

    pub(super) fn notes(&self) -> Result<Vec<Note<'data>>, Error> {
        let mut found = Vec::new();
        for section in self.sections.iter() {
            for note in section.notes(LE, self.image)?.into_iter().flatten() {
                found.push(note?);
            }
        }
        Ok(found)
    }

    pub(super) fn relocations(
        &self,
        section_index: usize,
        addresses: Range<u64>,
    ) -> Result<Vec<Relocation>, Error> {
        let (symbols, mut found) = (self.symbols()?, Vec::new());
        let word = |entry: &[u8], index: usize| u64::from_le_bytes(entry.as_chunks().0[index]);
        for table in self.sections.iter().filter(|s| s.sh_info(LE) as usize == section_index) {
            let has_addends = match table.sh_type(LE) {
                elf::SHT_RELA => true,
                elf::SHT_REL => false,
                _ => continue,
            };
            let entries =
                self.image[self.range(table)?].chunks_exact(if has_addends { 24 } else { 16 });
            for entry in entries.filter(|entry| addresses.contains(&word(entry, 0))) {
                let (offset, info) = (word(entry, 0) - addresses.start, word(entry, 1));
                let symbol = self.symbol_name(&symbols, SymbolIndex((info >> 32) as usize))?;
                let addend = has_addends.then(|| word(entry, 2) as i64);
                found.push(Relocation { offset, kind: info as u32, symbol, addend });
            }
        }
        found.sort_by_key(|relocation| relocation.offset);
        Ok(found)
    }

    /// The initial content of the variables of these names. That of a section's symbol is all of it.
    pub(super) fn variables(&self, names: &[&str]) -> Result<Vec<&'data [u8]>, Error> {
        let (symbols, mut found) = (self.symbols()?, Vec::new());
        for (index, symbol) in symbols.enumerate() {
            if let Ok(section) =
                self.sections.section(SectionIndex(symbol.st_shndx.get(LE).0.into()))
                && !section.sh_flags(LE).contains(elf::SHF_EXECINSTR)
                && section.sh_type(LE) != elf::SHT_NULL
                && names.contains(&&*self.symbol_name(&symbols, index)?)
            {
                let has_bytes = section.sh_type(LE) != elf::SHT_NOBITS;
                let content = if has_bytes { &self.image[self.range(section)?] } else { &[] };
                let rest = content.get(symbol.st_value.get(LE) as usize..).unwrap_or_default();
                let size = Some(symbol.st_size.get(LE) as usize).filter(|&size| size > 0);
                found.push(size.and_then(|size| rest.get(..size)).unwrap_or(rest));
            }
        }
        Ok(found)
    }

    fn symbol_name(&self, symbols: &Symbols<'data>, index: SymbolIndex) -> Result<String, Error> {
        if index.0 == 0 {
            return Ok(String::new());
        }
        let symbol = symbols.symbol(index)?;
        let name = match symbols.symbol_section(LE, symbol, index)? {
            Some(section) if symbol.st_type() == elf::STT_SECTION => self.section_name(section)?,
            _ => symbols.symbol_name(LE, symbol)?,
        };
        Ok(String::from_utf8_lossy(name).into_owned())
    }

    pub(super) fn section_name(&self, index: SectionIndex) -> Result<&'data [u8], Error> {
        Ok(self.sections.section_name(LE, self.sections.section(index)?)?)
    }
}

/// The `N` bytes at `offset`, for `from_le_bytes`.
pub(super) fn array_at<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}
