//! The little that the learner knows about SASS text: slots, and the numbers in them.

use std::ops::Range;

use isascope_model::RegisterFile;

/// An instruction's text, cut up.
pub struct Statement<'text> {
    /// The opcode with its dotted modifiers.
    pub mnemonic: &'text str,
    /// The guard with the space after it (empty if there is none), then each operand.
    pub slots: Vec<&'text str>,
}

impl<'text> Statement<'text> {
    pub fn parse(text: &'text str) -> Self {
        let guard_end = text.find(' ').filter(|_| text.starts_with('@')).map_or(0, |at| at + 1);
        let (guard, rest) = text.split_at(guard_end);
        let (mnemonic, operands) = rest.split_once(' ').map_or((rest, None), |(m, o)| (m, Some(o)));
        let operands = operands.into_iter().flat_map(|operands| operands.split(", "));
        Statement { mnemonic, slots: std::iter::once(guard).chain(operands).collect() }
    }

    pub fn opcode(&self) -> &'text str {
        self.mnemonic.split('.').next().unwrap_or("")
    }

    /// The opcode and the kind of each operand. All the words of a form have the same one, so
    /// their operands correspond by position.
    pub fn skeleton(&self) -> String {
        let mut skeleton = self.opcode().to_owned();
        for operand in &self.slots[1..] {
            skeleton.push(' ');
            if let Some((space, _)) = operand.split_once('[') {
                skeleton.push_str(space.trim_start_matches(['-', '|', '~', '!']));
                skeleton.extend(operand.matches('['));
                continue;
            }
            skeleton.push_str(match numbers(operand).first().map(|number| number.kind) {
                Some(Kind::Register(file)) => file.name(),
                Some(Kind::Hex) => "hex",
                Some(Kind::Float) => "float",
                None => "name",
            });
        }
        skeleton
    }

    /// The numbers of all slots, each with the index of its slot.
    pub fn numbers(&self) -> Vec<(usize, Number)> {
        let slots = self.slots.iter().enumerate();
        slots.flat_map(|(at, slot)| numbers(slot).into_iter().map(move |n| (at, n))).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Register(RegisterFile),
    Hex,
    Float,
}

/// A register or an immediate inside a slot.
#[derive(Clone, Debug)]
pub struct Number {
    pub kind: Kind,
    pub span: Range<usize>,
    /// `None` for floats and for constant registers.
    pub value: Option<i128>,
}

pub fn numbers(slot: &str) -> Vec<Number> {
    let bytes = slot.as_bytes();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut found = Vec::new();
    let mut at = 0;
    if let Some(span) = leading_float(slot) {
        at = span.end;
        found.push(Number { kind: Kind::Float, span, value: None });
    }
    while at < bytes.len() {
        let end = at + bytes[at..].iter().take_while(|byte| is_word(byte)).count();
        let before = at.checked_sub(1).map(|at| bytes[at]);
        let token = &slot[at..end];
        if let Some(size) = token.strip_prefix("0x").and_then(|d| i128::from_str_radix(d, 16).ok())
        {
            let (start, value) = if before == Some(b'-') { (at - 1, -size) } else { (at, size) };
            found.push(Number { kind: Kind::Hex, span: start..end, value: Some(value) });
        } else if let Some((file, value)) = register(token).filter(|_| before != Some(b'.')) {
            found.push(Number { kind: Kind::Register(file), span: at..end, value });
        }
        at = end + 1;
    }
    found
}

fn register(token: &str) -> Option<(RegisterFile, Option<i128>)> {
    use RegisterFile::{P, R, UP, UR};
    [(R, "Z"), (P, "T"), (UR, "Z"), (UP, "T")].into_iter().find_map(|(file, constant)| {
        let rest = token.strip_prefix(file.name())?;
        Some((file, if rest == constant { None } else { Some(rest.parse().ok()?) }))
    })
}

fn leading_float(slot: &str) -> Option<Range<usize>> {
    let rest = slot.trim_start_matches(['-', '+', '|']);
    let first = slot.len() - rest.len();
    let start = first - usize::from(slot[..first].ends_with(['-', '+']));
    if let Some(name) =
        ["INF ", "QNAN ", "SNAN ", "0.0 "].iter().find(|name| rest.starts_with(**name))
    {
        return Some(start..first + name.len());
    }
    let digits = |from: usize| slot[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = first + digits(first);
    if end == first {
        return None;
    }
    for mark in [".", "e+", "e-"] {
        if slot[end..].starts_with(mark) && digits(end + mark.len()) > 0 {
            end += mark.len() + digits(end + mark.len());
        }
    }
    // `0x10` and the texture shape `2D` also start with a digit.
    (!slot[end..].starts_with(|next: char| next.is_alphabetic() || next == '_'))
        .then_some(start..end)
}
