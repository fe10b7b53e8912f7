//! The scheduling controls in bits 105 to 121 of an instruction, from sm_70 on.

use isascope_model::{Arch, Controls, Encoding, Instruction};

const NO_SCOREBOARD: u8 = 7;

/// Whether instructions have 128 bits. Older ones have 64, and share a word of controls.
pub(crate) fn has_wide_words(arch: Arch) -> bool {
    arch.sm_number() >= Some(70)
}

/// An instruction with what its word says whatever the opcode.
#[inline]
pub(crate) fn instruction(offset: u32, word: u128) -> Instruction {
    let field = |first: u32, bits: u32| (word >> first) as u8 & ((1 << bits) - 1);
    let scoreboard = |first| Some(field(first, 3)).filter(|&number| number != NO_SCOREBOARD);
    let mut instruction = Instruction::new(offset, Encoding::from_u128(word));
    instruction.controls = Some(Controls {
        stall: field(105, 4),
        yields: field(109, 1) == 0,
        write_scoreboard: scoreboard(110),
        read_scoreboard: scoreboard(113),
        wait_mask: field(116, 6),
    });
    instruction
}
