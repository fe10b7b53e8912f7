//! The idioms of LLVM's AMDGPU back end that findings are made of.

use isascope_model::{
    Class, Code, Destination, Effect, Idioms, Instruction, NoteKind, Operation, PlainLoad,
    SlowPath, Space, Transfer,
};

use crate::addresses::{Addresses, Value, number};
use crate::spills;

/// An opcode that only one of LLVM's expansions, or one routine of its device library, has.
const SLOW_OPCODES: [(&str, SlowPath); 7] = [
    ("v_rcp_iflag_f32", SlowPath::IntegerDivision),
    ("v_div_fixup_f32", SlowPath::FloatDivision),
    ("v_div_fixup_f64", SlowPath::FloatDivision),
    ("v_rsq_f64", SlowPath::SquareRoot),
    ("v_trig_preop_f64", SlowPath::Trigonometry),
    ("_cmpswap", SlowPath::AtomicLoop),
    ("ds_cmpst", SlowPath::AtomicLoop),
];

/// The same for literals: the scale of the reciprocal in a division of 64 bits, and bits of 2/π.
const SLOW_LITERALS: [(u32, SlowPath); 2] =
    [(0x5f7f_fffc, SlowPath::IntegerDivision), (0xfe51_63ab, SlowPath::Trigonometry)];

/// What a correctly rounded square root scales its result back by.
const ROOT_SCALE: u32 = 0x3780_0000;

/// How far after a square root its result is scaled back, if it is rounded correctly.
const MAX_ROOT_LENGTH: usize = 40;

/// The idioms of annotated code. `name_at` names the function at an offset from this one's start.
pub(crate) fn build(
    code: &Code,
    kernel: &isascope_model::Kernel,
    name_at: &dyn Fn(i64) -> Option<String>,
) -> Idioms {
    let (resources, slow_paths) = (kernel.recorded(), slow_paths(code));
    // No metadata describes a function, and it finds the stack pointer set.
    let is_function =
        kernel.is_entry != Some(true) && (0..code.len()).any(|at| spills::is_on_stack(code, at));
    let (spills, spills_are_inferred) = spills::find(code, resources, is_function);
    let is_double =
        |&index: &u32| code.effects.at(index as usize).operation.opcode.ends_with("_f64");
    let mut idioms = Idioms {
        may_hide_spills: resources.vgpr_spills.is_none()
            && (spills.is_empty() || spills_are_inferred),
        spills,
        spills_are_inferred,
        double_paths: slow_paths.iter().map(|it| it.0).filter(is_double).collect(),
        slow_paths,
        calls: calls(code, name_at),
        ..Idioms::default()
    };
    let scratch_buffer =
        (resources.scratch_bytes > Some(0) || is_function).then(|| scratch_buffer(code));
    for (effect, index) in
        code.effects.iter().zip(0..).filter(|(it, _)| it.operation.space.is_some())
    {
        let text = code.text(index as usize);
        let is_scratch_buffer = text.starts_with("buffer_")
            && scratch_buffer.as_ref().is_some_and(|it| text.contains(it));
        if effect.operation.space != Some(Space::Local) && !is_scratch_buffer {
            idioms.plain_loads.extend(plain_load(index, effect, text));
        } else if idioms.spills.binary_search_by_key(&index, |spill| spill.index).is_err() {
            idioms.local_accesses.push(index);
        }
    }
    idioms
}

/// Before flat scratch, four SGPRs describe scratch memory as a buffer. A kernel starts by adding
/// its wave's offset to the first, and a function finds them in the first four.
fn scratch_buffer(code: &Code) -> String {
    const MAX_PROLOGUE: usize = 64;
    let first_of_four = |index| {
        let (sum, operands) = code.text(index).strip_prefix("s_add_u32 s")?.split_once(", s")?;
        operands.strip_prefix(sum)?.strip_prefix(", s")?;
        sum.parse::<u32>().ok().filter(|first| first % 4 == 0)
    };
    let first = (0..code.len().min(MAX_PROLOGUE)).find_map(first_of_four).unwrap_or(0);
    format!(" s[{first}:{}],", first + 3)
}

/// A callee's address is often worked out long before, so it is followed through the whole listing.
fn calls(code: &Code, name_at: &dyn Fn(i64) -> Option<String>) -> Vec<(u32, Option<String>)> {
    let outside =
        code.flow.transfers.iter().filter(|it| it.destination == Destination::CallOutside);
    let (mut addresses, mut next) = (Addresses::default(), 0);
    let call = |call: &Transfer| {
        let index = call.index as usize;
        for earlier in std::mem::replace(&mut next, index)..index {
            addresses.step(
                &code.listing.code()[earlier],
                code.text(earlier),
                code.effects.at(earlier),
            );
        }
        let callee = match addresses.value(code.text(index).rsplit(' ').next().unwrap_or_default())
        {
            Some(Value::Address(offset)) => name_at(offset),
            Some(Value::Linked(offset)) => {
                let relocation = code.listing.note_at(offset, NoteKind::Relocation);
                relocation.and_then(|text| text.split('@').next()).map(str::to_owned)
            }
            _ => None,
        };
        (call.index, callee)
    };
    outside.map(call).collect()
}

/// A literal is an instruction's last word.
fn has_literal(instruction: &Instruction, literal: u32) -> bool {
    instruction.encoding.bytes().get(4..).is_some_and(|rest| rest.ends_with(&literal.to_le_bytes()))
}

fn slow_paths(code: &Code) -> Vec<(u32, SlowPath)> {
    let of_opcode = |operation: &Operation| {
        SLOW_OPCODES.iter().find(|(part, _)| operation.opcode.contains(part)).map(|it| it.1)
    };
    let by_operation = Vec::from_iter(code.effects.operations().iter().map(of_opcode));
    let instructions = code.listing.code();
    let find = |(effect, index): (Effect<'_>, u32)| {
        let later = &instructions[index as usize..];
        let is_exact_root = effect.operation.class == Class::Special
            && effect.operation.opcode == "v_sqrt_f32"
            && later.iter().take(MAX_ROOT_LENGTH).any(|it| has_literal(it, ROOT_SCALE));
        let by_literal = SLOW_LITERALS
            .iter()
            .find(|(literal, _)| has_literal(&later[0], *literal))
            .map(|it| it.1);
        let path = by_operation[effect.operation_index].or(by_literal);
        Some((index, path.or(is_exact_root.then_some(SlowPath::SquareRoot))?))
    };
    code.effects.iter().zip(0..).filter_map(find).collect()
}

/// The constant of `offset:16`.
pub(crate) fn displacement(text: &str) -> i64 {
    text.split(' ').find_map(|word| number(word.strip_prefix("offset:")?)).unwrap_or(0)
}

fn plain_load(index: u32, effect: Effect<'_>, text: &str) -> Option<PlainLoad> {
    /// A volatile or atomic load cannot be merged.
    const COHERENT: [&str; 3] = [" glc", " sc1", " scope:"];
    let operation = effect.operation;
    let is_plain = operation.class == Class::Load
        && matches!(operation.space, Some(Space::Global | Space::Generic))
        && !COHERENT.iter().any(|flag| text.contains(flag));
    Some(PlainLoad {
        index,
        displacement: displacement(text),
        bytes: operation.bytes().filter(|_| is_plain)?,
    })
}
