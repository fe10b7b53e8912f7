//! The mix and the sequence as JSON and CSV.

use std::borrow::Cow;

use isascope_analysis::{Counts, Mix};
use isascope_model::{Arch, Space};
use serde::{Serialize, Serializer};

use super::{Counted, Grouping, Sequence, Step};
use crate::Subject;
use crate::csv::{cell, split_guard, write_rows};
use crate::json::{Identity, write_item};

/// The first line before [`write_csv`].
pub const MIX_CSV: &str = "kernel,by,key,count,arch,origin\n";

/// The first line before [`write_sequence_csv`].
pub const SEQUENCE_CSV: &str = "kernel,offset,instruction,guard,line,opcode,operation,class,type,\
                                space,distance,producer,producer_operation,arch,origin\n";

/// Writes a row for each key of each grouping.
pub fn write_csv(out: &mut Vec<u8>, counted: Counted<'_>, mix: &Mix, groupings: &[Grouping]) {
    let (name, [arch, origin]) = match counted {
        Counted::Kernel(subject) => (subject.id, arch_and_origin(subject)),
        Counted::Total { instruction_set, .. } => (instruction_set, Default::default()),
    };
    let rows = groupings.iter().flat_map(|grouping| {
        let counts: Vec<(Cow<'_, str>, u64)> = match grouping.counts(mix) {
            Some(counts) => counts.ranked().into_iter().map(|(key, n)| (key.into(), n)).collect(),
            None => mix.distances.iter().map(|(key, count)| (cell(Some(key)), count)).collect(),
        };
        let row = |(key, count)| {
            let (arch, origin) = (arch.as_str().into(), origin.as_str().into());
            [name.into(), grouping.name().into(), key, cell(Some(count)), arch, origin]
        };
        counts.into_iter().map(row)
    });
    write_rows(out, rows);
}

/// Writes a row for each instruction.
pub fn write_sequence_csv(out: &mut Vec<u8>, subject: &Subject<'_>, sequence: Sequence<'_>) {
    let [arch, origin] = arch_and_origin(subject);
    let rows = sequence.steps().map(|step| {
        let item = StepItem::new(sequence, &step);
        let (guard, text) = split_guard(item.text);
        [
            subject.id.into(),
            cell(Some(item.offset)),
            text.into(),
            guard.into(),
            cell(item.line),
            item.opcode.into(),
            item.operation.into(),
            item.class.into(),
            item.data_type.unwrap_or_default().into(),
            item.space.unwrap_or_default().into(),
            cell(item.distance),
            item.producer.into(),
            item.producer_operation.unwrap_or_default().into(),
            arch.as_str().into(),
            origin.as_str().into(),
        ]
    });
    write_rows(out, rows);
}

fn arch_and_origin(subject: &Subject<'_>) -> [String; 2] {
    [subject.kernel.arch.map(Arch::processor_name).unwrap_or_default(), subject.origin.to_string()]
}

/// Writes an item of `kernels` or `totals`.
pub fn write_json(
    out: &mut Vec<u8>,
    counted: Counted<'_>,
    mix: &Mix,
    sequence: Option<Sequence<'_>>,
) {
    let owner = match counted {
        Counted::Kernel(subject) => Owner::Kernel(Identity::new(subject)),
        Counted::Total { instruction_set, kernels } => Owner::Total { instruction_set, kernels },
    };
    let item = MixItem {
        owner,
        instructions: mix.instructions,
        unknown: mix.unknown,
        opcodes: &mix.opcodes,
        operations: &mix.operations,
        classes: &mix.classes,
        types: &mix.types,
        spaces: &mix.spaces,
        producers: &mix.producers,
        distances: &mix.distances,
        sequence,
    };
    write_item(out, &item);
}

#[derive(Serialize)]
#[serde(untagged)]
enum Owner<'a> {
    Kernel(Identity<'a>),
    Total { instruction_set: &'a str, kernels: usize },
}

#[derive(Serialize)]
struct MixItem<'a> {
    #[serde(flatten)]
    owner: Owner<'a>,
    instructions: u64,
    unknown: u64,
    #[serde(serialize_with = "as_map")]
    opcodes: &'a Counts,
    #[serde(serialize_with = "as_map")]
    operations: &'a Counts,
    #[serde(serialize_with = "as_map")]
    classes: &'a Counts,
    #[serde(serialize_with = "as_map")]
    types: &'a Counts,
    #[serde(serialize_with = "as_map")]
    spaces: &'a Counts,
    #[serde(serialize_with = "as_map")]
    producers: &'a Counts,
    #[serde(serialize_with = "as_map")]
    distances: &'a Counts<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<Sequence<'a>>,
}

fn as_map<Key: Ord + Serialize, S: Serializer>(
    counts: &Counts<Key>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter())
}

impl Serialize for Sequence<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.steps().map(|step| StepItem::new(*self, &step)))
    }
}

#[derive(Serialize)]
struct StepItem<'a> {
    offset: u32,
    line: Option<u32>,
    text: &'a str,
    opcode: &'a str,
    operation: &'a str,
    class: &'static str,
    #[serde(rename = "type")]
    data_type: Option<&'static str>,
    space: Option<&'static str>,
    distance: Option<u32>,
    producer: &'static str,
    producer_operation: Option<&'a str>,
}

impl<'a> StepItem<'a> {
    fn new(sequence: Sequence<'a>, step: &Step<'a>) -> Self {
        let Step { instruction, operation, producer, source } = *step;
        Self {
            offset: instruction.offset,
            line: sequence.listing.line(instruction),
            text: sequence.listing.text(instruction),
            opcode: &operation.opcode,
            operation: &operation.name,
            class: operation.class.name(),
            data_type: operation.data_type,
            space: operation.space.map(Space::name),
            distance: producer.distance(),
            producer: producer.kind_name(),
            producer_operation: source.map(|source| source.name.as_str()),
        }
    }
}
