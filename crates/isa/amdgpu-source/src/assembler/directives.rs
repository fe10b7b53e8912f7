//! Chooses what a directive does.

use super::state::Assembler;
use crate::error::{Step, printable, quoted};
use crate::text::cursor::Cursor;
use crate::{Loc, SourceFile, limits};

/// The directives that change nothing that is kept.
const IGNORED: &[&str] = &[
    ".addrsig",
    ".addrsig_sym",
    ".amd_amdgpu_isa",
    ".amd_amdgpu_pal_metadata",
    ".amdgpu_lds",
    ".amdhsa_code_object_version",
    ".cg_profile",
    ".comm",
    ".common",
    ".extern",
    ".hidden",
    ".hsa_code_object_version",
    ".ident",
    ".internal",
    ".lcomm",
    ".line",
    ".loc_label",
    ".local",
    ".no_dead_strip",
    ".protected",
    ".symver",
    ".version",
    ".weakref",
];

impl Assembler<'_> {
    pub(super) fn directive(&mut self, name: &str, mut cursor: Cursor) -> Step {
        match name {
            ".set" | ".equ" | ".equiv" => {
                let symbol = cursor.symbol()?;
                cursor.expect(",")?;
                if name == ".equiv" && self.symbols.is_defined(symbol)? {
                    return Err(format!("{} is already defined", quoted(symbol)));
                }
                self.assign(symbol, cursor)?;
            }
            ".loc" => self.locate(cursor)?,
            ".file" => self.declare_file(cursor)?,

            ".macro" => self.define_macro(cursor)?,
            ".purgem" => self.purge_macro(cursor.symbol()?)?,
            ".exitm" | ".endm" | ".endmacro" => self.exit_macro(name)?,
            ".altmacro" | ".noaltmacro" => self.expansion.alternate = name == ".altmacro",
            ".rept" | ".rep" => self.repeat(cursor)?,
            ".irp" | ".irpc" => self.repeat_for_each(cursor, name == ".irpc")?,
            ".endr" => return Err("`.endr` follows no `.rept`, `.irp` or `.irpc`".into()),
            ".include" => self.include(cursor.string()?)?,

            ".error" | ".err" | ".abort" => return Err(message(name, cursor)),
            ".warning" => self.warn(message(name, cursor)),
            ".print" if self.assembly.printed.len() >= limits::MESSAGES => {}
            ".print" => self.assembly.printed.push(message(name, cursor)),
            ".end" => {
                self.stream.end();
                self.conditionals.clear();
            }

            ".text" | ".data" | ".bss" | ".rodata" | ".hsatext" => self.sections.switch(name, None),
            ".section" | ".pushsection" => self.section(cursor, name == ".pushsection")?,
            ".popsection" => self.sections.pop()?,
            ".previous" => self.sections.go_back(),
            ".globl" | ".global" | ".weak" => self.declare_global(cursor)?,
            ".type" => self.declare_type(cursor)?,
            ".size" => self.declare_size(cursor)?,

            ".amdgcn_target" => self.set_target(&cursor.string()?)?,
            ".hsa_code_object_isa" => self.code_object_isa(cursor)?,
            ".amdgpu_hsa_kernel" => self.declaration(cursor.symbol()?).is_kernel = true,
            ".amdhsa_kernel" => self.descriptor(cursor.symbol()?)?,
            ".amd_kernel_code_t" => self.kernel_code()?,
            ".amdgpu_metadata" => self.read_metadata(".end_amdgpu_metadata")?,
            ".amd_amdgpu_hsa_metadata" => self.read_metadata(".end_amd_amdgpu_hsa_metadata")?,
            ".amdgpu_pal_metadata" => self.read_metadata(".end_amdgpu_pal_metadata")?,

            _ if name.starts_with(".cfi_") || IGNORED.contains(&name) => {}
            _ if self.data(name, cursor)? => {}
            _ => self.warn(format!("unknown directive {} is ignored", quoted(name))),
        }
        Ok(())
    }

    fn locate(&mut self, mut cursor: Cursor) -> Step {
        let mut number = || cursor.word().parse::<u32>().ok();
        let file = number().ok_or("expected the number of a file")?;
        let (line, column) = (number().unwrap_or(0), number().unwrap_or(0));
        let (comment, written_at) = (self.stream.comment(), self.stream.top_line());
        self.loc = Some(Loc { file, line, column, comment, written_at }.into());
        Ok(())
    }

    fn declare_file(&mut self, mut cursor: Cursor) -> Step {
        let Ok(number) = cursor.word().parse() else { return Ok(()) };
        let (folder, name) = match (cursor.string()?, cursor.peek()) {
            (folder, Some(b'"')) => (folder, cursor.string()?),
            (name, _) => (String::new(), name),
        };
        self.assembly.source_files.push(SourceFile { number, folder, name });
        Ok(())
    }
}

fn message(directive: &str, mut cursor: Cursor) -> String {
    cursor.raw_string().map_or_else(|| format!("`{directive}` was reached"), printable)
}
