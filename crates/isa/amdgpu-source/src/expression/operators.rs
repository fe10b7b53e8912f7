//! Arithmetic, as the assembler does it.

use isascope_model::Gfx;

use crate::error::Step;
use crate::target::reserved_sgprs;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    LogicalOr,
    LogicalAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Or,
    OrNot,
    Xor,
    And,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
}

impl Operator {
    /// The operator that starts `text`, its length, and its precedence, which is GNU as's and not C's.
    pub fn at(text: &str) -> Option<(Self, usize, u8)> {
        Some(match text.as_bytes() {
            [b'|', b'|', ..] => (Self::LogicalOr, 2, 1),
            [b'&', b'&', ..] => (Self::LogicalAnd, 2, 2),
            [b'=', b'=', ..] => (Self::Equal, 2, 3),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (Self::NotEqual, 2, 3),
            [b'<', b'=', ..] => (Self::LessOrEqual, 2, 3),
            [b'>', b'=', ..] => (Self::GreaterOrEqual, 2, 3),
            [b'<', b'<', ..] => (Self::ShiftLeft, 2, 6),
            [b'>', b'>', ..] => (Self::ShiftRight, 2, 6),
            [b'<', ..] => (Self::Less, 1, 3),
            [b'>', ..] => (Self::Greater, 1, 3),
            [b'+', ..] => (Self::Add, 1, 4),
            [b'-', ..] => (Self::Subtract, 1, 4),
            [b'|', ..] => (Self::Or, 1, 5),
            [b'!', ..] => (Self::OrNot, 1, 5),
            [b'^', ..] => (Self::Xor, 1, 5),
            [b'&', ..] => (Self::And, 1, 5),
            [b'*', ..] => (Self::Multiply, 1, 6),
            [b'/', ..] => (Self::Divide, 1, 6),
            [b'%', ..] => (Self::Remainder, 1, 6),
            _ => return None,
        })
    }

    pub fn apply(self, left: i64, right: i64) -> Step<i64> {
        let comparison = |holds: bool| -i64::from(holds);
        Ok(match self {
            Self::LogicalOr => i64::from(left != 0 || right != 0),
            Self::LogicalAnd => i64::from(left != 0 && right != 0),
            Self::Equal => comparison(left == right),
            Self::NotEqual => comparison(left != right),
            Self::Less => comparison(left < right),
            Self::LessOrEqual => comparison(left <= right),
            Self::Greater => comparison(left > right),
            Self::GreaterOrEqual => comparison(left >= right),
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Or => left | right,
            Self::OrNot => left | !right,
            Self::Xor => left ^ right,
            Self::And => left & right,
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide | Self::Remainder if right == 0 => return Err("division by zero".into()),
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => (left as u64).wrapping_shr(right as u32) as i64,
        })
    }
}

/// AMDGPU's functions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Max,
    Or,
    AlignTo,
    TotalNumVgprs,
    ExtraSgprs,
    Occupancy,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "max" => Self::Max,
            "or" => Self::Or,
            "alignto" => Self::AlignTo,
            "totalnumvgprs" => Self::TotalNumVgprs,
            "extrasgprs" => Self::ExtraSgprs,
            "occupancy" => Self::Occupancy,
            _ => return None,
        })
    }

    pub fn apply(self, arguments: &[i64], target: Option<Gfx>) -> Step<i64> {
        let target = || target.ok_or("this function needs a processor, and the text names none");
        Ok(match (self, arguments) {
            (Self::Max, _) => arguments.iter().copied().max().unwrap_or(0),
            (Self::Or, _) => arguments.iter().fold(0, |all, argument| all | argument),
            (Self::AlignTo, &[value, alignment]) => align(value, alignment)?,
            (Self::TotalNumVgprs, &[agprs, vgprs])
                if agprs != 0 && target()?.has_unified_registers() =>
            {
                align(vgprs, 4)?.wrapping_add(agprs)
            }
            (Self::TotalNumVgprs, &[agprs, vgprs]) => agprs.max(vgprs),
            (Self::ExtraSgprs, &[vcc, flat_scratch, xnack]) => {
                reserved_sgprs(target()?, vcc != 0, flat_scratch != 0, xnack != 0).into()
            }
            (Self::Occupancy, &[most, granule, file_size, generation, mut waves, sgprs, vgprs]) => {
                if sgprs != 0 {
                    waves = waves.min(waves_by_sgprs(sgprs, generation).unwrap_or(most));
                }
                if vgprs != 0 {
                    let fitting = Operator::Divide.apply(file_size, align(vgprs, granule)?)?;
                    waves =
                        waves.min(if vgprs < granule { most } else { fitting.max(1).min(most) });
                }
                waves
            }
            _ => return Err(format!("this function does not take {} arguments", arguments.len())),
        })
    }
}

fn align(value: i64, alignment: i64) -> Step<i64> {
    let aligned = (value as u64).checked_next_multiple_of(alignment as u64);
    aligned
        .map(|aligned| aligned as i64)
        .ok_or_else(|| format!("cannot align {value} to {alignment}"))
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
