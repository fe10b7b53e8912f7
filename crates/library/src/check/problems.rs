//! What the checks have found so far.

use isascope_check::{Problem, Verdict};

#[derive(Default)]
pub struct Problems {
    /// For each kernel of the build. `None` until something has been held against it.
    pub by_kernel: Vec<Option<Vec<Problem>>>,
    /// Those that are about no kernel of the build.
    pub general: Vec<Problem>,
}

fn worst<'a>(problems: impl Iterator<Item = &'a Problem>) -> Verdict {
    problems.map(|problem| problem.verdict).max().unwrap_or(Verdict::Passed)
}

impl Problems {
    pub(super) fn of(&mut self, kernel: usize) -> &mut Vec<Problem> {
        self.by_kernel[kernel].get_or_insert_default()
    }

    pub fn verdict(&self) -> Verdict {
        worst(self.by_kernel.iter().flatten().flatten().chain(&self.general))
    }

    /// `None` if nothing was held against the kernel.
    pub fn verdict_of(&self, kernel: usize) -> Option<Verdict> {
        Some(worst(self.by_kernel[kernel].as_ref()?.iter()))
    }
}
