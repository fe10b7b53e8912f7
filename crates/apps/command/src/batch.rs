//! Units of parallel work: runs of kernels from one module.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::shared::Shared;
use isascope_library::Error;
use isascope_library::catalog::Entry;
use isascope_library::id::Ids;
use isascope_library::module::Module;

/// Large enough to outweigh handing it to a thread, small enough for its text to stay in cache.
const BATCH_BYTES: u64 = 64 << 10;

/// How much code may be worked on ahead of the output. Its text is some fifteen times as long.
pub(super) const AHEAD_BYTES: u64 = 2 << 20;

pub(super) struct Batch {
    pub(super) module: Arc<Module>,
    pub(super) kernels: Range<usize>,
    ids: Vec<String>,
}

impl Batch {
    /// The id of one of its kernels. Empty unless ids were asked for.
    pub(super) fn id(&self, kernel: usize) -> &str {
        self.ids.get(kernel - self.kernels.start).map_or("", String::as_str)
    }

    pub(super) fn file(&self) -> &Path {
        self.module.object.origin.file()
    }

    pub(super) fn code_bytes(&self) -> u64 {
        self.kernels.clone().map(|index| code_bytes(&self.module, index)).sum()
    }
}

fn code_bytes(module: &Module, index: usize) -> u64 {
    // AMD's instructions are a third as long as NVIDIA's, so a byte is three times the work.
    let weight = if module.hsaco().is_some() { 3 } else { 1 };
    module.kernels[index].resources.code_bytes.map_or(BATCH_BYTES, |bytes| bytes * weight)
}

/// The batches of the kernels that a caller has opened already, or else of `modules`.
pub(super) fn all<'run>(
    shared: &Shared,
    modules: impl Iterator<Item = Result<Arc<Module>, Error>> + 'run,
    with_ids: bool,
) -> Box<dyn Iterator<Item = Result<Batch, Error>> + 'run> {
    match shared.opened(0) {
        Some(entries) => {
            Box::new((0..entries.len()).map(move |at| of_entry(&entries[at], entries.len() == 1)))
        }
        None => Box::new(split(modules, with_ids)),
    }
}

/// What is not machine code or PTX is passed over, unless it is all that was asked about.
fn of_entry(entry: &Entry, is_alone: bool) -> Result<Batch, Error> {
    let module = entry.module()?;
    let count = match module.opacity() {
        Some(error) if is_alone => return Err(error),
        opacity => usize::from(opacity.is_none()),
    };
    Ok(Batch { module, kernels: entry.index..entry.index + count, ids: vec![entry.id.clone()] })
}

/// Cuts each module into batches. One without kernels still gives a batch.
fn split(
    modules: impl Iterator<Item = Result<Arc<Module>, Error>>,
    with_ids: bool,
) -> impl Iterator<Item = Result<Batch, Error>> {
    let mut ids = Ids::default();
    modules.flat_map(move |module| {
        let module = match module {
            Ok(module) => module,
            Err(error) => return vec![Err(error)],
        };
        let batches = runs(&module).into_iter().map(|kernels| {
            let named = &module.kernels[if with_ids { kernels.clone() } else { 0..0 }];
            let ids = named.iter().map(|kernel| ids.next(kernel)).collect();
            Ok(Batch { module: Arc::clone(&module), kernels, ids })
        });
        batches.collect()
    })
}

fn runs(module: &Module) -> Vec<Range<usize>> {
    let (mut runs, mut start, mut bytes) = (Vec::new(), 0, 0);
    for index in 0..module.kernels.len() {
        if bytes >= BATCH_BYTES {
            runs.push(start..index);
            (start, bytes) = (index, 0);
        }
        bytes += code_bytes(module, index);
    }
    runs.push(start..module.kernels.len());
    runs
}
