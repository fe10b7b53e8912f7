//! The registers that an operand's text names.

use isascope_model::{Access, Direction, Part, RegisterFile};

/// The registers of an operand such as `-|v[2:3]|`, `sext(v1.h)` or `vcc_lo`. A constant has none,
/// and nor have `null` and the registers that only the hardware writes.
pub fn parse(text: &str, direction: Direction) -> Option<Access> {
    parse_bytes(text.as_bytes(), direction)
}

/// [`parse`], which is quick for the usual operands: `v2`, `s[4:5]` and small numbers.
#[inline]
pub(crate) fn parse_bytes(text: &[u8], direction: Direction) -> Option<Access> {
    let (file, numbers) = match text {
        [] | [b'0'..=b'9', ..] => return None,
        [b'v', numbers @ ..] => (RegisterFile::Vgpr, numbers),
        [b's', numbers @ ..] => (RegisterFile::Sgpr, numbers),
        [b'a', numbers @ ..] => (RegisterFile::Agpr, numbers),
        _ => return parse_any(text, direction),
    };
    match plain_run(numbers) {
        Some((first, count)) => Some(Access::new(file, first, count, direction)),
        None => parse_any(text, direction),
    }
}

/// The first number and the count of `2` or `[4:5]`.
#[inline]
fn plain_run(text: &[u8]) -> Option<(u32, u32)> {
    let number = |digits: &[u8]| {
        (1..=4).contains(&digits.len()).then_some(())?;
        digits.iter().try_fold(0, |sum, &digit| Some(10 * sum + char::from(digit).to_digit(10)?))
    };
    let [b'[', ends @ .., b']'] = text else { return Some((number(text)?, 1)) };
    let colon = ends.iter().position(|&byte| byte == b':')?;
    let first = number(&ends[..colon])?;
    Some((first, number(&ends[colon + 1..])?.checked_sub(first)? + 1))
}

fn parse_any(text: &[u8], direction: Direction) -> Option<Access> {
    let text = str::from_utf8(text).ok()?;
    let name = text.trim_start_matches([' ', '[', '-', '|']);
    let name = name.strip_prefix("sext(").unwrap_or(name).trim_end_matches([')', '|', ']']);
    let (prefix, numbers) = name.split_at(name.bytes().take_while(u8::is_ascii_lowercase).count());
    let file = match prefix {
        _ if !numbers.starts_with(|first: char| first == '[' || first.is_ascii_digit()) => None,
        "v" => Some(RegisterFile::Vgpr),
        "a" => Some(RegisterFile::Agpr),
        "s" => Some(RegisterFile::Sgpr),
        "ttmp" => Some(RegisterFile::Ttmp),
        _ => None,
    };
    let Some(file) = file else { return named(name, direction) };
    let (numbers, part) = match numbers.split_once('.') {
        Some((number, half)) => (number, if half == "h" { Part::High } else { Part::Low }),
        None => (numbers.trim_start_matches('['), Part::Whole),
    };
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
    let count = last.checked_sub(first)?.checked_add(1)?;
    Some(Access { file, first, count, direction, part })
}

fn named(name: &str, direction: Direction) -> Option<Access> {
    let (pair, first, count) = match (name.strip_suffix("_lo"), name.strip_suffix("_hi")) {
        (Some(pair), _) => (pair, 0, 1),
        (_, Some(pair)) => (pair, 1, 1),
        _ => (name, 0, 2),
    };
    let (file, count) = match pair {
        "vcc" | "src_vccz" => (RegisterFile::Vcc, count),
        "exec" | "src_execz" => (RegisterFile::Exec, count),
        "flat_scratch" => (RegisterFile::FlatScratch, count),
        "xnack_mask" => (RegisterFile::XnackMask, count),
        "scc" | "src_scc" => (RegisterFile::Scc, 1),
        // The address that it reads is in M0.
        "m0" | "src_lds_direct" => (RegisterFile::M0, 1),
        _ => return None,
    };
    Some(Access::new(file, first, count, direction))
}
