//! The ELF layer of a cubin, with errors that say which part does not fit.

use std::collections::HashMap;
use std::ops::Range;

use isascope_model::byte_range;
use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, Rel, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex};

use crate::Error;

const EM_CUDA: u16 = 190;
const STO_CUDA_ENTRY: u8 = 0x10;
const STO_CUDA_SHARED: u8 = 0x40;

type Header = FileHeader64<LE>;

pub(super) struct Elf<'data> {
    image: &'data [u8],
    header: &'data Header,
    sections: SectionTable<'data, Header>,
    section_names: &'data [u8],
}

#[derive(Clone, Copy)]
pub(super) struct Section<'data> {
    pub(super) index: usize,
    header: &'data SectionHeader64<LE>,
}

pub(super) struct FunctionSymbol<'data> {
    pub(super) index: usize,
    pub(super) name: &'data [u8],
    pub(super) offset: u64,
    pub(super) is_entry: bool,
}

type BySection<'data> = HashMap<usize, Vec<FunctionSymbol<'data>>>;

/// A variable with an initial value.
pub(super) struct DataSymbol<'data> {
    pub(super) name: &'data [u8],
    pub(super) section: usize,
    pub(super) offset: u64,
    pub(super) content: &'data [u8],
}

/// A request to put a symbol's address into an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Relocation {
    pub(crate) offset: u64,
    pub(crate) kind: u32,
    pub(crate) symbol: String,
    pub(crate) addend: i64,
}

impl Section<'_> {
    pub(super) fn info(self) -> u32 {
        self.header.sh_info(LE)
    }

    pub(super) fn flags(self) -> u64 {
        self.header.sh_flags(LE).0
    }

    pub(super) fn size(self) -> u64 {
        self.header.sh_size(LE)
    }

    pub(super) fn alignment(self) -> u64 {
        self.header.sh_addralign(LE)
    }

    pub(super) fn holds_relocations(self) -> bool {
        [elf::SHT_REL, elf::SHT_RELA].contains(&self.header.sh_type(LE))
    }
}

fn fit(image: &[u8], what: &str, offset: u64, len: u64) -> Result<Range<usize>, Error> {
    byte_range(image, offset, len).map_err(|lack| Error::Truncated(format!("{what} {lack}")))
}

impl<'data> Elf<'data> {
    pub(super) fn parse(image: &'data [u8]) -> Result<Self, Error> {
        fit(image, "the ELF header", 0, size_of::<Header>() as u64)?;
        let header = Header::parse(image)
            .ok()
            .filter(|header| header.is_little_endian() && header.e_machine(LE).0 == EM_CUDA)
            .ok_or_else(|| Error::Corrupt("not a 64-bit ELF file for CUDA".to_owned()))?;
        let table_len = u64::from(header.e_shnum(LE)) * u64::from(header.e_shentsize(LE));
        fit(image, "the section table", header.e_shoff(LE), table_len)?;
        let segments_len = u64::from(header.e_phnum(LE)) * u64::from(header.e_phentsize(LE));
        fit(image, "the segment table", header.e_phoff(LE), segments_len)?;
        let sections = header.sections(LE, image)?;
        if sections.is_empty() {
            return Err(Error::Corrupt("it has no sections".to_owned()));
        }
        let section_names =
            sections.section(header.section_strings_index(LE, image)?)?.data(LE, image)?;
        Ok(Self { image, header, sections, section_names })
    }

    pub(super) fn flags(&self) -> u32 {
        self.header.e_flags(LE).0
    }

    pub(super) fn is_linked(&self) -> bool {
        self.header.e_type(LE) != elf::ET_REL
    }

    pub(super) fn abi_version(&self) -> u8 {
        self.header.e_ident.abi_version
    }

    pub(super) fn sections(&self) -> impl Iterator<Item = Section<'data>> + use<'data> {
        self.sections.iter().enumerate().map(|(index, header)| Section { index, header })
    }

    pub(super) fn section(&self, index: usize) -> Option<Section<'data>> {
        self.sections.section(SectionIndex(index)).ok().map(|header| Section { index, header })
    }

    pub(super) fn name(&self, section: Section<'_>) -> Result<&'data [u8], Error> {
        Ok(self.sections.section_name(LE, section.header)?)
    }

    /// Unlike [`Self::name`] this does not search for the end of the name, which can be long.
    pub(super) fn name_starts_with(&self, section: Section<'_>, prefix: &[u8]) -> bool {
        let name = self.section_names.get(section.header.sh_name(LE) as usize..);
        name.is_some_and(|name| name.starts_with(prefix))
    }

    pub(super) fn range(&self, section: Section<'_>) -> Result<Range<usize>, Error> {
        byte_range(self.image, section.header.sh_offset(LE), section.size()).map_err(|lack| {
            let name = String::from_utf8_lossy(self.name(section).unwrap_or_default());
            Error::Truncated(format!("section {name} {lack}"))
        })
    }

    /// The content of a section, or nothing if there is no such section.
    pub(super) fn data_at(&self, index: Option<usize>) -> Result<&'data [u8], Error> {
        match index.and_then(|index| self.section(index)) {
            Some(section) => Ok(&self.image[self.range(section)?]),
            None => Ok(&[]),
        }
    }

    pub(super) fn section_named(&self, name: &[u8]) -> Option<Section<'data>> {
        let terminated = [name, b"\0"].concat();
        self.sections().find(|&section| self.name_starts_with(section, &terminated))
    }

    pub(super) fn data_named(&self, name: &[u8]) -> Result<&'data [u8], Error> {
        self.data_at(self.section_named(name).map(|section| section.index))
    }

    fn symbols(&self) -> Result<SymbolTable<'data, Header>, Error> {
        Ok(self.sections.symbols(LE, self.image, elf::SHT_SYMTAB)?)
    }

    /// The defined functions, by the index of their section.
    pub(super) fn function_symbols(&self) -> Result<BySection<'data>, Error> {
        let table = self.symbols()?;
        let mut by_section = BySection::new();
        for (index, symbol) in table.enumerate().filter(|(_, it)| it.st_type() == elf::STT_FUNC) {
            if let Some(section) = table.symbol_section(LE, symbol, index)? {
                by_section.entry(section.0).or_default().push(FunctionSymbol {
                    index: index.0,
                    name: table.symbol_name(LE, symbol)?,
                    offset: symbol.st_value(LE),
                    is_entry: symbol.st_other().0 & STO_CUDA_ENTRY != 0,
                });
            }
        }
        Ok(by_section)
    }

    /// The names of the functions that it calls and does not have, by the index of their symbol.
    pub(super) fn undefined_functions(&self) -> Result<HashMap<usize, &'data [u8]>, Error> {
        let table = self.symbols()?;
        let undefined = table
            .enumerate()
            .filter(|(_, it)| it.st_type() == elf::STT_FUNC && it.is_undefined(LE));
        undefined.map(|(index, it)| Ok((index.0, table.symbol_name(LE, it)?))).collect()
    }

    /// Whether it has shared variables that only a linker gives to the kernels that use them.
    pub(super) fn has_unplaced_shared(&self) -> Result<bool, Error> {
        let table = self.symbols()?;
        let is_unplaced = |symbol: &&elf::Sym64<LE>| {
            let section = self.section(symbol.st_shndx(LE).0.into());
            symbol.st_other().0 & 0xe0 == STO_CUDA_SHARED && section.is_none_or(|it| it.info() == 0)
        };
        Ok(table.iter().find(is_unplaced).is_some())
    }

    /// The variables in constant bank 3, and the initialised ones in global memory.
    pub(super) fn data_symbols(&self) -> Result<Vec<DataSymbol<'data>>, Error> {
        let (table, mut found) = (self.symbols()?, Vec::new());
        for name in [&b".nv.constant3"[..], b".nv.global.init"] {
            let Some(section) = self.section_named(name).map(|it| it.index) else { continue };
            let data = self.data_at(Some(section))?;
            for (index, symbol) in table.enumerate() {
                let (offset, size) = (symbol.st_value(LE), symbol.st_size(LE));
                if size > 0
                    && table.symbol_section(LE, symbol, index)? == Some(SectionIndex(section))
                    && let Ok(range) = byte_range(data, offset, size)
                {
                    let name = table.symbol_name(LE, symbol)?;
                    found.push(DataSymbol { name, section, offset, content: &data[range] });
                }
            }
        }
        Ok(found)
    }

    /// The entries of a `.rel` or `.rela` section.
    pub(super) fn relocations(&self, section: Section<'_>) -> Result<Vec<Relocation>, Error> {
        if section.size() == 0 {
            return Ok(Vec::new());
        }
        // In bitsandbytes' build with CUDA 12.1 the link names another section, and nvdisasm reads it.
        let linked = self.sections.symbol_table_by_index(LE, self.image, section.header.link(LE));
        let table = linked.or_else(|_| self.symbols())?;
        let relocation = |offset, kind, symbol: u32, addend| {
            let name = match symbol {
                0 => &[],
                _ => table.symbol_name(LE, table.symbol(SymbolIndex(symbol as usize))?)?,
            };
            let symbol = String::from_utf8_lossy(name).into_owned();
            Ok(Relocation { offset, kind, symbol, addend })
        };
        let plain = section.header.rel(LE, self.image)?.map_or(&[][..], |table| table.0);
        let with_addend = section.header.rela(LE, self.image)?.map_or(&[][..], |table| table.0);
        let plain =
            plain.iter().map(|r| relocation(r.r_offset(LE), r.r_type(LE).0, r.r_sym(LE), 0));
        let with_addend = with_addend.iter().map(|r| {
            relocation(r.r_offset(LE), r.r_type(LE, false).0, r.r_sym(LE, false), r.r_addend(LE))
        });
        plain.chain(with_addend).collect()
    }
}
