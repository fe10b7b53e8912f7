//! How a check came out: for people, as JSON, for a pull request, and as SARIF.

mod json;
mod sarif;
mod text;

use std::collections::BTreeSet;

use isascope_check::coverage::{self, Coverage, Covered, Obstacle, Support};
use isascope_check::{Gap, Measures, Problem, Verdict};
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

/// What is wrong with a kernel on a GPU, unless it runs there in a way that is allowed.
pub fn coverage_problem(gpu: Arch, covered: &Covered, allows_jit: bool) -> Option<Problem> {
    let has = || describe_forms(&covered.available);
    let failed = |message| Some(Problem::failed(coverage::CHECK, message));
    match (covered.support, obstacle(gpu, covered)) {
        (Support::Jit, _) if !allows_jit => failed(format!("has only PTX for {gpu}: {}", has())),
        (Support::Native | Support::Jit, _) => None,
        (Support::None, None) => failed(format!("has no code for {gpu}, only {}", has())),
        (Support::None, Some(why)) => failed(format!("does not run on {gpu}: {why}")),
        (Support::Unsure, why) => Some(Problem::unsure(
            coverage::CHECK,
            format!("may not run on {gpu}: {}", why.unwrap_or_else(has)),
        )),
    }
}

fn obstacle(gpu: Arch, covered: &Covered) -> Option<String> {
    Some(match covered.obstacle? {
        Obstacle::Limit => crate::occupancy::refusal(covered.refusal?, gpu.gfx().is_some()),
        Obstacle::OtherImage => "the loader takes an image of its fatbin that lacks it".to_owned(),
        Obstacle::Mode => format!(
            "it needs a mode, so give the GPU as rocminfo prints it, such as {}:sramecc+:xnack-",
            gpu.base()
        ),
        Obstacle::Unlinked => "its code is yet to be linked".to_owned(),
        Obstacle::NoPromise => {
            format!("NVIDIA does not promise that {gpu} loads machine code for another GPU")
        }
        Obstacle::Launch => Gap::Launch.describe().to_owned(),
        Obstacle::NoTarget => "the input does not name its GPU".to_owned(),
    })
}

/// Such as `CUDA 12.8 (R570)`: the oldest driver that compiles the PTX.
fn driver(coverage: &Coverage) -> Option<String> {
    let ((major, minor), branch) = coverage::driver_for_ptx(coverage.ptx_version?)?;
    Some(format!(
        "CUDA {major}.{minor}{}",
        branch.map(|it| format!(" (R{it})")).unwrap_or_default()
    ))
}

/// Such as `sm_80, sm_90, sm_90 ptx`.
fn describe_forms(forms: &BTreeSet<(Kind, Option<Arch>)>) -> String {
    Vec::from_iter(forms.iter().map(|&(kind, arch)| crate::form(kind, arch))).join(", ")
}
