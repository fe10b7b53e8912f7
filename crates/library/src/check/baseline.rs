//! Reads, compares and saves a baseline.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use isascope_analysis::memory::Warps;
use isascope_check::baseline::{Baseline, CHECK, Key, Measured};
use isascope_check::{Measures, Metric, Problem, Tolerance, Verdict};
use isascope_results::words::counted;
use itertools::Itertools;

use super::options::CheckOptions;
use super::problems::Problems;
use super::selection;
use crate::analysis::{Analysis, Detail};
use crate::build::Build;
use crate::demangle::demangle;
use crate::files::staged;
use crate::filter::Filter;
use crate::input;
use crate::kernel::Kernel;
use crate::log::Log;
use crate::source_text::Quote;
use crate::tally::Event;

fn read(path: &Path) -> Result<Baseline> {
    Baseline::parse(&input::text(path)?)
        .with_context(|| format!("cannot use {}", input::name(path)))
}

fn is_wanted(filter: &Filter, key: &Key) -> bool {
    filter.wants_arch(key.arch.as_ref().and_then(|it| it.parse().ok()))
        && filter.wants_kernel(&key.name, key.variant.as_deref())
}

/// The baseline to compare with.
pub(super) fn read_standard(options: &CheckOptions) -> Result<Option<Baseline>> {
    replaced(options)?;
    options.baseline.as_deref().map(read).transpose()
}

/// What saving would replace, which must be a baseline too, or be empty.
fn replaced(options: &CheckOptions) -> Result<Option<Baseline>> {
    let has_content = |path: &&Path| {
        fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > 0) && !staged::is_stream(path)
    };
    options.save_baseline.as_deref().filter(has_content).map(read).transpose().map_err(|error| {
        anyhow::anyhow!("{error:#}; it is left as it is, so remove it to save a new one")
    })
}

/// The kernels that a baseline is about.
pub(super) struct Records<'options> {
    options: &'options CheckOptions,
    /// Their positions in the build.
    chosen: Vec<usize>,
    measured: Vec<Measured>,
}

impl<'options> Records<'options> {
    /// None, unless a baseline is asked for.
    pub(super) fn new(
        options: &'options CheckOptions,
        kernels: &[Kernel],
        found: &mut Problems,
    ) -> Self {
        let measure = |&at: &usize| {
            let (kernel, file) = (&kernels[at].model, kernels[at].origin().file_name());
            let (problems, measured) = (found.of(at), Measured::new(kernel, file, &options.launch));
            if measured.record.measures == Measures::default() {
                let language = kernel.kind.instruction_set();
                let message =
                    format!("has nothing to measure in its {language}; --kind leaves it out");
                problems.push(Problem::unsure(CHECK, message));
            }
            measured
        };
        let chosen =
            if options.has_baseline() { selection::for_baselines(kernels) } else { Vec::new() };
        Self { options, measured: chosen.iter().map(measure).collect(), chosen }
    }

    /// Decodes the kernels for the figures of their hot loops.
    pub(super) fn add_bounds(&mut self, build: &Build, log: &mut Log) {
        let (kernels, launch) = (Arc::clone(&build.kernels), self.options.launch.clone());
        let loader = build.reader.loader(&Quote::Nothing, log);
        let work = move |at: usize| {
            let mut events = Vec::new();
            let pace = |it: &Analysis<'_>| Ok(it.pace(&launch, Warps::All).0);
            let found = kernels[at]
                .model
                .kind
                .is_machine_code()
                .then(|| kernels[at].analyse(&loader, Detail::Annotated, &mut events, pace));
            (
                found.and_then(|it| it.map_err(|error| events.push(Event::Failed(error))).ok()?),
                events,
            )
        };
        let tasks = Vec::from_iter(self.chosen.iter().map(|&at| (build.kernels[at].weight(), at)));
        for (measured, (pace, events)) in
            self.measured.iter_mut().zip(build.reader.workers.map_kernels(tasks.into_iter(), work))
        {
            measured.set_pace(pace);
            log.add(events);
        }
    }

    /// Returns how many kernels have improved in each metric, and how many have a lower bound.
    pub(super) fn compare(
        &mut self,
        mut standard: Baseline,
        (filter, tolerance): (&Filter, &Tolerance),
        found: &mut Problems,
        log: &mut Log,
    ) -> ([usize; Metric::ALL.len()], usize) {
        let Self { options, chosen, measured } = self;
        // A pattern can match a part of a name that the baseline leaves out.
        let keys = measured.iter().map(|it| &it.record.key);
        let present = BTreeSet::from_iter(keys.flat_map(|it| [it.clone(), it.unspecialised()]));
        standard.0.retain(|it| present.contains(&it.key) || is_wanted(filter, &it.key));
        let outcome = standard.compare(measured, tolerance);
        if outcome.partly_compared > 0 {
            log.note(&format!(
                "the baseline is of version 1, whose figures for {} leave out callees or the hardware's limits; save it again to guard those too",
                counted(outcome.partly_compared, "kernel")
            ));
        }
        let [read, written] =
            [&options.baseline, &options.save_baseline].map(|it| it.as_ref()?.canonicalize().ok());
        if read.is_some() && read == written {
            measured.iter_mut().zip(outcome.best).for_each(|(own, best)| own.record = best);
        }
        for (at, problem) in outcome.problems {
            found.of(chosen[at]).push(problem);
        }
        for &at in outcome.new.iter().filter(|_| !options.allow_new || standard.0.is_empty()) {
            let message = "is not in the baseline: save that again, or use --allow-new";
            found.of(chosen[at]).push(Problem::unsure(CHECK, message.to_owned()));
        }
        let has_match = outcome.new.len() < measured.len();
        for key in outcome.missing.into_iter().filter(|_| !options.allow_missing || !has_match) {
            let name =
                [Some(demangle(&key.name)), key.arch, key.variant].iter().flatten().join(" ");
            let message = format!(
                "{name} is no longer in the build: save the baseline again, or use --allow-missing"
            );
            found.general.push(Problem::unsure(CHECK, message));
        }
        (outcome.improved, outcome.lower_bounds)
    }

    /// Says what was saved, if anything.
    pub(super) fn save(
        self,
        build: &Build,
        verdict: Verdict,
        log: &mut Log,
    ) -> Result<Option<String>> {
        let (Some(path), filter) = (&self.options.save_baseline, &build.reader.filter) else {
            return Ok(None);
        };
        if verdict != Verdict::Passed {
            log.note(&format!("{} is not saved, as the check did not pass", path.display()));
            return Ok(None);
        }
        let mut baseline = Baseline::new(self.measured.into_iter().map(|it| it.record).collect());
        let saved = baseline.0.len();
        // A record does not say of what kind its code is.
        let is_kept = |key: &Key| !filter.kinds.is_empty() || !is_wanted(filter, key);
        baseline.carry_over(replaced(self.options)?.unwrap_or_default(), is_kept);
        let kept = match baseline.0.len() - saved {
            0 => String::new(),
            count => format!(", and kept {} that the filter leaves out", counted(count, "other")),
        };
        staged::write_file(path, &build.roots, baseline.to_text().as_bytes())?;
        Ok(Some(format!("Saved {} to {}{kept}", counted(saved, "kernel"), path.display())))
    }
}
