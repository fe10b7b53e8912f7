//! A kernel's instructions, as columns.

use std::borrow::Cow;
use std::collections::BTreeMap;

use isascope_analysis::{ControlFlow, Waits};
use isascope_model::{
    Code, Controls, Destination, Idioms, InstId, Label, NoteKind, Operation, Pressure,
};
use isascope_results::places::{labelled_text, text_line};
use isascope_results::waits::{describe_hazard, describe_wait};
use schemars::JsonSchema;
use serde::Serialize;

/// Maps are by row.
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Rows<'a> {
    lines: Vec<Option<u32>>,
    offsets: Vec<Option<u32>>,
    texts: Vec<Cow<'a, str>>,
    labels: BTreeMap<u32, &'a str>,
    /// Each with its kind.
    notes: BTreeMap<u32, Vec<(&'static str, String)>>,
    /// The wait mask, the two scoreboards with 7 for none, the yield flag and the stall count, from bit 0.
    controls: Vec<Option<u32>>,
    /// An index into `glossary`.
    operations: Vec<usize>,
    /// The name, the class and what it does.
    glossary: Vec<(&'a str, &'static str, Option<String>)>,
    /// The rows that a row names.
    targets: BTreeMap<u32, Vec<u32>>,
    /// Of the loops around each row.
    depths: Vec<u32>,
    /// What a row waits for, in words and as rows.
    waits: BTreeMap<u32, Vec<(String, Vec<u32>)>>,
}

fn packed(controls: Controls) -> u32 {
    let [read, write] =
        [controls.read_scoreboard, controls.write_scoreboard].map(|it| u32::from(it.unwrap_or(7)));
    u32::from(controls.wait_mask)
        | read << 6
        | write << 9
        | u32::from(controls.yields) << 12
        | u32::from(controls.stall) << 13
}

impl<'a> Rows<'a> {
    pub(super) fn of_rows(pressure: &'a Pressure) -> Self {
        let rows = pressure.rows.iter();
        Self {
            lines: rows.clone().map(|row| row.line).collect(),
            offsets: rows.clone().map(|row| row.offset).collect(),
            texts: rows.map(|row| row.text.as_str().into()).collect(),
            ..Self::default()
        }
    }

    pub(super) fn of_code(
        code: &'a Code,
        flow: &ControlFlow,
        explain: fn(&Operation) -> Option<String>,
    ) -> Self {
        let (listing, all) = (&code.listing, InstId::up_to(code.len()));
        let labelled = |it: &'a Label| Some((listing.index_of(it.offset)?.0, it.name.as_str()));
        let explained = |it: &'a Operation| (it.opcode.as_str(), it.class.name(), explain(it));
        let mut rows = Self {
            lines: all.clone().map(|index| text_line(code, index)).collect(),
            offsets: all.clone().map(|index| Some(code.offset(index))).collect(),
            texts: all.clone().map(|index| labelled_text(code, index)).collect(),
            labels: listing.labels().iter().rev().filter_map(labelled).collect(),
            operations: code.effects.iter().map(|effect| effect.operation_index).collect(),
            glossary: code.effects.operations().map(explained).collect(),
            depths: all.map(|index| flow.depth_at(index)).collect(),
            ..Self::default()
        };
        if listing.code().iter().any(|instruction| instruction.controls.is_some()) {
            rows.controls = listing.code().iter().map(|it| it.controls.map(packed)).collect();
        }
        for note in listing.notes() {
            let Some(index) = listing.index_of(note.offset) else { continue };
            rows.notes.entry(index.0).or_default().push((note.kind.name(), note.text.clone()));
        }
        rows.targets.extend(code.flow.transfers.iter().filter_map(|it| match &it.destination {
            Destination::Jump(targets) => {
                Some((it.index.0, targets.iter().map(|it| it.0).collect()))
            }
            Destination::Call(entry) => Some((it.index.0, vec![entry.0])),
            _ => None,
        }));
        rows.targets.extend(code.flow.reconvergence.iter().map(|&(from, to)| (from.0, vec![to.0])));
        rows
    }

    /// Adds the spills that the file does not mark, the waits, and the uses that none covers.
    pub(super) fn annotate(&mut self, code: &Code, idioms: &Idioms, waits: &Waits) {
        for spill in &idioms.spills {
            let notes = self.notes.entry(spill.index.0).or_default();
            if notes.iter().all(|(kind, _)| *kind != NoteKind::Spill.name()) {
                let text = if spill.is_reload { "refill" } else { "spill" };
                notes.insert(0, (NoteKind::Spill.name(), text.to_owned()));
            }
        }
        for hazard in &waits.hazards {
            let note = (NoteKind::Hazard.name(), describe_hazard(code, hazard));
            self.notes.entry(hazard.index.0).or_default().insert(0, note);
        }
        for wait in &waits.waits {
            let awaited = wait.awaited.iter().map(|it| it.index.0).collect();
            self.waits.entry(wait.index.0).or_default().push((describe_wait(code, wait), awaited));
        }
    }
}
