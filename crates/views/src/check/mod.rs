//! How a check came out: for people, as JSON, for a pull request, and as SARIF.

mod json;
mod sarif;
mod text;

use std::collections::BTreeSet;

use isascope_guard::coverage::Coverage;
use isascope_guard::{Measures, Problem, Verdict};
use isascope_model::{Arch, Kind, Origin};

pub use self::json::write_json;
pub use self::sarif::write_sarif;
pub use self::text::{write_markdown, write_text};
use crate::Named;

/// One kernel of the build.
#[derive(Clone, Debug)]
pub struct Checked<'kernel> {
    /// Its names. The demangled one is there only if it is shown.
    pub name: Named<'kernel>,
    /// Its numbers.
    pub measures: Measures,
    /// `None` if nothing was held against it.
    pub problems: Option<&'kernel [Problem]>,
}

impl Checked<'_> {
    fn verdict(&self) -> Option<Verdict> {
        Some(self.problems?.iter().map(|problem| problem.verdict).max().unwrap_or(Verdict::Passed))
    }
}

/// A whole run.
#[derive(Clone, Copy, Debug)]
pub struct Report<'run> {
    /// The worst of all.
    pub verdict: Verdict,
    /// In the order of the input.
    pub kernels: &'run [Checked<'run>],
    /// The problems that are about no kernel of the build.
    pub general: &'run [Problem],
    /// For each GPU that was asked about.
    pub coverage: &'run [Coverage],
    /// How many kernels are better than their baseline.
    pub improved: usize,
    /// What was saved, in words.
    pub saved: Option<&'run str>,
    /// The parts of the input that could not be read.
    pub errors: &'run [(Option<Origin>, String)],
    /// Whether people are shown every problem.
    pub is_long: bool,
}

impl<'run> Report<'run> {
    /// Each with its kernel, the failures first.
    fn problems(self) -> Vec<(Option<&'run Named<'run>>, &'run Problem)> {
        let own = self.kernels.iter().flat_map(|it| {
            it.problems.unwrap_or_default().iter().map(|problem| (Some(&it.name), problem))
        });
        let mut all = Vec::from_iter(self.general.iter().map(|problem| (None, problem)).chain(own));
        all.sort_by_key(|(_, problem)| std::cmp::Reverse(problem.verdict));
        all
    }
}

/// Such as `sm_80, sm_90, sm_90 ptx`.
pub fn describe_forms(forms: &BTreeSet<(Kind, Option<Arch>)>) -> String {
    Vec::from_iter(forms.iter().map(|&(kind, arch)| crate::form(kind, arch))).join(", ")
}
