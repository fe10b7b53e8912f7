//! Where the time went from one profile of a kernel to another.

use std::collections::BTreeMap;

use isascope_model::InstId;
use isascope_model::profile::{Count, Method};

use super::kind::Kind;
use super::measured::Measured;
use crate::Context;

/// How one kernel spent its time. All is for the mean launch.
#[derive(Clone, Debug, PartialEq)]
pub struct Spent {
    /// How it was measured.
    pub method: Method,
    /// On which GPU.
    pub gpu: Option<String>,
    /// The launches that it is the mean of.
    pub launches: usize,
    /// How long one took.
    pub duration_ns: Option<f64>,
    /// Its samples, or a trace's cycles.
    pub samples: f64,
    /// The instructions that its warps executed.
    pub executed: Option<f64>,
    /// Each kind's share of the samples, and where most of it is if that is one place.
    pub kinds: BTreeMap<Kind, (f64, Option<String>)>,
}

impl Context<'_> {
    /// `name` says where an instruction is.
    pub fn spent(&self, measured: &Measured, name: impl Fn(InstId) -> String) -> Spent {
        let (profile, total) = (&measured.profile, measured.samples() as f64);
        let mut kinds = BTreeMap::new();
        for cause in self.causes(measured) {
            let place = || cause.chief.cause.filter(|_| !cause.kind.is_diffuse()).map(&name);
            kinds.entry(cause.kind).or_insert_with(|| (0.0, place())).0 +=
                cause.samples as f64 / total;
        }
        if let elsewhere @ 1.. = profile.total().samples() {
            kinds.entry(Kind::Uncharged).or_default().0 += elsewhere as f64 / total;
        }
        let mean = |sum: u64| sum as f64 / profile.launches as f64;
        let counted = profile.has(Count::Executed).then(|| measured.total[Count::Executed]);
        Spent {
            method: profile.method,
            gpu: profile.gpu.clone(),
            launches: profile.launches,
            duration_ns: profile.duration_ns.map(mean),
            samples: mean(measured.samples()),
            executed: counted.or(profile.reported_executed).map(mean),
            kinds,
        }
    }
}

/// The old and the new.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeChange(pub [Spent; 2]);

impl TimeChange {
    /// Whether [`Self::totals`] are nanoseconds, and not samples.
    pub fn is_timed(&self) -> bool {
        self.0.iter().all(|it| it.duration_ns.is_some())
    }

    /// What each side took. `None` if they were measured in ways that cannot be compared.
    pub fn totals(&self) -> Option<[f64; 2]> {
        let [old, new] = &self.0;
        let is_alike = old.method == new.method && old.samples > 0.0 && new.samples > 0.0;
        let durations = old.duration_ns.zip(new.duration_ns).map(Into::into);
        durations.or(is_alike.then_some([old.samples, new.samples]))
    }

    /// Each kind's part of those totals, the greatest change first. Empty unless both have samples.
    pub fn moved(&self) -> Vec<(Kind, [f64; 2])> {
        let totals = self.totals().filter(|_| self.0.iter().all(|it| it.samples > 0.0));
        let Some(totals) = totals else { return Vec::new() };
        let mut parts = BTreeMap::<Kind, [f64; 2]>::new();
        for (side, spent) in self.0.iter().enumerate() {
            spent
                .kinds
                .iter()
                .for_each(|(&kind, it)| parts.entry(kind).or_default()[side] = it.0 * totals[side]);
        }
        let (mut parts, change) =
            (Vec::from_iter(parts), |it: &(Kind, [f64; 2])| (it.1[1] - it.1[0]).abs());
        parts.sort_by(|a, b| change(b).total_cmp(&change(a)));
        parts
    }
}
