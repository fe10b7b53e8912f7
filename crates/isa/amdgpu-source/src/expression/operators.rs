//! Arithmetic, as the assembler does it.

use isascope_model::Gfx;

use crate::error::Step;
use crate::target::reserved_sgprs;

/// A binary operator, as it is written.
pub type Operator = &'static str;

/// By precedence, from the lowest. That is GNU as's and not C's.
const OPERATORS: [&[Operator]; 6] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<>", "<", "<=", ">", ">="],
    &["+", "-"],
    &["|", "!", "^", "&"],
    &["*", "/", "%", "<<", ">>"],
];

/// AMDGPU's functions.
const FUNCTIONS: [&str; 6] = ["max", "or", "alignto", "totalnumvgprs", "extrasgprs", "occupancy"];

/// The operator that starts `text`, and its precedence, from 1.
pub fn operator_at(text: &str) -> Option<(Operator, u8)> {
    // Most expressions end at once, and need no search.
    if !text.starts_with(|first: char| first.is_ascii_punctuation() && first != ',') {
        return None;
    }
    let all =
        OPERATORS.iter().zip(1..).flat_map(|(row, level)| row.iter().map(move |&it| (it, level)));
    all.filter(|(it, _)| text.starts_with(it)).max_by_key(|(it, _)| it.len())
}

pub fn apply(operator: Operator, left: i64, right: i64) -> Step<i64> {
    let comparison = |holds: bool| -i64::from(holds);
    Ok(match operator {
        "||" => i64::from(left != 0 || right != 0),
        "&&" => i64::from(left != 0 && right != 0),
        "==" => comparison(left == right),
        "!=" | "<>" => comparison(left != right),
        "<" => comparison(left < right),
        "<=" => comparison(left <= right),
        ">" => comparison(left > right),
        ">=" => comparison(left >= right),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "|" => left | right,
        "!" => left | !right,
        "^" => left ^ right,
        "&" => left & right,
        "*" => left.wrapping_mul(right),
        "/" | "%" if right == 0 => return Err("division by zero".into()),
        "/" => left.wrapping_div(right),
        "%" => left.wrapping_rem(right),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => (left as u64).wrapping_shr(right as u32) as i64,
        _ => return Err(format!("`{operator}` is not an operator")),
    })
}

pub fn function_named(name: &str) -> Option<&'static str> {
    FUNCTIONS.into_iter().find(|known| *known == name)
}

pub fn call(function: &str, arguments: &[i64], target: Option<Gfx>) -> Step<i64> {
    let target = || target.ok_or("this function needs a processor, and the text names none");
    Ok(match (function, arguments) {
        ("max", _) => arguments.iter().copied().max().unwrap_or(0),
        ("or", _) => arguments.iter().fold(0, |all, argument| all | argument),
        ("alignto", &[value, alignment]) => align(value, alignment)?,
        ("totalnumvgprs", &[agprs, vgprs]) if agprs != 0 && target()?.has_unified_registers() => {
            align(vgprs, 4)?.wrapping_add(agprs)
        }
        ("totalnumvgprs", &[agprs, vgprs]) => agprs.max(vgprs),
        ("extrasgprs", &[vcc, flat_scratch, xnack]) => {
            reserved_sgprs(target()?, vcc != 0, flat_scratch != 0, xnack != 0).into()
        }
        ("occupancy", &[most, granule, file_size, generation, mut waves, sgprs, vgprs]) => {
            if sgprs != 0 {
                waves = waves.min(waves_by_sgprs(sgprs, generation).unwrap_or(most));
            }
            if vgprs != 0 {
                let fitting = apply("/", file_size, align(vgprs, granule)?)?;
                waves = waves.min(if vgprs < granule { most } else { fitting.max(1).min(most) });
            }
            waves
        }
        _ => return Err(format!("this function does not take {} arguments", arguments.len())),
    })
}

fn align(value: i64, alignment: i64) -> Step<i64> {
    let aligned = (value as u64).checked_next_multiple_of(alignment as u64);
    Ok(aligned.ok_or_else(|| format!("cannot align {value} to {alignment}"))? as i64)
}

/// `generation` is LLVM's number: 7 is gfx8, and from 9, gfx10, SGPRs set no limit.
fn waves_by_sgprs(sgprs: i64, generation: i64) -> Option<i64> {
    let steps: &[i64] = match generation {
        9.. => return None,
        7.. => &[80, 88, 100],
        _ => &[48, 56, 64, 72, 80],
    };
    Some(10 - steps.iter().filter(|&&step| sgprs > step).count() as i64)
}
