//! How the worst accesses of a kernel changed between two builds.

use isascope_analysis::memory::Worst;
use schemars::JsonSchema;
use serde::Serialize;

/// The worst accesses of a kernel in one of the builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct WorstAccesses {
    /// The ways of its worst bank conflict, or 1 if it has none.
    pub conflict_ways: u32,
    /// How many times its ideal the worst uncoalesced access costs, rounded up, or 1.
    pub uncoalesced_times: u32,
    /// How many accesses may run and have no known cost.
    pub unjudged: usize,
}

impl From<Worst> for WorstAccesses {
    fn from(Worst { ways, times, unjudged_shared, unjudged_global }: Worst) -> Self {
        Self {
            conflict_ways: ways,
            uncoalesced_times: times,
            unjudged: unjudged_shared + unjudged_global,
        }
    }
}

/// Such as `bank conflicts 32-way to none`.
pub fn describe(both: Option<[Worst; 2]>) -> impl Iterator<Item = String> {
    let line = |name: &str, unit: &str, sides: [(u32, usize); 2]| {
        let [old, new] = sides.map(|(excess, unjudged)| match (excess, unjudged) {
            (2.., _) => format!("{excess}{unit}"),
            (_, 0) => "none".to_owned(),
            _ => format!("none found ({unjudged} not judged)"),
        });
        (sides[0].0 != sides[1].0).then(|| format!("{name} {old} to {new}"))
    };
    both.into_iter().flat_map(move |both| {
        let conflicts =
            line("bank conflicts", "-way", both.map(|it| (it.ways, it.unjudged_shared)));
        conflicts.into_iter().chain(line(
            "uncoalesced",
            "x",
            both.map(|it| (it.times, it.unjudged_global)),
        ))
    })
}
