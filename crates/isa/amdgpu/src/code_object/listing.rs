//! The instructions of a code object's functions.

use isascope_model::{
    Code, Effects, Idioms, Kernel, Link, Listing, Note, NoteKind, Referent, SymbolRefs,
};

use super::{AddressMap, CodeObject, Function, Relocation};
use crate::decode::{self, Outside};
use crate::{Error, effects, idioms, labels, symbol_refs};

impl CodeObject {
    /// A function's instructions, and how many of them are unknown.
    pub fn disassemble(
        &self,
        image: &[u8],
        function: &Function,
    ) -> Result<(Listing, usize), Error> {
        let code = decode::Code {
            bytes: &image[function.padded.clone()],
            start: function.header_bytes,
            end: function.code.len(),
            labels: &self.labels(image, function),
            outside: &|offset| self.name_of(image, function, offset),
        };
        code.decode(decode::table(self.gfx, function.wave_size)?)
    }

    /// What the instructions of that listing do.
    pub fn effects(&self, function: &Function, listing: &Listing) -> Effects {
        effects::build(listing, decode::table(self.gfx, function.wave_size).ok())
    }

    /// The idioms of a function's annotated code.
    pub fn idioms(
        &self,
        image: &[u8],
        function: &Function,
        code: &Code,
        kernel: &Kernel,
    ) -> Idioms {
        idioms::build(code, kernel, &|offset| self.name_of(image, function, offset)?.exact())
    }

    /// What is incidental in that code. `reads_data` asks for what its variables hold.
    pub fn symbol_refs(
        &self,
        image: &[u8],
        function: &Function,
        code: &Code,
        reads_data: bool,
    ) -> SymbolRefs {
        symbol_refs::find(code, &|offset| {
            if self.is_relocatable {
                let name = self.name_of(image, function, offset)?.exact()?;
                return Some(Referent::in_symbol(&name, 0, None));
            }
            let address = function.address.checked_add_signed(offset)?;
            let map = self.addresses.get_or_init(|| AddressMap::read(image).ok());
            map.as_ref()?.name(image, address, reads_data)
        })
    }

    /// Adds labels, and notes of what the linker will put in.
    pub fn annotate(
        &self,
        image: &[u8],
        function: &Function,
        listing: &mut Listing,
    ) -> Result<(), Error> {
        let symbols = self.labels(image, function).into_iter().map(|label| {
            (label.offset as u32, label.operand.unwrap_or(label.heading).into_owned())
        });
        let (mut notes, mut links) = (Vec::new(), Vec::new());
        for relocation in self.relocations(image, function)? {
            let Some(offset) = labels::instruction_around(listing, relocation.offset) else {
                continue;
            };
            notes.push(Note { offset, kind: NoteKind::Relocation, text: describe(&relocation) });
            let (symbol, addend) = (relocation.symbol.to_string(), relocation.addend.unwrap_or(0));
            links.push(Link { offset, symbol, addend });
        }
        listing.set_links(links);
        labels::annotate(listing, symbols.filter(|(_, name)| *name != function.name), notes);
        Ok(())
    }

    /// What `llvm-objdump` calls the place at an offset from a function's start.
    fn name_of<'image>(
        &self,
        image: &'image [u8],
        function: &Function,
        offset: i64,
    ) -> Option<Outside<'image>> {
        let address = function.address.checked_add_signed(offset)?;
        let place = (function.section_index, address);
        let before =
            &self.symbols[..self.symbols.partition_point(|symbol| symbol.place() <= place)];
        let name = |symbol: &super::Symbol| String::from_utf8_lossy(&image[symbol.name.clone()]);
        let there = before.iter().rev().take_while(|symbol| symbol.place() == place);
        match there.filter(|symbol| symbol.is_untyped).last() {
            Some(label) => Some(Outside::Label(name(label))),
            None => {
                let last = before.last().filter(|last| last.place().0 == place.0)?;
                Some(Outside::Beyond(name(last), address - last.address))
            }
        }
    }
}

/// As assembly spells it, such as `table@rel32@lo+4`.
fn describe(Relocation { kind, symbol, addend, .. }: &Relocation) -> String {
    let specifier = match kind {
        1 => "@abs32@lo",
        2 => "@abs32@hi",
        7 => "@gotpcrel",
        8 => "@gotpcrel32@lo",
        9 => "@gotpcrel32@hi",
        10 => "@rel32@lo",
        11 => "@rel32@hi",
        _ => "",
    };
    let addend =
        addend.filter(|&addend| addend != 0).map_or(String::new(), |addend| format!("{addend:+}"));
    format!("{symbol}{specifier}{addend}")
}
