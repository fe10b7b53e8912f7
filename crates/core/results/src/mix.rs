//! The instruction mix, and the features of each instruction.

use std::collections::BTreeMap;

use isascope_analysis::{self as analysis, Counts, Producer};
use isascope_model::{Effects, Listing, Space};
use schemars::JsonSchema;
use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

use crate::places::split_guard;
use crate::subject::Identity;
use crate::table::Table;

/// How many instructions there are of each sort.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Mix {
    /// How many there are in all.
    pub instructions: u64,
    /// How many could not be decoded.
    pub unknown: u64,
    /// The counts by opcode, without modifiers.
    pub opcodes: BTreeMap<String, u64>,
    /// The counts by opcode, with the modifiers that choose another operation, as in `MUFU.RCP`.
    pub operations: BTreeMap<String, u64>,
    /// The counts by kind of work, such as `float` or `load`.
    pub classes: BTreeMap<String, u64>,
    /// The counts by the type of the result, or of a matrix product's factors.
    pub types: BTreeMap<String, u64>,
    /// The counts by the memory that is accessed.
    pub spaces: BTreeMap<String, u64>,
    /// The counts by the kind of the nearest producer.
    pub producers: BTreeMap<String, u64>,
    /// The counts by the distance to the nearest producer, which is 0 if there is none.
    pub distances: BTreeMap<u32, u64>,
}

impl Mix {
    pub fn new(mix: &analysis::Mix) -> Self {
        fn map<Key: Clone + Ord>(counts: &Counts<Key>) -> BTreeMap<Key, u64> {
            counts.iter().map(|(key, count)| (key.clone(), count)).collect()
        }
        Self {
            instructions: mix.instructions,
            unknown: mix.unknown,
            opcodes: map(&mix.opcodes),
            operations: map(&mix.operations),
            classes: map(&mix.classes),
            types: map(&mix.types),
            spaces: map(&mix.spaces),
            producers: map(&mix.producers),
            distances: map(&mix.distances),
        }
    }
}

/// What instructions are counted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Grouping {
    /// The opcode without modifiers.
    Opcode,
    /// The opcode with the modifiers that choose its job.
    Operation,
    Class,
    Type,
    Space,
    /// The kind of the nearest producer.
    Producer,
    /// The distance to it.
    Distance,
}

impl Grouping {
    /// All of them.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name that flags and output use.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Each key with its count: the largest first, or distances in their order.
    pub fn rows(self, mix: &analysis::Mix) -> Vec<(String, u64)> {
        let counts = match self {
            Self::Opcode => &mix.opcodes,
            Self::Operation => &mix.operations,
            Self::Class => &mix.classes,
            Self::Type => &mix.types,
            Self::Space => &mix.spaces,
            Self::Producer => &mix.producers,
            Self::Distance => {
                return mix.distances.iter().map(|(key, n)| (key.to_string(), n)).collect();
            }
        };
        counts.ranked().into_iter().map(|(key, count)| (key.clone(), count)).collect()
    }
}

/// A row for each key of each grouping. `name` is a kernel's id, or an instruction set.
pub fn table(
    name: &str,
    kernel: Option<&Identity>,
    mix: &analysis::Mix,
    groupings: &[Grouping],
) -> Table {
    let rows = groupings.iter().flat_map(|&by| by.rows(mix).into_iter().map(move |it| (by, it)));
    Table::of(&Vec::from_iter(rows))
        .column("kernel", |_| name)
        .column("by", |(by, _)| by.name())
        .column("key", |(_, (key, _))| key)
        .column("count", |&(_, (_, count))| count)
        .column("arch", |_| kernel?.arch.as_ref())
        .column("origin", |_| Some(&kernel?.origin))
        .finish()
}

/// An instruction with its features.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Step<'code> {
    /// Its offset in bytes from the kernel's start. In PTX, its position from 0.
    pub offset: u32,
    /// Its line in the input, if that is PTX or assembly.
    pub line: Option<u32>,
    /// The instruction, as the vendor prints it.
    pub text: &'code str,
    /// Its opcode, without modifiers.
    pub opcode: &'code str,
    /// Its opcode, with the modifiers that choose another operation.
    pub operation: &'code str,
    /// Its kind of work, such as `float` or `load`.
    pub class: &'static str,
    /// The type of its result, or of a matrix product's factors.
    #[serde(rename = "type")]
    pub data_type: Option<&'static str>,
    /// The memory that it accesses.
    pub space: Option<&'static str>,
    /// How many instructions back its nearest producer is, or 0 if it has none.
    pub distance: Option<u32>,
    /// The kind of that producer: `core`, `memory`, `shared`, `none` or `unknown`.
    pub producer: &'static str,
    /// That producer's operation.
    pub producer_operation: Option<&'code str>,
}

impl<'code> Step<'code> {
    pub fn all(
        listing: &'code Listing,
        effects: &'code Effects,
        producers: &[Producer],
    ) -> Vec<Self> {
        let steps = listing.code().iter().zip(producers).enumerate();
        Vec::from_iter(steps.map(|(index, (instruction, producer))| {
            let (operation, distance) = (effects.at(index).operation, producer.distance());
            let source =
                distance.filter(|&back| back > 0).map(|back| effects.at(index - back as usize));
            Self {
                offset: instruction.offset,
                line: listing.line(instruction),
                text: listing.text(instruction),
                opcode: &operation.opcode,
                operation: &operation.name,
                class: operation.class.name(),
                data_type: operation.result_type.map(|it| it.name()),
                space: operation.space.map(Space::name),
                distance,
                producer: producer.kind_name(),
                producer_operation: source.map(|it| it.operation.name.as_str()),
            }
        }))
    }

    pub fn table(kernel: Option<&Identity>, steps: &[Self]) -> Table {
        Table::of(steps)
            .column("kernel", |_| Some(&kernel?.id))
            .column("offset", |it| it.offset)
            .column("instruction", |it| split_guard(it.text).1)
            .column("guard", |it| split_guard(it.text).0)
            .column("line", |it| it.line)
            .column("opcode", |it| it.opcode)
            .column("operation", |it| it.operation)
            .column("class", |it| it.class)
            .column("type", |it| it.data_type)
            .column("space", |it| it.space)
            .column("distance", |it| it.distance)
            .column("producer", |it| it.producer)
            .column("producer_operation", |it| it.producer_operation)
            .column("arch", |_| kernel?.arch.as_ref())
            .column("origin", |_| Some(&kernel?.origin))
            .finish()
    }
}
