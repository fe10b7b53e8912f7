//! What a function's own `.nv.info` section says about the whole of it.

use isascope_model::Setting;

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
    pub(super) parameter_bytes: u64,
    pub(super) uses_tensor_memory: bool,
    pub(super) shares_registers: bool,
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
                Attribute::CBANK_PARAM_SIZE => {
                    info.parameter_bytes =
                        record.value.first_chunk().map_or(0, |it| u16::from_le_bytes(*it).into());
                }
                Attribute::TCGEN05_1CTA_USED | Attribute::TCGEN05_2CTA_USED => {
                    info.uses_tensor_memory = true
                }
                Attribute::REG_RECONFIG => info.shares_registers = true,
                _ => {}
            }
        }
        Ok(info)
    }
}

/// What the section says of a kernel's launch.
pub(super) fn settings(section: &[u8]) -> Result<Vec<Setting>, Error> {
    let records = attributes::records(section).collect::<Result<Vec<_>, _>>()?;
    let find = |attribute| records.iter().copied().find(|it| it.attribute == attribute);
    let shape = |name, attribute| Setting::shape(name, find(attribute).and_then(|it| it.shape()));
    let flag = |name, attribute| Setting::new(name, find(attribute).is_some());
    let most_blocks = find(Attribute::MAX_CLUSTER_RANK).and_then(|it| it.word(0));
    Ok(vec![
        shape("required_block", Attribute::REQNTID),
        shape("cluster", Attribute::CTA_PER_CLUSTER),
        flag("explicit_cluster", Attribute::EXPLICIT_CLUSTER),
        flag("blocks_are_clusters", Attribute::BLOCKS_ARE_CLUSTERS),
        Setting::optional("max_cluster_blocks", most_blocks),
    ])
}
