//! Where one function's samples are, and why.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use isascope_analysis::Context;
use isascope_analysis::profile::{Kind, Measured};
use isascope_model::profile::{Count, Counts, Reason};
use isascope_model::{InstId, LoopId};
use schemars::JsonSchema;
use serde::Serialize;

use super::{sentence, words};
use crate::places::{Place, Places, SourceLine, position};

/// Each list has the heaviest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Breakdown {
    /// The stalls by cause. They add up to all the samples, with a trace's idle cycles.
    pub causes: Vec<StallCause>,
    /// The loops that ran.
    pub loops: Vec<HotLoop>,
    /// The source lines that ran.
    pub lines: Vec<HotLine>,
    /// The accesses that take more wavefronts or sectors than their bytes need.
    pub excess: Vec<ExcessAccess>,
}

/// The stalls that wait for the instructions of one kind at one place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(extend("x-str" = "{samples} {sentence}"))]
pub struct StallCause {
    /// Such as `global-memory`, `shared-memory` or `barrier`. It is `uncharged` if no cause is
    /// known.
    pub kind: &'static str,
    /// The samples that are charged to it.
    pub samples: u64,
    /// True if some were shared out between this cause and another, or had no reason.
    pub estimated: bool,
    /// Those samples, by the profiler's reason.
    pub stalls: BTreeMap<String, u64>,
    /// What the samples do, such as `wait for the global load at k.cu:17`.
    pub sentence: String,
    /// The callee that it is in, if it is not in the kernel's own code.
    pub function: Option<String>,
    /// The instruction that is charged the most.
    pub cause: Option<Place>,
    /// The instruction at which warps wait for that the most.
    pub waits_at: Option<Place>,
    /// The offsets of all the instructions that are charged.
    pub offsets: Vec<u32>,
    /// The cause's source line with its text, if that is known.
    #[serde(skip)]
    pub quote: Option<String>,
}

/// A loop that ran.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct HotLoop {
    /// The callee that it is in, if it is not in the kernel's own code.
    pub function: Option<String>,
    /// Its first instruction.
    pub start: Place,
    /// The branch that repeats it.
    pub end: Place,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Its samples, with those of inner loops.
    pub samples: u64,
    /// Its samples, without those of inner loops.
    pub own_samples: u64,
    /// The mean number of iterations of a warp that enters it.
    pub trips: Option<f64>,
    /// True if `trips` is only a lower bound, because the counts do not show how often the loop was
    /// skipped.
    pub trips_at_least: bool,
    /// The mean number of active lanes.
    pub active_lanes: Option<f64>,
    /// Its offsets, and its source line with its text.
    #[serde(skip)]
    pub words: [String; 2],
}

/// A source line that ran.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct HotLine {
    /// The line.
    pub source: Option<SourceLine>,
    /// The samples that were taken at it.
    pub samples: u64,
    /// The samples that are charged to it.
    pub caused: u64,
    /// How many of its instructions warps executed.
    pub executed: Option<u64>,
    /// The mean number of active lanes.
    pub active_lanes: Option<f64>,
    #[serde(skip)]
    pub quote: String,
}

/// Accesses at one place that take more wavefronts or sectors than their bytes need.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ExcessAccess {
    /// The callee that they are in, if they are not in the kernel's own code.
    pub function: Option<String>,
    /// `shared`, which counts wavefronts, or `global`, which counts sectors.
    pub space: &'static str,
    /// The first of the instructions.
    pub first: Place,
    /// The offsets of all of them.
    pub offsets: Vec<u32>,
    /// How often warps executed them.
    pub requests: u64,
    /// The wavefronts or sectors that they took.
    pub actual: u64,
    /// The wavefronts or sectors that their bytes need.
    pub ideal: u64,
    /// What they are, and their source line with its text.
    #[serde(skip)]
    pub words: [String; 2],
}

pub(super) fn by_name<'a>(
    stalls: impl IntoIterator<Item = (&'a Reason, &'a u64)>,
) -> BTreeMap<String, u64> {
    let mut sums = BTreeMap::new();
    stalls
        .into_iter()
        .for_each(|(reason, samples)| *sums.entry(reason.name.to_string()).or_default() += samples);
    sums
}

impl Breakdown {
    /// `function` names a callee.
    pub fn new(
        context: &Context<'_>,
        places: Places<'_>,
        measured: &Measured,
        function: Option<&str>,
    ) -> Self {
        let (code, function, flow) =
            (places.code, || function.map(str::to_owned), context.control_flow());
        let offsets =
            |all: &mut dyn Iterator<Item = InstId>| Vec::from_iter(all.map(|it| code.offset(it)));
        let quote = |index: InstId| places.own_line(index).map(|it| places.quoted(Some(it)));
        let lanes = |counts: &Counts| measured.lanes(counts, Count::Lanes);
        let within = function().map_or(String::new(), |name| format!(", in {name}"));
        let causes = context.causes(measured).into_iter().map(|it| StallCause {
            kind: it.kind.name(),
            samples: it.samples,
            estimated: !it.is_exact,
            stalls: by_name(&it.reasons),
            sentence: sentence::of_cause(context, places, measured, &it) + &within,
            function: function(),
            cause: it.chief.cause.map(|it| places.place(it)),
            waits_at: Some(places.place(it.chief.at)),
            offsets: offsets(&mut it.sites.iter().map(|it| it.0)),
            quote: it.chief.cause.filter(|_| !it.kind.is_diffuse()).and_then(quote),
        });
        // The branch that repeats a loop has the line of the loop's statement.
        let latch = |inner: LoopId| {
            let mut before = flow.blocks.predecessors(flow.loops[inner].header).iter();
            let latch = before.rfind(|&&it| flow.is_in_loop(it, inner))?;
            Some(InstId::new(flow.blocks.instructions(*latch).end - 1))
        };
        let loops = context.hot_loops(measured).into_iter().map(|it| HotLoop {
            function: function(),
            start: places.place(it.ends[0]),
            end: places.place(it.ends[1]),
            depth: flow.loops[it.id].depth,
            samples: it.counts.samples(),
            own_samples: it.own_samples,
            trips: it.trips,
            trips_at_least: it.is_least,
            active_lanes: lanes(&it.counts),
            words: [
                format!("{} to {}{within}", position(code, it.ends[0]), position(code, it.ends[1])),
                latch(it.id).and_then(quote).unwrap_or_default(),
            ],
        });
        let lines = context.hot_lines(measured).into_iter().map(|it| HotLine {
            source: it.line.map(Into::into),
            samples: it.counts.samples(),
            caused: it.caused,
            executed: measured.profile.has(Count::Executed).then(|| it.counts[Count::Executed]),
            active_lanes: lanes(&it.counts),
            quote: places.quoted(it.line),
        });
        let excess = context.excess(measured).into_iter().map(|it| ExcessAccess {
            function: function(),
            space: if it.is_shared { "shared" } else { "global" },
            first: places.place(it.sites[0]),
            offsets: offsets(&mut it.sites.iter().copied()),
            requests: it.requests,
            actual: it.actual,
            ideal: it.ideal,
            words: [
                words::of_sites(code, &it.sites) + &within,
                quote(it.sites[0]).unwrap_or_default(),
            ],
        });
        Self {
            causes: causes.collect(),
            loops: loops.collect(),
            lines: lines.collect(),
            excess: excess.collect(),
        }
    }

    /// Adds that of a callee.
    pub fn add(&mut self, other: Self) {
        self.causes.extend(other.causes);
        self.loops.extend(other.loops);
        self.lines.extend(other.lines);
        self.excess.extend(other.excess);
        self.causes.sort_by_key(|it| Reverse(it.samples));
        self.loops.sort_by_key(|it| Reverse(it.own_samples));
        self.lines.sort_by_key(|it| Reverse((it.caused, it.samples)));
        self.excess.sort_by_key(|it| Reverse(it.actual - it.ideal));
    }

    /// Adds the samples that lie in no function that was read.
    pub(super) fn add_elsewhere(&mut self, counts: &Counts) {
        let cause = StallCause {
            kind: Kind::Uncharged.name(),
            samples: counts.samples(),
            estimated: false,
            stalls: by_name(&counts.stalls),
            sentence: "lie outside the kernel's own code, in what it calls".to_owned(),
            function: None,
            cause: None,
            waits_at: None,
            offsets: Vec::new(),
            quote: None,
        };
        self.add(Self {
            causes: Vec::from_iter((cause.samples > 0).then_some(cause)),
            ..Self::default()
        });
    }
}

impl StallCause {
    /// The samples of each kind among some causes, the most first.
    pub fn kinds(causes: &[Self]) -> Vec<(&'static str, u64)> {
        let mut sums = BTreeMap::<_, u64>::new();
        causes.iter().for_each(|it| *sums.entry(it.kind).or_default() += it.samples);
        let mut sums = Vec::from_iter(sums);
        sums.sort_by_key(|it| Reverse(it.1));
        sums
    }
}

impl ExcessAccess {
    /// Whether it takes a fifth more than it needs, which is worth telling.
    pub fn is_wasteful(&self) -> bool {
        self.actual - self.ideal > self.ideal / 5
    }

    pub fn unit(&self) -> &'static str {
        if self.space == "shared" { "wavefronts" } else { "sectors" }
    }
}
