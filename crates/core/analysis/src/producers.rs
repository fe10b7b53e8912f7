//! For each instruction, the nearest earlier one that writes a register that it reads.
//!
//! "Earlier" is by the order of the listing: branches are not followed.

use isascope_model::{Access, Certainty, Class, Effects, Operation, RegisterFile, Space};

/// Where an instruction's newest input comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Producer {
    /// No earlier instruction writes what it reads.
    None,
    /// The instruction this many places before it.
    At {
        /// 1 for the instruction just before.
        distance: u32,
        /// What sort of instruction that is.
        kind: ProducerKind,
    },
    /// The answer depends on an instruction whose registers are not known.
    Unknown,
}

/// How a value came about, by how long it can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProducerKind {
    /// It was computed.
    Core,
    /// It came from any memory but the shared one.
    Memory,
    /// It came from shared memory.
    Shared,
}

impl Producer {
    /// The distance, which is 0 if there is no producer.
    pub fn distance(self) -> Option<u32> {
        match self {
            Self::None => Some(0),
            Self::At { distance, .. } => Some(distance),
            Self::Unknown => None,
        }
    }

    /// The name that output uses for its kind.
    pub fn kind_name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::At { kind: ProducerKind::Core, .. } => "core",
            Self::At { kind: ProducerKind::Memory, .. } => "memory",
            Self::At { kind: ProducerKind::Shared, .. } => "shared",
            Self::Unknown => "unknown",
        }
    }
}

/// For each register, how many instructions there were up to and with its last writer, or 0.
#[derive(Default)]
struct Writers([Vec<u32>; RegisterFile::ALL.len()]);

impl Writers {
    fn of(&mut self, access: Access) -> &mut [u32] {
        let (file, end) =
            (&mut self.0[access.file as usize], (access.first + access.count) as usize);
        if file.len() < end {
            file.resize(end, 0);
        }
        &mut file[access.first as usize..end]
    }
}

/// The producer of each instruction.
pub fn producers(effects: &Effects) -> Vec<Producer> {
    let (mut writers, mut last_unknown) = (Writers::default(), 0);
    let find = |(effect, number): (isascope_model::Effect<'_>, u32)| {
        let nearest = effect.reads().filter_map(|read| writers.of(read).iter().max().copied());
        let producer = match nearest.max() {
            _ if effect.certainty == Certainty::Unknown => Producer::Unknown,
            Some(nearest) if last_unknown > nearest => Producer::Unknown,
            None | Some(0) => Producer::None,
            Some(nearest) => {
                let writer = effects.at(nearest as usize - 1);
                let is_sure = [writer.certainty, effect.certainty] == [Certainty::Exact; 2];
                match kind(writer.operation).filter(|_| is_sure) {
                    Some(kind) => Producer::At { distance: number - nearest, kind },
                    None => Producer::Unknown,
                }
            }
        };
        effect.writes().for_each(|write| writers.of(write).fill(number));
        if effect.certainty == Certainty::Unknown {
            last_unknown = number;
        }
        producer
    };
    effects.iter().zip(1..).map(find).collect()
}

fn kind(operation: &Operation) -> Option<ProducerKind> {
    match operation.space {
        _ if operation.class == Class::Unknown => None,
        Some(Space::Shared) => Some(ProducerKind::Shared),
        Some(_) => Some(ProducerKind::Memory),
        None => Some(ProducerKind::Core),
    }
}
