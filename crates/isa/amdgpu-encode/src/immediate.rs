//! The numbers that `vmcnt(0)`, `hwreg(…)`, `swizzle(…)` and the like stand for.

use isascope_amdgpu_decode::{Field, Words};
use isascope_amdgpu_source::{Number, Operand, Value};

use crate::lookup::Lookup;

const DELAYS: [&str; 12] = [
    "NO_DEP",
    "VALU_DEP_1",
    "VALU_DEP_2",
    "VALU_DEP_3",
    "VALU_DEP_4",
    "TRANS32_DEP_1",
    "TRANS32_DEP_2",
    "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1",
    "SALU_CYCLE_1",
    "SALU_CYCLE_2",
    "SALU_CYCLE_3",
];
const SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];

/// Its value, if that is known already.
pub(crate) fn known(operand: &Operand) -> Option<i64> {
    match operand.number()? {
        Number::Known(value) => Some(value),
        Number::Pending(_) => None,
    }
}

pub(crate) fn word<'a>(operand: &Operand<'a>) -> Option<&'a str> {
    match operand.value {
        Value::Word { name, .. } | Value::Special(name) => Some(name),
        _ => None,
    }
}

fn below(operand: &Operand, limit: u32) -> Option<u32> {
    u32::try_from(known(operand)?).ok().filter(|&value| value < limit)
}

fn position(operand: &Operand, names: &[&str]) -> Option<u32> {
    names.iter().position(|&name| word(operand) == Some(name)).map(|index| index as u32)
}

/// Spreads a number over the bits of a mask. `None` if it has more.
fn deposit(mut value: u32, mask: u32) -> Option<u32> {
    let mut spread = 0;
    for bit in (0..32).filter(|bit| mask >> bit & 1 != 0) {
        spread |= (value & 1) << bit;
        value >>= 1;
    }
    (value == 0).then_some(spread)
}

/// The 16 bits of a wait or a delay. What is not named is not waited for.
pub(crate) fn counters(mnemonic: &str, operands: &[&Operand], version: [u32; 3]) -> Option<u32> {
    let masks: &[(&str, u32)] = match (mnemonic, version[0]) {
        ("s_waitcnt", ..=8) => &[("vmcnt", 0xf), ("expcnt", 0x70), ("lgkmcnt", 0xf00)],
        ("s_waitcnt", 9) => &[("vmcnt", 0xc00f), ("expcnt", 0x70), ("lgkmcnt", 0xf00)],
        ("s_waitcnt", 10) => &[("vmcnt", 0xc00f), ("expcnt", 0x70), ("lgkmcnt", 0x3f00)],
        ("s_waitcnt", _) => &[("vmcnt", 0xfc00), ("expcnt", 0x7), ("lgkmcnt", 0x3f0)],
        ("s_delay_alu", _) => &[("instid0", 0xf), ("instskip", 0x70), ("instid1", 0x780)],
        ("s_waitcnt_depctr" | "s_wait_alu", _) => &[
            ("depctr_hold_cnt", 0x80),
            ("depctr_sa_sdst", 0x1),
            ("depctr_va_vdst", 0xf000),
            ("depctr_va_sdst", 0xe00),
            ("depctr_va_ssrc", 0x100),
            ("depctr_va_vcc", 0x2),
            ("depctr_vm_vsrc", 0x1c),
        ][usize::from(version < [10, 3, 0])..],
        _ => return None,
    };
    let is_delay = mnemonic == "s_delay_alu";
    let start = if is_delay { 0 } else { masks.iter().map(|(_, mask)| mask).sum() };
    operands.iter().try_fold(start, |bits, operand| {
        let Value::Call(name, arguments) = &operand.value else { return None };
        let [argument] = &arguments[..] else { return None };
        let stem = name.strip_suffix("_sat").unwrap_or(name);
        let &(_, mask) = masks.iter().find(|(known, _)| *known == stem)?;
        let value = match stem {
            "instskip" => position(argument, &SKIPS),
            _ if is_delay => position(argument, &DELAYS),
            _ => below(argument, u32::MAX),
        };
        let spread = value.and_then(|value| deposit(value, mask));
        Some(bits & !mask | spread.or((stem != *name).then_some(mask))?)
    })
}

/// The number for a call that stands for all of a field.
pub(crate) fn call(
    name: &str,
    arguments: &[Operand],
    field: &'static Field,
    lookup: &mut Lookup,
) -> Option<u32> {
    match (name, arguments) {
        ("hwreg", [register, range @ ..]) => {
            let mut named = |name: &str| by_text(&format!("hwreg({name})"), field, lookup);
            let by_name = word(register).and_then(|name| {
                let newer = [name.replace("HW_REG_", "HW_REG_WAVE_"), format!("{name}1")];
                named(name).or_else(|| newer.iter().find_map(|name| named(name)))
            });
            let id = by_name.map(|bits| bits & 63).or_else(|| below(register, 64))?;
            let (offset, size) = match range {
                [] => (0, 32),
                [offset, size] => (below(offset, 32)?, below(size, 33)?),
                _ => return None,
            };
            Some(id | offset << 6 | size.checked_sub(1)? << 11)
        }
        ("sendmsg", [_, ..]) if arguments.len() <= 3 => message(arguments, field, lookup),
        ("gpr_idx", _) => arguments.iter().try_fold(0, |bits, mode| {
            Some(bits | 1 << position(mode, &["SRC0", "SRC1", "SRC2", "DST"])?)
        }),
        _ => None,
    }
}

fn message(arguments: &[Operand], field: &'static Field, lookup: &mut Lookup) -> Option<u32> {
    let parts = arguments.iter().zip([(256, 0), (8, 4), (4, 8)]);
    let numbers = parts.map(|(part, (limit, shift))| Some(below(part, limit)? << shift));
    numbers.sum::<Option<u32>>().or_else(|| {
        let spell = |part| known(part).map(|n| n.to_string()).or(word(part).map(str::to_owned));
        let parts = arguments.iter().map(spell).collect::<Option<Vec<_>>>()?.join(", ");
        let mut named = |stream| by_text(&format!("sendmsg({parts}{stream})"), field, lookup);
        named("").or_else(|| named(", 0"))
    })
}

/// The low 16 bits of a word in which a field has this text.
fn by_text(text: &str, field: &'static Field, lookup: &mut Lookup) -> Option<u32> {
    let space = if field.modifier.is_empty() { "" } else { " " };
    let mut words = Words::default();
    field.bits.scatter(*lookup.values(field, &format!("{space}{text}")).first()?, &mut words);
    Some(words[0] & 0xffff)
}

/// The offset of `ds_swizzle_b32`.
pub(crate) fn swizzle(arguments: &[Operand]) -> Option<u32> {
    let (mode, rest) = arguments.split_first()?;
    let group = |size| below(size, 33).filter(|size| size.is_power_of_two());
    match (word(mode)?, rest) {
        ("QUAD_PERM", [_, _, _, _]) => {
            let lanes =
                rest.iter().rev().try_fold(0, |bits, lane| Some(bits << 2 | below(lane, 4)?));
            Some(0x8000 | lanes?)
        }
        ("BITMASK_PERM", [Operand { value: Value::Text(letters), .. }]) if letters.len() == 5 => {
            letters.bytes().try_fold(0, |bits, letter| {
                let index = b"01pi".iter().position(|&each| each == letter)?;
                Some(bits << 1 | [0, 1 << 5, 1, 1 << 10 | 1][index])
            })
        }
        ("BROADCAST", [size, lane]) => Some((32 - group(size)?) | below(lane, group(size)?)? << 5),
        ("SWAP", [size]) => Some(31 | group(size).filter(|&size| size < 32)? << 10),
        ("REVERSE", [size]) => Some(31 | (group(size)? - 1) << 10),
        ("FFT", [pattern]) => Some(0xe000 | below(pattern, 32)?),
        ("ROTATE", [way, size]) => Some(0xc000 | below(way, 2)? << 10 | below(size, 32)? << 5),
        _ => None,
    }
}
