//! Assembly for GNU `as` and clang. It needs no preprocessor, and passes through one unharmed.

use std::io::{self, Write};

use object::elf;
use twox_hash::XxHash64;

use crate::bundle::{Entry, NOTICE};
use crate::object_file::control_flow_property;
use crate::spelling::{in_string, quoted, string_lines};
use crate::{Bundle, Error, Speller, System, Target};

/// What differs between the object formats.
struct Dialect {
    constants: &'static str,
    /// The section for constants that hold addresses.
    pointers: &'static str,
    global_prefix: &'static str,
    local_prefix: &'static str,
    has_symbol_sizes: bool,
}

impl Dialect {
    fn of(system: System) -> Self {
        let (constants, pointers, global_prefix, local_prefix) = match system {
            System::Linux => (".rodata", ".data.rel.ro,\"aw\"", "", ".L"),
            System::Windows => (".rdata,\"dr\"", ".rdata,\"dr\"", "", ".L"),
            System::MacOs => ("__TEXT,__const", "__DATA,__const", "_", "L"),
        };
        let has_symbol_sizes = system == System::Linux;
        Self { constants, pointers, global_prefix, local_prefix, has_symbol_sizes }
    }

    /// Defines a global symbol for what `body` writes.
    fn define(
        &self,
        out: &mut dyn Write,
        symbol: &str,
        alignment: u32,
        body: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let symbol = format!("{}{symbol}", self.global_prefix);
        writeln!(out, "\n\t.globl {symbol}\n\t.balign {alignment}\n{symbol}:")?;
        body(out)?;
        if self.has_symbol_sizes {
            writeln!(out, "\t.type {symbol}, %object\n\t.size {symbol}, . - {symbol}")?;
        }
        Ok(())
    }
}

impl Bundle<'_> {
    /// Writes assembly that takes each file in with `.incbin`, or spells it out if it has no path.
    pub fn write_assembly(&self, out: &mut dyn Write, target: Target) -> Result<(), Error> {
        let names = self.names()?;
        let alignment = self.alignment.bytes_on(target.system)?;
        let dialect = Dialect::of(target.system);
        let Dialect { global_prefix: global, local_prefix: local, .. } = dialect;
        let size_of = |index: usize| format!("{local}.end{index} - {local}.start{index}");
        let mut strings = Speller::new(".ascii \"", in_string, "\"\n");

        writeln!(out, "/* {NOTICE} */\n\t.section {}", dialect.constants)?;
        for (index, Entry { file, data, size }) in names.entries.iter().enumerate() {
            dialect.define(out, data, alignment, |out| {
                writeln!(out, "{local}.start{index}:")?;
                if let Some(path) = file.path {
                    // Build tools do not see through `.incbin`, so this text must change too.
                    writeln!(out, "\t/* XXH64 {:016x} */", XxHash64::oneshot(0, file.data))?;
                    writeln!(out, "\t.incbin {}", quoted(path.as_os_str().as_encoded_bytes()))?;
                } else {
                    strings.write(out, string_lines(file.data))?;
                }
                writeln!(out, "{local}.end{index}:\n\t.byte 0")
            })?;
            writeln!(out, "{local}.name{index}:\n\t.asciz {}", quoted(file.name))?;
            dialect.define(out, size, 8, |out| writeln!(out, "\t.quad {}", size_of(index)))?;
        }
        dialect
            .define(out, &names.count, 8, |out| writeln!(out, "\t.quad {}", self.files.len()))?;

        writeln!(out, "\n\t.section {}", dialect.pointers)?;
        dialect.define(out, &names.table, 8, |out| {
            names.entries.iter().enumerate().try_for_each(|(index, Entry { data, .. })| {
                writeln!(out, "\t.quad {local}.name{index}, {global}{data}, {}", size_of(index))
            })
        })?;
        if target.system == System::Linux {
            write_elf_notes(out, target)?;
        }
        Ok(())
    }
}

/// Says that no executable stack is needed, and that control-flow protection can stay on.
fn write_elf_notes(out: &mut dyn Write, target: Target) -> io::Result<()> {
    let (property, features) = control_flow_property(target.processor);
    writeln!(out, "\n\t.section .note.GNU-stack,\"\",%progbits")?;
    writeln!(out, "\t.section .note.gnu.property,\"a\",%note\n\t.balign 8")?;
    writeln!(out, "\t.long 4, 16, {}\n\t.asciz \"GNU\"", elf::NT_GNU_PROPERTY_TYPE_0.0)?;
    writeln!(out, "\t.long {:#x}, 4, {features}, 0", property.0)
}
