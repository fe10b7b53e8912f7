//! The debug sections of an ELF image, unpacked and relocated.

use std::borrow::Cow;
use std::io::Read;

use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{
    CompressionHeader, FileHeader, Rel, Rela, SectionHeader, SectionTable, Sym,
};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex};

use crate::Error;
use crate::error::Problem;

pub(crate) type Reader<'data> = gimli::EndianSlice<'data, gimli::LittleEndian>;

const EM_CUDA: u16 = 190;

/// One unpacked section.
const MAX_UNPACKED_BYTES: u64 = 2 << 30;

type Header = FileHeader64<LE>;
type Section = SectionHeader64<LE>;

/// How places in code are told apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Layout {
    #[default]
    Linked,
    /// Every section starts at 0, as in any cubin, so we give each an address of its own.
    BySection,
}

impl Layout {
    pub(crate) fn address(self, section: usize, address: u64) -> u64 {
        match self {
            Self::Linked => address,
            Self::BySection => ((section as u64) << 32).wrapping_add(address),
        }
    }
}

pub(crate) struct Sections<'data> {
    image: &'data [u8],
    header: &'data Header,
    table: SectionTable<'data, Header>,
    names: &'data [u8],
}

impl<'data> Sections<'data> {
    pub(crate) fn parse(image: &'data [u8]) -> Result<Self, Error> {
        let parse = || -> object::Result<Self> {
            let header = Header::parse(image)?;
            let table = header.sections(LE, image)?;
            let names = table.section(header.section_strings_index(LE, image)?)?.data(LE, image)?;
            Ok(Self { image, header, table, names })
        };
        parse().map_err(|error| Error::new("the section table", error))
    }

    pub(crate) fn is_cubin(&self) -> bool {
        self.header.e_machine(LE).0 == EM_CUDA
    }

    pub(crate) fn layout(&self) -> Layout {
        match self.is_cubin() || self.header.e_type(LE) == elf::ET_REL {
            true => Layout::BySection,
            false => Layout::Linked,
        }
    }

    /// The content of a section, or nothing if there is no such section.
    pub(crate) fn load(&self, name: &str) -> Result<Cow<'data, [u8]>, Error> {
        // The names of other sections can be long, so their ends are not searched for.
        let terminated = [name.as_bytes(), b"\0"].concat();
        let found = self.table.enumerate().find(|(_, section)| {
            let rest = self.names.get(section.sh_name(LE) as usize..);
            rest.is_some_and(|rest| rest.starts_with(&terminated))
        });
        let Some((index, section)) = found else { return Ok(Cow::default()) };
        let mut content = self.unpack(section).map_err(|problem| Error::new(name, problem))?;
        if self.layout() == Layout::BySection {
            self.relocate(index, &mut content)
                .map_err(|problem| Error::new(format!("the relocations of {name}"), problem))?;
        }
        Ok(content)
    }

    fn unpack(&self, section: &Section) -> Result<Cow<'data, [u8]>, Problem> {
        let data = section.data(LE, self.image)?;
        let Some((header, _, _)) = section.compression(LE, self.image)? else {
            return Ok(data.into());
        };
        let (packed, len) = (&data[size_of_val(header)..], header.ch_size(LE));
        if len > MAX_UNPACKED_BYTES {
            return Err("it unpacks to more than the limit of 2 GiB".into());
        }
        let stream: Box<dyn Read> = match header.ch_type(LE) {
            elf::ELFCOMPRESS_ZLIB => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
            elf::ELFCOMPRESS_ZSTD => Box::new(zstd::Decoder::with_buffer(packed)?),
            _ => return Err("it is compressed with neither zlib nor zstd".into()),
        };
        let mut content = Vec::new();
        if stream.take(len + 1).read_to_end(&mut content)? as u64 != len {
            return Err(format!("it does not unpack to the {len} bytes that it claims").into());
        }
        Ok(content.into())
    }

    fn relocate(&self, target: SectionIndex, content: &mut Cow<'_, [u8]>) -> Result<(), Problem> {
        // A cubin can have one table of each type for a section.
        for kind in [elf::SHT_REL, elf::SHT_RELA] {
            let is_wanted =
                |it: &&Section| it.sh_type(LE) == kind && it.sh_info(LE) as usize == target.0;
            if let Some(table) = self.table.iter().find(is_wanted).filter(|it| it.sh_size(LE) > 0) {
                self.apply(table, content.to_mut())?;
            }
        }
        Ok(())
    }

    fn apply(&self, table: &Section, content: &mut [u8]) -> Result<(), Problem> {
        let plain = table.rel(LE, self.image)?.map_or(&[][..], |table| table.0).iter();
        let plain = plain.map(|r| (r.r_offset(LE), r.r_type(LE).0, r.r_sym(LE), None));
        let full = table.rela(LE, self.image)?.map_or(&[][..], |table| table.0).iter().map(|r| {
            (r.r_offset(LE), r.r_type(LE, false).0, r.r_sym(LE, false), Some(r.r_addend(LE) as u64))
        });
        // An image has one such table. Some toolkits leave the link to it stale.
        let symbols = self.table.symbols(LE, self.image, elf::SHT_SYMTAB)?;
        for (offset, kind, index, addend) in plain.chain(full) {
            // The size of the field that gets a symbol's value. Other kinds do not bear on lines.
            let len = match (self.is_cubin(), kind) {
                _ if index == 0 => continue,
                (true, 1) | (false, 6) => 4,
                (true, 2) | (false, 3) => 8,
                _ => continue,
            };
            let index = SymbolIndex(index as usize);
            let symbol = symbols.symbol(index)?;
            let (mut value, mut loaded_at) = (symbol.st_value(LE), 0);
            if let Some(index) = symbols.symbol_section(LE, symbol, index)?
                && let section = self.table.section(index)?
                && section.sh_flags(LE).0 & elf::SHF_EXECINSTR.0 != 0
            {
                // A profiler's copy has the function's address in memory, and in the field too.
                if self.is_cubin() && value > section.sh_size(LE) {
                    loaded_at = std::mem::take(&mut value);
                }
                value = Layout::BySection.address(index.0, value);
            }
            let field = content.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..len));
            let field = field.ok_or_else(|| format!("offset {offset:#x} is past the section"))?;
            let mut in_place = [0; 8];
            in_place[..len].copy_from_slice(field);
            let in_place = u64::from_le_bytes(in_place);
            let value = value.wrapping_add(
                addend.unwrap_or(in_place.checked_sub(loaded_at).unwrap_or(in_place)),
            );
            field.copy_from_slice(&value.to_le_bytes()[..len]);
        }
        Ok(())
    }
}
