//! The scheduling controls in bits 105 to 121 of an instruction, from sm_70 on.

use isascope_model::{Arch, Controls, Encoding, Instruction};
use isascope_sass_decode::bits::Run;
use isascope_sass_decode::word::{HOLD, READ_BARRIER, STALL, WAIT, WRITE_BARRIER};

const NO_SCOREBOARD: u8 = 7;

/// Whether instructions have 128 bits. Older ones have 64, and share a word of controls.
pub(crate) fn has_wide_words(arch: Arch) -> bool {
    arch.sm_number() >= Some(70)
}

/// An instruction with what its word says whatever the opcode.
pub(crate) fn instruction(offset: u32, word: u128) -> Instruction {
    let mut instruction = Instruction::new(offset, Encoding::from_u128(word));
    instruction.controls = Some(of(word));
    instruction
}

#[inline]
pub(crate) fn of(word: u128) -> Controls {
    let field = |run: Run| run.of(word) as u8;
    let scoreboard = |run| Some(field(run)).filter(|&number| number != NO_SCOREBOARD);
    Controls {
        stall: field(STALL),
        yields: field(HOLD) == 0,
        write_scoreboard: scoreboard(WRITE_BARRIER),
        read_scoreboard: scoreboard(READ_BARRIER),
        wait_mask: field(WAIT),
    }
}
