//! Reads, compares and saves a baseline.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use isascope_analysis::occupancy::GivenLaunch;
use isascope_check::baseline::{Baseline, CHECK, Key, Measured};
use isascope_check::{Allowance, Measures, Metric, Problem, Tolerance, Verdict};
use isascope_render::counted;

use super::{Findings, flags, selection};
use crate::diagnostics::Diagnostics;
use crate::{input, output, staged};
use isascope_library::catalog::Entry;
use isascope_library::demangle::demangle;
use isascope_library::filter::Filter;

#[derive(clap::Args)]
#[command(next_help_heading = "Baseline")]
pub(super) struct BaselineFlags {
    /// Fail if a kernel has got worse than in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the kernels' measures to this file, unless a check fails
    #[arg(long, value_name = "FILE")]
    save_baseline: Option<PathBuf>,
    /// How much worse is no regression, such as registers=4 or code=10%, or 2% for all [default: code=5%]
    #[arg(long, value_name = "[METRIC=]AMOUNT", value_delimiter = ',', requires = "baseline", value_parser = flags::allowance)]
    tolerance: Vec<(Option<Metric>, Allowance)>,
    /// Pass kernels that the baseline lacks
    #[arg(long, requires = "baseline")]
    allow_new: bool,
    /// Pass if kernels of the baseline are gone
    #[arg(long, requires = "baseline")]
    allow_missing: bool,
}

fn read(path: &Path) -> Result<Baseline> {
    Baseline::parse(&input::text(path)?)
        .with_context(|| format!("cannot use {}", input::name(path)))
}

/// The kernels that a baseline is about.
#[derive(Default)]
pub(super) struct Build {
    /// Their places in the catalog.
    chosen: Vec<usize>,
    measured: Vec<Measured>,
}

fn is_wanted(filter: &Filter, key: &Key) -> bool {
    filter.wants_arch(key.arch.as_ref().and_then(|it| it.parse().ok()))
        && filter.wants_name(&key.name)
}

impl BaselineFlags {
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        self.baseline.iter().chain(&self.save_baseline).cloned().collect()
    }

    pub(super) fn is_asked_for(&self) -> bool {
        !self.paths().is_empty()
    }

    /// The baseline to compare with.
    pub(super) fn read(&self) -> Result<Option<Baseline>> {
        self.replaced()?;
        self.baseline.as_deref().map(read).transpose()
    }

    /// What saving would replace, which must be a baseline too, or be empty.
    fn replaced(&self) -> Result<Option<Baseline>> {
        let has_content = |path: &&Path| {
            fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > 0)
                && !staged::is_stream(path)
        };
        self.save_baseline.as_deref().filter(has_content).map(read).transpose().map_err(|error| {
            anyhow::anyhow!("{error:#}; it is left as it is, so remove it to save a new one")
        })
    }

    /// Nothing, unless a baseline is asked for.
    pub(super) fn measure(
        &self,
        entries: &[Entry],
        given: &GivenLaunch,
        findings: &mut Findings,
    ) -> Build {
        if !self.is_asked_for() {
            return Build::default();
        }
        let measure = |&at: &usize| {
            let Entry { kernel, origin, .. } = &entries[at];
            let (problems, measured) =
                (findings.of(at), Measured::new(kernel, origin.file_name(), given));
            if measured.record.measures == Measures::default() {
                let language = kernel.kind.instruction_set();
                problems.push(Problem::unsure(
                    CHECK,
                    format!("has nothing to measure in its {language}; --kind leaves it out"),
                ));
            }
            measured
        };
        let chosen = selection::for_baselines(entries);
        Build { measured: chosen.iter().map(measure).collect(), chosen }
    }

    /// Returns how many kernels have improved.
    pub(super) fn compare(
        &self,
        mut standard: Baseline,
        Build { chosen, measured }: &mut Build,
        (filter, mut tolerance): (&Filter, Tolerance),
        findings: &mut Findings,
        diagnostics: &mut Diagnostics,
    ) -> usize {
        self.tolerance.iter().for_each(|&(metric, allowance)| tolerance.set(metric, allowance));
        // A pattern can match a part of a name that the baseline leaves out.
        let present = BTreeSet::from_iter(measured.iter().map(|it| &it.record.key));
        standard.0.retain(|it| present.contains(&it.key) || is_wanted(filter, &it.key));
        let outcome = standard.compare(measured, &tolerance);
        if outcome.partly_compared > 0 {
            diagnostics.note(&format!(
                "the baseline is of version 1, whose figures for {} leave out callees or the hardware's limits; save it again to guard those too",
                counted(outcome.partly_compared, "kernel")
            ));
        }
        let [read, written] =
            [&self.baseline, &self.save_baseline].map(|it| it.as_ref()?.canonicalize().ok());
        if read.is_some() && read == written {
            measured.iter_mut().zip(outcome.best).for_each(|(own, best)| own.record = best);
        }
        for (at, problem) in outcome.problems {
            findings.of(chosen[at]).push(problem);
        }
        for at in outcome.new.into_iter().filter(|_| !self.allow_new || standard.0.is_empty()) {
            let message = "is not in the baseline: save that again, or use --allow-new";
            findings.of(chosen[at]).push(Problem::unsure(CHECK, message.to_owned()));
        }
        let has_match = outcome.missing.len() < standard.0.chunk_by(|a, b| a.key == b.key).count();
        for key in outcome.missing.into_iter().filter(|_| !self.allow_missing || !has_match) {
            let details = String::from_iter(
                [key.arch, key.variant].into_iter().flatten().map(|it| format!(" {it}")),
            );
            let message = format!(
                "{}{details} is no longer in the build: save the baseline again, or use --allow-missing",
                demangle(&key.name)
            );
            findings.general.push(Problem::unsure(CHECK, message));
        }
        outcome.improved
    }

    /// Says what was saved, if anything.
    pub(super) fn save(
        &self,
        build: Build,
        (inputs, filter): (&[PathBuf], &Filter),
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<String>> {
        let Some(path) = &self.save_baseline else { return Ok(None) };
        if diagnostics.verdict != Verdict::Passed || !diagnostics.errors.is_empty() {
            diagnostics
                .note(&format!("{} is not saved, as the check did not pass", path.display()));
            return Ok(None);
        }
        let mut baseline = Baseline::new(build.measured.into_iter().map(|it| it.record).collect());
        let saved = baseline.0.len();
        // A record does not say of what kind its code is.
        let is_kept = |key: &Key| !filter.kinds.is_empty() || !is_wanted(filter, key);
        baseline.carry_over(self.replaced()?.unwrap_or_default(), is_kept);
        let kept = match baseline.0.len() - saved {
            0 => String::new(),
            count => format!(", and kept {} that the filter leaves out", counted(count, "other")),
        };
        output::write_file(path, inputs, baseline.to_text().as_bytes())?;
        Ok(Some(format!("Saved {} to {}{kept}", counted(saved, "kernel"), path.display())))
    }
}
