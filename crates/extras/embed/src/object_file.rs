//! Linkable ELF and COFF objects.

use std::io::Write;

use object::write::{Object, Relocation, SectionId, StandardSection, Symbol, SymbolId};
use object::write::{StreamingBuffer, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, SectionKind, elf};
use object::{RelocationEncoding, RelocationFlags, RelocationKind};
use object::{SymbolFlags, SymbolKind, SymbolScope};

use crate::bundle::Entry;
use crate::{Bundle, Error, Processor, System, Target};

/// The size of a pointer and of `size_t`.
const WORD_BYTES: u64 = 8;

impl Bundle<'_> {
    /// Writes an object file that defines what [`Self::write_declarations`] declares.
    pub fn write_object(&self, out: &mut dyn Write, target: Target) -> Result<(), Error> {
        let names = self.names()?;
        let alignment = self.alignment.bytes_on(target.system)?.into();
        let mut object = empty_object(target)?;
        let constants = object.section_id(StandardSection::ReadOnlyData);
        // The loader fills in the table's addresses, which in `.rodata` would be text relocations.
        let pointers = object.section_id(StandardSection::ReadOnlyDataWithRel);

        let (mut table, mut addresses) = (Vec::new(), Vec::new());
        for Entry { file, data, size } in &names.entries {
            let len = file.data.len() as u64;
            let start = object.append_section_data(constants, file.data, alignment);
            object.append_section_data(constants, &[0], 1);
            let data = export(&mut object, data, constants, start, len + 1);
            let name = object.append_section_data(constants, &[file.name, &[0]].concat(), 1);
            export_words(&mut object, size, constants, &[len]);

            addresses.push((table.len(), object.section_symbol(constants), name));
            addresses.push((table.len() + 1, data, 0));
            table.extend([0, 0, len]);
        }
        export_words(&mut object, &names.count, constants, &[self.files.len() as u64]);
        let start = export_words(&mut object, &names.table, pointers, &table);
        for (word, symbol, addend) in addresses {
            let (kind, encoding) = (RelocationKind::Absolute, RelocationEncoding::Generic);
            let relocation = Relocation {
                offset: start + word as u64 * WORD_BYTES,
                symbol,
                addend: addend as i64,
                flags: RelocationFlags::Generic { kind, encoding, size: 64 },
            };
            object.add_relocation(pointers, relocation)?;
        }

        let mut stream = StreamingBuffer::new(out);
        object.emit(&mut stream)?;
        Ok(stream.flush()?)
    }
}

fn empty_object(target: Target) -> Result<Object<'static>, Error> {
    let architecture = match target.processor {
        Processor::X86_64 => Architecture::X86_64,
        Processor::Aarch64 => Architecture::Aarch64,
    };
    match target.system {
        System::Linux => {
            let mut object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
            // Without this section, linkers make the stack executable.
            object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
            let (property, features) = control_flow_property(target.processor);
            object.add_elf_gnu_property_u32(property, features);
            Ok(object)
        }
        System::Windows => Ok(Object::new(BinaryFormat::Coff, architecture, Endianness::Little)),
        System::MacOs => Err(Error::MachO),
    }
}

/// A linker turns control-flow protection off unless every object claims it, as mere data can.
pub(crate) fn control_flow_property(processor: Processor) -> (elf::GnuPropertyType, u32) {
    match processor {
        Processor::X86_64 => (
            elf::GNU_PROPERTY_X86_FEATURE_1_AND,
            elf::GNU_PROPERTY_X86_FEATURE_1_IBT | elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK,
        ),
        Processor::Aarch64 => (
            elf::GNU_PROPERTY_AARCH64_FEATURE_1_AND,
            elf::GNU_PROPERTY_AARCH64_FEATURE_1_BTI | elf::GNU_PROPERTY_AARCH64_FEATURE_1_PAC,
        ),
    }
}

/// Appends words under a global symbol, and returns their offset.
fn export_words(object: &mut Object, name: &str, section: SectionId, words: &[u64]) -> u64 {
    let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let offset = object.append_section_data(section, &bytes, WORD_BYTES);
    export(object, name, section, offset, bytes.len() as u64);
    offset
}

fn export(object: &mut Object, name: &str, section: SectionId, offset: u64, size: u64) -> SymbolId {
    object.add_symbol(Symbol {
        name: name.into(),
        value: offset,
        size,
        kind: SymbolKind::Data,
        scope: SymbolScope::Dynamic,
        weak: false,
        section: SymbolSection::Section(section),
        flags: SymbolFlags::None,
    })
}
