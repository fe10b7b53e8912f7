//! The registers that count. AMD's hardware goes by the descriptor, which holds them in granules;
//! the exact counts are in the metadata, which can be missing or say something else.

use isascope_model::{Granules, Kernel};

#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub(super) vector: u32,
    pub(super) scalar: u32,
}

impl Registers {
    /// Those declared, but no more than are allocated.
    pub(super) fn used(kernel: &Kernel) -> Option<Self> {
        Self::read(kernel, |declared, allocated| declared.min(allocated.most()))
    }

    /// Those declared, or where the descriptor has further granules, the fewest that need them.
    pub(super) fn allocated(kernel: &Kernel) -> Option<Self> {
        Self::read(kernel, |declared, allocated| {
            declared.clamp(allocated.least(), allocated.most())
        })
    }

    fn read(kernel: &Kernel, join: fn(u32, Granules) -> u32) -> Option<Self> {
        let resources = &kernel.resources;
        let Some(descriptor) = kernel.descriptor else {
            let scalar = resources.sgprs.unwrap_or(0);
            return Some(Self { vector: resources.registers?, scalar });
        };
        // Assembly without metadata has counts that its code object lacks, and the two must agree.
        let count = |declared: Option<u32>, allocated: Granules| {
            let declared = declared.filter(|_| descriptor.has_metadata);
            declared.map_or(allocated.most(), |declared| join(declared, allocated))
        };
        // Tensile's `.vgpr_count` leaves out the AGPRs that follow in the same file.
        let is_short = |count: u32| {
            let has_more = |offset| (count..descriptor.vgprs.least()).contains(&offset);
            resources.agprs != Some(0) && descriptor.accum_offset.is_some_and(has_more)
        };
        Some(Self {
            vector: count(resources.registers.filter(|&count| !is_short(count)), descriptor.vgprs),
            scalar: descriptor.sgprs.map_or(0, |allocated| count(resources.sgprs, allocated)),
        })
    }
}
