//! What every stage of a comparison starts from.

use isascope_model::{Code, Kernel, SymbolRefs};

/// Stands for no step, block or value.
pub(super) const NONE: u32 = u32::MAX;

/// One build of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Build<'kernel> {
    /// Its resources.
    pub kernel: &'kernel Kernel,
    /// Its instructions.
    pub code: &'kernel Code,
    /// What in them does not count.
    pub symbol_refs: &'kernel SymbolRefs,
}

/// Adds a number to a hash.
#[inline]
pub(super) fn mix(hash: u64, value: u64) -> u64 {
    let product =
        u128::from(hash ^ 0x243f_6a88_85a3_08d3) * u128::from(value ^ 0x9e37_79b9_7f4a_7c15);
    (product >> 64) as u64 ^ product as u64
}
