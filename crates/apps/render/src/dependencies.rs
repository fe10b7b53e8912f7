//! Def-use chains and waits as notes on a listing, and the chains as JSON.

use isascope_analysis::{Input, Waits};
use isascope_model::{Code, Note, NoteKind};
use serde::Serialize;

use crate::places::{position, register_names, register_range};
use crate::waits::{describe_hazard, describe_wait};

/// A note names no more writers of one value than this.
const MAX_WRITERS: usize = 4;

/// Where the inputs of each instruction come from.
#[derive(Debug)]
pub struct Inputs(Vec<Vec<InputItem>>);

#[derive(Debug, Serialize)]
pub(crate) struct InputItem {
    registers: Vec<String>,
    /// Offsets.
    made_at: Vec<u32>,
    from_start: bool,
    /// Whether there are more writers than are listed.
    cut: bool,
}

impl Inputs {
    /// `inputs` has a list for each instruction.
    pub fn new(code: &Code, inputs: &[Vec<Input>]) -> Self {
        let item = |Input { registers, definitions }: &Input| InputItem {
            registers: register_names(code, *registers),
            made_at: definitions.writers.iter().map(|&it| code.offset(it as usize)).collect(),
            from_start: definitions.from_entry,
            cut: definitions.is_cut,
        };
        Self(inputs.iter().map(|own| own.iter().map(item).collect()).collect())
    }

    /// Padding has no index, and no inputs.
    pub(crate) fn of(&self, index: Option<u32>) -> &[InputItem] {
        index.map_or(&[], |index| &self.0[index as usize])
    }
}

/// A note for each wait, for each use that no wait covers, and for each instruction with inputs.
pub fn notes(code: &Code, inputs: &[Vec<Input>], waits: &Waits) -> Vec<Note> {
    let note = |index, kind, text| Note { offset: code.offset(index), kind, text };
    let of_waits =
        waits.waits.iter().map(|it| note(it.index, NoteKind::Wait, describe_wait(code, it)));
    let of_hazards =
        waits.hazards.iter().map(|it| note(it.index, NoteKind::Hazard, describe_hazard(code, it)));
    let of_inputs = inputs.iter().enumerate().filter_map(|(index, own)| {
        let texts = own.iter().map(|input| describe_input(code, input));
        Some(note(index, NoteKind::Inputs, texts.reduce(|a, b| format!("{a}, {b}"))?))
    });
    of_waits.chain(of_hazards).chain(of_inputs).collect()
}

/// Such as `R4-R5 from 0x0040 or 0x01a0`.
fn describe_input(code: &Code, Input { registers, definitions }: &Input) -> String {
    let writers = &definitions.writers;
    let hidden = writers.len().saturating_sub(MAX_WRITERS);
    let mut sources = Vec::from_iter(definitions.from_entry.then(|| "the start".to_owned()));
    sources.extend(writers[hidden..].iter().map(|&writer| position(code, writer as usize)));
    sources.extend((hidden > 0).then(|| "others".to_owned()));
    if sources.is_empty() {
        sources.push("nowhere".to_owned());
    }
    format!("{} from {}", register_range(code, *registers), sources.join(" or "))
}
