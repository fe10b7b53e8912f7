//! What PTX shows of the findings. Spills come about only when it is compiled.

use isascope_model::operand::{OperandKind, Value, Word};
use isascope_model::{Class, Code, Idioms, InstId, Modifier, PlainLoad, SlowPath, Space};

/// Past this argument, `sinf` and `cosf` take the long way.
const MAX_QUICK_ANGLE: f64 = 105_615.0;

/// The idioms of a function.
pub fn idioms(code: &Code) -> Idioms {
    let (mut idioms, mut words) = (Idioms::default(), Vec::new());
    for (effect, index) in code.effects.iter().zip(InstId::all()) {
        let operation = effect.operation;
        if let Some(path) = slow_path(code, index, &mut words) {
            idioms.slow_paths.push((index, path));
            idioms.double_paths.extend(operation.gives_float(64).then_some(index));
        }
        idioms.plain_loads.extend(plain_load(code, index));
        idioms.local_accesses.extend((operation.space == Some(Space::Local)).then_some(index));
        if operation.opcode == "call" {
            match callee(code, index) {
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

/// It follows the list of results, if there is one. A call through a register names none.
fn callee(code: &Code, index: InstId) -> Option<&str> {
    let callee =
        code.operands().unbound(index).into_iter().find(|it| it.kind() != OperandKind::List)?;
    (callee.kind() == OperandKind::Symbol).then(|| &code.text(index)[callee.span()])
}

fn slow_path(code: &Code, index: InstId, words: &mut Vec<Word>) -> Option<SlowPath> {
    use Modifier::{CompareAndSwap, RoundDown, RoundNearest, RoundToZero, RoundUp};
    let operation = code.effects.at(index).operation;
    let has = |modifier| operation.modifiers.has(modifier);
    let is_exact = || [RoundNearest, RoundToZero, RoundDown, RoundUp].into_iter().any(has);
    let last = || code.operands().unbound(index).pop();
    match operation.opcode.as_str() {
        // By a constant, ptxas multiplies.
        "div" | "rem" if operation.class == Class::Integer => {
            (last()?.kind() != OperandKind::Immediate).then_some(SlowPath::IntegerDivision)
        }
        "div" | "rcp" if is_exact() => Some(SlowPath::FloatDivision),
        "sqrt" if is_exact() => Some(SlowPath::SquareRoot),
        "setp" if operation.gives_float(32) => {
            // Comparisons are frequent, and their words rule nearly all of them out.
            code.operands().read_words(index, words);
            let limit = Value::Float(MAX_QUICK_ANGLE);
            let is_check = words.iter().any(|it| it.value == limit) && last()?.value() == limit;
            is_check.then_some(SlowPath::Trigonometry)
        }
        "atom" if has(CompareAndSwap) => Some(SlowPath::AtomicLoop),
        _ => None,
    }
}

fn plain_load(code: &Code, index: InstId) -> Option<PlainLoad> {
    let operation = code.effects.at(index).operation;
    let is_plain = operation.opcode == "ld"
        && matches!(operation.space, Some(Space::Global | Space::Generic))
        && !operation.modifiers.has(Modifier::Ordered)
        && !operation.modifiers.has(Modifier::Vector);
    let bytes = operation.bytes().filter(|_| is_plain)?;
    let operands = code.operands().unbound(index);
    let memory = operands.iter().find(|it| it.kind() == OperandKind::Memory)?;
    let displacement = memory.address().next()?.register().and(memory.displacement())?;
    Some(PlainLoad { index, displacement, bytes })
}
