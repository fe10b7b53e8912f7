//! What a function's own `.nv.info` section says about the whole of it.

use super::attributes::{self, Attribute};
use crate::Error;

#[derive(Default)]
pub(super) struct Info {
    /// The CUDA version, such as 126.
    pub(super) toolkit: u32,
    /// The offsets of the instructions that are marked as spills or refills.
    pub(super) spills: Vec<u32>,
    pub(super) required_threads: Option<u32>,
    pub(super) max_threads: Option<u32>,
    pub(super) barriers: Option<u32>,
}

impl Info {
    pub(super) fn read(section: &[u8]) -> Result<Self, Error> {
        let mut info = Self::default();
        for record in attributes::records(section) {
            let record = record?;
            match record.attribute {
                Attribute::ANNOTATIONS => info.spills.extend(record.spill_offsets()),
                Attribute::CUDA_API_VERSION => info.toolkit = record.word(0).unwrap_or(0),
                Attribute::REQNTID => info.required_threads = record.threads(),
                Attribute::MAX_THREADS => info.max_threads = record.threads(),
                Attribute::NUM_BARRIERS => info.barriers = record.value.first().map(|&n| n.into()),
                _ => {}
            }
        }
        Ok(info)
    }
}
