//! Operands, respelled as LLVM prints them.

use isascope_amdgpu_source::{Operand, Register, Value};
use isascope_model::{Part, RegisterFile};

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
                // Without true16, `op_sel` alone picks the half.
                match (register.file, register.count, register.part) {
                    (RegisterFile::Vgpr, 1, Part::Whole) if has_halves => {
                        ["", ".l", ".h"].map(|half| name.clone() + half).into()
                    }
                    _ => vec![name],
                }
            }
            (_, Value::Special(name)) => vec![(*name).to_owned(), format!("src_{name}")],
            (_, Value::Word { name, .. }) => vec![(*name).to_owned()],
            (_, Value::List(halves)) => pair_of(halves).map(str::to_owned).into_iter().collect(),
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

fn name_of(Register { file, first, count, part }: Register) -> String {
    let file = file.prefix().unwrap_or_default();
    let half = match part {
        Part::Whole => "",
        Part::Low => ".l",
        Part::High => ".h",
    };
    match count {
        1 => format!("{file}{first}{half}"),
        _ => format!("{file}[{first}:{}]{half}", first + count - 1),
    }
}

/// `[exec_lo, exec_hi]` is `exec`.
fn pair_of<'a>(halves: &[Operand<'a>]) -> Option<&'a str> {
    let name =
        |half: &Operand<'a>| if let Value::Special(name) = half.value { Some(name) } else { None };
    match halves {
        [whole] => name(whole),
        [low, high] => {
            let pair = name(low)?.strip_suffix("_lo")?;
            (name(high)?.strip_suffix("_hi")? == pair).then_some(pair)
        }
        _ => None,
    }
}

pub(crate) fn wrappers(&Operand { neg, abs, sext, .. }: &Operand) -> Wrappers {
    Wrappers { neg, abs, sext }
}

/// A minus sign before a number would be a part of it.
pub(crate) fn wrapped(text: &str, wrappers: Wrappers, is_number: bool) -> String {
    let text = match (wrappers.neg, wrappers.abs) {
        (true, true) => format!("-|{text}|"),
        (false, true) => format!("|{text}|"),
        (true, false) if is_number => format!("neg({text})"),
        (true, false) => format!("-{text}"),
        (false, false) => text.to_owned(),
    };
    if wrappers.sext { format!("sext({text})") } else { text }
}
