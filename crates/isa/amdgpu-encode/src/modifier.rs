//! Modifiers, respelled as LLVM prints them.

use isascope_amdgpu_source::{Operand, Value};

use crate::immediate::{self, known, word};

/// The values that are not printed.
const DEFAULT_WORDS: [&str; 9] = [
    "TH_DEFAULT",
    "TH_LOAD_RT",
    "TH_STORE_RT",
    "TH_ATOMIC_RT",
    "SCOPE_CU",
    "MATRIX_FMT_FP8",
    "MATRIX_SCALE_ROW0",
    "MATRIX_SCALE_FMT_E8",
    "BUF_FMT_8_UNORM",
];

/// A modifier that the text gives.
#[derive(Clone, Default)]
pub(crate) struct Modifier<'a> {
    /// The name of its field.
    pub(crate) family: &'a str,
    /// What it may be printed as, the likeliest first.
    pub(crate) texts: Vec<String>,
    /// Its bits, for a field that prints numbers as names.
    pub(crate) bits: Option<u32>,
}

impl<'a> Modifier<'a> {
    /// One without a value, such as `glc` or `noglc`.
    pub(crate) fn flag(name: &'a str) -> Self {
        let (family, text) = match name.strip_prefix("no") {
            Some(name) => (name, String::new()),
            None => (name, format!(" {name}")),
        };
        Self { family: family_of(family), texts: vec![text], bits: None }
    }

    /// Whether a form without its field can do as well.
    pub(crate) fn is_default(&self) -> bool {
        self.texts.last().is_some_and(String::is_empty)
    }
}

pub(crate) fn family_of(name: &str) -> &str {
    match name {
        "mul" | "div" => "omod",
        "row_mask" => name,
        _ if name == "quad_perm" || name.starts_with("row_") || name.starts_with("wave_") => "dpp",
        _ => name,
    }
}

/// The text of a modifier that is left out and yet printed.
pub(crate) fn printed_default(family: &str) -> Option<&'static str> {
    Some(match family {
        "row_mask" => " row_mask:0xf",
        "bank_mask" => " bank_mask:0xf",
        "dst_sel" => " dst_sel:DWORD",
        "dst_unused" => " dst_unused:UNUSED_PRESERVE",
        "src0_sel" => " src0_sel:DWORD",
        "src1_sel" => " src1_sel:DWORD",
        "offset" => " offset:0x0",
        "wait_exp" => " wait_exp:0",
        "wait_vdst" => " wait_vdst:0",
        "wait_va_vdst" => " wait_va_vdst:0",
        "wait_vm_vsrc" => " wait_vm_vsrc:0",
        _ => return None,
    })
}

/// A number as LLVM prints it in hexadecimal.
pub(crate) fn hex(value: i64) -> String {
    format!("{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
}

/// Adds `name:value`. `None` if no instruction has such a modifier.
pub(crate) fn add<'a>(name: &'a str, value: &Operand, all: &mut Vec<Modifier<'a>>) -> Option<()> {
    let mut modifier = Modifier { family: family_of(name), ..Modifier::default() };
    let mut is_default = false;
    let values = match (name, &value.value, known(value)) {
        ("dfmt" | "nfmt", _, Some(number @ 0..16)) => {
            return add_format_part(name, number as u32, all);
        }
        ("dim", Value::Word { name, .. }, _) => {
            vec![format!("SQ_RSRC_IMG_{}", name.trim_start_matches("SQ_RSRC_IMG_"))]
        }
        // Both spellings set the bit.
        ("bound_ctrl", _, Some(0 | 1)) => vec!["1".to_owned()],
        (_, _, Some(number)) => {
            is_default = name != "format"
                && modifier.family != "dpp"
                && number == i64::from(modifier.family == "omod");
            modifier.bits =
                u32::try_from(number).ok().filter(|_| matches!(name, "offset" | "format"));
            vec![number.to_string(), hex(number)]
        }
        ("offset", Value::Call("swizzle", arguments), _) => {
            modifier.bits = Some(immediate::swizzle(arguments)?);
            Vec::new()
        }
        ("format", Value::List(items), _) => {
            let values = formats(&items.iter().map(word).collect::<Option<Vec<_>>>()?)?;
            is_default = values.iter().any(|value| value == "[BUF_FMT_8_UNORM]");
            values
        }
        (_, Value::List(items), _) => {
            let numbers = items.iter().map(known).collect::<Option<Vec<_>>>()?;
            if name == "dpp8" {
                let (low, high) = numbers.split_at_checked(4)?;
                let part = |family, text| Modifier { family, texts: vec![text], bits: None };
                all.push(part("dpp8", format!(" dpp8:[{}", joined(low))));
                all.push(part("dpp8_high", format!(",{}]", joined(high))));
                return Some(());
            }
            let is_all = |bit| numbers.iter().all(|&number| number == bit);
            is_default = name != "quad_perm" && (is_all(0) || (name == "op_sel_hi" && is_all(1)));
            lists(name, &numbers)
        }
        _ => {
            let word = word(value)?;
            is_default = DEFAULT_WORDS.contains(&word);
            vec![word.replace("TH_ATOMIC_RT_RETURN", "TH_ATOMIC_RETURN")]
        }
    };
    modifier.texts.extend(values.iter().map(|value| format!(" {name}:{value}")));
    modifier.texts.extend(is_default.then(String::new));
    all.push(modifier);
    Some(())
}

fn joined(numbers: &[i64]) -> String {
    Vec::from_iter(numbers.iter().map(i64::to_string)).join(",")
}

/// A list of bits may be shorter or longer than the one that is printed.
fn lists(name: &str, numbers: &[i64]) -> Vec<String> {
    let can_drop =
        |len: usize| name == "op_sel_hi" || numbers.iter().skip(len).all(|&bit| bit == 0);
    let others = [4, 3, 2].into_iter().filter(|&len| name != "quad_perm" && can_drop(len));
    let resized = [numbers.len()].into_iter().chain(others).map(|len| {
        let mut numbers = numbers.to_vec();
        numbers.resize(len, 0);
        format!("[{}]", joined(&numbers))
    });
    resized.collect()
}

/// Before gfx10 a format has two parts, whose defaults are not printed. Later it has one name.
fn formats(names: &[&str]) -> Option<Vec<String>> {
    let (mut data, mut number) = ("8", "UNORM");
    for name in names {
        match (name.strip_prefix("BUF_DATA_FORMAT_"), name.strip_prefix("BUF_NUM_FORMAT_")) {
            (Some(part), _) => data = part,
            (_, Some(part)) => number = part,
            _ => return (names.len() == 1).then(|| vec![format!("[{name}]")]),
        }
    }
    let split = match (data, number) {
        (_, "UNORM") => format!("[BUF_DATA_FORMAT_{data}]"),
        ("8", _) => format!("[BUF_NUM_FORMAT_{number}]"),
        _ => format!("[BUF_DATA_FORMAT_{data},BUF_NUM_FORMAT_{number}]"),
    };
    Some(vec![split, format!("[BUF_FMT_{data}_{number}]")])
}

fn add_format_part(name: &str, number: u32, all: &mut Vec<Modifier>) -> Option<()> {
    let earlier = all.iter().position(|each| each.family == "format").map(|at| all.remove(at));
    let bits = earlier.map_or(Some(1), |format| format.bits)?;
    let bits = if name == "dfmt" { bits & !15 | number } else { bits & 15 | number << 4 };
    all.push(Modifier { family: "format", texts: Vec::new(), bits: Some(bits) });
    Some(())
}
