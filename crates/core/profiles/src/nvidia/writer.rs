//! Writes small reports for tests and samples. Their numbers are made up, and no part of the program has this.

use std::collections::HashMap;

use prost::Message;
use prost::bytes::Bytes;

use super::messages::{
    BlockHeader, Dimensions, FileHeader, Instance, LaunchResult, Metric, Relocation, Relocations,
    Source, SourceFile, SourceFiles, StringTable, Value,
};
use crate::format::Format;

/// Where each kernel is said to have been loaded.
const ENTRY: u64 = 0x7f12_3450_0000;

type Series = Vec<(i64, u64)>;

/// A report so far.
pub struct Report {
    /// The file.
    pub bytes: Vec<u8>,
    /// Each metric's place in the table of strings.
    names: HashMap<String, u32>,
    modules: u64,
}

/// A launch so far.
#[derive(Clone)]
pub struct Launch {
    name: String,
    sizes: [[u64; 3]; 2],
    gpu: Option<String>,
    /// Each with its value, and those at some offsets.
    metrics: Vec<(String, f64, Series)>,
}

impl Launch {
    /// One of a kernel in the last module.
    pub fn new(name: &str, grid: [u64; 3], block: [u64; 3]) -> Self {
        Self { name: name.to_owned(), sizes: [grid, block], gpu: None, metrics: Vec::new() }
    }

    /// Names the GPU.
    #[must_use]
    pub fn gpu(self, name: &str) -> Self {
        Self { gpu: Some(name.to_owned()), ..self }
    }

    /// Adds a metric of the whole launch.
    #[must_use]
    pub fn metric(mut self, name: &str, value: f64) -> Self {
        self.metrics.push((name.to_owned(), value, Vec::new()));
        self
    }

    /// Adds a metric with a value at some offsets from the kernel's entry.
    #[must_use]
    pub fn series(mut self, name: &str, values: impl IntoIterator<Item = (i64, u64)>) -> Self {
        let values = Vec::from_iter(values);
        self.metrics.push((name.to_owned(), values.iter().map(|it| it.1 as f64).sum(), values));
        self
    }

    /// Adds the samples of one reason.
    #[must_use]
    pub fn stalls(self, reason: &str, values: impl IntoIterator<Item = (i64, u64)>) -> Self {
        self.series(&format!("smsp__pcsamp_warps_issue_stalled_{reason}"), values)
    }
}

fn framed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_le_bytes(), message].concat()
}

fn whole(value: u64) -> Option<Value> {
    Some(Value { u64: Some(value), ..Value::default() })
}

impl Report {
    /// One of a version of the format, which is 7 in real ones.
    pub fn new(version: u32) -> Self {
        let bytes = [Format::MAGIC, &framed(&FileHeader { version }.encode_to_vec())].concat();
        Self { bytes, names: HashMap::new(), modules: 0 }
    }

    fn block(mut self, header: BlockHeader, message: &impl Message) -> Self {
        let payload = framed(&message.encode_to_vec());
        let header = BlockHeader { payload_bytes: payload.len() as u64, ..header };
        self.bytes.extend([framed(&header.encode_to_vec()), payload].concat());
        self
    }

    /// Adds a block that tells of the host.
    #[must_use]
    pub fn host(mut self, text: &str) -> Self {
        let mut header = Vec::new();
        prost::encoding::string::encode(3, &text.to_owned(), &mut header);
        self.bytes.extend(framed(&header));
        self
    }

    /// Adds a cubin, with source files and with the offsets of functions from the kernel's entry.
    #[must_use]
    pub fn module(
        mut self,
        cubin: &[u8],
        files: &[(&str, &str)],
        functions: &[(&str, i64)],
    ) -> Self {
        let bytes = |text: &str| Bytes::from(text.to_owned());
        let files = files.iter().map(|it| SourceFile { path: bytes(it.0), content: bytes(it.1) });
        let functions = functions.iter();
        let functions = functions
            .map(|it| Relocation { name: bytes(it.0), address: ENTRY.wrapping_add_signed(it.1) });
        self.modules += 1;
        let source = Source {
            reference: self.modules,
            cubin: cubin.to_vec().into(),
            files: Some(SourceFiles { all: files.collect() }),
            relocations: Some(Relocations { all: functions.collect() }),
        };
        self.block(BlockHeader { sources: 1, ..BlockHeader::default() }, &source)
    }

    /// Adds a launch. Its block has the names that are new.
    #[must_use]
    pub fn launch(mut self, launch: &Launch) -> Self {
        let mut strings = Vec::new();
        let mut index = |name: &str| {
            let next = self.names.len() as u32;
            *self.names.entry(name.to_owned()).or_insert_with_key(|name| {
                strings.push(name.clone().into());
                next
            })
        };
        let instances = vec![Instance { id: whole(0), value: whole(ENTRY) }];
        let mut metrics =
            vec![Metric { index: index("launch__function_pcs"), value: None, instances }];
        metrics.extend(launch.gpu.clone().map(|name| Metric {
            index: index("device__attribute_display_name"),
            value: Some(Value { text: name.into(), ..Value::default() }),
            instances: Vec::new(),
        }));
        for (name, value, series) in &launch.metrics {
            let instance = |&(offset, value): &(i64, u64)| Instance {
                id: whole(ENTRY.wrapping_add_signed(offset)),
                value: whole(value),
            };
            metrics.push(Metric {
                index: index(name),
                value: Some(Value { double: Some(*value), ..Value::default() }),
                instances: series.iter().map(instance).collect(),
            });
        }
        let [grid, block] = launch.sizes.map(|[x, y, z]| Some(Dimensions { x, y, z }));
        let result = LaunchResult {
            mangled_name: launch.name.clone().into(),
            grid,
            block,
            metrics: metrics.iter().map(|it| it.encode_to_vec().into()).collect(),
            source: Some(Source { reference: self.modules, ..Source::default() }),
        };
        let header = BlockHeader {
            results: 1,
            strings: Some(StringTable { strings }),
            ..BlockHeader::default()
        };
        self.block(header, &result)
    }
}
