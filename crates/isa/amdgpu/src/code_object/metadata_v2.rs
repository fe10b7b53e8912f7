//! The YAML metadata of version 2.

use std::borrow::Cow;

use isascope_model::Argument;
use saphyr_parser::{Event, Parser};

use super::facts::Facts;
use crate::Error;

/// Far deeper than the format goes.
const MAX_DEPTH: usize = 64;

/// Stands for any item of a sequence in a path.
const ITEM: &str = "-";

/// Gives `add` each kernel's symbol and name, and its facts.
pub(super) fn read(note: &[u8], add: &mut impl FnMut([&[u8]; 2], Facts)) -> Result<(), Error> {
    let text = String::from_utf8_lossy(note);
    let broken = |problem: String| Error::Corrupt(format!("its metadata is not YAML: {problem}"));
    // For each open collection, the key whose value is being read. `None` between keys.
    let mut open: Vec<Option<Cow<'_, str>>> = Vec::new();
    let mut kernel = Draft::default();
    for event in Parser::new_from_str(text.trim_end_matches('\0')) {
        let value = match event.map_err(|error| broken(error.to_string()))?.0 {
            Event::MappingStart(..) | Event::SequenceStart(..) if open.len() == MAX_DEPTH => {
                return Err(broken(format!("it is nested more than {MAX_DEPTH} deep")));
            }
            start @ (Event::MappingStart(..) | Event::SequenceStart(..)) => {
                open.push(matches!(start, Event::SequenceStart(..)).then_some(ITEM.into()));
                continue;
            }
            Event::Scalar(key, ..) if open.last() == Some(&None) => {
                open.pop();
                open.push(Some(key));
                continue;
            }
            Event::Scalar(value, ..) => value,
            Event::MappingEnd | Event::SequenceEnd => {
                open.pop().map(|_| "".into()).unwrap_or_default()
            }
            Event::Alias(_) => "".into(),
            _ => continue,
        };
        match Vec::from_iter(open.iter().map(|key| key.as_deref().unwrap_or("")))[..] {
            ["Kernels", ITEM] => {
                let Draft { symbol, name, mut facts, arguments, .. } = std::mem::take(&mut kernel);
                facts.arguments = Some(arguments);
                add([symbol.trim_end_matches("@kd").as_bytes(), name.as_bytes()], facts);
            }
            ["Kernels", ITEM, ref path @ ..] => kernel.set(path, &value),
            _ => {}
        }
        if let Some(key) = open.last_mut().filter(|key| key.as_deref() != Some(ITEM)) {
            *key = None;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Draft {
    symbol: String,
    name: String,
    facts: Facts,
    arguments: Vec<Argument>,
    argument: ArgumentDraft,
    arguments_end: u64,
}

#[derive(Default)]
struct ArgumentDraft {
    name: Option<String>,
    size: u64,
    align: u64,
    is_hidden: bool,
}

impl Draft {
    /// Takes the value at a path inside a kernel. The end of a collection is an empty value.
    fn set(&mut self, path: &[&str], value: &str) {
        let (facts, number) = (&mut self.facts, value.parse::<u64>().ok());
        match path {
            ["Name"] => value.clone_into(&mut self.name),
            ["SymbolName"] => value.clone_into(&mut self.symbol),
            ["Attrs", "ReqdWorkGroupSize", ITEM] => {
                let threads = facts.required_threads.unwrap_or(1);
                facts.required_threads = Some(threads.saturating_mul(number.unwrap_or(0)));
            }
            ["Args", ITEM, "Name"] => self.argument.name = Some(value.to_owned()),
            ["Args", ITEM, "Size"] => self.argument.size = number.unwrap_or(0),
            ["Args", ITEM, "Align"] => self.argument.align = number.unwrap_or(0),
            ["Args", ITEM, "ValueKind"] => self.argument.is_hidden = value.starts_with("Hidden"),
            ["Args", ITEM] => self.place_argument(),
            ["CodeProps", "GroupSegmentFixedSize"] => facts.shared_bytes = number,
            ["CodeProps", "PrivateSegmentFixedSize"] => facts.scratch_bytes = number,
            ["CodeProps", "WavefrontSize"] => facts.wave_size = number,
            ["CodeProps", "NumSGPRs"] => facts.sgprs = number,
            ["CodeProps", "NumVGPRs"] => facts.vgprs = number,
            ["CodeProps", "NumSpilledSGPRs"] => facts.sgpr_spills = number,
            ["CodeProps", "NumSpilledVGPRs"] => facts.vgpr_spills = number,
            ["CodeProps", "MaxFlatWorkGroupSize"] => facts.max_threads = number,
            ["CodeProps", "IsDynamicCallStack"] => facts.has_dynamic_stack = value == "true",
            // A count of 0 is left out.
            ["CodeProps"] => {
                facts.sgpr_spills.get_or_insert(0);
                facts.vgpr_spills.get_or_insert(0);
            }
            _ => {}
        }
    }

    /// This version gives alignments, not offsets.
    fn place_argument(&mut self) {
        let ArgumentDraft { name, size, align, is_hidden } = std::mem::take(&mut self.argument);
        let offset =
            self.arguments_end.checked_next_multiple_of(align).unwrap_or(self.arguments_end);
        self.arguments_end = offset.saturating_add(size);
        if !is_hidden {
            self.arguments.push(Argument { name, offset, size });
        }
    }
}
