//! A batch to render, with what the vendor's layout must know about its whole module.

use std::collections::VecDeque;

use isascope_library::batch::{AHEAD_BYTES, Batch};
use isascope_library::workers::Workers;
use isascope_library::{Decoder, Error};
use isascope_sass::Disassembly;

use super::{cuobjdump, headings};

/// While a module is aligned, its listings are kept if it has no more code than this. A larger one
/// is decoded twice instead, as listings take five times the memory of their code.
const MAX_KEPT_BYTES: u64 = 8 << 20;

pub(super) struct Job {
    pub(super) batch: Batch,
    /// What the vendor's layout prints before the module, if this is its first batch.
    pub(super) heading: Vec<u8>,
    /// Where the vendor's layout puts hex comments.
    pub(super) column: usize,
    /// The kernels that have been decoded already, if any.
    pub(super) decoded: Vec<Result<Disassembly, Error>>,
}

pub(super) fn with_size(job: Result<Job, Error>) -> (u64, Result<Job, Error>) {
    (job.as_ref().map_or(0, |job| job.batch.code_bytes()), job)
}

/// Gives jobs their headings, and the column that the longest line of their module decides.
pub(super) fn align<I: Iterator<Item = Result<Job, Error>>>(
    jobs: I,
    workers: &Workers,
    decoder: Decoder,
) -> impl Iterator<Item = Result<Job, Error>> + use<I> {
    // Only NVIDIA's layout has a column to find. Other jobs need no thread for this stage.
    let with_size = |job: Result<Job, Error>| match &job {
        Ok(other) if other.batch.module.sass().is_none() => (0, job),
        _ => with_size(job),
    };
    let measure = move |job: Result<Job, Error>| job.map(|job| job.measured(decoder));
    let mut measured = workers.map(jobs.map(with_size), AHEAD_BYTES, measure);
    let (mut module, mut last_member) = (VecDeque::<Job>::new(), String::new());
    std::iter::from_fn(move || {
        if module.is_empty() {
            while module.back().is_none_or(|last| !last.ends_module()) {
                // An error stands for a whole module, so it never comes between two jobs.
                match measured.next()? {
                    Ok(job) => module.push_back(job),
                    Err(error) => return Some(Err(error)),
                }
            }
            let column = module.iter().map(|job| job.column).max().unwrap_or(0);
            module.iter_mut().for_each(|job| job.column = column);
            module[0].heading = headings::before(&module[0].batch.module, &mut last_member);
        }
        module.pop_front().map(Ok)
    })
}

impl Job {
    pub(super) fn new(batch: Batch) -> Self {
        Self { batch, heading: Vec::new(), column: 0, decoded: Vec::new() }
    }

    fn ends_module(&self) -> bool {
        self.batch.kernels.end == self.batch.module.kernels.len()
    }

    fn measured(mut self, decoder: Decoder) -> Self {
        let Batch { module, kernels, .. } = &self.batch;
        let keeps = module.image.len() as u64 <= MAX_KEPT_BYTES;
        for index in kernels.clone().filter(|_| module.sass().is_some()) {
            let result = module.disassemble(index, decoder);
            let column = result.as_ref().map_or(0, |it| cuobjdump::comment_column(&it.listing));
            self.column = self.column.max(column);
            if keeps {
                self.decoded.push(result);
            }
        }
        self
    }
}
