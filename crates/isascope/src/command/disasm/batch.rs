//! Units of parallel work: runs of kernels from one module.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use isascope_sass::Disassembly;
use isascope_views::cuobjdump;

use super::RENDER_AHEAD_BYTES;
use super::headings::Headings;
use super::render::Layout;
use crate::id::Ids;
use crate::module::Module;
use crate::workers::Workers;
use crate::{Decoder, Error};

/// Large enough to outweigh handing it to a thread, small enough for its text to stay in cache.
const BATCH_BYTES: u64 = 64 << 10;

/// While a module is aligned, its listings are kept if it has no more code than this. A larger one
/// is decoded twice instead, as listings take five times the memory of their code.
const MAX_KEPT_BYTES: u64 = 8 << 20;

pub(super) struct Batch {
    pub(super) module: Arc<Module>,
    pub(super) kernels: Range<usize>,
    /// The id of each kernel, for the layouts that show it.
    pub(super) ids: Vec<String>,
    /// What the vendor's layout prints before the module, if this is its first batch.
    pub(super) heading: Vec<u8>,
    /// Where the vendor's layout puts hex comments.
    pub(super) column: usize,
    /// The kernels that have been decoded already, if any.
    pub(super) decoded: Vec<Result<Disassembly, Error>>,
}

fn code_bytes(module: &Module, kernels: Range<usize>) -> u64 {
    module.kernels[kernels]
        .iter()
        .map(|kernel| kernel.resources.code_bytes.unwrap_or(BATCH_BYTES))
        .sum()
}

pub(super) fn with_size(batch: Result<Batch, Error>) -> (u64, Result<Batch, Error>) {
    (batch.as_ref().map_or(0, |batch| code_bytes(&batch.module, batch.kernels.clone())), batch)
}

/// Cuts each module into batches. One without kernels still gives a batch, for its heading.
pub(super) fn split(
    modules: impl Iterator<Item = Result<Arc<Module>, Error>>,
    layout: Layout,
) -> impl Iterator<Item = Result<Batch, Error>> {
    let (mut ids, mut headings) = (Ids::default(), Headings::default());
    modules.flat_map(move |module| {
        let module = match module {
            Ok(module) => module,
            Err(error) => return vec![Err(error)],
        };
        let mut heading =
            if layout == Layout::Vendor { headings.before(&module) } else { Vec::new() };
        let batches = runs(&module).into_iter().map(|kernels| {
            let with_ids =
                if matches!(layout, Layout::Json | Layout::Csv) { kernels.clone() } else { 0..0 };
            Ok(Batch {
                module: Arc::clone(&module),
                ids: module.kernels[with_ids].iter().map(|kernel| ids.next(kernel)).collect(),
                kernels,
                heading: std::mem::take(&mut heading),
                column: 0,
                decoded: Vec::new(),
            })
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
        bytes += code_bytes(module, index..index + 1);
    }
    runs.push(start..module.kernels.len());
    runs
}

/// Gives every batch its module's column, which the longest line of the whole module decides.
pub(super) fn align<I: Iterator<Item = Result<Batch, Error>>>(
    batches: I,
    workers: &Workers,
    decoder: Decoder,
) -> impl Iterator<Item = Result<Batch, Error>> + use<I> {
    let measure = move |batch: Result<Batch, Error>| batch.map(|batch| batch.measured(decoder));
    let mut measured = workers.map(batches.map(with_size), RENDER_AHEAD_BYTES, measure);
    let mut module: VecDeque<Batch> = VecDeque::new();
    std::iter::from_fn(move || {
        if module.is_empty() {
            while module.back().is_none_or(|last| last.kernels.end < last.module.kernels.len()) {
                // An error stands for a whole module, so it never comes between two batches.
                match measured.next()? {
                    Ok(batch) => module.push_back(batch),
                    Err(error) => return Some(Err(error)),
                }
            }
            let column = module.iter().map(|batch| batch.column).max().unwrap_or(0);
            module.iter_mut().for_each(|batch| batch.column = column);
        }
        module.pop_front().map(Ok)
    })
}

impl Batch {
    fn measured(mut self, decoder: Decoder) -> Self {
        let keeps = self.module.image.len() as u64 <= MAX_KEPT_BYTES;
        for index in self.kernels.clone() {
            let result = self.module.disassemble(index, decoder);
            let column = result
                .as_ref()
                .map_or(0, |disassembly| cuobjdump::comment_column(&disassembly.listing));
            self.column = self.column.max(column);
            if keeps {
                self.decoded.push(result);
            }
        }
        self
    }
}
