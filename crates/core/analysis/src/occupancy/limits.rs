//! What a unit has to share out among a kernel's blocks. A unit is what runs a whole block: an SM,
//! a CU or a WGP. Tensor memory is as the PTX guide describes it.

use isascope_model::Kernel;
use isascope_model::target::{Feature, Limits, Vendor};

const KIB: u64 = 1024;

/// The most threads in a block, on every GPU.
pub(crate) const MAX_THREADS: u32 = 1024;

/// The most barriers that a block can name.
pub(super) const MAX_BARRIERS: u32 = 16;

/// On NVIDIA, a block gets more shared memory than this only if the host asks for it.
pub(super) const SHARED_WITHOUT_OPT_IN: u64 = 48 * KIB;

/// The columns of tensor memory in an SM, and the fewest that a block can allocate.
pub(super) const TENSOR_COLUMNS: u64 = 512;
pub(super) const MIN_TENSOR_COLUMNS: u64 = 32;

/// Its GPU's limits, at its wave size and in its mode.
pub(super) fn of(kernel: &Kernel) -> Option<Limits> {
    let gpu = kernel.arch?.gpu()?;
    let mut limits = gpu.limits?;
    if gpu.has(Feature::TwoWaveSizes) {
        limits.wave_size = kernel.wave_size?.into();
        // A wave of 64 lanes takes two registers for each.
        if limits.wave_size == 64 {
            limits.registers_per_simd /= 2;
            limits.register_granule /= 2;
        }
    }
    if gpu.has(Feature::WgpMode) && kernel.descriptor.is_none_or(|own| own.is_wgp_mode) {
        limits.simds *= 2;
        limits.shared_per_unit *= 2;
        limits.block_slots *= 2;
    }
    Some(limits)
}

/// As the vendor's tools take them by default.
pub(super) fn nominal(vendor: Vendor, limits: Limits) -> Limits {
    match vendor {
        Vendor::Amd => Limits { shared_granule: 1, ..limits },
        Vendor::Nvidia => Limits {
            shared_per_unit: limits.shared_per_unit.min(228 * KIB),
            shared_per_block: limits.shared_per_block.min(227 * KIB),
            ..limits
        },
    }
}
