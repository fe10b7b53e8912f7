//! What AMD's hardware is told to set aside for a kernel.

use crate::Gfx;
use crate::target::Feature;

/// A number of registers as a descriptor holds it: in whole granules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Granules {
    count: u16,
    size: u16,
}

impl Granules {
    fn holding(registers: u64, size: u16) -> Self {
        let count = u16::try_from(registers.div_ceil(size.into())).unwrap_or(u16::MAX);
        Self { count: count.max(1), size }
    }

    /// The fewest registers that take this many granules.
    pub fn least(self) -> u32 {
        self.most() - u32::from(self.size) + 1
    }

    /// The registers in them.
    pub fn most(self) -> u32 {
        u32::from(self.count) * u32::from(self.size)
    }
}

/// The registers that the hardware fills before a kernel starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Supplied {
    /// How many of the first SGPRs: pointers, preloaded arguments and the workgroup's number.
    pub sgprs: u32,
    /// How many of the first VGPRs: the work-item's number.
    pub vgprs: u32,
    /// What is in them.
    pub enabled: Enabled,
}

/// What a descriptor asks for in a kernel's first registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Enabled {
    /// A bit for each of [`Self::USER_SIZES`].
    pub user: u8,
    /// The words of the arguments that follow those.
    pub preloaded: u8,
    /// The first of these words.
    pub preload_offset: u16,
    /// The SGPRs up to the workgroup's number.
    pub user_sgprs: u8,
    /// A bit for that number in x, y and z, and one for the workgroup's other facts.
    pub system: u8,
    /// Those of the work-item's number.
    pub dimensions: u8,
}

impl Enabled {
    /// The SGPRs of the scratch buffer; of the pointers to the dispatch packet, the queue and the
    /// arguments; and of the dispatch's number, flat scratch and its size.
    pub const USER_SIZES: [u8; 7] = [4, 2, 2, 2, 2, 2, 1];

    /// The SGPRs that the first `count` of those take.
    pub fn sgprs_before(self, count: usize) -> u32 {
        (0..count).map(|at| u32::from(Self::USER_SIZES[at] * (self.user >> at & 1))).sum()
    }
}

impl Supplied {
    /// For what a descriptor enables.
    pub fn new(gfx: Gfx, enabled: Enabled, has_scratch: bool) -> Self {
        let has_scratch_offset = has_scratch && !gfx.has(Feature::ArchitectedScratch);
        let sgprs = u32::from(enabled.user_sgprs) + enabled.system.count_ones();
        Self {
            sgprs: sgprs.min(106) + u32::from(has_scratch_offset),
            vgprs: if gfx.has(Feature::PackedIds) { 1 } else { enabled.dimensions.min(3).into() },
            enabled,
        }
    }
}

/// The parts of a kernel descriptor that decide how many waves fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    /// VGPRs per thread, with the AGPRs as in [`Resources::registers`](crate::Resources).
    pub vgprs: Granules,
    /// SGPRs per wave, with the reserved ones. From gfx10 every wave has them all.
    pub sgprs: Option<Granules>,
    /// Where the AGPRs start, on a processor that keeps them in one file with the VGPRs.
    pub accum_offset: Option<u32>,
    /// Whether a block may spread over both compute units of a workgroup processor.
    pub is_wgp_mode: bool,
    /// Whether metadata describes the kernel too, so that its resources have exact counts.
    pub has_metadata: bool,
}

impl Descriptor {
    const SGPR_GRANULE: u16 = 8;

    /// One that has room for these registers, with an assembler's defaults.
    pub fn new(gfx: Gfx, wave_size: u8, vgprs: u64, sgprs: u64) -> Self {
        Self {
            vgprs: Granules::holding(vgprs, Self::vgpr_granule(gfx, wave_size)),
            sgprs: matches!(gfx.generation(), Some(..10))
                .then(|| Granules::holding(sgprs, Self::SGPR_GRANULE)),
            accum_offset: None,
            is_wgp_mode: gfx.has_wgp_mode(),
            has_metadata: false,
        }
    }

    /// The same from the descriptor's own fields, which count granules from 0.
    pub fn from_fields(gfx: Gfx, wave_size: u8, vgprs: u64, sgprs: u64) -> Self {
        let count = |field: u64, size: u16| field.saturating_add(1).saturating_mul(size.into());
        let vgprs = count(vgprs, Self::vgpr_granule(gfx, wave_size));
        Self::new(gfx, wave_size, vgprs, count(sgprs, Self::SGPR_GRANULE))
    }

    /// The hardware may allocate in larger granules than those of the field.
    fn vgpr_granule(gfx: Gfx, wave_size: u8) -> u16 {
        match wave_size {
            _ if gfx.has(Feature::WideDescriptor) => 16,
            _ if gfx.has_unified_registers() => 8,
            32 => 8,
            _ => 4,
        }
    }
}
