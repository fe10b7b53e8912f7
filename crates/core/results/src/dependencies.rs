//! Def-use chains and waits as notes on a listing, and the chains as data.

use isascope_analysis::{self as analysis, Waits};
use isascope_model::{Code, Note, NoteKind};
use schemars::JsonSchema;
use serde::Serialize;

use crate::places::{position, register_names, register_range};
use crate::waits::{describe_hazard, describe_wait};

/// A note names no more writers of one value than this.
const MAX_WRITERS: usize = 4;

/// Where some registers that an instruction reads were written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Input {
    /// The registers that are read.
    pub registers: Vec<String>,
    /// The offsets of the instructions that can have written them.
    pub made_at: Vec<u32>,
    /// Whether they can still hold what they held at the kernel's start.
    pub from_start: bool,
    /// Whether there are more writers than are listed.
    pub cut: bool,
}

impl Input {
    pub fn new(code: &Code, analysis::Input { registers, definitions }: &analysis::Input) -> Self {
        Self {
            registers: register_names(code, *registers),
            made_at: definitions.writers.iter().map(|&it| code.offset(it)).collect(),
            from_start: definitions.from_entry,
            cut: definitions.is_cut,
        }
    }
}

/// A note for each wait, for each use that no wait covers, and for each instruction with inputs.
pub fn notes(code: &Code, inputs: &[Vec<analysis::Input>], waits: &Waits) -> Vec<Note> {
    let note = |index, kind, text| Note { offset: code.offset(index), kind, text };
    let of_waits =
        waits.waits.iter().map(|it| note(it.index, NoteKind::Wait, describe_wait(code, it)));
    let of_hazards =
        waits.hazards.iter().map(|it| note(it.index, NoteKind::Hazard, describe_hazard(code, it)));
    let of_inputs = inputs.iter().enumerate().filter_map(|(index, own)| {
        let texts = own.iter().map(|input| describe_input(code, input));
        Some(note(index.into(), NoteKind::Inputs, texts.reduce(|a, b| format!("{a}, {b}"))?))
    });
    of_waits.chain(of_hazards).chain(of_inputs).collect()
}

/// Such as `R4-R5 from 0x0040 or 0x01a0`.
fn describe_input(code: &Code, input: &analysis::Input) -> String {
    let analysis::Input { registers, definitions } = input;
    let writers = &definitions.writers;
    let hidden = writers.len().saturating_sub(MAX_WRITERS);
    let mut sources = Vec::from_iter(definitions.from_entry.then(|| "the start".to_owned()));
    sources.extend(writers[hidden..].iter().map(|&writer| position(code, writer)));
    sources.extend((hidden > 0).then(|| "others".to_owned()));
    if sources.is_empty() {
        sources.push("nowhere".to_owned());
    }
    format!("{} from {}", register_range(code, *registers), sources.join(" or "))
}
