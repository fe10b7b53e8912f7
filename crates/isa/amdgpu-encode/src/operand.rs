//! Operands, respelled as LLVM prints them.

use isascope_amdgpu_source::{Half, Operand, Register, RegisterFile, Value};

use crate::lookup::Wrappers;

/// The most registers that the address of an image has.
const MAX_ADDRESS_REGISTERS: u16 = 16;

/// An operand, or a part of one that has a field of its own.
#[derive(Default)]
pub(crate) struct Written<'a> {
    /// What it may be printed as, whatever the field. A number has none.
    pub(crate) texts: Vec<String>,
    pub(crate) operand: Option<&'a Operand<'a>>,
}

impl<'a> Written<'a> {
    pub(crate) fn new(operand: &'a Operand<'a>, has_halves: bool) -> Self {
        let mut texts = match (operand.register(), &operand.value) {
            (Some(register), _) => {
                let name = name_of(register);
                let is_whole = (register.file, register.count, register.half)
                    == (RegisterFile::Vector, 1, None);
                match register.half {
                    // Without true16, `op_sel` alone picks the half.
                    None if has_halves && is_whole => {
                        let halves = [name.clone() + ".l", name.clone() + ".h"];
                        [name].into_iter().chain(halves).collect()
                    }
                    _ => vec![name],
                }
            }
            (_, Value::Special(name)) => vec![(*name).to_owned(), format!("src_{name}")],
            (_, Value::Word { name, .. }) => vec![(*name).to_owned()],
            (_, Value::List(halves)) => pair_of(halves).into_iter().collect(),
            _ => Vec::new(),
        };
        if wrappers(operand) != Wrappers::default() {
            texts.iter_mut().for_each(|text| *text = wrapped(text, wrappers(operand), false));
        }
        Self { texts, operand: Some(operand) }
    }

    /// Its name, if it could be a modifier without a value.
    pub(crate) fn word(&self) -> Option<&'a str> {
        // This modifier is spelled as a register is.
        let is_a16 = self.texts.first().is_some_and(|text| text == "a16");
        if is_a16 { Some("a16") } else { crate::immediate::word(self.operand?) }
    }

    pub(crate) fn exactly(texts: impl IntoIterator<Item = String>) -> Self {
        Self { texts: texts.into_iter().collect(), operand: None }
    }

    /// The address of an image. As a list it has a field for each item; as a range, the
    /// instruction holds only its start.
    pub(crate) fn address(operand: &Operand) -> Option<Vec<Self>> {
        if let Value::List(items) = &operand.value
            && items.len() > 1
        {
            let part = |(index, item): (usize, &Operand)| {
                let open = if index == 0 { "[" } else { "" };
                let close = if index + 1 == items.len() { "]" } else { "" };
                Some(Self::exactly([format!("{open}{}{close}", name_of(item.register()?))]))
            };
            return items.iter().enumerate().map(part).collect();
        }
        let register = operand.register()?;
        let counts = (1..=register.count.min(MAX_ADDRESS_REGISTERS)).rev();
        Some(vec![Self::exactly(counts.map(|count| name_of(Register { count, ..register })))])
    }
}

fn name_of(Register { file, first, count, half }: Register) -> String {
    let file = match file {
        RegisterFile::Vector => "v",
        RegisterFile::Scalar => "s",
        RegisterFile::Accumulator => "a",
        RegisterFile::Trap => "ttmp",
    };
    let half = half.map_or("", |half| if half == Half::Low { ".l" } else { ".h" });
    match count {
        1 => format!("{file}{first}{half}"),
        _ => format!("{file}[{first}:{}]{half}", first + count - 1),
    }
}

/// `[exec_lo, exec_hi]` is `exec`.
fn pair_of(halves: &[Operand]) -> Option<String> {
    match halves {
        [Operand { value: Value::Special(name), .. }] => Some((*name).to_owned()),
        [
            Operand { value: Value::Special(low), .. },
            Operand { value: Value::Special(high), .. },
        ] => {
            let pair = low.strip_suffix("_lo")?;
            (high.strip_suffix("_hi")? == pair).then(|| pair.to_owned())
        }
        _ => None,
    }
}

pub(crate) fn wrappers(&Operand { neg, abs, sext, .. }: &Operand) -> Wrappers {
    Wrappers { neg, abs, sext }
}

/// A minus sign before a number would be a part of it.
pub(crate) fn wrapped(
    text: &str,
    Wrappers { neg, abs, sext }: Wrappers,
    is_number: bool,
) -> String {
    let text = match (neg, abs) {
        (true, true) => format!("-|{text}|"),
        (false, true) => format!("|{text}|"),
        (true, false) if is_number => format!("neg({text})"),
        (true, false) => format!("-{text}"),
        (false, false) => text.to_owned(),
    };
    if sext { format!("sext({text})") } else { text }
}
