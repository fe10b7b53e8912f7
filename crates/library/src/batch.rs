//! Units of parallel work: runs of kernels from one module.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use crate::analysis::Member;
use crate::error::Error;
use crate::id::Ids;
use crate::kernel::Kernel;
use crate::module::Module;
use crate::workers::TASK_BYTES;

/// How much code may be worked on ahead of the output. Its text is some fifteen times as long.
pub const AHEAD_BYTES: u64 = 32 * TASK_BYTES;

pub struct Batch {
    pub module: Arc<Module>,
    pub kernels: Range<usize>,
    ids: Vec<String>,
}

impl Batch {
    /// One of its kernels. The id is empty unless ids were asked for.
    pub fn member(&self, index: usize) -> Member<'_> {
        (&self.module, index, self.ids.get(index - self.kernels.start).map_or("", String::as_str))
    }

    pub fn file(&self) -> &Path {
        self.module.object.origin.file()
    }

    pub fn code_bytes(&self) -> u64 {
        self.kernels.clone().map(|index| code_bytes(&self.module, index)).sum()
    }
}

fn code_bytes(module: &Module, index: usize) -> u64 {
    // AMD's instructions are a third as long as NVIDIA's, so a byte is three times the work.
    let weight = if module.hsaco().is_some() { 3 } else { 1 };
    module.kernels[index].resources.code_bytes.map_or(TASK_BYTES, |bytes| bytes * weight)
}

/// What is not machine code or PTX is passed over, unless it is all that was asked about.
pub(crate) fn of_kernel(kernel: &Kernel, is_alone: bool) -> Result<Batch, Error> {
    let module = kernel.module()?;
    let count = match module.opacity() {
        Some(error) if is_alone => return Err(error),
        opacity => usize::from(opacity.is_none()),
    };
    let kernels = kernel.index..kernel.index + count;
    Ok(Batch { module, kernels, ids: vec![kernel.id().to_owned()] })
}

/// Cuts each module into batches. One without kernels still gives a batch.
pub(crate) fn split(
    modules: impl Iterator<Item = Result<Arc<Module>, Error>>,
    with_ids: bool,
) -> impl Iterator<Item = Result<Batch, Error>> {
    let mut ids = Ids::default();
    let batches = modules.map_ok(move |module| {
        let batches = runs(&module).into_iter().map(|kernels| {
            let named = &module.kernels[if with_ids { kernels.clone() } else { 0..0 }];
            let ids = named.iter().map(|kernel| ids.next(kernel)).collect();
            Batch { module: Arc::clone(&module), kernels, ids }
        });
        Vec::from_iter(batches)
    });
    batches.flatten_ok()
}

fn runs(module: &Module) -> Vec<Range<usize>> {
    let (mut runs, mut start, mut bytes) = (Vec::new(), 0, 0);
    for index in 0..module.kernels.len() {
        if bytes >= TASK_BYTES {
            runs.push(start..index);
            (start, bytes) = (index, 0);
        }
        bytes += code_bytes(module, index);
    }
    runs.push(start..module.kernels.len());
    runs
}
