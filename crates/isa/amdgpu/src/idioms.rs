//! The idioms of LLVM's AMDGPU back end that findings are made of.

use isascope_model::operand::Operand;
use isascope_model::{
    Class, Code, Destination, Effect, Idioms, InstId, Instruction, Kernel, Modifier, Operation,
    PlainLoad, RegisterFile, SlowPath, Space, Transfer,
};

use crate::addresses::{Addresses, Value};
use crate::{spills, syntax};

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
    kernel: &Kernel,
    name_at: &dyn Fn(i64) -> Option<String>,
) -> Idioms {
    let (resources, slow_paths) = (kernel.recorded(), slow_paths(code));
    // No metadata describes a function, and it finds the stack pointer set.
    let is_function =
        kernel.is_entry != Some(true) && (0..code.len()).any(|at| spills::is_on_stack(code, at));
    let (spills, spills_are_inferred) = spills::find(code, resources, is_function);
    let is_double = |&index: &InstId| code.effects.at(index).operation.opcode.ends_with("_f64");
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
    let is_assert = |it: &mut (InstId, Option<String>)| it.1.as_deref() == Some("__assert_fail");
    idioms.traps.extend(idioms.calls.extract_if(.., is_assert).map(|it| it.0));
    idioms.traps.extend(code.effects.having(|it| it.opcode == "s_trap").map(|it| it.0));
    idioms.traps.sort_unstable();
    let scratch_buffer =
        (resources.scratch_bytes > Some(0) || is_function).then(|| scratch_buffer(code));
    for (index, effect) in code.effects.having(|it| it.space.is_some()) {
        let is_scratch_buffer =
            scratch_buffer.is_some_and(|first| spills::uses_buffer(code, index.as_usize(), first));
        if effect.operation.space != Some(Space::Local) && !is_scratch_buffer {
            idioms.plain_loads.extend(plain_load(code, index));
        } else if idioms.spills.binary_search_by_key(&index, |spill| spill.index).is_err() {
            idioms.local_accesses.push(index);
        }
    }
    idioms
}

/// Before flat scratch, four SGPRs describe scratch memory as a buffer. A kernel starts by adding
/// its wave's offset to the first, and a function finds them in the first four.
fn scratch_buffer(code: &Code) -> u32 {
    const MAX_PROLOGUE: usize = 64;
    let sgpr = |it: &Operand| it.register().filter(|it| it.file == RegisterFile::Sgpr);
    let first_of_four = |index: usize| {
        let [sum, base, offset] = &code.operands().unbound(index)[..] else { return None };
        let first = sgpr(offset).and(sgpr(sum)).filter(|it| sgpr(base) == Some(*it))?.first;
        (first % 4 == 0).then_some(first)
    };
    let is_sum = |&index: &usize| code.effects.at(index).operation.opcode == "s_add_u32";
    (0..code.len().min(MAX_PROLOGUE)).filter(is_sum).find_map(first_of_four).unwrap_or(0)
}

/// A callee's address is often worked out long before, so it is followed through the whole listing.
fn calls(code: &Code, name_at: &dyn Fn(i64) -> Option<String>) -> Vec<(InstId, Option<String>)> {
    let outside =
        code.flow.transfers.iter().filter(|it| it.destination == Destination::CallOutside);
    let (mut addresses, mut next) = (Addresses::default(), 0);
    let call = |call: &Transfer| {
        let index = call.index.as_usize();
        for earlier in std::mem::replace(&mut next, index)..index {
            addresses.step(&code.listing, &code.effects, earlier.into());
        }
        let callee = match code.operands().unbound(index).last().and_then(|it| addresses.value(it))
        {
            Some(Value::Address(offset)) => name_at(offset),
            Some(Value::Linked(offset)) => {
                code.listing.links_at(offset).first().map(|link| link.symbol.clone())
            }
            _ => None,
        };
        (call.index, callee)
    };
    outside.map(call).collect()
}

/// A literal is an instruction's last word.
fn has_literal(instruction: &Instruction, literal: u32) -> bool {
    let last = instruction.encoding.bytes().get(4..).and_then(<[u8]>::last_chunk);
    last == Some(&literal.to_le_bytes())
}

fn slow_paths(code: &Code) -> Vec<(InstId, SlowPath)> {
    let of_opcode = |operation: &Operation| {
        let (opcode, is_access) = (&operation.opcode, operation.space.is_some());
        let is_it = |part: &str| opcode.starts_with(part) || (is_access && opcode.contains(part));
        SLOW_OPCODES.iter().find(|it| is_it(it.0)).map(|it| it.1)
    };
    let by_operation = Vec::from_iter(code.effects.operations().map(of_opcode));
    let instructions = code.listing.code();
    let find = |(effect, index): (Effect<'_>, InstId)| {
        let later = &instructions[index.as_usize()..];
        let is_exact_root = effect.operation.class == Class::Special
            && effect.operation.opcode == "v_sqrt_f32"
            && later.iter().take(MAX_ROOT_LENGTH).any(|it| has_literal(it, ROOT_SCALE));
        let literal = SLOW_LITERALS.iter().find(|(literal, _)| has_literal(&later[0], *literal));
        let path = by_operation[effect.operation_index].or(literal.map(|it| it.1));
        Some((index, path.or(is_exact_root.then_some(SlowPath::SquareRoot))?))
    };
    code.effects.iter().zip(InstId::all()).filter_map(find).collect()
}

fn plain_load(code: &Code, index: InstId) -> Option<PlainLoad> {
    let operation = code.effects.at(index).operation;
    let is_plain = operation.class == Class::Load
        && matches!(operation.space, Some(Space::Global | Space::Generic));
    let bytes = operation.bytes().filter(|_| is_plain)?;
    let operands = code.operands().unbound(index);
    let displacement = syntax::displacement(&operands);
    (!syntax::has(&operands, Modifier::Ordered)).then_some(PlainLoad { index, displacement, bytes })
}
