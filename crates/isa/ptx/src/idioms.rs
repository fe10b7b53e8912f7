//! What PTX shows of the findings. Spills come about only when it is compiled.

use isascope_model::{Class, Code, Idioms, Operation, PlainLoad, SlowPath, Space};

/// The idioms of a function.
pub fn idioms(code: &Code) -> Idioms {
    let mut idioms = Idioms::default();
    for (effect, index) in code.effects.iter().zip(0..) {
        let text = code.text(index as usize);
        let text =
            text.strip_prefix('@').and_then(|rest| rest.split_once(' ')).map_or(text, |it| it.1);
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        let operation = effect.operation;
        if let Some(path) = slow_path(operation, mnemonic, operands) {
            idioms.slow_paths.push((index, path));
            idioms.double_paths.extend(mnemonic.ends_with(".f64").then_some(index));
        }
        idioms.plain_loads.extend(plain_load(index, operation, mnemonic, operands));
        idioms.local_accesses.extend((operation.space == Some(Space::Local)).then_some(index));
        if operation.opcode == "call" {
            let after_results = operands.strip_prefix('(').and_then(|rest| rest.split_once("), "));
            let callee = after_results.map_or(operands, |it| it.1).split(',').next();
            match callee.filter(|name| !name.starts_with('%')) {
                Some(name) if name.contains("trig_reduction") => {
                    idioms.slow_paths.push((index, SlowPath::Trigonometry));
                    idioms.double_paths.extend(name.ends_with("slowpathd").then_some(index));
                }
                callee => idioms.calls.push((index, callee.map(str::to_owned))),
            }
        }
    }
    idioms
}

fn slow_path(operation: &Operation, mnemonic: &str, operands: &str) -> Option<SlowPath> {
    let is_exact = || mnemonic.split('.').any(|part| matches!(part, "rn" | "rz" | "rm" | "rp"));
    // By a constant, ptxas multiplies.
    let is_variable = || {
        operands
            .rsplit(' ')
            .next()
            .is_some_and(|last| !last.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
    };
    match operation.opcode.as_str() {
        "div" | "rem" if operation.class == Class::Integer => {
            is_variable().then_some(SlowPath::IntegerDivision)
        }
        "div" | "rcp" if is_exact() => Some(SlowPath::FloatDivision),
        "sqrt" if is_exact() => Some(SlowPath::SquareRoot),
        // Past 105615, sinf and cosf take the long way.
        "setp" if operands.ends_with(" 0f47CE4780") => Some(SlowPath::Trigonometry),
        "atom" if mnemonic.contains(".cas") => Some(SlowPath::AtomicLoop),
        _ => None,
    }
}

fn plain_load(
    index: u32,
    operation: &Operation,
    mnemonic: &str,
    operands: &str,
) -> Option<PlainLoad> {
    let has = |wanted: &[&str]| mnemonic.split('.').any(|part| wanted.contains(&part));
    let is_plain = operation.opcode == "ld"
        && matches!(operation.space, Some(Space::Global | Space::Generic))
        && !has(&["volatile", "relaxed", "acquire", "v2", "v4", "v8"]);
    let bytes = operation.bytes().filter(|_| is_plain)?;
    let address = operands.rsplit_once('[')?.1.split_once(']')?.0;
    let displacement =
        address.split_once('+').map_or(Some(0), |(_, number)| number.parse().ok())?;
    address.starts_with('%').then_some(PlainLoad { index, displacement, bytes })
}
