//! What is live at the start of each of the MIR's blocks, against its list.
//!
//! LLVM's lists are not kept exact after register allocation. So a difference is judged by plain
//! liveness on the MIR's own operands and edges, read in several ways. The first reading that
//! accounts for the difference names its kind.

use std::collections::BTreeSet;

use isascope_model::{Part, Register, RegisterFile};

use super::accesses::{keeps_a_part, unused};
use super::mir::{Function, Instruction, Operand};
use super::subject::{Subject, name};
use super::tally::Tally;

const TOPIC: &str = "Registers live into a block, against MIR";

/// Each reading has all the uses of those before it, and no more definitions.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reading {
    /// What the hardware reads, of values that LLVM holds to be defined.
    Strict,
    /// `undef` operands are read, and only real instructions define.
    Undefined,
    /// A write of 16 bits, or of some lanes, defines nothing.
    Partial,
    /// Nor does a write under a mask that no branch goes around.
    Masked,
    /// Calls and returns read whatever they may.
    Passed,
}

const ONLY_OURS: [(Reading, &str); 5] = [
    (Reading::Strict, "only we: read later, but reserved or left off the list"),
    (Reading::Undefined, "only we: a value that LLVM knows to be undefined"),
    (Reading::Partial, "only we: kept through a write of a part"),
    (Reading::Masked, "only we: kept for lanes that rest, with no branch"),
    (Reading::Passed, "only we: taken for an argument or result"),
];

/// One half of one register. Registers do not affect one another, so each is followed alone.
#[derive(Clone, Copy)]
struct Half {
    register: Register,
    part: Part,
}

struct Paths<'a> {
    function: &'a Function,
    subject: &'a Subject,
    /// By instruction: whether it lies between two writes of EXEC with no branch.
    is_masked: Vec<bool>,
    /// By block: where the lanes go that it switches off without a branch.
    skips: Vec<Option<usize>>,
}

pub fn compare(function: &Function, subject: &Subject, tally: &mut Tally) {
    let (paths, mut rows) = (Paths::new(function, subject), subject.liveness.rows());
    for (position, block) in function.blocks.iter().enumerate() {
        if !function.instructions[block.instructions.clone()].iter().any(Instruction::is_real) {
            continue;
        }
        let Some(index) = function.start(position) else { continue };
        let is_listed =
            |it: &Register| !matches!(it.file, RegisterFile::Exec | RegisterFile::FlatScratch);
        let ours = BTreeSet::from_iter(rows.at(index).live_in().filter(is_listed));
        let theirs = BTreeSet::from_iter(block.live_in.iter().copied().filter(is_listed));
        tally.add(TOPIC, "blocks", 1);
        tally.add(TOPIC, "in both", ours.intersection(&theirs).count());
        for &register in ours.symmetric_difference(&theirs) {
            let halves = [Part::Low, Part::High].map(|part| Half { register, part });
            let verdict = match ours.contains(&register) {
                true => paths.only_ours(position, halves),
                false => paths.only_theirs(position, halves),
            };
            tally.note(TOPIC, verdict, || format!("{}: {}", name(register), subject.place(index)));
        }
    }
}

impl<'a> Paths<'a> {
    fn new(function: &'a Function, subject: &'a Subject) -> Self {
        let all = &function.instructions;
        let (mut is_masked, mut skips) =
            (vec![false; all.len()], vec![None; function.blocks.len()]);
        let block_at = |at| function.blocks.partition_point(|it| it.instructions.end <= at);
        let mut last = None;
        for (at, instruction) in all.iter().enumerate() {
            if instruction.is_branch() {
                last = None;
            } else if instruction.writes_mask()
                && let Some(from) = last.replace(at)
            {
                is_masked[from..at].fill(true);
                if block_at(from) != block_at(at) {
                    skips[block_at(from)] = Some(block_at(at));
                }
            }
        }
        Self { function, subject, is_masked, skips }
    }

    fn only_ours(&self, block: usize, halves: [Half; 2]) -> Result<&'static str, &'static str> {
        let is_live = |reading| {
            let step = |at, half| self.step(at, half, reading);
            halves.iter().any(|&half| self.reaches(block, half, false, step))
        };
        ONLY_OURS.iter().find(|(reading, _)| is_live(*reading)).map(|it| it.1).ok_or("only we")
    }

    fn only_theirs(&self, block: usize, halves: [Half; 2]) -> Result<&'static str, &'static str> {
        let strict = |at, half| self.step(at, half, Reading::Strict);
        let with_calls = |at: usize, half| {
            let instruction = &self.function.instructions[at];
            let is_passed =
                |it: &Operand| !it.is_written && it.registers.contains(&halves[0].register);
            let is_passed =
                instruction.passes_registers() && instruction.operands.iter().any(is_passed);
            is_passed.then_some(true).or(strict(at, half))
        };
        let needed =
            Vec::from_iter(halves.into_iter().filter(|&it| self.reaches(block, it, true, strict)));
        if needed.iter().any(|&half| self.can_be_set(block, half)) {
            Err("needed, and we miss it")
        } else if !needed.is_empty() {
            Ok("only LLVM: nothing can have written it yet")
        } else if halves.iter().any(|&half| self.reaches(block, half, true, with_calls)) {
            match self.subject.liveness.uncertainty.inferred_calls {
                0 => Err("passed on, and we miss it without a doubt"),
                _ => Ok("only LLVM: an argument or result that we do not infer"),
            }
        } else {
            Ok("only LLVM: no path reads it")
        }
    }

    /// Whether a path from a block's start comes to a use before a definition.
    fn reaches(
        &self,
        block: usize,
        half: Half,
        follows_lanes: bool,
        step: impl Fn(usize, Half) -> Option<bool>,
    ) -> bool {
        let (mut stack, mut seen) = (vec![block], BTreeSet::from([block]));
        while let Some(position) = stack.pop() {
            let block = &self.function.blocks[position];
            match block.instructions.clone().find_map(|at| step(at, half)) {
                Some(true) => return true,
                Some(false) => {}
                None => {
                    let skip = self.skips[position]
                        .filter(|_| follows_lanes && half.register.file.has_lanes());
                    let next = block.successors.iter().copied().chain(skip);
                    stack.extend(next.filter(|&next| seen.insert(next)));
                }
            }
        }
        false
    }

    /// Whether the function's start, or a real instruction on a path to a block, gives it a value.
    fn can_be_set(&self, target: usize, half: Half) -> bool {
        let Function { blocks, instructions, .. } = self.function;
        let sets = |instruction: &Instruction| {
            let mut results = instruction.operands.iter().filter(|it| it.is_written);
            let is_real =
                |it| instruction.passes_registers() || self.touches(instruction, it, half);
            instruction.is_real()
                && results.any(|it| it.registers.contains(&half.register) && is_real(it))
        };
        let (mut stack, mut seen) = (vec![target], BTreeSet::new());
        while let Some(position) = stack.pop() {
            let before = (0..blocks.len()).filter(|&it| blocks[it].successors.contains(&position));
            stack.extend(before.filter(|&it| seen.insert(it)));
        }
        blocks[0].live_in.contains(&half.register)
            || seen.iter().any(|&it| instructions[blocks[it].instructions.clone()].iter().any(sets))
    }

    /// Whether the hardware touches it for this operand.
    fn touches(&self, instruction: &Instruction, operand: &Operand, half: Half) -> bool {
        let opcode = &instruction.opcode;
        let part = match operand.part {
            Part::Whole if operand.is_written && opcode.contains("_D16_HI") => Part::High,
            Part::Whole if operand.is_written && opcode.contains("_D16") => Part::Low,
            part => part,
        };
        operand.registers.contains(&half.register)
            && [Part::Whole, half.part].contains(&part)
            && unused(instruction, operand, half.register, self.subject).is_none()
    }

    /// `Some(true)` if an instruction uses it, and otherwise `Some(false)` if it defines it.
    fn step(&self, at: usize, half: Half, reading: Reading) -> Option<bool> {
        let instruction = &self.function.instructions[at];
        if reading >= Reading::Passed && instruction.passes_registers() {
            return Some(true);
        }
        let naming = instruction.operands.iter().filter(|it| it.registers.contains(&half.register));
        naming.clone().next()?;
        let mut real = naming
            .clone()
            .filter(|it| instruction.is_real() && self.touches(instruction, it, half));
        if real
            .clone()
            .any(|it| !it.is_written && (!it.is_undefined || reading >= Reading::Undefined))
        {
            return Some(true);
        }
        let is_vector = half.register.file.has_lanes();
        let is_narrow =
            ["F16", "I16", "U16", "B16"].iter().any(|it| instruction.opcode.contains(it));
        let is_partial = keeps_a_part(instruction) || (is_vector && is_narrow);
        if reading >= Reading::Partial && is_partial && real.clone().any(|it| it.is_written) {
            return keeps_a_part(instruction).then_some(true);
        }
        let is_notional = instruction.opcode == "IMPLICIT_DEF" && reading == Reading::Strict;
        let defines = real.any(|it| it.is_written)
            || (is_notional || instruction.passes_registers())
                && naming.clone().any(|it| it.is_written);
        (defines && !(reading >= Reading::Masked && is_vector && self.is_masked[at]))
            .then_some(false)
    }
}
