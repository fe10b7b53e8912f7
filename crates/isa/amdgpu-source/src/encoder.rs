//! The seam between the text and the instruction tables.

use isascope_model::Gfx;

use crate::{Operand, Pending};

/// Turns instructions into bytes.
pub trait Encoder {
    /// Writes one instruction to the empty `output`, or says why it cannot. A refused instruction is kept as
    /// [`ItemKind::Unknown`](crate::ItemKind::Unknown).
    fn encode(
        &mut self,
        instruction: &Instruction,
        context: &Context,
        output: &mut Output,
    ) -> Result<(), String>;

    /// Called when the text is about to be read again, because a wave size turned up after its code.
    fn restart(&mut self) {}
}

/// A parsed instruction.
#[derive(Debug, Clone, PartialEq)]
pub struct Instruction<'a> {
    /// In lower case, with any `_e32`-like suffix.
    pub mnemonic: &'a str,
    /// Operands and modifiers, as ordered in the text.
    pub operands: &'a [Operand<'a>],
    /// The instruction after VOPD's `::`.
    pub second: Option<&'a Instruction<'a>>,
}

/// What is known of the machine at an instruction.
#[derive(Debug, Clone, Copy)]
pub struct Context {
    /// From the text, or else the options.
    pub target: Option<Gfx>,
    /// 64 before gfx10; from then on what the kernel's descriptor or metadata says, wherever in the text that is.
    pub wave_size: Option<u32>,
}

/// One encoded instruction.
#[derive(Debug, Default)]
pub struct Output {
    /// Its bytes.
    pub bytes: Vec<u8>,
    /// The fields in them that are filled in at the end.
    pub fixups: Vec<Fixup>,
}

/// A field that waits for its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fixup {
    /// The field's first byte in the instruction.
    pub offset: usize,
    /// What it holds.
    pub kind: FixupKind,
    /// The operand's value.
    pub value: Pending,
}

/// The kinds of field that can wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FixupKind {
    /// 16 bits: the distance in dwords from the end of the instruction.
    Branch,
    /// A 32-bit literal.
    Literal32,
    /// A 64-bit literal.
    Literal64,
}
