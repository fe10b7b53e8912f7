//! Each instruction's reads and writes, against its operands in the MIR.

use std::collections::BTreeSet;

use isascope_model::{Certainty, Direction, Register, RegisterFile};

use super::mir::{Function, Instruction, Operand};
use super::subject::{Subject, name};
use super::tally::Tally;

const TOPIC: &str = "Reads and writes, against MIR";

pub fn compare(function: &Function, subject: &Subject, tally: &mut Tally) {
    for instruction in function.instructions.iter().filter(|each| each.is_real()) {
        let effect = subject.code.effects.at(instruction.index);
        let place = || format!("{} is {}", subject.place(instruction.index), instruction.opcode);
        if effect.certainty != Certainty::Exact {
            let text = subject.code.text(instruction.index);
            let mut operands = instruction.operands.iter().flat_map(|it| &it.registers);
            let is_indexed =
                !text.starts_with('.') && operands.any(|it| it.file == RegisterFile::M0);
            let rule = is_indexed.then_some("not known: M0 chooses the registers");
            tally.note(TOPIC, rule.ok_or("not known"), place);
            continue;
        }
        let mut is_same = true;
        for direction in [Direction::Read, Direction::Write] {
            let own = effect.accesses.iter().filter(|access| access.direction == direction);
            let ours = BTreeSet::from_iter(own.flat_map(|access| access.registers()));
            let is_wanted = |it: &&Operand| it.is_written == (direction == Direction::Write);
            let operands = instruction.operands.iter().filter(is_wanted);
            let theirs = BTreeSet::from_iter(operands.clone().flat_map(|it| it.registers.clone()));
            for &register in ours.symmetric_difference(&theirs) {
                let verdict = match ours.contains(&register) {
                    true => only_ours(instruction, register, direction).ok_or("only we have it"),
                    false => {
                        let naming = operands.clone().filter(|it| it.registers.contains(&register));
                        let rules = naming.map(|it| unused(instruction, it, register, subject));
                        let first = rules.reduce(|a, b| b.and(a)).flatten();
                        first.ok_or("only LLVM has it")
                    }
                };
                tally.note(TOPIC, verdict, || {
                    format!("{direction:?} {}: {}", name(register), place())
                });
                is_same = false;
            }
        }
        tally.add(TOPIC, "instructions", 1);
        tally.add(TOPIC, "instructions that agree in all", is_same.into());
    }
}

/// Why the hardware does not touch a register that an operand of the MIR names.
pub fn unused(
    instruction: &Instruction,
    operand: &Operand,
    register: Register,
    subject: &Subject,
) -> Option<&'static str> {
    use RegisterFile::{Agpr, Exec, FlatScratch, Sgpr, Vcc, Vgpr};
    let opcode = instruction.opcode.as_str();
    let position = operand.registers.iter().position(|each| *each == register)?;
    let is_copy = ["V_MOV_B", "S_MOV_B", "V_ACCVGPR"].iter().any(|it| opcode.starts_with(it));
    Some(match register.file {
        _ if operand.is_implicit && instruction.passes_registers() => {
            "only LLVM: an argument or result of a call"
        }
        Vgpr | Agpr | Sgpr if operand.is_implicit => {
            "only LLVM: an implicit operand for bookkeeping"
        }
        Vcc | Exec
            if operand.is_implicit
                && register.number == 1
                && subject.kernel.wave_size == Some(32) =>
        {
            "only LLVM: the high half of a mask in wave32"
        }
        Vcc if operand.is_implicit && is_copy => "only LLVM: an implicit operand for bookkeeping",
        RegisterFile::M0 if subject.code.text(instruction.index).contains("DEALLOC_VGPRS") => {
            "only LLVM: M0, for a message that has no data"
        }
        FlatScratch if operand.is_implicit => "only LLVM: an implicit operand for bookkeeping",
        Vgpr if operand.is_tied && !operand.is_written && opcode.contains("_D16") => {
            "only LLVM: the half that a d16 load keeps"
        }
        _ if !operand.is_written && !is_selected(instruction, operand, position) => {
            "only LLVM: the register of a pair that op_sel leaves out"
        }
        Vgpr if opcode.starts_with("IMAGE_")
            && !operand.is_written
            && position > 0
            && subject.generation() < Some(10) =>
        {
            "only LLVM: an image's coordinates before gfx10, whose number is not encoded"
        }
        Vgpr if opcode.contains("CMPSWAP")
            && operand.is_written
            && 2 * position >= operand.registers.len() =>
        {
            "only LLVM: the half of cmpswap's data that does not come back"
        }
        _ => return None,
    })
}

/// In a source's modifiers, bit 2 chooses the register for the low result and bit 3 for the high.
fn is_selected(instruction: &Instruction, operand: &Operand, position: usize) -> bool {
    let is_pair = instruction.opcode.starts_with("V_PK_") && operand.registers.len() == 2;
    let Some(modifiers) = operand.modifiers.filter(|_| is_pair) else { return true };
    let bits = if instruction.opcode == "V_PK_MOV_B32" { 2..3 } else { 2..4 };
    bits.into_iter().any(|bit| modifiers >> bit & 1 == position as i64)
}

fn only_ours(
    instruction: &Instruction,
    register: Register,
    direction: Direction,
) -> Option<&'static str> {
    let mut results = instruction.operands.iter().filter(|it| it.is_written);
    let is_result = results.any(|it| it.registers.contains(&register));
    (direction == Direction::Read && is_result && keeps_a_part(instruction))
        .then_some("only we: a destination that keeps a part of its value")
}

/// By AMD's references, whatever LLVM's operands say.
pub fn keeps_a_part(instruction: &Instruction) -> bool {
    ["_dpp", "_gfx9", "MIX_F16", "S_CMOV", "S_BITSET"]
        .iter()
        .any(|part| instruction.opcode.contains(part))
}
