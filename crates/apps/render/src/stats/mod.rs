//! The instruction mix and the instruction sequence.

mod chart;
mod data;
mod text;

use isascope_analysis::{Counts, Mix, Producer};
use isascope_model::{Effects, Instruction, Listing, Operation};

pub use self::chart::{Chart, on_one_page, on_pages, on_sheet};
pub use self::data::{MIX_CSV, SEQUENCE_CSV, write_csv, write_json, write_sequence_csv};
pub use self::text::{write_mix, write_sequence};
use crate::{Subject, counted, name};

/// What instructions are counted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// The opcode without modifiers.
    Opcode,
    /// The opcode with the modifiers that choose its job.
    Operation,
    /// The kind of work.
    Class,
    /// The data type.
    Type,
    /// The memory space.
    Space,
    /// The kind of the nearest producer.
    Producer,
    /// The distance to it.
    Distance,
}

impl Grouping {
    /// All of them.
    pub const ALL: [Self; 7] = [
        Self::Opcode,
        Self::Operation,
        Self::Class,
        Self::Type,
        Self::Space,
        Self::Producer,
        Self::Distance,
    ];

    /// The name that flags and output use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Opcode => "opcode",
            Self::Operation => "operation",
            Self::Class => "class",
            Self::Type => "type",
            Self::Space => "space",
            Self::Producer => "producer",
            Self::Distance => "distance",
        }
    }

    /// `None` for distances, whose keys are numbers.
    fn counts(self, mix: &Mix) -> Option<&Counts> {
        match self {
            Self::Opcode => Some(&mix.opcodes),
            Self::Operation => Some(&mix.operations),
            Self::Class => Some(&mix.classes),
            Self::Type => Some(&mix.types),
            Self::Space => Some(&mix.spaces),
            Self::Producer => Some(&mix.producers),
            Self::Distance => None,
        }
    }

    /// The bars that people see: the largest first, or distances in ranges that double.
    fn bars(self, mix: &Mix) -> Vec<(String, u64)> {
        if let Some(counts) = self.counts(mix) {
            return counts.ranked().into_iter().map(|(key, count)| (key.clone(), count)).collect();
        }
        let mut bars: Vec<(String, u64)> = Vec::new();
        for (&distance, count) in mix.distances.iter().filter(|(distance, _)| **distance > 0) {
            let label = match distance {
                ..=4 => distance.to_string(),
                65.. => "65+".to_owned(),
                _ => {
                    let last = distance.next_power_of_two();
                    format!("{}-{last}", last / 2 + 1)
                }
            };
            match bars.last_mut() {
                Some(last) if last.0 == label => last.1 += count,
                _ => bars.push((label, count)),
            }
        }
        bars
    }
}

/// Whose instructions are counted.
#[derive(Clone, Copy, Debug)]
pub enum Counted<'a> {
    /// One kernel's.
    Kernel(&'a Subject<'a>),
    /// Those of all the kernels in one instruction set.
    Total {
        /// The name of that set.
        instruction_set: &'a str,
        /// The number of kernels.
        kernels: usize,
    },
}

impl Counted<'_> {
    fn title(self) -> String {
        match self {
            Self::Kernel(subject) if subject.demangled.is_empty() => "(unnamed)".to_owned(),
            Self::Kernel(subject) => name::without_signature(subject.demangled).to_owned(),
            Self::Total { instruction_set, kernels } => {
                format!("{} of {instruction_set}", counted(kernels, "kernel"))
            }
        }
    }

    /// `sm_90 cubin, 1,200 instructions`
    fn facts(self, mix: &Mix) -> String {
        let mut facts = counted(mix.instructions as usize, "instruction");
        if mix.unknown > 0 {
            facts += &format!(" ({} unknown)", mix.unknown);
        }
        let Self::Kernel(Subject { kernel, .. }) = self else { return facts };
        let arch = kernel.arch.map_or(String::new(), |arch| format!("{arch} "));
        format!("{arch}{}, {facts}", kernel.kind.name())
    }
}

/// A kernel's instructions with their features.
#[derive(Clone, Copy, Debug)]
pub struct Sequence<'a> {
    /// Their text.
    pub listing: &'a Listing,
    /// What they do.
    pub effects: &'a Effects,
    /// Where their inputs come from.
    pub producers: &'a [Producer],
}

/// One instruction of a [`Sequence`].
struct Step<'a> {
    instruction: &'a Instruction,
    operation: &'a Operation,
    producer: Producer,
    /// The operation of that producer.
    source: Option<&'a Operation>,
}

impl<'a> Sequence<'a> {
    fn steps(self) -> impl Iterator<Item = Step<'a>> {
        let with_producers = self.listing.code().iter().zip(self.producers);
        with_producers.enumerate().map(move |(index, (instruction, &producer))| {
            let distance = producer.distance().filter(|&distance| distance > 0);
            let source = distance.map(|back| self.effects.at(index - back as usize).operation);
            Step { instruction, operation: self.effects.at(index).operation, producer, source }
        })
    }
}
