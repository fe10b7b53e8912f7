//! Pairs the kernels of two builds, and compares each pair on the thread pool.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use isascope_analysis::cycles::{Pace, PaceChange};
use isascope_analysis::diff::{self as analysis, Fingerprint, Status, opcode_changes};
use isascope_analysis::memory::{Memory, Warps};
use isascope_analysis::occupancy::{CannotLaunch, GivenLaunch, occupancy};
use isascope_analysis::profile::TimeChange;
use isascope_check::matching::{self, Basis, Match};
use isascope_check::{Measures, Outcome};
use isascope_model::Step;
use isascope_results::diagnostic::{Diagnostic, Fault};
use isascope_results::diff::{Diff, KernelDiff};
use isascope_results::hunks::{Hunks, Row};
use itertools::Itertools;

use crate::analysis::{Analysis, Detail, Loader};
use crate::build::Build;
use crate::demangle::demangle;
use crate::error::{Error, refusal};
use crate::filter::Pattern;
use crate::kernel::Kernel;
use crate::log::Log;
use crate::source_text::Quote;
use crate::tally::Event;

/// How many kernels an error lists.
const MAX_LISTED: usize = 8;

/// How [`diff`] compares.
#[derive(Clone, Debug, Default)]
pub struct DiffOptions {
    /// Compares just two kernels, whatever their names: an id, a name or a part of one for each build.
    pub pair: Option<[String; 2]>,
    /// Also lists the instructions that only moved or have other waits, in kernels with many changes.
    pub scheduling: bool,
    /// How the kernels are launched, for their occupancy.
    pub launch: GivenLaunch,
    /// Which source files text and the page may quote.
    pub quote: Quote,
}

/// What changed between two builds, through moved addresses and renamed registers.
///
/// # Errors
///
/// If [`DiffOptions::pair`] does not name one kernel of each build.
pub fn diff(
    old: &Build,
    new: &Build,
    options: &DiffOptions,
    log: &mut Log,
) -> Result<Diff, Diagnostic> {
    let (comparison, scheduling) = (Comparison::new([old, new], options, log)?, options.scheduling);
    let all = comparison
        .all(Wanted::Hunks, log, move |row, hunks| KernelDiff::new(row, hunks, scheduling));
    let errors = Fault::all(&new.errors_with(&old.errors_with(log.errors())));
    Ok(Diff { kernels: all.into_iter().map(|(_, kernel)| kernel).collect(), errors })
}

/// How much of a pair is shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wanted {
    Outcome,
    /// The demangled names too.
    Names,
    /// Those, and the instructions side by side.
    Hunks,
}

/// Two builds whose kernels have been paired.
#[derive(Clone)]
pub struct Comparison {
    pub pairs: Arc<[Match]>,
    sides: Arc<Sides>,
}

struct Sides {
    builds: [Build; 2],
    loader: Loader,
    launch: GivenLaunch,
}

impl Comparison {
    /// The inputs of the old build and of the new.
    pub fn roots(&self) -> [&[PathBuf]; 2] {
        self.sides.builds.each_ref().map(|it| &*it.roots)
    }

    pub fn new(builds: [&Build; 2], options: &DiffOptions, log: &Log) -> Result<Self, Diagnostic> {
        let loader = builds[0].reader.loader(&options.quote, log);
        let sides = Arc::new(Sides {
            builds: builds.map(Build::clone),
            loader,
            launch: options.launch.clone(),
        });
        if let Some([old, new]) = &options.pair {
            let kernels =
                [Some(pick(builds[0], "--old", old)?), Some(pick(builds[1], "--new", new)?)];
            let pair = Match { kernels, basis: Some(Basis::Request), is_ambiguous: false };
            return Ok(Self { pairs: Arc::new([pair]), sides });
        }
        let [old, new] = builds.map(|build| {
            Vec::from_iter(build.kernels.iter().map(|it| (&it.model, file_of(build, it))))
        });
        let mut pairs = matching::pair([&old, &new], |side, wanted| {
            let (own, kernels) = (Arc::clone(&sides), builds[side].kernels());
            // Whatever goes wrong here is told when the kernel is compared.
            let work = move |at: usize| own.fingerprint(&own.builds[side].kernels[at]).ok();
            let wanted = wanted.iter().map(|&at| (kernels[at].weight(), at));
            builds[0].reader.workers.map_kernels(wanted, work).collect()
        });
        // A kernel that a filter or a fault leaves alone is not its build's only one.
        if builds.iter().all(|it| it.reader.filter.patterns.is_empty() && it.errors().is_empty()) {
            matching::pair_only_kernels([&old, &new], &mut pairs);
        }
        Ok(Self { pairs: pairs.into(), sides })
    }

    /// Gives every pair to `show`. The worst come first.
    pub fn all<Output: Send + 'static>(
        &self,
        wanted: Wanted,
        log: &mut Log,
        show: impl Fn(Row<'_>, Option<Hunks<'_>>) -> Output + Send + Sync + 'static,
    ) -> Vec<(Outcome, Output)> {
        let mut all = Vec::new();
        for (compared, events) in self.each(self.pairs.to_vec(), wanted, show) {
            log.add(events);
            all.extend(compared);
        }
        log.sum_up();
        log.report_changed_files();
        if all.is_empty() {
            log.nothing_found(&self.sides.builds[0].reader.filter, "kernel");
        }
        all.sort_by_cached_key(|(outcome, _)| Reverse(outcome.weight()));
        all
    }

    /// The same for some pairs, in their order. One that cannot be read has only events.
    pub fn each<Output: Send + 'static>(
        &self,
        pairs: Vec<Match>,
        wanted: Wanted,
        show: impl Fn(Row<'_>, Option<Hunks<'_>>) -> Output + Send + Sync + 'static,
    ) -> impl Iterator<Item = (Option<(Outcome, Output)>, Vec<Event>)> {
        let weight =
            |pair| self.sides.kernels(pair).into_iter().flatten().map(Kernel::weight).sum();
        let own = Arc::clone(&self.sides);
        let work = move |pair| {
            let mut events = Vec::new();
            let compared = own.compare(pair, wanted, &mut events, &show);
            (compared.map_err(|error| events.push(Event::Failed(error))).ok(), events)
        };
        let pairs = pairs.into_iter().map(move |pair| (weight(pair), pair));
        self.sides.builds[0].reader.workers.map_kernels(pairs, work)
    }

    /// Whether the kernels of a build were chosen by name.
    pub fn is_chosen(&self) -> bool {
        self.sides.builds.iter().any(|it| !it.reader.filter.patterns.is_empty())
    }

    pub fn row<'a>(&'a self, outcome: &'a Outcome) -> Row<'a> {
        Row { kernels: self.sides.kernels(outcome.pair).map(|it| it.map(Kernel::subject)), outcome }
    }
}

impl Sides {
    fn kernels(&self, pair: Match) -> [Option<&Kernel>; 2] {
        [0, 1].map(|side| pair.kernels[side].map(|at| &self.builds[side].kernels[at]))
    }

    fn fingerprint(&self, kernel: &Kernel) -> Result<Fingerprint, Error> {
        kernel.analyse(&self.loader, Detail::Annotated, &mut Vec::new(), |it| {
            Ok(Fingerprint::new(it.side(&it.symbol_refs(true)?)))
        })
    }

    fn compare<Output>(
        &self,
        pair: Match,
        wanted: Wanted,
        events: &mut Vec<Event>,
        show: &impl Fn(Row<'_>, Option<Hunks<'_>>) -> Output,
    ) -> Result<(Outcome, Output), Error> {
        let kernels = self.kernels(pair);
        let measures = kernels
            .map(|it| it.map(|it| Measures::new(&it.model, &self.launch)).unwrap_or_default());
        let mut outcome = Outcome::new(pair, measures);
        let finish = |outcome: Outcome, hunks: Option<Hunks<'_>>| {
            // Names run to kilobytes, so they are not kept, nor worked out where nothing shows them.
            let named = kernels.map(|it| it.filter(|_| wanted >= Wanted::Names));
            let names = named.map(|it| it.map_or_else(String::new, |it| demangle(it.name())));
            let kernels = [0, 1].map(|side| Some(kernels[side]?.subject_named(&names[side])));
            let output = show(Row { kernels, outcome: &outcome }, hunks);
            (outcome, output)
        };
        let [Some(old), Some(new)] = kernels else { return Ok(finish(outcome, None)) };
        let modules = [old.module()?, new.module()?];
        if modules[0].opacity().is_some() {
            let is_same = *modules[0].image == *modules[1].image;
            outcome.status = if is_same { Status::Identical } else { Status::Changed };
            return Ok(finish(outcome, None));
        }
        let wants_hunks = wanted == Wanted::Hunks;
        let is_profiled = old.model.launches.is_some() && new.model.launches.is_some();
        let (detail, mut more_events) = (
            if wants_hunks || is_profiled { Detail::Named } else { Detail::Annotated },
            Vec::new(),
        );
        let compared = old.analyse(&self.loader, detail, events, |old| {
            new.analyse(&self.loader, detail, &mut more_events, |new| {
                // Text has no constants to hold a binary's against.
                let reads_data = old.subject.kernel.kind == new.subject.kernel.kind;
                let symbol_refs = [old.symbol_refs(reads_data)?, new.symbol_refs(reads_data)?];
                let builds = [old.side(&symbol_refs[0]), new.side(&symbol_refs[1])];
                let comparison =
                    analysis::compare(builds, wants_hunks).map_err(|cause| new.too_large(cause))?;
                let settings = [old.module.settings(old.index)?, new.module.settings(new.index)?];
                outcome.complete(builds.map(|build| build.kernel), settings, &comparison);
                if comparison.status >= Status::Rescheduled {
                    outcome.opcodes = opcode_changes([old.code(), new.code()]);
                }
                if outcome.status == Status::Changed {
                    let [old, new] = [old, new].map(|it| judge(it, &self.launch));
                    let worst = [&old.1, &new.1].map(|it| it.as_ref().map(Memory::worst));
                    outcome.accesses = worst[0].zip(worst[1]).map(Into::into);
                    let paces = old.0.as_ref().zip(new.0.as_ref());
                    outcome.pace = paces.and_then(|it| PaceChange::new(it.into())).map(Box::new);
                }
                if is_profiled {
                    outcome.time =
                        old.spent()?.zip(new.spent()?).map(|it| Box::new(TimeChange(it.into())));
                }
                let (places, symbol_refs) = ([old.places(), new.places()], symbol_refs.each_ref());
                let hunks = Hunks { places, symbol_refs, rows: &comparison.rows };
                Ok(finish(outcome, wants_hunks.then_some(hunks)))
            })
        });
        events.append(&mut more_events);
        compared
    }
}

/// The path of a kernel's file within its build.
fn file_of(build: &Build, kernel: &Kernel) -> String {
    let origin = kernel.origin();
    let inner = build.roots.iter().find_map(|root| origin.file().strip_prefix(root).ok());
    let inner = inner.into_iter().flatten().map(|part| part.display().to_string());
    let members = origin.steps().iter().filter(|step| matches!(step, Step::Member(_)));
    inner.chain(members.map(Step::to_string)).join("/")
}

/// The one kernel that a pattern names. A whole name or id outweighs a part of one.
fn pick(build: &Build, flag: &str, text: &str) -> Result<usize, Diagnostic> {
    let (kernels, pattern) = (build.kernels(), Pattern::new(text));
    let tests: [&dyn Fn(&Kernel) -> bool; 3] =
        [&|it| it.id() == text, &|it| it.name() == text, &|it| {
            [it.id(), it.name(), &demangle(it.name())].iter().any(|name| pattern.is_in(name))
        }];
    let matching = |test| Vec::from_iter(kernels.iter().positions(test));
    let found = tests.into_iter().map(matching).find(|found| !found.is_empty()).unwrap_or_default();
    let ids = found.iter().take(MAX_LISTED).map(|&at| kernels[at].id()).join(", ");
    let (count, roots) = (found.len(), build.roots.iter().map(|root| root.display()).join(", "));
    let problem = match found[..] {
        [only] => return Ok(only),
        [] => format!("no kernel of {roots}"),
        _ => format!("{count} kernels; narrow it with --arch, or give one of these ids: {ids}"),
    };
    Err(refusal(format!("{flag} {text} matches {problem}")))
}

/// One side's hot loop and accesses. A kernel that cannot launch has no pace to compare.
fn judge(side: &Analysis<'_>, given: &GivenLaunch) -> (Option<Pace>, Option<Memory>) {
    let refusal = |launch: &GivenLaunch| occupancy(side.subject.kernel, launch)?.cannot_launch;
    // One block size is given for both sides, and a change of tiling often changes it.
    let own = GivenLaunch { threads: None, block: None, ..given.clone() };
    let launch = match refusal(given) {
        Some(CannotLaunch::AboveBound { .. } | CannotLaunch::NotRequiredSize { .. }) => &own,
        _ => given,
    };
    let (pace, memory) = side.pace(launch, Warps::Enough);
    (pace.filter(|_| refusal(launch).is_none()), memory)
}
