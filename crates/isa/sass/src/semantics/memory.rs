//! Loads, stores, atomics and copies.

use isascope_model::operand::{Operand, OperandKind};
use isascope_model::semantics::{Form, MemoryAccess, Source};
use isascope_model::{Class, Modifier, Register, Space};

use super::mnemonic::Memory::*;
use super::mnemonic::{Flag, Opcode};
use super::operands::{Instruction, register};

/// A row of a matrix of 8 by 8, which one lane gives the address of.
const ROW_BYTES: u32 = 16;

impl Instruction<'_> {
    pub(super) fn memory(&mut self) -> Option<()> {
        let Some(Opcode::Memory(opcode)) = self.mnemonic.opcode else { return None };
        let bits = self.operation.result_type.map_or(0, |it| it.bits * it.elements);
        let (bytes, is_signed) = (bits / 8, self.has(Flag::S8) || self.has(Flag::S16));
        if let LDC | LDCU = opcode {
            let (constant, first) = (*self.values.get(1)?, self.result()?);
            for word in 0..bytes.div_ceil(4) {
                let value = self.constant(constant, 4 * word, bytes.min(4), is_signed)?;
                self.out.write(Register { number: first.number + word, ..first }, &[value]);
            }
            return Some(());
        }
        let mut places =
            self.values.clone().into_iter().filter(|it| it.kind() == OperandKind::Memory);
        let place = places.next()?;
        let (space, (address, offset)) = (self.operation.space?, self.address(place)?);
        let form = match (opcode, self.operation.class) {
            (LDSM | STSM, _) => Form::Matrix,
            (LDGSTS, _) => Form::Copy,
            // It counts the lanes of each address, and adds once.
            (ATOMS, _) if self.has(Flag::POPC) => Form::Store,
            (_, Class::Load) => Form::Load,
            (_, Class::Store) => Form::Store,
            _ => Form::Atomic,
        };
        let mut access = MemoryAccess::new(space, form, bytes, address, offset);
        if space == Space::Generic {
            access.window = self.high_word(place);
        }
        if form == Form::Matrix {
            access.bytes = ROW_BYTES;
            access.lanes = Source::Constant(u32::MAX >> (32 - 8 * self.mnemonic.count));
        }
        self.out.accesses.push(access);
        match (form, self.result()) {
            (Form::Load, Some(first)) => {
                self.out.load(first, [address, offset.into()], bytes, is_signed)
            }
            (Form::Copy, _) => {
                let (address, offset) = self.address(places.next()?)?;
                let lanes = self.predicate(0).unwrap_or(Source::TRUE);
                let read = MemoryAccess::new(Space::Global, Form::Load, bytes, address, offset);
                self.out.accesses.push(MemoryAccess { lanes, ..read });
            }
            _ => {}
        }
        Some(())
    }

    /// Without what the low words carry.
    fn high_word(&mut self, place: &Operand) -> Source {
        let wide =
            place.address().filter(|it| !it.modifiers.has(Modifier::Unsigned)).filter_map(register);
        wide.fold(Source::ZERO, |sum, low| {
            self.out.add(sum, Source::Register(Register { number: low.number + 1, ..low }))
        })
    }
}
