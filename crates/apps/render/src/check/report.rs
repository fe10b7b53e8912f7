//! A check's problems, each with its kernel.

use std::cmp::Reverse;

use isascope_check::Problem;
use isascope_library::check::Checked;
use isascope_results::subject::Subject;

/// A problem, and its kernel if it has one.
pub(super) type Entry<'run> = (Option<Subject<'run>>, &'run Problem);

#[derive(Clone, Copy)]
pub(super) struct Report<'run> {
    pub(super) checked: &'run Checked,
    /// Whether people are shown every problem.
    pub(super) is_long: bool,
}

impl<'run> Report<'run> {
    pub(super) fn name(self, kernel: usize) -> Subject<'run> {
        self.checked.kernels[kernel].subject()
    }

    /// The failures first.
    pub(super) fn problems(self) -> Vec<Entry<'run>> {
        let problems = &self.checked.problems;
        let own = problems.by_kernel.iter().enumerate().flat_map(|(at, all)| {
            all.iter().flatten().map(move |problem| (Some(self.name(at)), problem))
        });
        let mut all = Vec::from_iter(problems.general.iter().map(|it| (None, it)).chain(own));
        all.sort_by_key(|(_, problem)| Reverse(problem.verdict));
        all
    }
}
