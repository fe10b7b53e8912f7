//! The parts of a word that mean the same in every instruction from sm_70 on.

use crate::bits::Run;

/// The bits that select an opcode: the low twelve, and bit 91.
pub const OPCODE_MASK: u128 = 0xfff | 1 << 91;
/// How many values [`opcode`] can give.
pub const OPCODE_COUNT: usize = 1 << 13;

/// The performance-monitor predicate, which is never printed.
pub const MONITOR: Run = Run { low: 102, len: 2 };
/// Cycles to wait before the next instruction.
pub const STALL: Run = Run { low: 105, len: 4 };
/// Set when the warp keeps the scheduler; `.reuse` is printed only then.
pub const HOLD: Run = Run { low: 109, len: 1 };
/// The scoreboard that the result raises; 7 for none.
pub const WRITE_BARRIER: Run = Run { low: 110, len: 3 };
/// The scoreboard that reading the sources raises; 7 for none.
pub const READ_BARRIER: Run = Run { low: 113, len: 3 };
/// The scoreboards to wait for.
pub const WAIT: Run = Run { low: 116, len: 6 };
/// The operand reuse flags.
pub const REUSE: Run = Run { low: 122, len: 3 };

/// The scheduling bits.
pub const SCHEDULE_MASK: u128 = MONITOR.mask()
    | STALL.mask()
    | HOLD.mask()
    | WRITE_BARRIER.mask()
    | READ_BARRIER.mask()
    | WAIT.mask()
    | REUSE.mask();
/// Scheduling bits that ask for nothing.
pub const IDLE_SCHEDULE: u128 = WRITE_BARRIER.mask() | READ_BARRIER.mask();

/// The opcode bits as one number, with bit 91 on top.
#[inline]
pub fn opcode(word: u128) -> u16 {
    (word as u16 & 0xfff) | ((word >> 91) as u16 & 1) << 12
}

/// The word that has this opcode and nothing else.
pub fn from_opcode(opcode: u16) -> u128 {
    u128::from(opcode & 0xfff) | u128::from(opcode >> 12) << 91
}

/// Whether the stall count is one that `nvdisasm` takes, whatever the opcode.
#[inline]
pub fn has_valid_stall(word: u128) -> bool {
    match (HOLD.of(word), STALL.of(word)) {
        (0, 0) => REUSE.of(word) == 0,
        (0, _) => true,
        (_, stall) => (1..=11).contains(&stall),
    }
}
