//! Finds the launches in some inputs, and goes through them one at a time.

use std::collections::HashSet;
use std::io;

use isascope_profiles::Launch;
use isascope_results::profile::Profile;
use isascope_results::subject::Subject;
use itertools::Itertools;

use crate::analysis::Detail;
use crate::input::Input;
use crate::kernel::Kernel;
use crate::log::Log;
use crate::scan::{Scan, Source};
use crate::tally::Event;

/// Stands for the work of reading one launch, beside that of decoding its kernel.
const LAUNCH_BYTES: u64 = 16 << 10;

/// A kernel, and some of its launches that are answered together.
#[derive(Clone, Debug)]
pub struct Choice {
    pub kernel: Kernel,
    pub launches: Vec<Launch>,
}

impl Choice {
    /// Their time together, if each was timed.
    pub fn duration_ns(&self) -> Option<u64> {
        self.launches.iter().try_fold(0_u64, |sum, it| Some(sum.saturating_add(it.duration_ns?)))
    }

    /// Their samples together, which needs each to be read.
    pub fn samples(&self) -> Option<u64> {
        Some(Launch::sum(&self.launches).ok()??.total().samples())
    }
}

/// The kernels that were launched, without their measurements.
pub struct Profiled {
    scan: Scan,
    /// Each kernel with all its launches, in the order of the input.
    pub kernels: Vec<Choice>,
}

impl Scan {
    /// Those with one of some numbers, or all. Reports that are given beside code are joined to it.
    pub fn launches(mut self, numbers: &[u64], log: &mut Log) -> Profiled {
        let found: Box<dyn Iterator<Item = _>> =
            match std::mem::replace(&mut self.source, Source::Inputs(Vec::new())) {
                Source::Kernels(all) => Box::new((0..all.len()).map(move |at| Ok(all[at].clone()))),
                Source::Inputs(mut inputs) => {
                    if inputs.iter().any(|it| !it.is_folder() && it.profile_format().is_none()) {
                        self.reader
                            .profiles
                            .extend(inputs.extract_if(.., |it: &mut Input| it.is_report()));
                    }
                    self.reader.reads_tables = true;
                    Box::new(self.reader.logged(log).kernels_to_keep(inputs))
                }
            };
        let (mut kernels, mut seen, mut has_any) = (Vec::new(), HashSet::new(), false);
        for kernel in found.filter_ok(|it| it.model.launches.is_some()) {
            match kernel.and_then(|it| Ok((it.launches()?, it))) {
                Ok((mut launches, kernel)) => {
                    // The same code can be in an input twice.
                    launches.retain(|it| {
                        (numbers.is_empty() || numbers.contains(&it.number))
                            && seen.insert(it.identity())
                    });
                    kernels.extend((!launches.is_empty()).then_some(Choice { kernel, launches }));
                    has_any = true;
                }
                Err(error) => log.unreadable(&error),
            }
        }
        let (message, help) = match self.reader.filter.describe() {
            _ if has_any => (
                format!("no launch has the number {}", numbers.iter().join(" or ")),
                "without --launch, all are shown",
            ),
            filter if filter.is_empty() => (
                "the input has no profile".to_owned(),
                "give a report of Nsight Compute's, or a trace or samples of rocprofv3's",
            ),
            filter => (format!("no launch matches {filter}"), "without a filter, all are shown"),
        };
        if kernels.is_empty() && log.errors().is_empty() {
            log.error(&message, None, Some(help));
        }
        Profiled { scan: self, kernels }
    }
}

impl Profiled {
    /// Each launch alone, in the order in which they ran.
    pub fn each(&self) -> impl Iterator<Item = Choice> + use<> {
        let kernels = self.kernels.clone();
        let file = |it: &Choice| it.kernel.origin().file().join(it.kernel.origin().file_name());
        let files = Vec::from_iter(kernels.iter().map(file).dedup());
        let mut order = Vec::new();
        for (at, own) in kernels.iter().enumerate() {
            let path = file(own);
            let rank = files.iter().position(|it| *it == path);
            order.extend(
                own.launches.iter().enumerate().map(|(launch, it)| (rank, it.number, at, launch)),
            );
        }
        order.sort_unstable();
        order.into_iter().map(move |(.., at, launch)| Choice {
            kernel: kernels[at].kernel.clone(),
            launches: vec![kernels[at].launches[launch].clone()],
        })
    }

    /// Gives the profile of each choice to `work` on some thread, and the results to `consume` in order.
    pub fn answer<Output: Send + 'static>(
        &self,
        choices: impl Iterator<Item = Choice>,
        with_instructions: bool,
        log: &mut Log,
        work: impl Fn(Subject<'_>, Profile) -> Output + Send + Sync + 'static,
        mut consume: impl FnMut(Output) -> io::Result<()>,
    ) -> io::Result<()> {
        let loader = self.scan.reader.loader(&self.scan.quote, log);
        let answer = move |Choice { kernel, launches }| {
            let mut events = Vec::new();
            let output = kernel.analyse(&loader, Detail::Sourced, &mut events, |it| {
                Ok(it
                    .profile(&launches, with_instructions)?
                    .map(|profile| work(it.subject, profile)))
            });
            let output = output.map_err(|error| events.push(Event::Failed(error))).ok().flatten();
            (kernel, output, events)
        };
        let weighed =
            choices.map(|it| (it.kernel.weight() + LAUNCH_BYTES * it.launches.len() as u64, it));
        let mut told = HashSet::new();
        for (kernel, output, mut events) in self.scan.reader.workers.map_kernels(weighed, answer) {
            log.advance(kernel.origin().file(), 1)?;
            // What there is to tell of a kernel's code is told once, however often it ran.
            let is_first = told.insert(kernel.id().to_owned());
            events.retain(|it| is_first || matches!(it, Event::Failed(_)));
            log.add(events);
            output.map(&mut consume).transpose()?;
        }
        log.sum_up();
        Ok(())
    }
}
