//! The words for a launch, its limit and its amounts.

use isascope_analysis::profile::{Kind, Limiter};
use isascope_model::profile::{Profile, Stall, Unit};
use isascope_model::target::Vendor;
use isascope_model::{Code, InstId, Kernel};
use itertools::Itertools;

use super::breakdown::{Breakdown, StallCause};
use super::summary::ProfileSummary;
use crate::places::{Places, mnemonic, position, short};
use crate::words::{counted, grouped, size};

/// From this percentage of its peak on, a unit leaves little to gain.
const SATURATED: f64 = 80.0;

/// `41%`, or `<1%` for a small part that is not nothing.
pub fn percent(part: u64, whole: u64) -> String {
    match (100.0 * part as f64 / whole.max(1) as f64).round() {
        0.0 if part > 0 => "<1%".to_owned(),
        rounded => format!("{rounded}%"),
    }
}

/// Such as `81.4 µs`.
pub fn duration(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let Some((scale, unit)) = units.into_iter().find(|it| nanoseconds >= it.0) else {
        return format!("{nanoseconds:.0} ns");
    };
    let value = nanoseconds / scale;
    format!(
        "{value:.digits$} {unit}",
        digits = usize::from(value < 100.0) + usize::from(value < 10.0)
    )
}

/// A mean, with a decimal only where that tells something.
pub fn mean(value: f64) -> String {
    match value {
        100.0.. => grouped(value.round() as u64),
        _ => format!("{value:.1}").trim_end_matches(".0").to_owned(),
    }
}

/// A kind of cause, by the name that data gives it.
pub fn of_kind(name: &str) -> &str {
    match name {
        "global-memory" => "global memory",
        "local-memory" => "local memory",
        "shared-memory" => "shared memory",
        "constant-memory" => "constant memory",
        "slow-result" => "results of slow units",
        "matrix" => "matrix products",
        "memory-queue" => "memory queues",
        "pipe" => "busy pipes",
        "dependency" => "dependent instructions",
        "barrier" => "barriers",
        "fence" => "fences",
        "drain" => "the last stores",
        "branch" => "branches",
        "fetch" => "instruction fetches",
        "issue" => "issuing",
        "uncharged" => "not charged",
        other => other,
    }
}

/// A unit by the name that data gives it: as a label, and as what limits.
pub fn of_unit(name: &str) -> [&str; 2] {
    match name {
        "dram" => ["DRAM", "DRAM bandwidth"],
        "l2" => ["L2", "the L2 cache's bandwidth"],
        "l1" => ["L1", "the L1 cache and shared memory"],
        "issue" => ["issue", "the rate at which instructions issue"],
        "lsu" => ["LSU", "the pipe for loads and stores"],
        "alu" => ["ALU", "the pipe for integers and logic"],
        "fma" => ["FMA", "the pipe for multiply-adds"],
        "fp64" => ["FP64", "the pipe for double precision"],
        "tensor" => ["tensor", "the tensor cores"],
        "xu" => ["XU", "the pipe for special functions"],
        "memory" => ["memory", "a part of the memory system"],
        _ => ["SM", "a unit of the SMs"],
    }
}

/// Such as `launch 2: 81.4 µs on NVIDIA H100, 64x64 blocks of 32x16 threads`.
pub fn of_launch(it: &ProfileSummary) -> String {
    let lead = match (it.launch, it.method) {
        (_, "thread_trace") => "a trace of some waves".to_owned(),
        (Some(number), _) => format!("launch {number}"),
        (None, _) if it.launches == 1 => "the samples of all launches".to_owned(),
        (None, _) => format!("{} launches", grouped(it.launches as u64)),
    };
    let time = it.duration_ns.map(|all| match it.launches {
        1 => duration(all as f64),
        count => {
            format!("{} in all, {} each", duration(all as f64), duration(all as f64 / count as f64))
        }
    });
    let sizes = |all: &Vec<u64>| {
        all[..all.iter().rposition(|&it| it > 1).unwrap_or(0) + 1].iter().join("x")
    };
    let shape = it.block.as_ref().map(|block| match it.grid.as_ref().map(sizes).as_deref() {
        Some("1") => format!("1 block of {} threads", sizes(block)),
        Some(grid) => format!("{grid} blocks of {} threads", sizes(block)),
        None => format!("blocks of {} threads", sizes(block)),
    });
    let shared = it
        .dynamic_shared_bytes
        .filter(|&it| it > 0)
        .map(|it| format!("{} of dynamic shared memory", size(it)));
    let facts = [time, shape, shared, it.gpu.as_ref().map(|gpu| format!("on {gpu}"))]
        .into_iter()
        .flatten()
        .join(", ");
    if facts.is_empty() { lead } else { format!("{lead}: {facts}") }
}

pub(super) fn of_limiter(
    limiter: Limiter,
    kernel: &Kernel,
    profile: &Profile,
    breakdown: &Breakdown,
) -> String {
    let terms = kernel.vendor().terms();
    match limiter {
        Limiter::Throughput(unit, rate) => {
            let (name, only) =
                (of_unit(unit.into())[1], if rate < SATURATED { "though at only" } else { "at" });
            let has_conflicts = matches!(unit, Unit::L1 | Unit::Lsu)
                && breakdown.excess.first().is_some_and(|it| it.space == "shared");
            format!(
                "{name}, {only} {rate:.0}% of its peak{}",
                if has_conflicts { ", with bank conflicts" } else { "" }
            )
        }
        Limiter::SmallGrid { blocks, multiprocessors } => {
            let unit = if kernel.vendor() == Vendor::Amd { "CU" } else { terms.unit };
            format!(
                "its small grid: {} for {multiprocessors} {unit}s",
                counted(blocks as usize, "block")
            )
        }
        Limiter::Latency(unit, rate) => {
            let mut text = format!(
                "latency, as no unit is above {rate:.0}% of its peak ({})",
                of_unit(unit.into())[0]
            );
            let state = profile
                .warp_states
                .iter()
                .filter(|it| it.0.stall != Stall::Ready)
                .max_by(|a, b| a.1.total_cmp(b.1));
            let kind = StallCause::kinds(&breakdown.causes)
                .into_iter()
                .map(|it| it.0)
                .find(|it| ![Kind::Issue.name(), Kind::Uncharged.name()].contains(it));
            let most = kind
                .map(|it| format!("for {}", of_kind(it)))
                .or(state.map(|it| format!("on {}", it.0.name)));
            text.extend(most.map(|it| format!("; {}s wait most {it}", terms.wave)));
            text
        }
    }
}

/// Such as `0x01a0 LDG.E`, or `8 x LDG.E from 0x01a0`.
pub(super) fn of_sites(code: &Code, sites: &[InstId]) -> String {
    let (at, name) = (position(code, sites[0]), mnemonic(code, sites[0]));
    if sites.len() == 1 {
        format!("{at} {name}")
    } else {
        format!("{} x {name} from {at}", sites.len())
    }
}

/// An instruction's source line, or else its offset.
pub fn place(places: Places<'_>, index: InstId) -> String {
    places.own_line(index).map_or_else(|| position(places.code, index), short)
}
