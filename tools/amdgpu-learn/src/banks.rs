//! Which two bits of `s_set_vgpr_msb` choose the bank of each operand, on processors with over 256 VGPRs.

use isascope_amdgpu_decode::{Banks, Bits, Generation, Words};

use crate::dependence::Slot;
use crate::field::spell_bits;
use crate::oracle::Oracle;
use crate::reading::Reading;

/// The place of an operand's bits in that instruction, in pairs. `None` if it is always in bank 0.
pub fn selector(oracle: &Oracle, base: Words, identity: u64, slot: &Slot) -> Option<u8> {
    if oracle.generation != Generation::Gfx125 || !slot.modifier.is_empty() {
        return None;
    }
    let bits = Bits::parse(&spell_bits(slot.bits))?;
    let with = |value| {
        let mut words = base;
        bits.scatter(value, &mut words);
        words
    };
    let is_vector = |reading: Reading| {
        reading.piece(slot.key).trim_start_matches(['[', '-', '|']).starts_with('v')
    };
    let words = [with(0), with(256)]
        .into_iter()
        .find(|words| oracle.read_as(words, identity).is_some_and(is_vector))?;
    let plain = oracle.llvm.decode(&words)?;
    // The comment goes with the operand that has as many commas and `::` before it.
    let operand = |text: &[u8]| {
        let text = String::from_utf8_lossy(text)
            .replace(" :: ", ", ::, ")
            .replace("::, v_dual", "::, _, v_dual");
        text.split(", ").nth(slot.key as usize).map(str::to_owned)
    };
    let moves = |selector: &u8| {
        oracle.llvm.follow(Banks::SET | 1 << (2 * selector));
        oracle
            .llvm
            .decode(&words)
            .is_some_and(|banked| operand(banked.text()) != operand(plain.text()))
    };
    let found = (0..4).find(moves);
    oracle.llvm.follow(Banks::SET);
    found
}
