//! A build's measures, kept in a file to hold later builds against.
//!
//! The file is JSON with a kernel on each line, sorted, so that a change to it can be reviewed.

use std::collections::BTreeMap;
use std::fmt::Write;

use isascope_model::{Kernel, stable_name};
use serde::Deserialize;
use serde_json::Value;

use crate::{Error, Measures, Metric, Problem, Tolerance};

/// The newest format that can be read, and the one that is written.
const VERSION: u64 = 1;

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

/// One kernel.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    /// What it is known by.
    pub key: Key,
    /// The name of its file. A baseline keeps that only where the key is repeated.
    pub file: Option<String>,
    /// Its numbers.
    pub measures: Measures,
}

impl Record {
    /// That of a kernel in the file with this name.
    pub fn new(kernel: &Kernel, file: String, measures: Measures) -> Self {
        let key = Key {
            name: stable_name(&kernel.name).into_owned(),
            arch: kernel.arch.map(|arch| arch.to_string()),
            variant: kernel.launch.as_ref().map(|launch| launch.variant.clone()),
        };
        Self { key, file: Some(file), measures }
    }
}

/// The records of a build, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline(pub Vec<Record>);

/// Why a text is no baseline that can be used.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// It is corrupt, or something else.
    #[error("it is not a baseline, or is corrupt")]
    Corrupt(#[from] Error),
    /// A later release wrote it.
    #[error("it is a baseline of version {0}, and this isascope reads up to version {VERSION}")]
    Newer(u64),
}

#[derive(Deserialize)]
struct Header {
    isascope_baseline: std::num::NonZeroU64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "isascope_baseline")]
    _version: u64,
    #[serde(rename = "schema", default)]
    _schema: u64,
    kernels: Vec<Line>,
}

/// A measure that is not known is `null`. One that is left out is a fault, not a licence.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    name: String,
    arch: Option<String>,
    variant: Option<String>,
    file: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    spills: Option<bool>,
    #[serde(deserialize_with = "Option::deserialize")]
    spill_bytes: Option<u64>,
    #[serde(deserialize_with = "Option::deserialize")]
    waves: Option<u64>,
    #[serde(deserialize_with = "Option::deserialize")]
    stack_bytes: Option<u64>,
    #[serde(deserialize_with = "Option::deserialize")]
    registers: Option<u64>,
    sgprs: Option<u64>,
    #[serde(deserialize_with = "Option::deserialize")]
    shared_bytes: Option<u64>,
    #[serde(deserialize_with = "Option::deserialize")]
    code_bytes: Option<u64>,
}

impl From<Line> for Record {
    fn from(it: Line) -> Self {
        let spills = it.spills.map(u64::from);
        Self {
            key: Key { name: it.name, arch: it.arch, variant: it.variant },
            file: it.file,
            measures: Measures([
                spills,
                it.spill_bytes,
                it.waves,
                it.stack_bytes,
                it.registers,
                it.sgprs,
                it.shared_bytes,
                it.code_bytes,
            ]),
        }
    }
}

/// How a build compares with a baseline. Its kernels are given by index.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The regressions, and what may be one.
    pub problems: Vec<(usize, Problem)>,
    /// Those that the baseline lacks.
    pub new: Vec<usize>,
    /// Those of the baseline that the build lacks.
    pub missing: Vec<Key>,
    /// How many are better in some way, and worse in none.
    pub improved: usize,
}

impl Baseline {
    /// Copies of a kernel with the same measures make one record.
    pub fn new(mut records: Vec<Record>) -> Self {
        records.sort_unstable();
        records.dedup();
        for group in records.chunk_by_mut(|a, b| a.key == b.key) {
            if group.iter().all(|record| record.measures == group[0].measures) {
                group.iter_mut().for_each(|record| record.file = None);
            }
        }
        records.dedup();
        Self(records)
    }

    /// Reads a file's text.
    pub fn parse(text: &[u8]) -> Result<Self, Refusal> {
        let version =
            serde_json::from_slice::<Header>(text).map_err(Error::from)?.isascope_baseline.get();
        if version > VERSION {
            return Err(Refusal::Newer(version));
        }
        let file: File = serde_json::from_slice(text).map_err(Error::from)?;
        Ok(Self(file.kernels.into_iter().map(Record::from).collect()))
    }

    /// The text of its file.
    pub fn to_text(&self) -> String {
        let mut text = format!("{{\"schema\":1,\"isascope_baseline\":{VERSION},\"kernels\":[");
        for (at, Record { key, file, measures }) in self.0.iter().enumerate() {
            let names = [("arch", &key.arch), ("variant", &key.variant), ("file", file)];
            let names = names
                .into_iter()
                .filter_map(|(field, it)| Some((field, Value::from(it.as_deref()?))));
            let metrics = Metric::ALL
                .into_iter()
                .filter(|&it| it != Metric::Sgprs || measures.get(it).is_some());
            text += if at == 0 { "\n" } else { ",\n" };
            let _ = write!(text, "{{\"name\":{}", Value::from(key.name.as_str()));
            for (field, value) in names.chain(metrics.map(|it| (it.field(), measures.json(it)))) {
                let _ = write!(text, ",\"{field}\":{value}");
            }
            text.push('}');
        }
        text + "\n]}\n"
    }

    /// Holds a build's records against these.
    pub fn compare(&self, build: &[Record], tolerance: &Tolerance) -> Outcome {
        let mut groups = BTreeMap::<&Key, (Vec<&Record>, bool)>::new();
        self.0.iter().for_each(|record| groups.entry(&record.key).or_default().0.push(record));
        let mut outcome = Outcome::default();
        let mut copies = BTreeMap::<&Key, Vec<&Record>>::new();
        build.iter().for_each(|record| copies.entry(&record.key).or_default().push(record));
        for (index, record) in build.iter().enumerate() {
            let Some((known, is_found)) = groups.get_mut(&record.key) else {
                outcome.new.push(index);
                continue;
            };
            *is_found = true;
            let candidates = candidates(known, record, &copies[&record.key]);
            let mut all = Vec::from_iter(
                candidates.iter().map(|it| regressions(&it.measures, &record.measures, tolerance)),
            );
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
            let is_better = |old: &&Record| {
                old.measures != record.measures
                    && old.measures.harm_of(&record.measures).iter().all(|&it| it == 0)
            };
            outcome.improved +=
                usize::from(problems.is_empty() && candidates.iter().all(is_better));
            outcome.problems.extend(problems.into_iter().map(|problem| (index, problem)));
        }
        outcome.missing =
            groups.into_iter().filter(|(_, group)| !group.1).map(|(key, _)| key.clone()).collect();
        outcome
    }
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
        copies
            .iter()
            .any(|copy| copy.measures == it.measures && (it.file.is_none() || copy.file == it.file))
    };
    let twins = copies
        .iter()
        .filter(|it| (&it.file, it.measures) == (&record.file, record.measures))
        .count();
    let is_own = |it: &Record| it.measures == record.measures;
    let may_be_other = twins > 1 || !in_file.iter().any(|it| is_own(it));
    narrowed(in_file, &|it| is_own(it) || (may_be_other && !is_taken(it)))
}

fn regressions(old: &Measures, new: &Measures, tolerance: &Tolerance) -> Vec<Problem> {
    let has_other_spills = old.change_to(new, Metric::SpillBytes).is_some();
    let regression = |metric: Metric| {
        let (before, unit, allowance) = (old.get(metric)?, metric.unit(), tolerance.of(metric));
        let Some(after) = new.get(metric) else {
            return Some(Problem::unsure(CHECK, format!("no longer tells its {unit}")));
        };
        let message = match metric {
            _ if allowance.covers(metric.excess(after, before), before) => return None,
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
