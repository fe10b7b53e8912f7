//! The idioms of `ptxas` that findings are made of.

use isascope_model::operand::{Operand, Value};
use isascope_model::{
    Class, Code, Destination, Idioms, InstId, Kernel, Modifier, NoteKind, Operation, PlainLoad,
    SlowPath, Space, Spill, SpillKind,
};

use crate::saves;
use crate::syntax::{frame_slot, memory};

/// Keeps the slots in shared memory apart from those of the frame.
const SHARED_SLOTS: i64 = 1 << 19;

/// The routines that `ptxas` links in, by a part of their name.
const ROUTINES: [(&str, SlowPath); 8] = [
    ("_div_u", SlowPath::IntegerDivision),
    ("_div_s", SlowPath::IntegerDivision),
    ("_rem_", SlowPath::IntegerDivision),
    ("_div_", SlowPath::FloatDivision),
    ("rcp_", SlowPath::FloatDivision),
    ("sqrt_", SlowPath::SquareRoot),
    ("trig_reduction", SlowPath::Trigonometry),
    ("_atom", SlowPath::AtomicLoop),
];

/// Past this argument, `sinf` and `cosf` take the long way.
const MAX_QUICK_ANGLE: f64 = 105_615.0;

const DOUBLE_ROUTINES: [&str; 4] = ["f64", "dblrcp", "dsqrt", "slowpathd"];

fn is_routine(name: &str) -> bool {
    name.starts_with("__cuda_") || name.starts_with("__internal_")
}

/// Most instructions are plain arithmetic, and need no closer look.
fn can_be_idiom(operation: &Operation) -> bool {
    let has = |modifier| operation.modifiers.has(modifier);
    operation.space.is_some_and(|it| it != Space::Constant)
        || operation.class == Class::Control
        || [Modifier::Fill, Modifier::Spill, Modifier::RoundUp].into_iter().any(has)
        || matches!(operation.opcode.as_str(), "USETMAXREG" | "FSETP" | "UFSETP")
}

/// The idioms of annotated code. `name_at` names the function whose address is at an offset in bank 4.
pub(crate) fn build(
    code: &Code,
    kernel: &Kernel,
    name_at: &dyn Fn(u32) -> Option<String>,
) -> Idioms {
    let (listing, mut idioms) = (&code.listing, Idioms::default());
    // Toolkits before 12.6 mark nothing. A frame that is never indexed can only be for spills.
    let has_marks = kernel.recorded().spills.is_some()
        || listing.notes().iter().any(|it| it.kind == NoteKind::Spill);
    idioms.spills_are_inferred = !has_marks && has_only_fixed_frame(code);
    idioms.may_hide_spills = !has_marks;
    let functions = listing.labels().iter().filter(|label| label.is_function);
    let inner = functions.clone().filter_map(|it| listing.index_of(it.offset));
    let starts = (kernel.is_entry == Some(false)).then_some(InstId(0)).into_iter().chain(inner);
    let saves = match kernel.resources.spills {
        Some(true) => saves::instructions(listing, &code.effects, &Vec::from_iter(starts)),
        _ => Vec::new(),
    };
    let (mut functions, mut is_in_routine) = (functions.peekable(), false);
    for (index, effect) in code.effects.having(can_be_idiom) {
        let instruction = &listing.code()[index];
        while let Some(label) = functions.next_if(|label| label.offset <= instruction.offset) {
            is_in_routine = is_routine(&label.name);
        }
        let (operation, operands) = (effect.operation, || code.operands().unbound(index));
        let is_marked = || listing.note_at(instruction.offset, NoteKind::Spill).is_some();
        let spill = |kind, slot| {
            let (is_reload, bytes) =
                (operation.class == Class::Load, operation.bytes().unwrap_or(4));
            Spill { index, kind, is_reload, bytes, slot }
        };
        let is_fill = operation.modifiers.has(Modifier::Fill);
        if operation.space == Some(Space::Local)
            && (idioms.spills_are_inferred
                || is_marked()
                || saves.binary_search(&index.as_usize()).is_ok())
        {
            idioms.spills.push(spill(SpillKind::Memory, frame_slot(&operands())));
        } else if operation.space == Some(Space::Shared) && is_marked() {
            let offset = memory(&operands()).and_then(Operand::displacement);
            let slot = offset.map(|it| SHARED_SLOTS.wrapping_add(it));
            idioms.spills.push(spill(SpillKind::Shared, slot));
        } else if operation.opcode == "USETMAXREG" {
            let budget = operands().last().and_then(|it| it.integer()?.try_into().ok());
            idioms.register_budgets.extend(budget.map(|it| (index, it)));
        } else if is_fill || operation.modifiers.has(Modifier::Spill) {
            let (kind, is_reload) = (SpillKind::Register, is_fill);
            idioms.spills.push(Spill { index, kind, is_reload, bytes: 4, slot: None });
        } else if operation.space == Some(Space::Local) && !is_in_routine {
            idioms.local_accesses.push(index);
        }
        if is_in_routine {
            continue;
        }
        idioms.plain_loads.extend(plain_load(code, index));
        idioms.slow_paths.extend(inline_slow_path(code, index).map(|path| (index, path)));
        let transfer = (operation.class == Class::Control).then(|| code.flow.transfer_at(index));
        idioms.traps.extend((transfer.is_some() && operation.opcode == "BPT").then_some(index));
        let loaded;
        let callee = match transfer.flatten().map(|it| &it.destination) {
            Some(Destination::Call(entry)) => {
                let label = listing.label_at(code.offset(*entry));
                label.filter(|label| label.is_function).map(|label| label.name.as_str())
            }
            Some(Destination::CallOutside) => {
                loaded = callee_slot(code, index).and_then(name_at);
                let linked = listing.links_at(instruction.offset).first();
                linked.map(|link| link.symbol.as_str()).or(loaded.as_deref())
            }
            _ => continue,
        };
        match callee.filter(|name| is_routine(name)) {
            Some(name) => {
                let known = ROUTINES.iter().find(|(part, _)| name.contains(part));
                idioms.slow_paths.extend(known.map(|(_, path)| (index, *path)));
                let is_double = DOUBLE_ROUTINES.iter().any(|part| name.contains(part));
                idioms.double_paths.extend((known.is_some() && is_double).then_some(index));
            }
            None if callee == Some("__assertfail") => idioms.traps.push(index),
            None => idioms.calls.push((index, callee.map(str::to_owned))),
        }
    }
    idioms
}

/// Where in bank 4 a call finds its callee, as in `MOV R0, 0x8; LDC.64 R2, c[0x4][R0]; CALL R2`.
fn callee_slot(code: &Code, call: InstId) -> Option<u32> {
    const MAX_DISTANCE: usize = 64;
    let setter = |user: usize, operand: &Operand| {
        let register = operand.registers().next()?.register()?.registers().next()?;
        let sets = |&at: &usize| code.effects.at(at).writes().any(|it| it.contains(register));
        (0..user).rev().take(MAX_DISTANCE).find(sets)
    };
    let load = setter(call.as_usize(), code.operands().unbound(call).first()?)?;
    let slot = code.operands().unbound(load).pop().filter(|it| it.bank() == Some(4))?;
    let moved = || {
        let at =
            setter(load, &slot).filter(|&it| code.effects.at(it).operation.class == Class::Move)?;
        let last = code.operands().unbound(at).pop()?;
        last.integer().or((last.value() == Value::Zero).then_some(0))
    };
    slot.fixed_offset().or_else(moved)?.try_into().ok()
}

fn has_only_fixed_frame(code: &Code) -> bool {
    let mut local = code.effects.having(|it| it.space == Some(Space::Local));
    local.clone().any(|(_, effect)| effect.operation.class == Class::Load)
        && local.all(|(index, _)| frame_slot(&code.operands().unbound(index)).is_some())
}

fn plain_load(code: &Code, index: InstId) -> Option<PlainLoad> {
    let operation = code.effects.at(index).operation;
    let is_plain = matches!(operation.opcode.as_str(), "LDG" | "LD")
        && !operation.modifiers.has(Modifier::Ordered);
    let bytes = operation.bytes().filter(|_| is_plain)?;
    let displacement = memory(&code.operands().unbound(index))?.displacement()?;
    Some(PlainLoad { index, displacement, bytes })
}

fn inline_slow_path(code: &Code, index: InstId) -> Option<SlowPath> {
    let operation = code.effects.at(index).operation;
    let has = |modifier| operation.modifiers.has(modifier);
    let is_limit = |operand: &Operand| operand.value() == Value::Float(MAX_QUICK_ANGLE);
    // Few have the limit's digits, which spares reading the operands of the rest.
    let has_limit =
        || code.text(index).contains("5615") && code.operands().unbound(index).iter().any(is_limit);
    match operation.opcode.as_str() {
        // A division of 32 bits starts from its divisor, rounded up to a float.
        "I2F" | "UI2F" if has(Modifier::RoundUp) => Some(SlowPath::IntegerDivision),
        "FSETP" | "UFSETP" if has_limit() => Some(SlowPath::Trigonometry),
        "ATOM" | "ATOMG" | "ATOMS" if has(Modifier::CompareAndSwap) => Some(SlowPath::AtomicLoop),
        _ => None,
    }
}
