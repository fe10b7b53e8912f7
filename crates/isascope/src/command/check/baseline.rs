//! Reads, compares and saves a baseline.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use isascope_guard::baseline::{Baseline, CHECK, Record};
use isascope_guard::{Allowance, Measures, Metric, Problem, Tolerance, Verdict};
use isascope_views::counted;

use super::{Findings, flags};
use crate::Reader;
use crate::catalog::Entry;
use crate::command::diagnostics::Diagnostics;
use crate::command::{input, output};
use crate::demangle::demangle;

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

impl BaselineFlags {
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        self.baseline.iter().chain(&self.save_baseline).cloned().collect()
    }

    pub(super) fn is_asked_for(&self) -> bool {
        !self.paths().is_empty()
    }

    /// The baseline to compare with. A file that would be replaced must be one too, or be empty.
    pub(super) fn read(&self) -> Result<Option<Baseline>> {
        let has_content =
            |path: &&Path| fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > 0);
        if let Some(path) = self.save_baseline.as_deref().filter(has_content) {
            read(path).map_err(|error| {
                anyhow::anyhow!("{error:#}; it is left as it is, so remove it to save a new one")
            })?;
        }
        self.baseline.as_deref().map(read).transpose()
    }

    /// A record for each chosen kernel, if they are needed.
    pub(super) fn records(
        &self,
        entries: &[Entry],
        measures: &[Measures],
        chosen: &[usize],
        findings: &mut Findings,
    ) -> Vec<Record> {
        let record = |&at: &usize| {
            let Entry { kernel, origin, .. } = &entries[at];
            let problems = findings.of(at);
            if measures[at] == Measures::default() {
                let language = kernel.kind.instruction_set();
                problems.push(Problem::unsure(
                    CHECK,
                    format!("has nothing to measure in its {language}; --kind leaves it out"),
                ));
            }
            Record::new(kernel, origin.file_name(), measures[at])
        };
        chosen.iter().filter(|_| self.is_asked_for()).map(record).collect()
    }

    /// Returns how many kernels have improved.
    pub(super) fn compare(
        &self,
        mut standard: Baseline,
        (chosen, records): (&[usize], &[Record]),
        reader: &Reader,
        mut tolerance: Tolerance,
        findings: &mut Findings,
    ) -> usize {
        self.tolerance.iter().for_each(|&(metric, allowance)| tolerance.set(metric, allowance));
        standard.0.retain(|Record { key, .. }| {
            reader.filter.wants_arch(key.arch.as_ref().and_then(|it| it.parse().ok()))
                && reader.filter.wants_name(&key.name)
        });
        let outcome = standard.compare(records, &tolerance);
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
        records: Vec<Record>,
        inputs: &[PathBuf],
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<String>> {
        let Some(path) = &self.save_baseline else { return Ok(None) };
        if diagnostics.verdict != Verdict::Passed || !diagnostics.errors.is_empty() {
            diagnostics
                .note(&format!("{} is not saved, as the check did not pass", path.display()));
            return Ok(None);
        }
        let baseline = Baseline::new(records);
        output::write_file(path, inputs, baseline.to_text().as_bytes())?;
        Ok(Some(format!("Saved {} to {}", counted(baseline.0.len(), "kernel"), path.display())))
    }
}
