//! The sections of a cubin or an AMD code object, and which of their bytes are a function's.
//!
//! A function has what would go if it did: its code, the sections that are named after it with
//! their headers, its symbols, and the names of all those.

use std::borrow::Cow;
use std::ops::Range;

use indexmap::IndexSet;
use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use rustc_hash::{FxBuildHasher, FxHashMap};

type Header = FileHeader64<LE>;
type Section = SectionHeader64<LE>;

/// The first two of the section names.
const OUTSIDE_SECTIONS: [&str; 2] = ["(ELF padding)", "(ELF headers)"];
const HEADERS: usize = 1;

/// A function's section has one of these before its name, as in `.rela.nv.constant0.NAME`.
const PER_FUNCTION: [&[u8]; 5] = [b"text", b"info", b"constant", b"shared", b"local"];

/// No such prefix is longer.
const MAX_PREFIX_BYTES: usize = 48;

/// Section types of a cubin that have a size but no content: global, local and shared memory.
const CUDA_NOBITS: [u32; 4] = [0x7000_0007, 0x7000_0009, 0x7000_000a, 0x7000_0015];

/// The type of `.nv.merc.symtab`, a second symbol table from sm_100 on.
const CUDA_MERCURY_SYMTAB: u32 = 0x7000_0085;

/// Names can share their bytes, but in no real file do they add up to this many times its size.
const MAX_NAME_RATIO: usize = 16;

struct Reader<'data> {
    image: &'data [u8],
    headers: &'data [Section],
    functions: FxHashMap<&'data [u8], usize>,
    /// Once this many bytes of names have been read, the rest are taken to be empty.
    name_budget: usize,
}

/// Ranges of a code object, each with the index of what it belongs to. They may overlap.
pub(crate) type Claims = Vec<(Range<usize>, usize)>;

/// The sections of a code object. The first name is that of the bytes which none claims.
pub(crate) struct Sections {
    pub(crate) names: Vec<Cow<'static, str>>,
    pub(crate) claims: Claims,
}

/// The sections, or `None` if it is not ELF. Adds to `owners` what functions have beside code.
pub(crate) fn sections<'data>(
    image: &'data [u8],
    functions: impl Iterator<Item = &'data str>,
    owners: &mut Claims,
) -> Option<Sections> {
    let header = Header::parse(image).ok().filter(|header| header.is_little_endian())?;
    let headers = header.section_headers(LE, image).ok()?;
    let section_names = header.shstrndx(LE, image).ok()? as usize;
    let named = functions.map(str::as_bytes).zip(0..);
    let mut reader = Reader {
        image,
        headers,
        functions: named.filter(|(name, _)| !name.is_empty()).collect(),
        name_budget: image.len().saturating_mul(MAX_NAME_RATIO),
    };

    let table = span(header.e_shoff(LE), size_of_val(headers) as u64);
    let segments = header.program_headers(LE, image).map_or(0, size_of_val);
    let tables = [0..size_of::<Header>(), span(header.e_phoff(LE), segments as u64), table.clone()];
    let mut claims = Vec::from(tables.map(|range| (range, HEADERS)));
    let mut names: IndexSet<&[u8], FxBuildHasher> =
        OUTSIDE_SECTIONS.into_iter().map(str::as_bytes).collect();
    let mut section_owners = Vec::new();
    for (index, section) in headers.iter().enumerate() {
        let name_range = reader.name(section_names, section.sh_name(LE));
        let (name, owner) = reader.split(&image[name_range.clone()]);
        let content = content(section);
        if !content.is_empty() {
            claims.push((content.clone(), names.insert_full(name).0));
        }
        if let Some(owner) = owner {
            let row = row::<Section>(table.start, index);
            owners.extend([content, row, with_terminator(name_range)].map(|range| (range, owner)));
        }
        section_owners.push(owner);
    }
    // There is one table of each type. Any more could multiply the work.
    for kind in [elf::SHT_SYMTAB.0, elf::SHT_DYNSYM.0, CUDA_MERCURY_SYMTAB] {
        if let Some(table) = headers.iter().find(|section| section.sh_type(LE).0 == kind) {
            reader.claim_symbols(table, &section_owners, owners);
        }
    }
    let names = names.into_iter().map(|name| Cow::Owned(String::from_utf8_lossy(name).into()));
    Some(Sections { names: names.collect(), claims })
}

impl<'data> Reader<'data> {
    /// Where the name at `offset` of a string table lies in the image. Empty if there is none.
    fn name(&mut self, table: usize, offset: u32) -> Range<usize> {
        let table = self.headers.get(table).map(content).unwrap_or_default();
        let start = table.start.saturating_add(offset as usize);
        let rest = self.image.get(start..table.end.min(start.saturating_add(self.name_budget)));
        let Some(rest) = rest else { return 0..0 };
        let len = std::ffi::CStr::from_bytes_until_nul(rest).ok().map(|name| name.count_bytes());
        self.name_budget -= len.unwrap_or(rest.len());
        start..start + len.unwrap_or(0)
    }

    /// `.nv.info` and the function of `.nv.info.NAME`. Any other name is left whole.
    fn split(&self, name: &'data [u8]) -> (&'data [u8], Option<usize>) {
        let dots = (0..name.len().min(MAX_PREFIX_BYTES)).filter(|&at| name[at] == b'.');
        let is_marked =
            |at: usize| PER_FUNCTION.iter().any(|word| name[at + 1..].starts_with(word));
        let mut ends = dots.skip_while(|&at| !is_marked(at)).skip(1);
        let found =
            ends.find_map(|at| Some((&name[..at], Some(*self.functions.get(&name[at + 1..])?))));
        found.unwrap_or((name, None))
    }

    fn claim_symbols(&mut self, table: &Section, sections: &[Option<usize>], owners: &mut Claims) {
        let symbols: &[Sym64<LE>] = table.data_as_array(LE, self.image).unwrap_or_default();
        for (index, symbol) in symbols.iter().enumerate() {
            let name_range = self.name(table.sh_link(LE) as usize, symbol.st_name(LE));
            let section = usize::from(symbol.st_shndx(LE).0);
            let name = &self.image[name_range.clone()];
            // AMD's kernels have symbols such as `NAME.kd` and `NAME.num_vgpr`.
            let by_name = || {
                let stem = || &name[..name.iter().rposition(|&byte| byte == b'.').unwrap_or(0)];
                self.functions.get(name).or_else(|| self.functions.get(stem())).copied()
            };
            let Some(owner) = sections.get(section).copied().flatten().or_else(by_name) else {
                continue;
            };
            owners.push((row::<Sym64<LE>>(content(table).start, index), owner));
            owners.push((with_terminator(name_range), owner));
            if let Some(section) = self.headers.get(section).filter(|_| name.ends_with(b".kd")) {
                let offset = symbol.st_value(LE).wrapping_sub(section.sh_addr(LE));
                let start = section.sh_offset(LE).saturating_add(offset);
                owners.push((span(start, symbol.st_size(LE)), owner));
            }
        }
    }
}

fn span(start: u64, len: u64) -> Range<usize> {
    let position = |offset: u64| usize::try_from(offset).unwrap_or(usize::MAX);
    position(start)..position(start.saturating_add(len))
}

/// Where an entry of a table lies that is known to be within the image.
fn row<Entry>(table_start: usize, index: usize) -> Range<usize> {
    let start = table_start + index * size_of::<Entry>();
    start..start + size_of::<Entry>()
}

fn with_terminator(name: Range<usize>) -> Range<usize> {
    name.start..name.end + usize::from(!name.is_empty())
}

fn content(section: &Section) -> Range<usize> {
    let kind = section.sh_type(LE);
    let has_content = kind != elf::SHT_NULL && !CUDA_NOBITS.contains(&kind.0);
    let range = section.file_range(LE).filter(|_| has_content);
    range.map_or(0..0, |(start, len)| span(start, len))
}
