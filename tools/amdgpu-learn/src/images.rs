//! Image instructions whose operands LLVM could not give their true widths.
//!
//! LLVM decodes a narrow variant first, and then widens it by `dmask`, `dim` and other modifiers.
//! If the wide one does not exist or overruns the registers, it prints the narrow one in silence.
//! That text is wrong, so we refuse those words.

use isascope_amdgpu_decode::{Generation, Words, register};
use isascope_model::Direction;

use crate::llvm::Disassembler;
use crate::reading::Reading;
use crate::words;

pub fn has_true_widths(
    llvm: &Disassembler,
    processor: &str,
    generation: Generation,
    words: &Words,
    reading: &Reading,
) -> bool {
    let mnemonic = reading.mnemonic();
    if !mnemonic.starts_with("image_") || mnemonic.contains("bvh") {
        return true;
    }
    let (dmask_bit, tfe_bit, data_bit) = match generation {
        Generation::Gfx11 => (8, 53, 40),
        Generation::Gfx12 if words[0] >> 26 == 0x39 => (22, 3, 32),
        Generation::Gfx12 => (22, 55, 32),
        _ => (8, 16, 40),
    };
    let has = |modifier| reading.text.split(' ').any(|word| word == modifier);
    let channels = match mnemonic.contains("gather4") || mnemonic.contains("msaa") {
        true => 4,
        false => (words[0] >> dmask_bit & 0xf).count_ones().max(1),
    };
    let is_packed = has("d16") && !processor.starts_with("gfx80");
    let wanted = if is_packed { channels.div_ceil(2) } else { channels } + u32::from(has("tfe"));
    let printed = register::parse(reading.piece(0), Direction::Read);
    if printed.is_some_and(|printed| printed.count != wanted) {
        return false;
    }
    // The data may have had its width already. Then only another width shows whether the address fits.
    let with_data = |(dmask, tfe): (u32, bool)| {
        let mut other = if tfe == words::has(words, tfe_bit) {
            *words
        } else {
            words::flipped(*words, tfe_bit)
        };
        other[0] = other[0] & !(0xf << dmask_bit) | dmask << dmask_bit;
        other[1] &= !(0xff << (data_bit - 32));
        llvm.decode(&other).map(|answer| answer.opcode)
    };
    let others = [(3, false), (1, false), (15, false), (1, true), (3, true)]
        .into_iter()
        .filter_map(with_data);
    others.into_iter().any(|opcode| opcode != reading.answer.opcode)
}
