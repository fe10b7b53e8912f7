//! A launch as a whole.

use std::collections::BTreeMap;

use isascope_analysis::occupancy::{GivenLaunch, occupancy};
use isascope_analysis::profile::{self as analysis, Kind, Measured};
use isascope_model::profile::{Count, Counts, Launches, Method, Stall};
use schemars::JsonSchema;
use serde::Serialize;

use super::breakdown::{Breakdown, by_name};
use super::gaps::gaps;
use super::words;
use crate::occupancy::{self, Occupancy};
use crate::subject::Subject;

/// One launch of a kernel, or several together. All of it is measured, unless a field says otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ProfileSummary {
    /// The profiler's number for the launch. It is null for several launches together.
    pub launch: Option<u64>,
    /// How many launches this covers.
    pub launches: usize,
    /// How it was measured, such as `nsight_compute` or `thread_trace`.
    pub method: &'static str,
    /// What all samples are counted in: `samples`, or a trace's `cycles`.
    pub unit: &'static str,
    /// The GPU's name.
    pub gpu: Option<String>,
    /// The blocks in x, y and z.
    pub grid: Option<Vec<u64>>,
    /// The threads of a block in x, y and z.
    pub block: Option<Vec<u64>>,
    /// The dynamic shared memory of a block.
    pub dynamic_shared_bytes: Option<u64>,
    /// The total time of the launches.
    pub duration_ns: Option<u64>,
    /// The occupancy that the launch allows, which is worked out and not measured.
    pub occupancy: Option<Occupancy>,
    /// The measured occupancy, in percent of the warps that an SM can hold.
    pub achieved_occupancy: Option<f64>,
    /// Each unit's rate, in percent of its peak.
    pub utilization: BTreeMap<&'static str, f64>,
    /// What keeps the launch from being faster.
    pub limiter: Option<Limiter>,
    /// For each reason, the warps in that state for each one that issues.
    pub warp_states: BTreeMap<String, f64>,
    /// The instructions that warps executed, summed over the code.
    pub executed: Option<u64>,
    /// The same, from the report's own counter.
    pub reported_executed: Option<u64>,
    /// The samples, summed over the code.
    pub samples: Option<u64>,
    /// The same, from the report's own total.
    pub reported_samples: Option<u64>,
    /// A trace's cycles between instructions, which are not among its samples.
    pub idle: Option<u64>,
    /// The samples, by the profiler's reason.
    pub stalls: BTreeMap<String, u64>,
    /// The samples that are charged to no instruction, by reason.
    pub uncharged: BTreeMap<String, u64>,
    /// The mean number of active lanes.
    pub active_lanes: Option<f64>,
    /// The mean number of lanes that are active and whose guard is true.
    pub true_lanes: Option<f64>,
    #[serde(flatten)]
    pub breakdown: Breakdown,
    /// What is missing, and what was assumed.
    pub notes: Vec<String>,
    /// The command that collects what is missing.
    pub collect: Option<String>,
    /// The sentence about the occupancy.
    #[serde(skip)]
    pub occupancy_words: Option<String>,
}

/// What keeps a launch from being faster.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(extend("x-str" = "{sentence}"))]
pub struct Limiter {
    /// `throughput`, `small-grid` or `latency`.
    pub kind: &'static str,
    /// The busiest unit.
    pub unit: Option<&'static str>,
    /// That unit's rate, in percent of its peak.
    pub percent: Option<f64>,
    /// The same in words.
    pub sentence: String,
}

impl ProfileSummary {
    /// `elsewhere` has the counts that are in no function of the breakdown.
    pub fn new(
        subject: Subject<'_>,
        launch: Option<u64>,
        measured: &Measured,
        mut breakdown: Breakdown,
        elsewhere: &Counts,
    ) -> Self {
        let (profile, total, shape) = (&measured.profile, &measured.total, measured.profile.shape);
        breakdown.add_elsewhere(elsewhere);
        // The kernel itself has the shape of the launches that took the longest.
        let mut kernel = subject.kernel.clone();
        kernel.launches = shape.block.and_then(|_| Launches::new([(shape, None)])).map(Into::into);
        let allowed = shape.block.and_then(|_| occupancy(&kernel, &GivenLaunch::default()));
        let is_idle = |name: &String| {
            total.stalls.keys().any(|it| it.stall == Stall::Idle && *it.name == **name)
        };
        let (idle, stalls) =
            by_name(&total.stalls).into_iter().partition::<BTreeMap<_, _>, _>(|it| is_idle(&it.0));
        let mut uncharged = BTreeMap::new();
        let lost = breakdown
            .causes
            .iter()
            .filter(|it| it.kind == Kind::Uncharged.name())
            .flat_map(|it| &it.stalls);
        lost.filter(|it| !is_idle(it.0))
            .for_each(|(name, samples)| *uncharged.entry(name.clone()).or_default() += samples);
        let is_trace = profile.method == Method::ThreadTrace;
        let limiter = analysis::Limiter::of(profile).map(|limiter| {
            let (kind, rate) = match limiter {
                analysis::Limiter::Throughput(unit, rate) => ("throughput", Some((unit, rate))),
                analysis::Limiter::SmallGrid { .. } => ("small-grid", None),
                analysis::Limiter::Latency(unit, rate) => ("latency", Some((unit, rate))),
            };
            let sentence = words::of_limiter(limiter, &kernel, profile, &breakdown);
            Limiter {
                kind,
                unit: rate.map(|it| it.0.into()),
                percent: rate.map(|it| it.1),
                sentence,
            }
        });
        let (notes, collect) = gaps(subject, measured);
        Self {
            launch,
            launches: profile.launches,
            method: profile.method.into(),
            unit: profile.method.unit(),
            gpu: profile.gpu.clone(),
            grid: shape.grid.map(Vec::from),
            block: shape.block.map(Vec::from),
            dynamic_shared_bytes: shape.dynamic_shared_bytes,
            duration_ns: profile.duration_ns,
            occupancy: allowed.as_ref().map(|it| Occupancy::new(&kernel, it)),
            occupancy_words: allowed.as_ref().map(|it| occupancy::sentence(&kernel, it)),
            achieved_occupancy: profile.achieved_occupancy,
            utilization: profile
                .utilization
                .iter()
                .map(|(&unit, &rate)| (unit.into(), rate))
                .collect(),
            limiter,
            warp_states: profile
                .warp_states
                .iter()
                .map(|(reason, &warps)| (reason.name.to_string(), warps))
                .collect(),
            executed: profile.has(Count::Executed).then(|| total[Count::Executed]),
            reported_executed: profile.reported_executed,
            samples: (measured.samples() > 0 || profile.reported_samples.is_some())
                .then(|| stalls.values().sum()),
            reported_samples: profile.reported_samples,
            idle: is_trace.then(|| idle.values().sum()),
            stalls,
            uncharged,
            active_lanes: measured.lanes(total, Count::Lanes),
            true_lanes: measured.lanes(total, Count::TrueLanes),
            breakdown,
            notes,
            collect,
        }
    }

    /// What shares are taken of: the samples, with a trace's idle cycles.
    pub fn total(&self) -> u64 {
        self.samples.unwrap_or(0) + self.idle.unwrap_or(0)
    }
}
