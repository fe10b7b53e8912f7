//! One function of a cubin.

use std::ops::Range;

use isascope_lines::Code;
use isascope_model::Kernel;

/// A kernel or device function. Callees that were linked into it lie inside its code.
#[derive(Clone, Debug)]
pub struct Function {
    /// What its headers and marks say of it.
    pub kernel: Kernel,
    /// Where its `.text` section lies in the image.
    pub code: Range<usize>,
    /// Where it lay in memory, if this is a profiler's copy that tells.
    pub load_address: Option<u64>,
    /// Its own frame, and the largest of those of the functions inside it.
    pub(crate) frame_bytes: u32,
    pub(crate) inner_frame_bytes: u32,
    /// Those with sections of their own, by index. `None` stands for any that are not known.
    pub(crate) callees: Vec<Option<usize>>,
    pub(crate) uses_tensor_memory: bool,
    pub(super) section_index: usize,
    pub(super) sections: OwnSections,
    pub(crate) inner_functions: Vec<(u32, String)>,
}

impl Function {
    pub(super) fn with_place<Output>(&self, read: impl FnOnce(&Code<'_>) -> Output) -> Output {
        read(&Code {
            section: self.section_index,
            addresses: 0..self.code.len() as u64,
            inner_functions: &Vec::from_iter(self.inner_functions.iter().map(|inner| inner.0)),
        })
    }

    /// Whether the host can launch it.
    pub fn is_entry(&self) -> bool {
        self.kernel.is_entry == Some(true)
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
