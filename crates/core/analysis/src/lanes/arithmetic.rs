//! The operations of the form on plain numbers, lane by lane.

use isascope_model::semantics::{Comparison, Op, Rounding};

/// Fills `out` with the results for the lanes of the three sources.
pub(crate) fn apply(op: Op, sources: [&[u32]; 3], out: &mut [u32]) {
    // Each arm gets a loop of its own, which the compiler can vectorize.
    macro_rules! each {
        ($a:pat, $b:pat, $c:pat => $result:expr) => {
            for (((word, &$a), &$b), &$c) in
                out.iter_mut().zip(sources[0]).zip(sources[1]).zip(sources[2])
            {
                *word = $result;
            }
        };
    }
    let wide = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
    let (signed, float) = (|word: u32| i64::from(word as i32), f32::from_bits);
    match op {
        Op::Add => each!(a, b, _ => a.wrapping_add(b)),
        Op::Subtract => each!(a, b, _ => a.wrapping_sub(b)),
        Op::Multiply => each!(a, b, _ => a.wrapping_mul(b)),
        Op::MultiplyHigh { is_signed: true } => {
            each!(a, b, _ => ((signed(a) * signed(b)) >> 32) as u32)
        }
        Op::MultiplyHigh { .. } => each!(a, b, _ => ((wide(a, 0) * wide(b, 0)) >> 32) as u32),
        Op::Carries => each!(a, b, c => ((wide(a, 0) + wide(b, 0) + wide(c, 0)) >> 32) as u32),
        Op::ShiftLeft => each!(a, b, _ => a.unbounded_shl(b)),
        Op::ShiftRight { is_signed: true } => each!(a, b, _ => (a as i32).unbounded_shr(b) as u32),
        Op::ShiftRight { .. } => each!(a, b, _ => a.unbounded_shr(b)),
        Op::FunnelLeft => each!(a, b, c => (wide(a, b).unbounded_shl(c) >> 32) as u32),
        Op::FunnelRight { is_signed: true } => {
            each!(a, b, c => (wide(a, b) as i64).unbounded_shr(c) as u32)
        }
        Op::FunnelRight { .. } => each!(a, b, c => wide(a, b).unbounded_shr(c) as u32),
        Op::Logic(table) => each!(a, b, c => Op::look_up(table, a, b, c)),
        Op::PermuteByNibbles => each!(a, b, c => by_nibbles(wide(a, b).to_le_bytes(), c)),
        Op::PermuteByBytes => each!(a, b, c => by_bytes(wide(a, b).to_le_bytes(), c)),
        Op::Extract { is_signed } => each!(a, b, c => extract(a, b, c, is_signed)),
        Op::Half { is_high: true } => each!(a, _, _ => a >> 16),
        Op::Half { .. } => each!(a, _, _ => a & 0xffff),
        Op::SetHalf { is_high: true } => each!(a, b, _ => a & 0xffff | b << 16),
        Op::SetHalf { .. } => each!(a, b, _ => a & !0xffff | b & 0xffff),
        Op::Min { is_signed: true } => each!(a, b, _ => (a as i32).min(b as i32) as u32),
        Op::Min { .. } => each!(a, b, _ => a.min(b)),
        Op::Max { is_signed: true } => each!(a, b, _ => (a as i32).max(b as i32) as u32),
        Op::Max { .. } => each!(a, b, _ => a.max(b)),
        Op::PopCount => each!(a, _, _ => a.count_ones()),
        Op::LeadingZeros => each!(a, _, _ => if a == 0 { u32::MAX } else { a.leading_zeros() }),
        Op::Reverse => each!(a, _, _ => a.reverse_bits()),
        Op::ToFloat { is_signed: true, rounding } => {
            each!(a, _, _ => to_float(signed(a).into(), rounding))
        }
        Op::ToFloat { rounding, .. } => each!(a, _, _ => to_float(a.into(), rounding)),
        Op::WideToFloat => each!(a, b, _ => to_float(wide(a, b).into(), Rounding::Up)),
        Op::ToInteger { is_signed: true } => each!(a, _, _ => float(a) as i32 as u32),
        Op::ToInteger { .. } => each!(a, _, _ => float(a) as u32),
        Op::ToWideInteger { is_high } => {
            each!(a, _, _ => (float(a) as u64 >> (32 * u32::from(is_high))) as u32)
        }
        Op::Truncate => each!(a, _, _ => float(a).trunc().to_bits()),
        Op::Reciprocal => each!(a, _, _ => float(a).recip().to_bits()),
        Op::MultiplyAdd => each!(a, b, c => float(a).mul_add(float(b), float(c)).to_bits()),
        // The others are no functions of one lane's numbers.
        _ => each!(a, _, _ => a),
    }
}

/// The lanes in which `a` compares so with `b`.
pub(super) fn compare(comparison: Comparison, is_signed: bool, [a, b]: [&[u32]; 2]) -> u64 {
    fn lanes(a: &[u32], b: &[u32], holds: impl Fn(u32, u32) -> bool) -> u64 {
        a.iter().zip(b).rev().fold(0, |mask, (&a, &b)| mask << 1 | u64::from(holds(a, b)))
    }
    let sign = u32::from(is_signed) << 31;
    let is_less = |a: u32, b: u32| a ^ sign < b ^ sign;
    match comparison {
        Comparison::Equal => lanes(a, b, |a, b| a == b),
        Comparison::NotEqual => !lanes(a, b, |a, b| a == b),
        Comparison::Less => lanes(a, b, is_less),
        Comparison::GreaterOrEqual => !lanes(a, b, is_less),
        Comparison::Greater => lanes(b, a, is_less),
        Comparison::LessOrEqual => !lanes(b, a, is_less),
    }
}

pub(super) fn extract(word: u32, first: u32, bits: u32, is_signed: bool) -> u32 {
    let spare = 32 - bits.min(32);
    match is_signed {
        _ if bits == 0 => 0,
        true => ((word as i32).unbounded_shr(first) << spare >> spare) as u32,
        false => word.unbounded_shr(first) << spare >> spare,
    }
}

fn sign_of(byte: u8) -> u8 {
    (byte as i8 >> 7) as u8
}

fn by_nibbles(bytes: [u8; 8], choice: u32) -> u32 {
    u32::from_le_bytes([0, 4, 8, 12].map(|shift| {
        let byte = bytes[(choice >> shift & 7) as usize];
        if choice >> shift & 8 == 0 { byte } else { sign_of(byte) }
    }))
}

fn by_bytes(bytes: [u8; 8], choice: u32) -> u32 {
    u32::from_le_bytes(choice.to_le_bytes().map(|own| match usize::from(own) {
        at @ ..8 => bytes[at],
        at @ 8..12 => sign_of(bytes[2 * (at - 8) + 1]),
        12 => 0,
        _ => u8::MAX,
    }))
}

fn to_float(integer: i128, rounding: Rounding) -> u32 {
    let nearest = integer as f32;
    let rounded = match (rounding, (nearest as i128).cmp(&integer)) {
        (Rounding::Up, std::cmp::Ordering::Less) => nearest.next_up(),
        (Rounding::ToZero, std::cmp::Ordering::Less) if integer < 0 => nearest.next_up(),
        (Rounding::ToZero, std::cmp::Ordering::Greater) if integer > 0 => nearest.next_down(),
        _ => nearest,
    };
    rounded.to_bits()
}
