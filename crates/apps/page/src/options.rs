//! What goes into a page.

use std::path::PathBuf;

use isascope_library::{GivenLaunch, Log, Quote, input};
use isascope_results::words::{counted, grouped};

use crate::data::Packed;

/// What a report holds.
#[derive(Clone, Debug, Default)]
pub struct ReportOptions {
    /// How the kernels are launched, for their occupancy.
    pub launch: GivenLaunch,
    /// Which source files it may quote.
    pub quote: Quote,
    /// How much of the build it holds in full.
    pub budget: Budget,
}

/// How much of a build a saved page holds in full, the worst kernels first.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// No more kernels than this.
    pub max_kernels: usize,
    /// No more once it has this many megabytes.
    pub max_size: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { max_kernels: 200, max_size: 20 }
    }
}

impl Budget {
    /// Takes the documents of one kernel after another for as long as there is room. Returns how many.
    pub(crate) fn fill(
        self,
        documents: &mut Vec<Packed>,
        kernels: impl Iterator<Item = Vec<Packed>>,
    ) -> usize {
        let (mut bytes, mut count) = (documents.iter().map(Packed::bytes).sum::<usize>(), 0);
        for own in kernels {
            bytes += own.iter().map(Packed::bytes).sum::<usize>();
            if count > 0 && bytes > self.max_size.saturating_mul(1_000_000) {
                break;
            }
            documents.extend(own);
            count += 1;
        }
        count
    }

    pub(crate) fn note(held: usize, all: usize, log: &mut Log) {
        if held < all {
            let (held, all) = (grouped(held as u64), counted(all, "kernel"));
            log.note(&format!("the page holds the worst {held} of {all} in full; choose with -k and --arch, or raise --max-kernels and --max-size"));
        }
    }
}

/// What a page is called: its inputs, without their folders.
pub fn title(paths: &[PathBuf], separator: &str) -> String {
    let name = |path: &PathBuf| {
        input::file_name(
            &path.canonicalize().ok().filter(|it| it.is_dir()).unwrap_or_else(|| path.clone()),
        )
    };
    Vec::from_iter(paths.iter().map(name)).join(separator)
}
