//! Loads, stores and atomics: scalar, LDS, flat, global and buffer.

use isascope_model::semantics::{Comparison, Form, MemoryAccess, Op, Source};
use isascope_model::{Class, DataType, Modifier, Number, Part, RegisterFile, Space};

use super::mnemonic::{Job, Memory};
use super::operands::{Instruction, nth};

impl Instruction<'_> {
    pub(super) fn memory(&mut self) -> Option<()> {
        let Some(Job::Memory(job)) = self.mnemonic.job else { return None };
        let (operation, offset) = (self.effect.operation, self.number("offset"));
        // Before gfx11, the name of an atomic on integers has no type.
        let words = if operation.opcode.ends_with("_x2") { "b64" } else { "b32" };
        let of_atomic = (operation.class == Class::Atomic).then(|| DataType::named(words));
        let data_type = operation.result_type.or(of_atomic)?;
        let is_pair = operation.opcode.contains("_pk_") && data_type.bits == 16;
        let bytes = (data_type.bits / 8) << u32::from(is_pair);
        let form = match operation.class {
            Class::Load if operation.opcode.contains("_tr") && job == Memory::Shared => {
                Form::Transposed
            }
            Class::Load | Class::Copy => Form::Load,
            Class::Store => Form::Store,
            _ => Form::Atomic,
        };
        let result = self.effect.writes().find(|it| it.file.has_lanes() || job == Memory::Scalar);
        let first = usize::from(result.is_some());
        let space =
            if operation.space == Some(Space::Generic) { Space::Generic } else { Space::Global };
        let mut access = MemoryAccess::new(space, form, bytes, Source::ZERO, offset);
        match job {
            Memory::Scalar => access.address = self.scalar_address(bytes)?,
            Memory::Shared => self.in_shared(first, &mut access)?,
            // Such a copy names its place in LDS first.
            Memory::Flat => self
                .in_flat(first + usize::from(operation.opcode.contains("async_to")), &mut access)?,
            Memory::Buffer => self.in_buffer(&mut access)?,
        }
        if job != Memory::Scalar {
            self.out.accesses.push(access);
        }
        let is_plain = !operation.opcode.contains("_tr") && form == Form::Load;
        let Some(run) = result.filter(|_| is_plain && access.second_offset.is_none()) else {
            return Some(());
        };
        let (place, is_signed) =
            ([access.address, access.offset.into()], data_type.number == Number::Signed);
        if !operation.modifiers.has(Modifier::KeepsRest) {
            self.out.load(nth(run, 0), place, bytes, is_signed);
            return Some(());
        }
        let half = self.out.step(Op::Load { bytes: bytes.min(2) as u8, is_signed }, place);
        let (old, is_high) = (
            Source::Register(nth(run, 0)),
            run.part == Part::High || operation.opcode.contains("_hi"),
        );
        let word = self.out.step(Op::SetHalf { is_high }, [old, half]);
        self.set(&[word])
    }

    /// gfx1250 can multiply an offset by the width.
    fn scaled(&mut self, offset: Source, bytes: u32) -> Source {
        let scale = if self.has("scale_offset") { bytes } else { 1 };
        self.out.multiply(offset, scale)
    }

    fn scalar_address(&mut self, bytes: u32) -> Option<Source> {
        let offset = match self.word(2, 0)? {
            Source::Constant(words) if self.target.generation < 8 => words.wrapping_mul(4).into(),
            offset @ Source::Constant(_) => offset,
            offset => self.scaled(offset, bytes),
        };
        self.word(1, 0).map(|base| self.out.add(base, offset))
    }

    fn in_shared(&mut self, first: usize, access: &mut MemoryAccess) -> Option<()> {
        let opcode = self.effect.operation.opcode.as_str();
        (!self.has("gds") && !opcode.contains("addtid")).then_some(())?;
        (access.space, access.address) = (Space::Shared, self.word(first, 0)?);
        if ["read2", "write2", "xchg2", "_2addr"].iter().any(|it| opcode.contains(it)) {
            let scale = access.bytes
                * if opcode.contains("st64") || opcode.contains("stride64") { 64 } else { 1 };
            access.offset = self.number("offset0").wrapping_mul(scale);
            access.second_offset = Some(self.number("offset1").wrapping_mul(scale));
            if access.form == Form::Load {
                access.form = Form::PairLoad;
            }
        }
        Some(())
    }

    /// The address is in two VGPRs, or in two SGPRs and one VGPR.
    fn in_flat(&mut self, first: usize, access: &mut MemoryAccess) -> Option<()> {
        let last = self.operands.len().checked_sub(1)?;
        (!self.effect.operation.opcode.contains("addtid")).then_some(())?;
        let own = self.wide(first)?;
        [access.address, access.window] =
            match self.register(last).filter(|it| !it.file.has_lanes()) {
                Some(_) => {
                    let ([base, window], offset) =
                        (self.wide(last)?, self.scaled(own[0], access.bytes));
                    [self.out.add(base, offset), window]
                }
                None => own,
            };
        Some(())
    }

    /// The descriptor has the base in its first word, and the stride in its second.
    fn in_buffer(&mut self, access: &mut MemoryAccess) -> Option<()> {
        let is_descriptor = |at: &usize| {
            self.register(*at).is_some_and(|it| {
                it.count == 4 && matches!(it.file, RegisterFile::Sgpr | RegisterFile::Ttmp)
            })
        };
        let descriptor = (1..self.operands.len()).find(is_descriptor)?;
        let ([base, format], own) = (self.wide(descriptor)?, self.wide(descriptor - 1)?);
        let (has_index, has_offset) = (self.has("idxen"), self.has("offen"));
        access.address = self.word(descriptor + 1, 0).map(|it| self.out.add(base, it))?;
        if has_index {
            let stride =
                self.out.step(Op::Extract { is_signed: false }, [format, 16.into(), 14.into()]);
            let start = self.out.multiply(own[0], stride);
            access.address = self.out.add(access.address, start);
        }
        if has_offset || self.has("addr64") {
            access.address = self.out.add(access.address, own[usize::from(has_index)]);
        }
        // Code switches a lane off with an offset that is out of any buffer's range.
        if has_offset {
            let offset = [own[usize::from(has_index)], Source::Constant(i32::MAX as u32)];
            access.lanes = self.out.compare(Comparison::Less, false, offset);
        }
        Some(())
    }
}
