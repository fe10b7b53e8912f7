//! What lies at the addresses of a linked code object.

use isascope_model::{Referent, digest};
use object::read::elf::{Rela, SectionHeader, Sym};
use object::{LittleEndian as LE, SymbolIndex, elf};

use super::elf::Elf;
use crate::Error;

/// Data without a symbol is told by its start.
const UNNAMED_BYTES: usize = 16;

#[derive(Clone, Debug)]
struct Span {
    start: u64,
    end: u64,
    name: String,
    /// That of a variable's initial value.
    digest: Option<u32>,
}

/// The symbols and the slots that the loader fills, by address.
#[derive(Clone, Debug, Default)]
pub(super) struct AddressMap(Vec<Span>);

fn content<'data>(elf: &Elf<'data>, address: u64) -> Option<&'data [u8]> {
    elf.sections.iter().filter(|section| section.sh_addr(LE) != 0).find_map(|section| {
        let offset = usize::try_from(address.checked_sub(section.sh_addr(LE))?).ok()?;
        elf.image[elf.range(section).ok()?].get(offset..).filter(|rest| !rest.is_empty())
    })
}

impl AddressMap {
    pub(super) fn read(image: &[u8]) -> Result<Self, Error> {
        let (elf, mut spans, mut budget) = (Elf::parse(image)?, Vec::new(), image.len());
        let table = elf.symbols()?;
        for symbol in table.iter().filter(|symbol| symbol.st_size(LE) > 0) {
            let (start, size) = (symbol.st_value(LE), symbol.st_size(LE));
            let name = table.symbol_name(LE, symbol)?;
            let is_variable = symbol.st_type() == elf::STT_OBJECT && !name.ends_with(b".kd");
            let data = is_variable.then(|| content(&elf, start)?.get(..size as usize)).flatten();
            // Symbols that overlap would make the work quadratic.
            let data =
                data.filter(|data| data.len() <= budget).inspect(|data| budget -= data.len());
            let (name, digest) =
                (String::from_utf8_lossy(name), data.map(|it| digest(it.iter().copied())));
            spans.push(Span { start, end: start.saturating_add(size), name: name.into(), digest });
        }
        for section in elf.sections.iter() {
            let Some((entries, link)) = section.rela(LE, image)? else { continue };
            let Ok(symbols) = elf.sections.symbol_table_by_index(LE, image, link) else { continue };
            for entry in entries.iter().filter(|entry| entry.r_sym(LE, false) != 0) {
                let symbol = symbols.symbol(SymbolIndex(entry.r_sym(LE, false) as usize))?;
                let name = String::from_utf8_lossy(symbols.symbol_name(LE, symbol)?).into_owned();
                let start = entry.r_offset(LE);
                spans.push(Span { start, end: start.saturating_add(8), name, digest: None });
            }
        }
        spans.sort_by_key(|span| span.start);
        Ok(Self(spans))
    }

    /// `reads_data` asks for a variable's initial value to count.
    pub(super) fn name(&self, image: &[u8], address: u64, reads_data: bool) -> Option<Referent> {
        let before = self.0[..self.0.partition_point(|span| span.start <= address)].last();
        if let Some(span) = before.filter(|span| address < span.end) {
            let digest = span.digest.filter(|_| reads_data);
            return Some(Referent::in_symbol(&span.name, (address - span.start) as i64, digest));
        }
        let data = content(&Elf::parse(image).ok()?, address)?;
        Some(Referent::in_symbol("data", 0, Some(digest(data.iter().copied().take(UNNAMED_BYTES)))))
    }
}
