//! The fields of a report's messages that are read. All others are skipped, and with them all that
//! a report says of its host.

use prost::Message;
use prost::bytes::Bytes;

#[derive(Message)]
pub(super) struct FileHeader {
    #[prost(uint32, tag = 1)]
    pub(super) version: u32,
}

/// Its payload has the sources, then the results, then the ranges.
#[derive(Message)]
pub(super) struct BlockHeader {
    #[prost(uint32, tag = 1)]
    pub(super) sources: u32,
    #[prost(uint32, tag = 2)]
    pub(super) results: u32,
    #[prost(message, optional, tag = 4)]
    pub(super) strings: Option<StringTable>,
    #[prost(uint64, tag = 5)]
    pub(super) payload_bytes: u64,
    #[prost(uint32, tag = 7)]
    pub(super) ranges: u32,
    #[prost(uint32, tag = 8)]
    pub(super) command_lists: u32,
    #[prost(uint32, tag = 9)]
    pub(super) graphs: u32,
}

#[derive(Message)]
pub(super) struct StringTable {
    #[prost(bytes = "bytes", repeated, tag = 1)]
    pub(super) strings: Vec<Bytes>,
}

/// A module. One with no cubin only adds to an earlier one with the same reference.
#[derive(Message)]
pub(super) struct Source {
    #[prost(uint64, tag = 1)]
    pub(super) reference: u64,
    #[prost(bytes = "bytes", tag = 4)]
    pub(super) cubin: Bytes,
    #[prost(message, optional, tag = 8)]
    pub(super) files: Option<SourceFiles>,
    #[prost(message, optional, tag = 9)]
    pub(super) relocations: Option<Relocations>,
}

#[derive(Message)]
pub(super) struct SourceFiles {
    #[prost(message, repeated, tag = 1)]
    pub(super) all: Vec<SourceFile>,
}

#[derive(Message)]
pub(super) struct SourceFile {
    #[prost(bytes = "bytes", tag = 1)]
    pub(super) path: Bytes,
    #[prost(bytes = "bytes", tag = 2)]
    pub(super) content: Bytes,
}

#[derive(Message)]
pub(super) struct Relocations {
    #[prost(message, repeated, tag = 1)]
    pub(super) all: Vec<Relocation>,
}

/// Where a function was loaded.
#[derive(Message)]
pub(super) struct Relocation {
    #[prost(bytes = "bytes", tag = 1)]
    pub(super) name: Bytes,
    #[prost(uint64, tag = 2)]
    pub(super) address: u64,
}

/// One launch.
#[derive(Message)]
pub(super) struct LaunchResult {
    #[prost(bytes = "bytes", tag = 5)]
    pub(super) mangled_name: Bytes,
    #[prost(message, optional, tag = 10)]
    pub(super) grid: Option<Dimensions>,
    #[prost(message, optional, tag = 11)]
    pub(super) block: Option<Dimensions>,
    /// Each is a [`Metric`]. Few of the thousands are wanted.
    #[prost(bytes = "bytes", repeated, tag = 13)]
    pub(super) metrics: Vec<Bytes>,
    #[prost(message, optional, tag = 15)]
    pub(super) source: Option<Source>,
}

#[derive(Message)]
pub(super) struct Dimensions {
    #[prost(uint64, tag = 1)]
    pub(super) x: u64,
    #[prost(uint64, tag = 2)]
    pub(super) y: u64,
    #[prost(uint64, tag = 3)]
    pub(super) z: u64,
}

/// The start of a [`Metric`].
#[derive(Message)]
pub(super) struct MetricName {
    #[prost(uint32, tag = 1)]
    pub(super) index: u32,
}

#[derive(Message)]
pub(super) struct Metric {
    #[prost(uint32, tag = 1)]
    pub(super) index: u32,
    #[prost(message, optional, tag = 2)]
    pub(super) value: Option<Value>,
    #[prost(message, repeated, tag = 3)]
    pub(super) instances: Vec<Instance>,
}

/// For an instruction, the id is its address.
#[derive(Message)]
pub(super) struct Instance {
    #[prost(message, optional, tag = 1)]
    pub(super) id: Option<Value>,
    #[prost(message, optional, tag = 2)]
    pub(super) value: Option<Value>,
}

#[derive(Message)]
pub(super) struct Value {
    #[prost(bytes = "vec", tag = 1)]
    pub(super) text: Vec<u8>,
    #[prost(float, optional, tag = 2)]
    pub(super) float: Option<f32>,
    #[prost(double, optional, tag = 3)]
    pub(super) double: Option<f64>,
    #[prost(uint32, optional, tag = 4)]
    pub(super) u32: Option<u32>,
    #[prost(uint64, optional, tag = 5)]
    pub(super) u64: Option<u64>,
}

impl Value {
    /// `None` for text, and for the NaN of a metric that could not be collected.
    pub(super) fn number(&self) -> Option<f64> {
        let whole = self.u64.or(self.u32.map(u64::from)).map(|it| it as f64);
        let number = self.double.or(self.float.map(f64::from)).or(whole).unwrap_or(0.0);
        (self.text.is_empty() && number.is_finite() && number >= 0.0).then_some(number)
    }

    pub(super) fn whole(&self) -> Option<u64> {
        self.u64.or_else(|| Some(self.number()?.round() as u64))
    }
}
