//! What SASS computes. The rules are those of the PTX manual for the instructions that `ptxas` turns
//! into these, and the oracle in the tests holds them against C.

mod arithmetic;
mod bits;
mod lanes;
mod memory;
mod mnemonic;
mod operands;

use isascope_model::operand::Axis;
use isascope_model::semantics::{
    Input, LOCAL_WINDOW, Lowered, SHARED_WINDOW, Semantics, Source, Table,
};
use isascope_model::{Argument, Code, InstId};

use self::mnemonic::{Mnemonic, Opcode};
use self::operands::Instruction;
use crate::cubin::ParameterSlot;
use crate::lexer::split_mnemonic;

/// The semantics of one kernel's code.
pub(crate) struct Sass<'code> {
    code: &'code Code,
    bank: Bank,
    parameters: Vec<ParameterSlot>,
    /// For each of the code's operations that has been asked about.
    mnemonics: Vec<Option<Mnemonic>>,
}

/// Where constant bank 0 has what the launch decides, as `ptxas` compiles reads of it.
#[derive(Clone, Copy)]
struct Bank {
    /// The block's three sizes, which the grid's follow.
    sizes: u32,
    arguments: u32,
    /// The addresses of shared and of local memory, where no special register has them.
    windows: Option<u32>,
}

impl<'code> Sass<'code> {
    pub(crate) fn new(code: &'code Code, sm: u16, parameters: Vec<ParameterSlot>) -> Self {
        let mut bank = match sm {
            ..90 => Bank { sizes: 0, arguments: 0x160, windows: Some(0x18) },
            90..100 => Bank { sizes: 0, arguments: 0x210, windows: Some(0x18) },
            _ => Bank { sizes: 0x360, arguments: 0x380, windows: None },
        };
        bank.arguments = parameters.iter().map(|it| it.offset).min().unwrap_or(bank.arguments);
        Self { code, bank, parameters, mnemonics: vec![None; code.effects.operations().len()] }
    }
}

impl Bank {
    fn word(self, offset: u32) -> Source {
        const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];
        let window = self.windows.map(|first| offset.wrapping_sub(first));
        match (offset.checked_sub(self.arguments), offset.wrapping_sub(self.sizes) / 4, window) {
            (Some(inside), ..) => Input::Argument(inside as u16).into(),
            (_, at @ 0..3, _) => Input::BlockSize(AXES[at as usize]).into(),
            (_, at @ 3..6, _) => Input::GridSize(AXES[at as usize - 3]).into(),
            (.., Some(0 | 8)) => Source::ZERO,
            (.., Some(4)) => SHARED_WINDOW.into(),
            (.., Some(12)) => LOCAL_WINDOW.into(),
            _ => Input::Uniform.into(),
        }
    }
}

impl Semantics for Sass<'_> {
    fn start(&self, _: &mut Lowered) {}

    fn lower(&mut self, index: InstId, out: &mut Lowered) -> Option<()> {
        let (code, effect) = (self.code, self.code.effects.at(index));
        let mnemonic = *self.mnemonics[effect.operation_index]
            .get_or_insert_with(|| Mnemonic::new(split_mnemonic(code.text(index)).0));
        let lower = match mnemonic.opcode? {
            Opcode::Arithmetic(_) => Instruction::arithmetic,
            Opcode::Bits(_) => Instruction::bits,
            Opcode::Lanes(_) => Instruction::lanes,
            Opcode::Memory(_) => Instruction::memory,
        };
        let operands = code.operands().unbound(index);
        lower(&mut Instruction::new(
            code.text(index),
            effect.operation,
            mnemonic,
            &operands,
            self.bank,
            out,
        ))
    }

    fn word(&self, _: Table, offset: u32) -> Source {
        self.bank.word(offset)
    }

    fn parameters(&self) -> Vec<Argument> {
        let argument = |it: &ParameterSlot| Argument {
            name: None,
            offset: (it.offset - self.bank.arguments).into(),
            size: it.size.into(),
        };
        self.parameters.iter().map(argument).collect()
    }
}
