//! What a profile says, in sentences.

use isascope_analysis::Context;
use isascope_analysis::profile::{Cause, Kind, Limiter, Measured};
use isascope_model::profile::{Count, Method, Profile, Stall, Unit};
use isascope_model::target::Vendor;
use isascope_model::{Class, Code, Counter, InstId, Kernel, Space};
use itertools::Itertools;

use super::breakdown::{Breakdown, StallCause};
use super::summary::ProfileSummary;
use crate::places::{Places, mnemonic, position, short};
use crate::subject::Subject;
use crate::words::{counted, grouped, size};

/// From this percentage of its peak on, a unit leaves little to gain.
const SATURATED: f64 = 80.0;

/// With fewer samples, a share can be off by ten points.
const FEW_SAMPLES: u64 = 100;

/// A launch takes a few microseconds whatever it does.
const SHORT_NS: u64 = 10_000;

/// Accesses are said to take too much from this multiple of the ideal on.
const WASTEFUL: f64 = 1.25;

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

/// What an instruction is, such as `global load`.
fn noun(context: &Context<'_>, index: InstId) -> String {
    let (operation, is_amd) =
        (context.code.effects.at(index).operation, context.kernel.vendor() == Vendor::Amd);
    let space = match operation.space {
        Some(Space::Local) if context.idioms().spills.iter().any(|it| it.index == index) => "spill",
        Some(Space::Local) => context.kernel.vendor().terms().local,
        Some(Space::Shared) if is_amd => "LDS",
        Some(Space::Constant) => {
            if is_amd {
                "scalar"
            } else {
                "constant"
            }
        }
        space => space.map_or("", Space::name),
    };
    match operation.class {
        Class::Load | Class::Store | Class::Atomic => format!("{space} {}", operation.class.name()),
        Class::Copy if operation.space == Some(Space::Shared) => {
            format!("load into {}", context.kernel.vendor().terms().shared_memory)
        }
        Class::Texture => "texture instruction".to_owned(),
        _ => operation.name.clone(),
    }
}

/// Such as `the global load at k.cu:17`, or `4 global loads from 0x0120 to 0x0180`.
fn subject(context: &Context<'_>, places: Places<'_>, cause: &Cause, chief: InstId) -> String {
    let noun = noun(context, chief);
    let Some((first, last)) =
        cause.sites.iter().map(|it| it.0).minmax().into_option().filter(|it| it.0 != it.1)
    else {
        return format!("the {noun} at {}", place(places, chief));
    };
    let plural = match noun.split_once(" into") {
        Some((start, rest)) => format!("{start}s into{rest}"),
        None if noun.contains(' ') => noun + "s",
        None => format!("instructions such as {noun}"),
    };
    match [first, last].map(|it| place(places, it)) {
        [first, last] if first == last => format!("{} {plural} at {first}", cause.sites.len()),
        _ if places.own_line(chief).is_some() => {
            format!("{} {plural}, most at {}", cause.sites.len(), place(places, chief))
        }
        [first, last] => format!("{} {plural} from {first} to {last}", cause.sites.len()),
    }
}

/// Such as `, which is issued 3 instructions before its first use`.
fn nearness(code: &Code, cause: &Cause, chief: InstId) -> String {
    if cause.chief.distance == 0 {
        return String::new();
    }
    let uses = |read: isascope_model::Access| {
        code.effects.at(chief).writes().any(|it| it.registers().any(|own| read.contains(own)))
    };
    let event = if code.effects.at(cause.chief.at).reads().any(uses) {
        "its first use"
    } else {
        "the wait"
    };
    let which = if cause.sites.len() == 1 { "which" } else { "of which the costliest" };
    format!(
        ", {which} is issued {} before {event}",
        counted(cause.chief.distance as usize, "instruction")
    )
}

/// Such as `; a request takes 32 sectors where 4 would do`.
fn waste(cause: &Cause) -> String {
    let counts = &cause.counts;
    let pairs = [
        (Count::Sectors, Count::IdealSectors, "", "sectors"),
        (Count::Wavefronts, Count::IdealWavefronts, "through bank conflicts ", "wavefronts"),
    ];
    let wasteful = pairs
        .into_iter()
        .filter(|it| counts[it.1] > 0 && counts[it.0] as f64 >= WASTEFUL * counts[it.1] as f64);
    String::from_iter(wasteful.filter(|_| counts[Count::Executed] > 0).map(
        |(actual, ideal, why, unit)| {
            let [actual, ideal] =
                [actual, ideal].map(|it| mean(counts[it] as f64 / counts[Count::Executed] as f64));
            format!("; {why}a request takes {actual} {unit} where {ideal} would do")
        },
    ))
}

/// What the samples of a cause do.
pub(super) fn of_cause(
    context: &Context<'_>,
    places: Places<'_>,
    measured: &Measured,
    cause: &Cause,
) -> String {
    let (code, wave) = (places.code, context.kernel.vendor().terms().wave);
    let reasons = || {
        cause
            .reasons
            .iter()
            .sorted_by_key(|it| std::cmp::Reverse(it.1))
            .take(3)
            .map(|it| &it.0.name)
            .join(", ")
    };
    let Some(chief) = cause.chief.cause else {
        let counters =
            || context.counters_at(cause.chief.at).into_iter().map(Counter::name).join(" and ");
        return match cause.chief.reason.stall {
            stall
                if stall != Stall::Idle
                    && code.effects.at(cause.chief.at).operation.class == Class::Sync
                    && !counters().is_empty() =>
            {
                let whose = if cause.chief.at == InstId(0) {
                    "its caller"
                } else {
                    "instructions that are not listed"
                };
                format!(
                    "wait at {} on {}, for accesses of {whose}",
                    place(places, cause.chief.at),
                    counters()
                )
            }
            Stall::Idle => {
                "pass idle between instructions, for a reason that the trace does not give"
                    .to_owned()
            }
            _ => format!("could not be charged to an instruction ({})", reasons()),
        };
    };
    let (subject, at) = (|| subject(context, places, cause, chief), place(places, chief));
    let opcodes = || {
        cause
            .sites
            .iter()
            .map(|it| &code.effects.at(it.0).operation.opcode)
            .unique()
            .take(3)
            .join(", ")
    };
    match cause.kind {
        Kind::ConstantMemory if cause.chief.reason.stall == Stall::ConstantMiss => {
            format!("wait for the constant cache, most at {at}")
        }
        Kind::SlowResult if code.effects.at(chief).operation.gives_float(64) => {
            format!("wait for results in double precision ({}), most at {at}", opcodes())
        }
        Kind::GlobalMemory
        | Kind::LocalMemory
        | Kind::SharedMemory
        | Kind::ConstantMemory
        | Kind::SlowResult
        | Kind::Matrix => {
            format!("wait for {}{}{}", subject(), nearness(code, cause, chief), waste(cause))
        }
        Kind::MemoryQueue => {
            format!("wait for a full memory queue to take {}{}", subject(), waste(cause))
        }
        Kind::Pipe => format!("wait for the busy pipe of {}, most at {at}", opcodes()),
        Kind::Barrier => {
            let behind = context.behind_barrier(measured, chief).and_then(|it| it.cause);
            let behind = behind.map(|it| {
                format!(
                    ", which on their way wait most for the {} at {}",
                    noun(context, it),
                    place(places, it)
                )
            });
            format!("wait at the barrier at {at} for other {wave}s{}", behind.unwrap_or_default())
        }
        Kind::Fence => format!("wait for the fence at {at}"),
        Kind::Drain if code.effects.at(chief).operation.space.is_some() => {
            format!("wait at the end for {}{}", subject(), waste(cause))
        }
        Kind::Drain => format!("wait for the {wave} to end"),
        Kind::Sleep => format!("sleep at {at}"),
        Kind::Dependency => {
            format!("wait for the fixed latency of an instruction just before, most at {at}")
        }
        Kind::Branch => format!("wait for branches, most at {at}"),
        Kind::Fetch => format!("wait for instructions to be fetched, most at {at}"),
        Kind::Issue if measured.profile.method == Method::HostTrapSampling => {
            "are at instructions that are no waits".to_owned()
        }
        Kind::Issue | Kind::Uncharged => "issue, or are ready to".to_owned(),
    }
}

/// What a profile lacks or assumes, and the command that collects the rest.
pub(super) fn gaps(subject: Subject<'_>, measured: &Measured) -> (Vec<String>, Option<String>) {
    let (profile, samples) = (&measured.profile, measured.samples());
    let is_nvidia = profile.method == Method::NsightCompute;
    let lacks_samples = samples == 0
        && profile.reported_samples.is_none()
        && (is_nvidia || profile.method == Method::KernelTrace);
    let lacks = [
        (lacks_samples, "samples"),
        (is_nvidia && !profile.has(Count::Executed), "counts for each instruction"),
        (
            is_nvidia
                && ![Unit::Sm, Unit::Memory].iter().all(|it| profile.utilization.contains_key(it)),
            "rates of the GPU's units",
        ),
    ];
    let lacks = match &Vec::from_iter(lacks.iter().filter(|it| it.0).map(|it| it.1))[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        all => all.concat(),
    };
    let is_short = profile.duration_ns.is_some_and(|it| it < SHORT_NS * profile.launches as u64);
    let notes = [
        (!lacks.is_empty()).then(|| format!("This profile has no {lacks}.")),
        (!lacks_samples && samples == 0).then(|| "No wave was sampled or traced in it.".to_owned()),
        (!lacks_samples && profile.method != Method::ThreadTrace && (1..FEW_SAMPLES).contains(&samples)).then(|| format!("With {}, the shares are rough.", counted(samples as usize, "sample"))),
        is_short.then(|| "In a launch this short, starting up is much of the time.".to_owned()),
        profile.has_lost_samples.then(|| "The profiler lost some samples; give it a longer --sampling-interval.".to_owned()),
        (profile.method == Method::HostTrapSampling).then(|| "These samples have no reasons and can be late, so those up to two instructions after a wait are taken to be its own.".to_owned()),
        measured.is_by_names.then(|| "The table lacks the code's scoreboards, so causes were inferred from the registers that it names. Give the cubin too.".to_owned()),
        (measured.has_gaps && !profile.has(Count::Executed) && samples > 0).then(|| "The profile lists only the instructions that were sampled. Give the code object too, so that every wait can be charged.".to_owned()),
    ];
    // A name goes into a command only if no shell can take it for anything else.
    let name = subject.short_name().split('<').next().and_then(|it| it.rsplit([':', ' ']).next());
    let name = name.filter(|it| {
        !it.is_empty() && it.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
    });
    let collect = (!lacks.is_empty()).then(|| match is_nvidia {
        true => format!("ncu --set full --import-source yes {}-o report PROGRAM", name.map_or(String::new(), |it| format!("-k regex:{it} "))),
        false => "rocprofv3 --pc-sampling-beta-enabled --pc-sampling-method stochastic --pc-sampling-unit cycles --pc-sampling-interval 1048576 --kernel-trace --output-format json -- PROGRAM".to_owned(),
    });
    (notes.into_iter().flatten().collect(), collect)
}
