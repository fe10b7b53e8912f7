//! A build's measures, kept in a file to hold later builds against.

mod bounds;
mod file;

use std::collections::{BTreeMap, BTreeSet};

use isascope_analysis::cycles::Pace;
use isascope_analysis::occupancy::GivenLaunch;
use isascope_model::{Arch, Kernel, Launch, stable_name};

pub use self::bounds::{Bounds, USUAL_PERCENT};
pub use self::file::Refusal;
use crate::{Measures, Metric, Problem, Tolerance};

/// What messages call this check.
pub const CHECK: &str = "baseline";

/// What a kernel is known by from build to build.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// Its symbol without a build's hash.
    pub name: String,
    /// With AMD's features.
    pub arch: Option<String>,
    /// Triton's.
    pub variant: Option<String>,
}

impl Key {
    /// The same without how its variant is specialised on its arguments.
    #[must_use]
    pub fn unspecialised(&self) -> Self {
        let variant = self.variant.as_deref().map(|it| Launch::configuration(it).to_owned());
        Self { variant, ..self.clone() }
    }
}

/// One kernel.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    /// What it is known by.
    pub key: Key,
    /// The name of its file. A baseline keeps that only where the key is repeated.
    pub file: Option<String>,
    /// Its numbers.
    pub measures: Measures,
    /// Those of its hot loop, if they were asked for.
    pub bounds: Option<Bounds>,
    /// Whether they are as baselines of version 1 define them.
    pub is_version_1: bool,
}

/// One kernel of the build at hand.
#[derive(Clone, Debug)]
pub struct Measured {
    /// What a baseline would keep of it.
    pub record: Record,
    /// What a record of version 1 is held against, as its figures leave things out.
    in_version_1: Measures,
    pace: Option<Box<Pace>>,
}

impl Measured {
    /// A kernel in the file with this name.
    pub fn new(kernel: &Kernel, file: String, given: &GivenLaunch) -> Self {
        let key = Key {
            name: stable_name(&kernel.name).into_owned(),
            arch: kernel.arch.map(|arch| arch.to_string()),
            variant: kernel.launch.as_ref().map(|launch| launch.variant.clone()),
        };
        let measures = Measures::new(kernel, given);
        let record = Record { key, file: Some(file), measures, bounds: None, is_version_1: false };
        Self { record, in_version_1: measures.in_version_1(kernel, given), pace: None }
    }

    /// Adds what its hot loop costs.
    pub fn set_pace(&mut self, pace: Option<Pace>) {
        (self.record.bounds, self.pace) = (pace.as_ref().and_then(Bounds::new), pace.map(Box::new));
    }
}

/// The records of a build, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline(pub Vec<Record>);

/// How a build compares with a baseline. Its kernels are given by index.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The regressions, and what may be one.
    pub problems: Vec<(usize, Problem)>,
    /// Those that the baseline lacks.
    pub new: Vec<usize>,
    /// Those of the baseline that the build lacks.
    pub missing: Vec<Key>,
    /// For each metric, how many have improved in it.
    pub improved: [usize; Metric::ALL.len()],
    /// How many have a lower bound in their hot loop.
    pub lower_bounds: usize,
    /// How many were held against figures of version 1 that leave out something that they have.
    pub partly_compared: usize,
    /// The build's records, with the baseline's value wherever they are worse.
    pub best: Vec<Record>,
}

impl Baseline {
    /// Copies of a kernel with the same measures make one record.
    pub fn new(mut records: Vec<Record>) -> Self {
        records.sort_unstable();
        records.dedup();
        for group in records.chunk_by_mut(|a, b| a.key == b.key) {
            if group.iter().all(|record| {
                (record.measures, record.bounds) == (group[0].measures, group[0].bounds)
            }) {
                group.iter_mut().for_each(|record| record.file = None);
            }
        }
        records.dedup();
        Self(records)
    }

    /// Adds the records of an earlier baseline that `is_kept` chooses, unless their kernel is here.
    pub fn carry_over(&mut self, earlier: Self, is_kept: impl Fn(&Key) -> bool) {
        let own = BTreeSet::from_iter(self.0.iter().map(|it| it.key.clone()));
        self.0
            .extend(earlier.0.into_iter().filter(|it| !own.contains(&it.key) && is_kept(&it.key)));
        self.0.sort_unstable();
    }

    /// Holds a build's records against these.
    pub fn compare(&self, measured: &[Measured], tolerance: &Tolerance) -> Outcome {
        let mut standard = self.0.clone();
        let mut build = Vec::from_iter(measured.iter().map(|it| it.record.clone()));
        join_specialisations([&mut standard, &mut build]);
        let old =
            BTreeSet::from_iter(standard.iter().filter(|it| it.is_version_1).map(|it| &it.key));
        for (record, measured) in
            build.iter_mut().zip(measured).filter(|it| old.contains(&it.0.key))
        {
            record.measures = measured.in_version_1;
        }
        let (known, copies) = (by_key(&standard), by_key(&build));
        let best = measured.iter().map(|it| it.record.clone()).collect();
        let mut outcome = Outcome { best, ..Outcome::default() };
        for (index, record) in build.iter().enumerate() {
            let Some(known) = known.get(&record.key) else {
                outcome.new.push(index);
                continue;
            };
            let candidates = candidates(known, record, &copies[&record.key]);
            let best = &mut outcome.best[index].measures;
            outcome.partly_compared += usize::from(best.values != record.measures.values);
            take_back_creep(best, &record.measures, &candidates);
            let (pace, known) =
                (measured[index].pace.as_deref(), candidates.iter().filter_map(|it| it.bounds));
            outcome.best[index].bounds =
                known.clone().max().map_or(record.bounds, |it| Some(it.best_with(pace)));
            outcome.lower_bounds += usize::from(
                known.min().is_some_and(|it| it.is_beaten_by(pace, tolerance.bound_percent)),
            );
            let mut all = Vec::from_iter(candidates.iter().map(|it| {
                let of_bounds = it.bounds.map(|own| own.regressions(pace, tolerance.bound_percent));
                [regressions(it, &record.measures, tolerance), of_bounds.unwrap_or_default()]
                    .concat()
            }));
            all.sort_by_key(Vec::len);
            let problems = match (all.first().is_some_and(Vec::is_empty), all.pop()) {
                (true, Some(worst)) if !worst.is_empty() => {
                    let message = format!(
                        "{} kernels of the baseline have this name, and against one it {}",
                        candidates.len(),
                        worst[0].message
                    );
                    vec![Problem::unsure(CHECK, message)]
                }
                (_, worst) => all.into_iter().next().or(worst).unwrap_or_default(),
            };
            for (count, metric) in outcome.improved.iter_mut().zip(Metric::ALL) {
                let way = |old: &&Record| old.measures.is_worse_in(&record.measures, metric);
                *count += usize::from(candidates.iter().all(|it| way(it) == Some(false)));
            }
            outcome.problems.extend(problems.into_iter().map(|problem| (index, problem)));
        }
        let present = BTreeSet::from_iter(build.iter().map(|it| it.key.unspecialised()));
        let is_missing = |key: &&Key| !copies.contains_key(key) && !present.contains(key);
        outcome.missing = known.into_keys().filter(is_missing).cloned().collect();
        outcome
    }
}

/// Gives one key to the variants that have no partner, where both sides have some with the same
/// configuration. A kernel that loses its alignment is so still held against what it was.
fn join_specialisations(sides: [&mut [Record]; 2]) {
    let keys = sides.each_ref().map(|side| {
        BTreeSet::from_iter(
            side.iter().filter(|it| it.key.variant.is_some()).map(|it| it.key.clone()),
        )
    });
    for (records, own, other) in
        sides.into_iter().zip([0, 1]).map(|(it, at)| (it, &keys[at], &keys[1 - at]))
    {
        let free = BTreeSet::from_iter(other.difference(own).map(Key::unspecialised));
        for record in records.iter_mut().filter(|it| !other.contains(&it.key)) {
            let key = record.key.unspecialised();
            if free.contains(&key) {
                record.key = key;
            }
        }
    }
}

fn by_key(records: &[Record]) -> BTreeMap<&Key, Vec<&Record>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    records.iter().for_each(|record| groups.entry(&record.key).or_default().push(record));
    groups
}

/// The records that a kernel can have been. `copies` are all of the build that have its key.
fn candidates<'a>(known: &[&'a Record], record: &Record, copies: &[&Record]) -> Vec<&'a Record> {
    let narrowed = |all: Vec<&'a Record>, is_kept: &dyn Fn(&Record) -> bool| {
        let kept = Vec::from_iter(all.iter().copied().filter(|it| is_kept(it)));
        if kept.is_empty() { all } else { kept }
    };
    let in_file = narrowed(known.to_vec(), &|it| it.file == record.file);
    // A record that a copy still equals is that copy's. One that none equals became some other.
    let is_taken = |it: &Record| {
        let is_there = |copy: &Record| it.file.is_none() || copy.file == it.file;
        copies.iter().any(|copy| copy.measures.is_still(&it.measures) && is_there(copy))
    };
    let is_own = |it: &Record| record.measures.is_still(&it.measures);
    let is_twin = |it: &Record| it.file == record.file && it.measures == record.measures;
    let twins = copies.iter().filter(|it| is_twin(it)).count();
    let may_be_other = twins > 1 || !in_file.iter().any(|it| is_own(it));
    narrowed(in_file, &|it| is_own(it) || (may_be_other && !is_taken(it)))
}

/// Makes `saved` better by as much as `compared` is worse than the kernel's old record.
fn take_back_creep(saved: &mut Measures, compared: &Measures, candidates: &[&Record]) {
    for metric in Metric::ALL {
        let creep = |old: &&Record| {
            old.measures.change_to(compared, metric).map_or(0, |(old, new)| metric.excess(new, old))
        };
        let creep = candidates.iter().map(creep).min().unwrap_or(0);
        if let Some(value) = &mut saved.values[metric as usize] {
            *value = match metric {
                Metric::Occupancy => value.saturating_add(creep),
                _ => value.saturating_sub(creep),
            };
        }
    }
}

fn regressions(record: &Record, new: &Measures, tolerance: &Tolerance) -> Vec<Problem> {
    let old = &record.measures;
    let vendor = record.key.arch.as_ref().and_then(|it| it.parse().ok()).map(Arch::vendor);
    let has_other_spills = old.change_to(new, Metric::SpillBytes).is_some();
    let regression = |metric: Metric| {
        let (unit, allowance) = (metric.unit(vendor), tolerance.of(metric));
        let unsure =
            |message| Some(Problem { metric: Some(metric), ..Problem::unsure(CHECK, message) });
        let (before, after) = match (old.get(metric), new.get(metric)) {
            (Some(before), Some(after)) => (before, after),
            (Some(_), None) => return unsure(format!("no longer records its {unit}")),
            (None, Some(1)) if metric == Metric::Spills && !record.is_version_1 => {
                return unsure("spills, and the baseline does not tell whether it did".to_owned());
            }
            (None, _) => return None,
        };
        let message = match metric {
            _ if allowance.covers(metric.excess(after, before), before) => {
                let is_newly_open =
                    new.is_at_best[metric as usize] && !old.is_at_best[metric as usize];
                let message = || {
                    format!("had exactly {before} {unit}, and its {after} may now leave some out")
                };
                return is_newly_open.then(message).and_then(unsure);
            }
            // The bytes say more, and have the tolerance.
            Metric::Spills if has_other_spills => return None,
            Metric::Spills => "spills, and did not before".to_owned(),
            _ if allowance.covers(1, u64::MAX) => {
                format!("went from {before} to {after} {unit}, past the tolerance of {allowance}")
            }
            _ => format!("went from {before} to {after} {unit}"),
        };
        Some(Problem { metric: Some(metric), ..Problem::failed(CHECK, message) })
    };
    Metric::ALL.into_iter().filter_map(regression).collect()
}
