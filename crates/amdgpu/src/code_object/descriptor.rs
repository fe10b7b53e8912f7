//! What the hardware is told about a kernel: its descriptor, or version 2's `amd_kernel_code_t`.

use super::elf::array_at;
use super::facts::Facts;

/// The size of a kernel descriptor.
pub(super) const BYTES: usize = 64;

/// The size of `amd_kernel_code_t`.
pub(super) const HEADER_BYTES: usize = 256;

fn u16_at(bytes: &[u8], offset: usize) -> Option<u64> {
    array_at(bytes, offset).map(|field| u16::from_le_bytes(field).into())
}

fn u32_at(bytes: &[u8], offset: usize) -> Option<u64> {
    array_at(bytes, offset).map(|field| u32::from_le_bytes(field).into())
}

/// A descriptor has no exact register counts: only the blocks that are allocated.
pub(super) fn read(descriptor: &[u8; BYTES]) -> Facts {
    const WAVE32: u64 = 1 << 10;
    const DYNAMIC_STACK: u64 = 1 << 11;
    let properties = u16_at(descriptor, 56).unwrap_or(0);
    Facts {
        shared_bytes: u32_at(descriptor, 0),
        scratch_bytes: u32_at(descriptor, 4),
        wave_size: Some(if properties & WAVE32 != 0 { 32 } else { 64 }),
        has_dynamic_stack: properties & DYNAMIC_STACK != 0,
        ..Facts::default()
    }
}

pub(super) fn read_header(header: &[u8; HEADER_BYTES]) -> Facts {
    const DYNAMIC_CALL_STACK: u64 = 1 << 20;
    Facts {
        has_dynamic_stack: u32_at(header, 56).is_some_and(|bits| bits & DYNAMIC_CALL_STACK != 0),
        scratch_bytes: u32_at(header, 60),
        shared_bytes: u32_at(header, 64),
        sgprs: u16_at(header, 84),
        vgprs: u16_at(header, 86),
        wave_size: 1_u64.checked_shl(header[103].into()),
        ..Facts::default()
    }
}
