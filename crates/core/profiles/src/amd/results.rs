//! The fields of rocprofv3's JSON that are read. Samples are counted as they go by.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use isascope_model::profile::{Count, Counts};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::reasons;
use crate::limits::MAX_REASONS;

#[derive(Deserialize)]
pub(super) struct Document {
    #[serde(rename = "rocprofiler-sdk-tool")]
    pub(super) processes: Vec<Process>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Process {
    pub(super) metadata: Metadata,
    pub(super) agents: Vec<Agent>,
    pub(super) strings: Strings,
    pub(super) code_objects: Vec<CodeObject>,
    pub(super) kernel_symbols: Vec<Symbol>,
    pub(super) buffer_records: Records,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Metadata {
    pub(super) pid: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub(super) struct Handle {
    pub(super) handle: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Agent {
    pub(super) id: Handle,
    /// For a GPU, such as `gfx942`.
    pub(super) name: String,
    pub(super) product_name: Option<String>,
    pub(super) cu_count: Option<u64>,
}

/// Both are by a sample's `inst_index`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Strings {
    pub(super) pc_sample_instructions: Vec<String>,
    pub(super) pc_sample_comments: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct CodeObject {
    pub(super) code_object_id: u64,
    #[serde(alias = "rocp_agent")]
    pub(super) agent_id: Handle,
    pub(super) load_delta: i64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Symbol {
    pub(super) kernel_id: u64,
    pub(super) code_object_id: u64,
    pub(super) kernel_name: String,
    pub(super) group_segment_size: u64,
    kernel_address: Option<Handle>,
    kernel_object: u64,
    kernel_code_entry_byte_offset: i64,
}

impl Symbol {
    /// Where its code was loaded. Older versions give only the descriptor and the way from there.
    pub(super) fn address(&self) -> u64 {
        let from_descriptor =
            self.kernel_object.wrapping_add_signed(self.kernel_code_entry_byte_offset);
        self.kernel_address.map_or(from_descriptor, |it| it.handle)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Records {
    pub(super) kernel_dispatch: Vec<Dispatch>,
    pub(super) pc_sample_host_trap: Samples,
    pub(super) pc_sample_stochastic: Samples,
}

#[derive(Deserialize)]
pub(super) struct Dispatch {
    pub(super) start_timestamp: u64,
    pub(super) end_timestamp: u64,
    pub(super) dispatch_info: DispatchInfo,
}

#[derive(Deserialize)]
pub(super) struct DispatchInfo {
    pub(super) kernel_id: u64,
    pub(super) dispatch_id: u64,
    /// Static and dynamic.
    pub(super) group_segment_size: Option<u64>,
    pub(super) workgroup_size: Option<Sizes>,
    /// In threads.
    pub(super) grid_size: Option<Sizes>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Sizes {
    pub(super) x: u64,
    pub(super) y: u64,
    pub(super) z: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(super) struct Pc {
    pub(super) code_object_id: u64,
    pub(super) code_object_offset: u64,
}

/// The samples of one method.
#[derive(Default)]
pub(super) struct Samples {
    /// By dispatch.
    pub(super) counts: BTreeMap<u64, BTreeMap<Pc, Counts>>,
    /// Where each instruction is among the [`Strings`].
    pub(super) indices: BTreeMap<Pc, usize>,
}

#[derive(Deserialize)]
struct Sample<'a> {
    #[serde(borrow)]
    record: Record<'a>,
    /// Negative for code that could not be decoded.
    inst_index: i64,
}

#[derive(Deserialize)]
struct Record<'a> {
    pc: Pc,
    #[serde(default)]
    exec_mask: u64,
    #[serde(default)]
    dispatch_id: u64,
    #[serde(default)]
    wave_issued: u8,
    #[serde(borrow)]
    snapshot: Option<Snapshot<'a>>,
}

#[derive(Deserialize)]
struct Snapshot<'a> {
    #[serde(borrow)]
    stall_reason: Cow<'a, str>,
}

impl<'de> Deserialize<'de> for Samples {
    fn deserialize<Input: Deserializer<'de>>(input: Input) -> Result<Self, Input::Error> {
        input.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Samples {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of samples")
    }

    fn visit_seq<All: SeqAccess<'de>>(mut self, mut all: All) -> Result<Self, All::Error> {
        let (issued, unknown, mut known) = (reasons::issued(), reasons::unknown(), BTreeMap::new());
        while let Some(Sample { record, inst_index }) = all.next_element()? {
            // A wave that issued has a reason too, which means nothing.
            let reason = match record.snapshot {
                None => &unknown,
                Some(_) if record.wave_issued != 0 => &issued,
                Some(_) if known.len() > MAX_REASONS => {
                    return Err(Error::custom("too many reasons"));
                }
                Some(it) => {
                    &*known.entry(it.stall_reason).or_insert_with_key(|name| reasons::named(name))
                }
            };
            let counts =
                self.counts.entry(record.dispatch_id).or_default().entry(record.pc).or_default();
            counts.stall(reason, 1);
            counts[Count::Lanes] += u64::from(record.exec_mask.count_ones());
            self.indices.extend(usize::try_from(inst_index).map(|index| (record.pc, index)));
        }
        Ok(self)
    }
}
