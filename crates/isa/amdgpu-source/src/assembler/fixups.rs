//! Fields that are filled in once every label is known.

use super::state::{Assembler, Role, Waiting};
use crate::error::Step;
use crate::expression::Resolved;
use crate::{Fixup, FixupKind, Number, Pending, Relocation};

impl Assembler<'_> {
    /// Notes a field of the instruction that is about to be added.
    pub(super) fn wait_in_instruction(&mut self, fixup: &Fixup, instruction_size: usize) -> Step {
        let instruction_end =
            (self.sections.here().offset as i64).wrapping_add(instruction_size as i64);
        let (size, role) = match fixup.kind {
            FixupKind::Branch => (2, Role::Branch { instruction_end }),
            FixupKind::Literal32 => (4, Role::Literal),
            FixupKind::Literal64 => (8, Role::Literal),
        };
        if fixup.offset.saturating_add(size) > instruction_size {
            return Err("the encoder put a field outside the instruction".into());
        }
        self.wait(fixup.offset, size, role, fixup.value);
        Ok(())
    }

    /// Notes a field at an offset in the item that is about to be added.
    pub(super) fn wait(&mut self, offset: usize, size: usize, role: Role, value: Pending) {
        if self.sections.code().is_some() {
            let mut field = self.sections.here();
            field.offset += offset as u64;
            self.fixups.push(Waiting { field, size, role, value, place: self.stream.place });
        }
    }

    pub(super) fn apply_fixups(&mut self) -> Step {
        for waiting in std::mem::take(&mut self.fixups) {
            self.stream.place = waiting.place;
            let value = self.symbols.resolve(Number::Pending(waiting.value))?;
            let number = self.field_value(&waiting, value)?;
            let Some(code) = &mut self.sections.all[waiting.field.section].code else { continue };
            let offset = waiting.field.offset as usize;
            code.bytes[offset..][..waiting.size]
                .copy_from_slice(&number.unwrap_or(0).to_le_bytes()[..waiting.size]);
            if let (None, Some(symbol)) = (number, value.symbol) {
                code.relocations.push(Relocation {
                    offset: offset as u32,
                    symbol: self.symbols.name(symbol).to_owned(),
                    specifier: value.specifier.map_or("", |it| self.symbols.name(it)).to_owned(),
                    addend: value.addend,
                });
            }
        }
        Ok(())
    }

    /// `None` if it is left to a linker.
    fn field_value(&self, waiting: &Waiting, value: Resolved) -> Step<Option<i64>> {
        let is_global = || {
            let declared = value.symbol.and_then(|it| self.declarations.get(self.symbols.name(it)));
            declared.is_some_and(|declaration| declaration.is_global)
        };
        if let Some(name) = value.undefined().map(|term| self.symbols.name(term)) {
            let is_local =
                name.starts_with(|it: char| it.is_ascii_digit()) || name.starts_with(".L");
            let is_branch = matches!(waiting.role, Role::Branch { .. });
            if is_local || value.is_opaque || (is_branch && !is_global()) {
                return Err(self.symbols.complaint(value));
            }
        }
        Ok(match (waiting.role, value.offset_in(waiting.field.section)) {
            (Role::Branch { instruction_end }, Some(target)) => {
                let dwords = target.wrapping_sub(instruction_end) / 4;
                let too_far = |_| format!("a branch of {dwords} dwords does not fit in 16 bits");
                Some(i16::try_from(dwords).map_err(too_far)?.into())
            }
            (Role::Literal, Some(target)) if !is_global() => {
                Some(target.wrapping_sub(waiting.field.offset as i64))
            }
            _ => value.number(),
        })
    }
}
