//! The sentence that says what the samples of one cause wait for.

use isascope_analysis::Context;
use isascope_analysis::profile::{Cause, Kind, Measured};
use isascope_model::profile::{Count, Method, Stall};
use isascope_model::target::Vendor;
use isascope_model::{Class, Code, Counter, InstId, Space};
use itertools::Itertools;

use super::words::{mean, place};
use crate::places::Places;
use crate::words::counted;

/// Accesses are said to take too much from this multiple of the ideal on.
const WASTEFUL: f64 = 1.25;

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
            context.uncharged_counters(&cause.chief).into_iter().map(Counter::name).join(" and ");
        return match cause.chief.reason.stall {
            _ if !counters.is_empty() => {
                let whose = if cause.chief.at == InstId(0) {
                    "its caller"
                } else {
                    "instructions that are not listed"
                };
                format!(
                    "wait at {} on {counters}, for accesses of {whose}",
                    place(places, cause.chief.at)
                )
            }
            Stall::Idle => {
                "are idle between instructions, for a reason that the trace does not give"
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
            "are at instructions that do not wait".to_owned()
        }
        Kind::Issue | Kind::Uncharged => "are issuing, or ready to issue".to_owned(),
    }
}
