//! The idioms of `ptxas` that findings are made of.

use isascope_model::{
    Class, Code, Destination, Effect, Idioms, Kernel, NoteKind, PlainLoad, SlowPath, Space, Spill,
    SpillKind,
};

use crate::lexer::{parse_hex, split_mnemonic};
use crate::usage;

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

const DOUBLE_ROUTINES: [&str; 4] = ["f64", "dblrcp", "dsqrt", "slowpathd"];

fn is_routine(name: &str) -> bool {
    name.starts_with("__cuda_") || name.starts_with("__internal_")
}

/// The idioms of annotated code.
pub fn idioms(code: &Code, kernel: &Kernel) -> Idioms {
    let (listing, mut idioms) = (&code.listing, Idioms::default());
    // Toolkits before 12.6 mark nothing. A frame that is never indexed can only be for spills.
    let has_marks = kernel.recorded().spills.is_some()
        || listing.notes().iter().any(|it| it.kind == NoteKind::Spill);
    idioms.spills_are_inferred = !has_marks && has_only_fixed_frame(code);
    idioms.may_hide_spills = !has_marks;
    let inner = listing
        .labels()
        .iter()
        .filter(|it| it.is_function)
        .filter_map(|it| listing.index_of(it.offset));
    let starts = (kernel.is_entry == Some(false))
        .then_some(0)
        .into_iter()
        .chain(inner.map(|it| it as usize));
    let saves = match kernel.resources.spills {
        Some(true) => usage::saves(listing, &code.effects, &Vec::from_iter(starts)),
        _ => Vec::new(),
    };
    let (mut functions, mut is_in_routine) =
        (listing.labels().iter().filter(|label| label.is_function).peekable(), false);
    for ((instruction, effect), index) in listing.code().iter().zip(code.effects.iter()).zip(0..) {
        while let Some(label) = functions.next_if(|label| label.offset <= instruction.offset) {
            is_in_routine = is_routine(&label.name);
        }
        let (mnemonic, operands) = split_mnemonic(listing.text(instruction));
        let is_marked = || listing.note_at(instruction.offset, NoteKind::Spill).is_some();
        if effect.operation.space == Some(Space::Local)
            && (idioms.spills_are_inferred
                || is_marked()
                || saves.binary_search(&(index as usize)).is_ok())
        {
            idioms.spills.push(Spill {
                index,
                kind: SpillKind::Memory,
                is_reload: effect.operation.class == Class::Load,
                bytes: effect.operation.bytes().unwrap_or(4),
                slot: frame_slot(operands),
            });
        } else if effect.operation.space == Some(Space::Shared) && is_marked() {
            idioms.spills.push(Spill {
                index,
                kind: SpillKind::Shared,
                is_reload: effect.operation.class == Class::Load,
                bytes: effect.operation.bytes().unwrap_or(4),
                slot: address(operands).map(|(_, offset)| SHARED_SLOTS + offset),
            });
        } else if effect.operation.opcode == "USETMAXREG" {
            idioms
                .register_budgets
                .extend(operands.rsplit(' ').next().and_then(parse_hex).map(|it| (index, it)));
        } else if mnemonic.ends_with(".SPILL") || mnemonic.ends_with(".FILL") {
            let is_reload = mnemonic.ends_with(".FILL");
            idioms.spills.push(Spill {
                index,
                kind: SpillKind::Register,
                is_reload,
                bytes: 4,
                slot: None,
            });
        } else if effect.operation.space == Some(Space::Local) && !is_in_routine {
            idioms.local_accesses.push(index);
        }
        if is_in_routine {
            continue;
        }
        idioms.plain_loads.extend(plain_load(index, effect, mnemonic, operands));
        idioms
            .slow_paths
            .extend(inline_slow_path(effect, mnemonic, operands).map(|path| (index, path)));
        let destination = code.flow.transfer_at(index as usize).map(|it| &it.destination);
        let callee = match destination.filter(|_| effect.operation.class == Class::Control) {
            Some(Destination::Call(entry)) => {
                let label = listing.label_at(code.offset(*entry as usize));
                label.filter(|label| label.is_function).map(|label| label.name.as_str())
            }
            Some(Destination::CallOutside) => {
                listing.note_at(instruction.offset, NoteKind::Relocation)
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
            None => idioms.calls.push((index, callee.map(str::to_owned))),
        }
    }
    idioms
}

fn has_only_fixed_frame(code: &Code) -> bool {
    let local =
        code.effects.iter().enumerate().filter(|(_, it)| it.operation.space == Some(Space::Local));
    let mut local = local.map(|(index, effect)| (code.text(index), effect.operation.class));
    local.clone().any(|(_, class)| class == Class::Load)
        && local.all(|(text, _)| frame_slot(text).is_some())
}

/// The registers and the constant in the last brackets, as in `desc[UR4][R2.64+-0x10]`.
fn address(operands: &str) -> Option<(&str, i64)> {
    let inside = operands.rsplit_once('[')?.1.split_once(']')?.0;
    let Some((registers, last)) = inside.rsplit_once('+') else { return Some((inside, 0)) };
    let (sign, digits) = last.strip_prefix('-').map_or((1, last), |digits| (-1, digits));
    Some(parse_hex(digits).map_or((inside, 0), |number| (registers, sign * i64::from(number))))
}

fn frame_slot(operands: &str) -> Option<i64> {
    address(operands).filter(|(registers, _)| *registers == "R1").map(|(_, slot)| slot)
}

fn plain_load(index: u32, effect: Effect<'_>, mnemonic: &str, operands: &str) -> Option<PlainLoad> {
    let is_plain =
        matches!(effect.operation.opcode.as_str(), "LDG" | "LD") && !mnemonic.contains("STRONG");
    let bytes = effect.operation.bytes().filter(|_| is_plain)?;
    Some(PlainLoad { index, displacement: address(operands)?.1, bytes })
}

fn inline_slow_path(effect: Effect<'_>, mnemonic: &str, operands: &str) -> Option<SlowPath> {
    match effect.operation.opcode.as_str() {
        // A division of 32 bits starts from its divisor, rounded up to a float.
        "I2F" | "UI2F" if mnemonic.ends_with(".RP") => Some(SlowPath::IntegerDivision),
        // Past this argument, sinf and cosf take the long way.
        "FSETP" | "UFSETP" if operands.contains(" 105615,") => Some(SlowPath::Trigonometry),
        "ATOM" | "ATOMG" | "ATOMS" if mnemonic.contains(".CAS") => Some(SlowPath::AtomicLoop),
        _ => None,
    }
}
