//! Whether a change has helped the hot loop.

use isascope_analysis::cycles::{Figures, PaceChange, Verdict};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::rounded;
use super::words::number;

/// The hot loops of two builds, compared for the same amount of work.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct HotLoopChange {
    /// `helped`, `hurt`, `mixed` or `same`, as far as bounds can tell.
    pub verdict: &'static str,
    /// The verdict and the figures that moved, in words.
    pub sentence: String,
    /// The amount of work: `mflop`, `kib_written`, `kib_read` or `warp`.
    pub per: &'static str,
    /// The figures of the old build.
    pub old: HotLoopFigures,
    /// The figures of the new build.
    pub new: HotLoopFigures,
}

/// What a hot loop costs for a fixed amount of work.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct HotLoopFigures {
    /// The unit that sets `cycles`.
    pub bound: &'static str,
    /// The fewest SM or CU cycles that the work can take.
    pub cycles: f64,
    /// The estimated cycles for device memory, if those are more and no matrix product reuses the
    /// data.
    pub dram_cycles: Option<f64>,
    /// The wavefronts that bank conflicts add.
    pub conflict_wavefronts: f64,
    /// The bytes of global and local memory that are touched.
    pub traffic_bytes: f64,
    /// The instructions that warps issue.
    pub instructions: f64,
    /// False if the loop waits for its own loads before its first matrix product.
    pub pipelined: bool,
}

impl From<Figures> for HotLoopFigures {
    fn from(it: Figures) -> Self {
        Self {
            bound: it.bound.name(),
            cycles: rounded(it.cycles),
            dram_cycles: it.dram_cycles.map(rounded),
            conflict_wavefronts: rounded(it.conflicts),
            traffic_bytes: rounded(it.traffic),
            instructions: rounded(it.instructions),
            pipelined: it.is_pipelined,
        }
    }
}

impl HotLoopFigures {
    /// What is likely to bound it, and the cycles of that.
    pub fn likely(&self) -> (&'static str, f64) {
        self.dram_cycles.map_or((self.bound, self.cycles), |it| ("dram", it))
    }
}

impl HotLoopChange {
    pub fn new(change: &PaceChange) -> Self {
        let [old, new] = change.sides.map(Into::into);
        Self {
            verdict: change.verdict().into(),
            sentence: sentence(change),
            per: change.per.name(),
            old,
            new,
        }
    }
}

/// Such as `helped, 2.7x`, for a table.
pub fn brief(change: &PaceChange) -> String {
    let ([old, new], verdict) =
        (change.sides.map(|it| it.likely_cycles()), <&str>::from(change.verdict()));
    match change.bound_falls() {
        Some(_) if change.verdict() != Verdict::Mixed => {
            format!("{verdict}, {:.2}x", (old / new).max(new / old))
        }
        _ => verdict.to_owned(),
    }
}

/// The verdict, the bound before and after, and the other figures that moved.
pub fn sentence(change: &PaceChange) -> String {
    let [old, new] = &change.sides;
    let lead = match (change.verdict(), change.bound_falls()) {
        (Verdict::Helped, Some(_)) => "It helped: the bound fell",
        (Verdict::Hurt, Some(_)) => "It hurt: the bound rose",
        (Verdict::Helped, None) => "It helped, though the bound is about the same",
        (Verdict::Hurt, None) => "It hurt, though the bound is about the same",
        (Verdict::Mixed, _) => "It helped in some ways and hurt in others",
        (Verdict::Same, _) => "It made no difference to the bound",
    };
    let bound = |it: &Figures| match it.dram_cycles {
        Some(cycles) => format!("about {} (device memory)", number(cycles)),
        None => format!("{} ({})", number(it.cycles), it.bound.name()),
    };
    let mut parts = vec![format!("cycles {}", [old, new].map(bound).iter().dedup().join(" → "))];
    let others = [
        ("conflict wavefronts", [old.conflicts, new.conflicts]),
        ("bytes of traffic", [old.traffic, new.traffic]),
        ("instructions", [old.instructions, new.instructions]),
    ];
    for (name, [old, new]) in others.map(|(name, sides)| (name, sides.map(number))) {
        parts.extend((old != new).then(|| format!("{name} {old} → {new}")));
    }
    if old.is_pipelined != new.is_pipelined {
        parts.push(format!(
            "its loads are {} pipelined",
            if new.is_pipelined { "now" } else { "no longer" }
        ));
    }
    format!("{lead}. For each {}: {}.", change.per.unit(), parts.join("; "))
}
