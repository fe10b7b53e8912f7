//! What a function's own `.nv.info` section says about the whole of it.

use isascope_model::{Kernel, Setting};

use super::attributes::{self, Attribute};
use crate::Error;

/// What a [`Kernel`] has no place for.
#[derive(Default)]
pub(super) struct Info {
    /// The CUDA version, such as 126.
    pub(super) toolkit: u32,
    /// The offsets of the instructions that are marked as spills or refills.
    pub(super) spills: Vec<u32>,
    pub(super) uses_tensor_memory: bool,
}

impl Info {
    /// Puts the rest into `kernel`.
    pub(super) fn read(section: &[u8], kernel: &mut Kernel) -> Result<Self, Error> {
        let mut info = Self::default();
        for record in attributes::records(section) {
            let record = record?;
            match record.attribute {
                Attribute::ANNOTATIONS => info.spills.extend(record.spill_offsets()),
                Attribute::CUDA_API_VERSION => info.toolkit = record.word(0).unwrap_or(0),
                Attribute::REQNTID => {
                    kernel.required_threads = record.threads();
                    kernel.required_block =
                        record.shape().and_then(isascope_model::BlockShape::new);
                }
                Attribute::MAX_THREADS => kernel.max_threads = record.threads(),
                Attribute::NUM_BARRIERS => {
                    kernel.barriers = record.value.first().map(|&n| n.into())
                }
                Attribute::CBANK_PARAM_SIZE => {
                    let size = record.value.first_chunk().map(|it| u16::from_le_bytes(*it));
                    kernel.parameter_bytes = size.map(u64::from);
                }
                Attribute::TCGEN05_1CTA_USED | Attribute::TCGEN05_2CTA_USED => {
                    info.uses_tensor_memory = true
                }
                Attribute::REG_RECONFIG => kernel.shares_registers = true,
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
