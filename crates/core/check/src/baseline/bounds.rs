//! The hot loop's figures in a baseline, and how a build is held against them.

use isascope_analysis::cycles::{Amount, Pace, Per};
use serde::{Deserialize, Serialize};

use super::CHECK;
use crate::Problem;

/// Any change of a compiler moves a bound a little.
pub const USUAL_PERCENT: f64 = 5.0;

/// Figures are kept in thousandths, so that records can be ordered.
const PARTS: f64 = 1000.0;

/// What each figure counts.
const NAMES: [&str; 3] = ["cycles", "conflict wavefronts", "bytes of traffic"];

/// A hot loop's cycles, conflicts and traffic for some work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "Line", into = "Line")]
pub struct Bounds {
    per: Per,
    values: [u64; 3],
    /// Whether some access has no cost, so that they are only the best that they can be.
    is_at_best: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    per: String,
    cycles: f64,
    conflict_wavefronts: f64,
    traffic_bytes: f64,
    at_best: bool,
}

impl TryFrom<Line> for Bounds {
    type Error = String;

    fn try_from(it: Line) -> Result<Self, String> {
        let per = it.per.parse().map_err(|_| format!("{:?} is not a kind of work", it.per))?;
        let values = [it.cycles, it.conflict_wavefronts, it.traffic_bytes];
        Ok(Self { per, values: values.map(in_parts), is_at_best: it.at_best })
    }
}

impl From<Bounds> for Line {
    fn from(Bounds { per, values, is_at_best }: Bounds) -> Self {
        let [cycles, conflict_wavefronts, traffic_bytes] = values.map(|it| it as f64 / PARTS);
        Self {
            per: per.name().to_owned(),
            cycles,
            conflict_wavefronts,
            traffic_bytes,
            at_best: is_at_best,
        }
    }
}

fn in_parts(value: f64) -> u64 {
    (value * PARTS).round() as u64
}

impl Bounds {
    /// Those for the work that tells most of a pace.
    pub(super) fn new(pace: &Pace) -> Option<Self> {
        Self::per(pace, Pace::common(&[pace])?)
    }

    fn per(pace: &Pace, per: Per) -> Option<Self> {
        let it = pace.figures(per)?;
        let values = [it.cycles, it.conflicts, it.traffic].map(in_parts);
        Some(Self { per, values, is_at_best: pace.load[Amount::Unjudged] > 0.0 })
    }

    /// Whether a pace has fewer cycles than these, by more than so many percent.
    pub(super) fn is_beaten_by(&self, pace: Option<&Pace>, percent: f64) -> bool {
        pace.and_then(|it| Self::per(it, self.per))
            .is_some_and(|new| exceeds(self.values[0], new.values[0], percent))
    }

    /// The least of each figure, so that what a tolerance lets pass does not add up.
    pub(super) fn best_with(self, pace: Option<&Pace>) -> Self {
        let Some(new) = pace.and_then(|it| Self::per(it, self.per)) else { return self };
        Self { values: [0, 1, 2].map(|at| self.values[at].min(new.values[at])), ..new }
    }

    /// How a pace is worse than these, by more than so many percent.
    pub(super) fn regressions(&self, pace: Option<&Pace>, percent: f64) -> Vec<Problem> {
        let work = self.per.unit();
        let Some(new) = pace.and_then(|it| Self::per(it, self.per)) else {
            return vec![Problem::unsure(
                CHECK,
                format!("no longer has a hot loop whose cycles for each {work} are known"),
            )];
        };
        let worse =
            (0..NAMES.len()).filter(|&at| exceeds(new.values[at], self.values[at], percent));
        let mut problems = Vec::from_iter(worse.map(|at| {
            let [before, after] = [self, &new].map(|it| it.values[at] as f64 / PARTS);
            Problem::failed(
                CHECK,
                format!(
                    "went from {before} to {after} {} for each {work} in its hot loop",
                    NAMES[at]
                ),
            )
        }));
        if problems.is_empty() && new.is_at_best && !self.is_at_best {
            problems.push(Problem::unsure(
                CHECK,
                "has an access in its hot loop whose cost is no longer known".to_owned(),
            ));
        }
        problems
    }
}

fn exceeds(value: u64, standard: u64, percent: f64) -> bool {
    100.0 * value.saturating_sub(standard) as f64 > percent * standard as f64
}
