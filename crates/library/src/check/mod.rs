//! Whether limits or a baseline still hold, and whether a GPU can run the code.

mod baseline;
mod options;
mod problems;
mod rules;
mod selection;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use isascope_analysis::occupancy::GivenLaunch;
use isascope_check::baseline::Baseline;
use isascope_check::coverage::{self, Coverage, Image};
use isascope_check::limits::Limit;
use isascope_check::settings::Settings;
use isascope_check::{Measures, Metric, Problem, Verdict};
use isascope_model::Arch;
use isascope_results::check::{self as results, Check, Figures, KernelCheck, coverage_problem};
use isascope_results::diagnostic::{Diagnostic, Fault};
use isascope_results::subject::Identity;

pub use self::options::CheckOptions;
use self::problems::Problems;
use crate::build::Build;
use crate::demangle::demangle;
use crate::error::refusal;
use crate::kernel::Kernel;
use crate::log::Log;

/// Holds a build against limits, a baseline or GPUs. It passes only on what was read whole and
/// could be judged, so any error in the build or in the log keeps it from passing.
///
/// # Errors
///
/// If nothing is asked for, if the build has no kernel, or if a file cannot be read or saved.
pub fn check(build: &Build, options: &CheckOptions, log: &mut Log) -> Result<Check, Diagnostic> {
    let checked =
        Gate::new(options).and_then(|gate| gate.run(build, usize::MAX, log)).map_err(refusal)?;
    Ok(Check { kernels: checked.kernel_results().collect(), ..checked.summary() })
}

/// A check whose files have been read. That comes first, as a build can take long to open.
pub struct Gate<'options> {
    options: &'options CheckOptions,
    settings: Settings,
    standard: Option<Baseline>,
}

/// How a check came out, before any name is demangled.
#[derive(Default)]
pub struct Checked {
    pub kernels: Arc<Vec<Kernel>>,
    pub problems: Problems,
    /// For each GPU that was asked about.
    pub coverage: Vec<Coverage>,
    /// For each metric, how many kernels have improved on their baseline.
    pub improved: [usize; Metric::ALL.len()],
    /// How many have a lower bound in their hot loop than it has.
    pub lower_bounds: usize,
    /// Whether the kernels were chosen by name.
    pub is_chosen: bool,
    /// What was saved, in words.
    pub saved: Option<String>,
    pub errors: Vec<Diagnostic>,
    pub launch: GivenLaunch,
}

impl<'options> Gate<'options> {
    pub fn new(options: &'options CheckOptions) -> Result<Self> {
        let settings = options.settings()?;
        Ok(Self { options, settings, standard: baseline::read_standard(options)? })
    }

    /// With more than `max_located` kernels, none is decoded only for the lines of its problems.
    pub fn run(self, build: &Build, max_located: usize, log: &mut Log) -> Result<Checked> {
        let Self { options, settings, standard } = self;
        let (mut build, launch) = (build.clone(), options.launch.clone());
        if build.kernels.is_empty() {
            log.nothing_found(&build.reader.filter, "kernel");
            let errors = build.errors_with(log.errors());
            ensure!(!errors.is_empty(), "there is no kernel to check");
            return Ok(Checked { errors, ..Checked::default() });
        }
        let mut limits = settings.rules.iter().flat_map(|rule| &rule.limits);
        if launch.dynamic_shared_bytes.is_none()
            && (options.has_baseline() || limits.any(Limit::rests_on_launch))
        {
            build.kernels = selection::with_dynamic_shared(&build.kernels, &build.reader.workers);
        }
        let (kernels, filter) = (Arc::clone(&build.kernels), &build.reader.filter);
        let mut problems = Problems { by_kernel: vec![None; kernels.len()], general: Vec::new() };
        let mut records = baseline::Records::new(options, &kernels, &mut problems);
        if options.with_bounds || standard.iter().flat_map(|it| &it.0).any(|it| it.bounds.is_some())
        {
            records.add_bounds(&build, log);
        }
        let (improved, lower_bounds) = standard.map_or_else(Default::default, |standard| {
            records.compare(standard, (filter, &settings.tolerance), &mut problems, log)
        });
        rules::apply(&build, settings.rules, kernels.len() <= max_located, &mut problems, log);
        let coverage =
            options.runs_on.iter().map(|&gpu| cover(&build, gpu, options, &mut problems)).collect();
        log.report_changed_files();
        let errors = build.errors_with(log.errors());
        let is_chosen = !filter.patterns.is_empty();
        let mut checked = Checked {
            kernels,
            problems,
            coverage,
            improved,
            lower_bounds,
            is_chosen,
            saved: None,
            errors,
            launch,
        };
        checked.saved = records.save(&build, checked.verdict(), log)?;
        Ok(checked)
    }
}

fn cover(build: &Build, gpu: Arch, options: &CheckOptions, problems: &mut Problems) -> Coverage {
    let folders = Vec::from_iter(build.roots.iter().map(PathBuf::as_path).filter(|it| it.is_dir()));
    let images = build.kernels.iter().map(|it| {
        let folder = folders.iter().copied().find(|folder| it.origin().file().starts_with(folder));
        Image { kernel: &it.model, origin: it.origin(), fatbin: it.fatbin, folder }
    });
    let coverage = Coverage::new(gpu, &Vec::from_iter(images), &options.launch);
    for covered in &coverage.kernels {
        problems.of(covered.kernel).extend(coverage_problem(gpu, covered, !options.no_jit));
    }
    if coverage.kernels.is_empty() {
        let message = "there are only device functions, and no kernel".to_owned();
        problems.general.push(Problem::unsure(coverage::CHECK, message));
    }
    coverage
}

impl Checked {
    pub fn verdict(&self) -> Verdict {
        let of_input = if self.errors.is_empty() { Verdict::Passed } else { Verdict::Unsure };
        self.problems.verdict().max(of_input)
    }

    /// The result without its kernels.
    pub fn summary(&self) -> Check {
        let coverage = |it| results::Coverage::new(it, |at| self.kernels[at].subject_named(""));
        Check {
            verdict: self.verdict().name(),
            problems: results::Problem::all(&self.problems.general),
            runs_on: self.coverage.iter().map(coverage).collect(),
            kernels: Vec::new(),
            errors: Fault::all(&self.errors),
        }
    }

    pub fn kernel_results(&self) -> impl Iterator<Item = KernelCheck> {
        self.kernels.iter().enumerate().map(|(at, kernel)| KernelCheck {
            identity: Identity::new(kernel.subject_named(&demangle(kernel.name()))),
            verdict: self.problems.verdict_of(at).map(Verdict::name),
            figures: Figures::new(&Measures::new(&kernel.model, &self.launch)),
            problems: results::Problem::all(
                self.problems.by_kernel[at].as_deref().unwrap_or_default(),
            ),
        })
    }
}
