//! An access to memory for which each lane has an address.

use super::Source;
use crate::Space;

/// The kinds of access that the hardware has rules of their own for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A plain load.
    Load,
    /// A plain store.
    Store,
    /// An update, which lanes with one address make in turn.
    Atomic,
    /// The rows of matrices of 8 by 8, as `LDSM` and `STSM` move them.
    Matrix,
    /// A load of two places, as `ds_read2` is.
    PairLoad,
    /// A load that transposes, as `ds_read_b64_tr_b16` is.
    Transposed,
    /// The end of an asynchronous copy that writes.
    Copy,
}

/// What one instruction touches in one memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    /// Global, shared or generic.
    pub space: Space,
    /// Which rules hold for it.
    pub form: Form,
    /// For each lane and address.
    pub bytes: u32,
    /// The low word of the address, which decides the cost.
    pub address: Source,
    /// The high word of a generic address, which tells the memory.
    pub window: Source,
    /// What is added to the address.
    pub offset: u32,
    /// The same for the second place, if it has two.
    pub second_offset: Option<u32>,
    /// The mask of those active lanes that take part.
    pub lanes: Source,
}

impl MemoryAccess {
    /// One of one place, in which all active lanes take part.
    pub fn new(space: Space, form: Form, bytes: u32, address: Source, offset: u32) -> Self {
        let (window, lanes) = (Source::ZERO, Source::TRUE);
        Self { space, form, bytes, address, window, offset, second_offset: None, lanes }
    }
}
