//! What a build is to be held against.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use isascope_analysis::occupancy::GivenLaunch;
use isascope_check::limits::{Limit, Rule};
use isascope_check::settings::Settings;
use isascope_check::{Allowance, Metric, coverage};
use isascope_model::Arch;

use crate::input;

/// What [`check`](crate::check::check) holds a build against. At least one thing must be asked for.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// Limits for every kernel.
    pub limits: Vec<Limit>,
    /// A TOML file of limits by kernel and architecture, and of tolerances.
    pub limits_file: Option<PathBuf>,
    /// A kernel fails if it has got worse than in this file.
    pub baseline: Option<PathBuf>,
    /// The kernels' measures are written to this file, unless the check does not pass.
    pub save_baseline: Option<PathBuf>,
    /// How much worse than the baseline is no regression, for one metric or for all.
    pub tolerance: Vec<(Option<Metric>, Allowance)>,
    /// Also saves the cycles, conflicts and traffic of each hot loop. A baseline that has them is held to them.
    pub with_bounds: bool,
    /// How many percent worse than the baseline those may be, instead of 5.
    pub bound_tolerance: Option<f64>,
    /// Passes the kernels that the baseline lacks.
    pub allow_new: bool,
    /// Passes if kernels of the baseline are gone.
    pub allow_missing: bool,
    /// Every kernel must have code that these GPUs load, or PTX that they compile.
    pub runs_on: Vec<Arch>,
    /// For those GPUs, PTX is not enough.
    pub no_jit: bool,
    /// How the kernels are launched, unless a rule says.
    pub launch: GivenLaunch,
}

impl CheckOptions {
    pub(super) fn has_baseline(&self) -> bool {
        self.baseline.is_some() || self.save_baseline.is_some()
    }

    /// The rules of the file and then that of [`Self::limits`], and the tolerance of both.
    pub(super) fn settings(&self) -> Result<Settings> {
        let (mut settings, launch) = (Settings::default(), self.launch.clone());
        if let Some(path) = &self.limits_file {
            let name = input::name(path);
            settings = Settings::parse(&input::text(path)?).context(name.clone())?;
            ensure!(!settings.rules.is_empty() || self.has_baseline(), "{name} has no [[rule]]");
            for rule in &mut settings.rules {
                rule.title += &format!(" of {name}");
                if rule.launch.threads.is_none() {
                    (rule.launch.threads, rule.launch.block) = (launch.threads, launch.block);
                }
                rule.launch.arguments.splice(..0, launch.arguments.iter().cloned());
                rule.launch.dynamic_shared_bytes =
                    rule.launch.dynamic_shared_bytes.or(launch.dynamic_shared_bytes);
            }
        }
        if !self.limits.is_empty() {
            let (title, limits) = ("the command line".to_owned(), self.limits.clone());
            settings.rules.push(Rule { title, launch, limits, ..Rule::default() });
        }
        for &(metric, allowance) in &self.tolerance {
            settings.tolerance.set(metric, allowance);
        }
        if let Some(percent) = self.bound_tolerance {
            ensure!(
                percent.is_finite() && percent >= 0.0,
                "the tolerance of bounds must be a percentage of 0 or more"
            );
            settings.tolerance.bound_percent = percent;
        }
        ensure!(
            !settings.rules.is_empty() || self.has_baseline() || !self.runs_on.is_empty(),
            "say what to check: a limit such as --no-spills, or --limits, --baseline, --save-baseline or --runs-on"
        );
        for limit in &self.limits {
            if let Limit::ForbidFindings(name) = limit {
                isascope_check::limits::finding_name(name).map_err(anyhow::Error::msg)?;
            }
        }
        for gpu in &self.runs_on {
            if let Some(reason) = coverage::refuse_gpu(*gpu) {
                bail!("--runs-on {gpu} {reason}");
            }
        }
        Ok(settings)
    }
}
