//! One function of a cubin.

use std::ops::Range;

use isascope_lines::Code;
use isascope_model::{Arch, DynamicShared, Kernel, Kind, Resources};

/// A kernel or device function. Callees that were linked into it lie inside its code.
#[derive(Clone, Debug)]
pub struct Function {
    /// The mangled name.
    pub name: String,
    /// Where its `.text` section lies in the image.
    pub code: Range<usize>,
    /// Whether the host can launch it.
    pub is_entry: bool,
    /// What it occupies.
    pub resources: Resources,
    /// Its own frame, and the largest of those of the functions inside it.
    pub(crate) frame_bytes: u32,
    pub(crate) inner_frame_bytes: u32,
    /// Those with sections of their own, by index. `None` stands for any that are not known.
    pub(crate) callees: Vec<Option<usize>>,
    pub(crate) uses_tensor_memory: bool,
    pub(super) section_index: usize,
    pub(super) block: Block,
    pub(super) sections: OwnSections,
    pub(crate) inner_functions: Vec<(u32, String)>,
}

/// What a function asks of the block that it runs in.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Block {
    pub(super) required_threads: Option<u32>,
    pub(super) max_threads: Option<u32>,
    pub(super) barriers: u32,
    pub(super) reserved_shared_bytes: u64,
    pub(super) dynamic_shared: DynamicShared,
    pub(super) parameter_bytes: u64,
    pub(super) shares_registers: bool,
}

impl Function {
    pub(super) fn with_place<Output>(&self, read: impl FnOnce(&Code<'_>) -> Output) -> Output {
        read(&Code {
            section: self.section_index,
            addresses: 0..self.code.len() as u64,
            inner_functions: &Vec::from_iter(self.inner_functions.iter().map(|inner| inner.0)),
        })
    }

    /// It as the model's kernel.
    pub fn kernel(&self, arch: Arch) -> Kernel {
        let mut kernel = Kernel::new(self.name.clone(), Kind::Cubin, Some(arch));
        kernel.is_entry = Some(self.is_entry);
        kernel.resources = self.resources;
        kernel.required_threads = self.block.required_threads;
        kernel.max_threads = self.block.max_threads;
        kernel.barriers = Some(self.block.barriers);
        kernel.reserved_shared_bytes = self.block.reserved_shared_bytes;
        kernel.gaps.dynamic_shared = self.block.dynamic_shared;
        kernel.parameter_bytes = Some(self.block.parameter_bytes);
        kernel.shares_registers = self.block.shares_registers;
        kernel
    }
}

/// The indexes of the sections that belong to one `.text` section.
#[derive(Clone, Debug, Default)]
pub(super) struct OwnSections {
    pub(super) info: Option<usize>,
    pub(super) shared: Option<usize>,
    pub(super) literals: Option<usize>,
    pub(super) relocations: Vec<usize>,
}
