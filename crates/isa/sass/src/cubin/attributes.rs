//! The records of `.nv.info` and `.nv.compat`: a format byte, an attribute byte and 16 bits, which
//! are the value or the length of a payload that follows.

use crate::Error;

/// An attribute's number. The names are those of `cuobjdump -elf`, without `EIATTR_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Attribute(u8);

impl Attribute {
    pub(super) const MAX_THREADS: Self = Self(0x05);
    pub(super) const PARAM_CBANK: Self = Self(0x0a);
    pub(super) const REQNTID: Self = Self(0x10);
    pub(super) const FRAME_SIZE: Self = Self(0x11);
    pub(super) const MIN_STACK_SIZE: Self = Self(0x12);
    pub(super) const KPARAM_INFO: Self = Self(0x17);
    pub(super) const CBANK_PARAM_SIZE: Self = Self(0x19);
    pub(super) const REGCOUNT: Self = Self(0x2f);
    pub(super) const INDIRECT_BRANCH_TARGETS: Self = Self(0x34);
    pub(super) const CUDA_API_VERSION: Self = Self(0x37);
    pub(super) const CTA_PER_CLUSTER: Self = Self(0x3d);
    pub(super) const EXPLICIT_CLUSTER: Self = Self(0x3e);
    pub(super) const MAX_CLUSTER_RANK: Self = Self(0x3f);
    pub(super) const KPARAM_INFO_V2: Self = Self(0x45);
    pub(super) const NUM_BARRIERS: Self = Self(0x4c);
    pub(super) const TCGEN05_1CTA_USED: Self = Self(0x51);
    pub(super) const TCGEN05_2CTA_USED: Self = Self(0x52);
    pub(super) const REG_RECONFIG: Self = Self(0x54);
    pub(super) const BLOCKS_ARE_CLUSTERS: Self = Self(0x5b);
    pub(super) const ANNOTATIONS: Self = Self(0x55);
    /// In `.nv.compat`, which numbers its attributes on its own.
    pub(super) const COMPAT_CUDA_ACCELERATOR_TARGET: Self = Self(0x09);
}

const EIFMT_NVAL: u8 = 1;
const EIFMT_SVAL: u8 = 4;

const ANNOTATION_SPILL_REFILL: u32 = 1;

#[derive(Clone, Copy, Debug)]
pub(super) struct Record<'data> {
    pub(super) attribute: Attribute,
    pub(super) value: &'data [u8],
}

impl<'data> Record<'data> {
    pub(super) fn words(self) -> impl Iterator<Item = u32> + 'data {
        self.value.as_chunks().0.iter().copied().map(u32::from_le_bytes)
    }

    pub(super) fn word(self, index: usize) -> Option<u32> {
        self.value.as_chunks().0.get(index).copied().map(u32::from_le_bytes)
    }

    /// The three sizes that the record holds.
    pub(super) fn shape(self) -> Option<[u64; 3]> {
        Some([self.word(0)?, self.word(1)?, self.word(2)?].map(u64::from))
    }

    /// The threads of a block whose three sizes the record holds.
    pub(super) fn threads(self) -> Option<u32> {
        self.words().take(3).reduce(u32::saturating_mul).filter(|&threads| threads > 0)
    }

    /// The instructions that an `ANNOTATIONS` record marks as a spill or a refill.
    pub(super) fn spill_offsets(self) -> impl Iterator<Item = u32> + 'data {
        (0..self.value.len() / 8)
            .filter(move |pair| self.word(2 * pair) == Some(ANNOTATION_SPILL_REFILL))
            .filter_map(move |pair| self.word(2 * pair + 1))
    }
}

/// The records of a section. Nothing follows an error.
pub(super) fn records(mut data: &[u8]) -> impl Iterator<Item = Result<Record<'_>, Error>> {
    std::iter::from_fn(move || {
        let (header @ &[format, attribute, low, high], rest) = data.split_first_chunk::<4>()?;
        let value_and_rest = match format {
            EIFMT_NVAL..EIFMT_SVAL => Some((&header[2..], rest)),
            EIFMT_SVAL => rest.split_at_checked(u16::from_le_bytes([low, high]).into()),
            _ => None,
        };
        data = value_and_rest.map_or(&[], |(_, rest)| rest);
        let record =
            value_and_rest.map(|(value, _)| Record { attribute: Attribute(attribute), value });
        let bad = || Error::Corrupt(format!("attribute {attribute:#x} has a bad format or length"));
        Some(record.ok_or_else(bad))
    })
}
