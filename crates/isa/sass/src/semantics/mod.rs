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
    bank: Bank<'code>,
    parameters: Vec<ParameterSlot>,
    /// For each of the code's operations that has been asked about.
    mnemonics: Vec<Option<Mnemonic>>,
}

/// The constant banks. Bank 0 has what the launch decides, where `ptxas` compiles reads of it.
#[derive(Clone, Copy)]
struct Bank<'code> {
    /// What bank 2 holds: the numbers that no instruction has room for.
    literals: &'code [u8],
    /// The block's three sizes, which the grid's follow.
    sizes: u32,
    arguments: u32,
    /// The addresses of shared and of local memory, where no special register has them.
    windows: Option<u32>,
}

impl<'code> Sass<'code> {
    pub(crate) fn new(
        code: &'code Code,
        sm: u16,
        parameters: Vec<ParameterSlot>,
        literals: &'code [u8],
    ) -> Self {
        let (sizes, arguments, windows) = match sm {
            ..90 => (0, 0x160, Some(0x18)),
            90..100 => (0, 0x210, Some(0x18)),
            _ => (0x360, 0x380, None),
        };
        let arguments = parameters.iter().map(|it| it.offset).min().unwrap_or(arguments);
        let bank = Bank { literals, sizes, arguments, windows };
        Self { code, bank, parameters, mnemonics: vec![None; code.effects.operations().len()] }
    }
}

impl Bank<'_> {
    fn literal(self, offset: u32) -> Source {
        let bytes = self.literals.get(offset as usize..).and_then(<[u8]>::first_chunk);
        bytes.map_or(Input::Constant.into(), |it| u32::from_le_bytes(*it).into())
    }

    fn word(self, offset: u32) -> Source {
        let window = self.windows.map(|first| offset.wrapping_sub(first));
        match (offset.checked_sub(self.arguments), offset.wrapping_sub(self.sizes) / 4, window) {
            (Some(inside), ..) => Input::Argument(inside as u16).into(),
            (_, at @ 0..3, _) => Input::BlockSize(Axis::ALL[at as usize]).into(),
            (_, at @ 3..6, _) => Input::GridSize(Axis::ALL[at as usize - 3]).into(),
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

    fn dialect(&self, index: InstId) -> Option<u32> {
        let text = || self.code.listing.text_bytes(&self.code.listing.code()[index]);
        let has_literal =
            !self.bank.literals.is_empty() && memchr::memmem::find(text(), b"c[0x2]").is_some();
        (!has_literal).then_some(self.bank.arguments << 12 | self.bank.sizes)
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
