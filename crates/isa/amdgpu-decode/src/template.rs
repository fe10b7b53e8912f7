//! Text with numbers that count along a span of a dictionary.
//!
//! `{4}` counts up from 4, `{4+2}` does so in twos, `{-1-1}` counts down, and `{0x10}` counts in
//! hexadecimal. [`VALUE`] and [`PERMUTATION`] depend on the whole field.

/// The field's value, in decimal.
pub const VALUE: &str = "{value}";

/// The five letters of `swizzle(BITMASK_PERM,"…")`.
pub const PERMUTATION: &str = "{lanes}";

/// For each bit of a lane's number: whether it is cleared, set, preserved or inverted.
pub fn permutation(offset: u32) -> [u8; 5] {
    let (and, or, xor) = (offset, offset >> 5, offset >> 10);
    let (from_zero, from_one) = (or ^ xor, (and | or) ^ xor);
    [4, 3, 2, 1, 0]
        .map(|bit| b"0pi1"[((from_zero >> bit & 1) * 2 + (from_one >> bit & 1)) as usize])
}

/// Appends a template's text for the entry at `index`, which is `steps` into its span.
pub(crate) fn write(template: &str, index: u32, steps: u32, out: &mut Vec<u8>) {
    // The texts are too short to gain from `split_once`.
    let find = |text: &str, wanted| text.bytes().position(|byte| byte == wanted);
    let mut rest = template;
    while let Some((open, close)) =
        find(rest, b'{').zip(find(rest, b'}')).filter(|(open, close)| open < close)
    {
        out.extend_from_slice(&rest.as_bytes()[..open]);
        match parse_counter(&rest[open + 1..close]) {
            Some((first, step, radix)) => write_number(first + step * i64::from(steps), radix, out),
            None if rest[open..=close] == *VALUE => write_number(index.into(), 10, out),
            None => out.extend_from_slice(&permutation(index)),
        }
        rest = &rest[close + 1..];
    }
    out.extend_from_slice(rest.as_bytes());
}

/// The first value, the step and the radix.
pub(crate) fn parse_counter(text: &str) -> Option<(i64, i64, u32)> {
    let (first, step) = match text.bytes().skip(1).position(|byte| matches!(byte, b'+' | b'-')) {
        Some(sign) => (&text[..=sign], text[sign + 1..].parse().ok()?),
        None => (text, 1),
    };
    let (first, radix) = parse_number(first)?;
    Some((first, step, radix))
}

/// A number such as `12` or `-0x10`, and its radix.
pub fn parse_number(text: &str) -> Option<(i64, u32)> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    Some((sign * i64::from_str_radix(digits, radix).ok()?, radix))
}

/// Appends a number as [`parse_number`] reads it.
pub fn write_number(value: i64, radix: u32, out: &mut Vec<u8>) {
    if value < 0 {
        out.push(b'-');
    }
    match radix {
        16 => write_hex(value.unsigned_abs(), out),
        _ => write_digits::<10>(value.unsigned_abs(), out),
    }
}

#[inline]
pub(crate) fn write_hex(value: u64, out: &mut Vec<u8>) {
    let Ok(value) = u32::try_from(value) else {
        out.extend_from_slice(b"0x");
        return write_digits::<16>(value, out);
    };
    // All eight digits are written, with the leading zeros turned round to the end and cut off.
    let zeros = (value | 1).leading_zeros() / 4;
    let shifted = value << (4 * zeros);
    let text: [u8; 10] = std::array::from_fn(|at| match at {
        0 | 1 => b"0x"[at],
        _ => b"0123456789abcdef"[(shifted >> (36 - 4 * at) & 0xf) as usize],
    });
    let end = out.len() + text.len() - zeros as usize;
    out.extend_from_slice(&text);
    out.truncate(end);
}

fn write_digits<const RADIX: u64>(mut value: u64, out: &mut Vec<u8>) {
    let (mut digits, mut start) = ([0; 20], 20);
    while start == digits.len() || value > 0 {
        start -= 1;
        digits[start] = b"0123456789abcdef"[(value % RADIX) as usize];
        value /= RADIX;
    }
    out.extend_from_slice(&digits[start..]);
}
