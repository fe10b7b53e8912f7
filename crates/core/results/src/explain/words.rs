//! What each finding says, and what it suggests.

use isascope_analysis::cycles::NoBounds;
use isascope_analysis::findings::{
    Demand, Detail, Explanation, Finding, InnerLoop, Severity, SpillCount, Spills,
};
use isascope_analysis::memory::{Array, NotFollowed};
use isascope_analysis::occupancy::{CannotLaunch, Limiter};
use isascope_model::target::Vendor;
use isascope_model::{Kernel, RegisterFile, SlowPath, Space, SpillKind};
use itertools::Itertools;

use super::products;
use crate::cycles::{Bounds, words as cycles};
use crate::memory::words as memory;
use crate::name::without_signature;
use crate::occupancy::sentence;
use crate::places::{Places, position};
use crate::profile::words::percent;
use crate::subject::Subject;
use crate::waits::{describe_hazard, open_questions};
use crate::words::{counted, grouped, tallies};

/// A kernel's findings, with all that is needed to put them into words.
#[derive(Clone, Copy, Debug)]
pub struct Report<'kernel> {
    pub subject: Subject<'kernel>,
    pub places: Places<'kernel>,
    pub explanation: &'kernel Explanation<'kernel>,
    /// Those of its loops, if it has any.
    pub bounds: Option<Bounds<'kernel>>,
    /// Turns a callee's symbol into its name.
    pub demangle: fn(&str) -> String,
}

/// A finding in words.
#[derive(Default)]
pub struct Words {
    pub title: String,
    /// Sentences.
    pub evidence: Vec<String>,
    pub advice: String,
}

/// Of three wordings, that for Triton, for NVIDIA's compiler, or for AMD's.
pub(super) fn for_tools(kernel: &Kernel, [triton, nvidia, amd]: [&'static str; 3]) -> &'static str {
    match (kernel.launch.is_some(), kernel.vendor()) {
        (true, _) => triton,
        (_, Vendor::Nvidia) => nvidia,
        (_, Vendor::Amd) => amd,
    }
}

/// Such as `3 divisions, 2 of them in a loop`.
pub(super) fn tally(finding: &Finding<'_>, noun: &str) -> String {
    let (all, inside) =
        (finding.sites.len(), finding.sites.iter().filter(|it| it.loop_depth > 0).count());
    match inside {
        0 => format!("{}, outside any loop", counted(all, noun)),
        _ if inside == all => format!("{} in a loop", counted(all, noun)),
        _ => format!("{}, {} of them in a loop", counted(all, noun), grouped(inside as u64)),
    }
}

/// Why there may be more findings than were found.
pub fn not_checked(explanation: &Explanation<'_>) -> Vec<String> {
    let mut gaps = open_questions(explanation.waits_are_cut, explanation.undecided_reads);
    if explanation.may_hide_spills {
        gaps.push("the input does not mark its spills".to_owned());
    }
    gaps.extend(match &explanation.memory {
        Some(Ok(found)) => memory::unjudged(found),
        None | Some(Err(NotFollowed::Ptx)) => None,
        Some(Err(cause)) => Some(format!("no access to memory was judged: {cause}")),
    });
    if explanation.has_gaps {
        gaps.push(
            "the profile lacks some instructions, so findings need the code object too".to_owned(),
        );
    }
    gaps
}

/// Such as `~41% of the samples`, or of the bound.
pub fn cost(explanation: &Explanation<'_>, finding: &Finding<'_>) -> Option<String> {
    let Some((measured, cost)) = explanation.measured.zip(finding.cost) else {
        let weight =
            finding.weight.filter(|&it| it >= 10 && finding.detail != Detail::NotPipelined)?;
        return Some(format!("~{} of the bound", cycles::percent(f64::from(weight) / 1000.0)));
    };
    let unit = measured.profile.method.unit();
    Some(format!("~{} of the {unit}", percent(cost, measured.samples())))
}

/// What was not checked, and what the bound leaves out.
pub fn closing(report: Report<'_>) -> Vec<String> {
    let mut all = not_checked(report.explanation);
    all.extend(
        report.bounds.iter().flat_map(|&it| cycles::assumptions(it, it.cycles.hot_region())),
    );
    if let Some(Err(cause @ (NoBounds::NoGpu | NoBounds::NoRates | NoBounds::TooDeep))) =
        &report.explanation.cycles
    {
        all.push(format!("findings were not weighed: {cause}"));
    }
    all
}

/// Such as `3 minor findings: calls, narrow-loads, spills`.
pub fn minor(explanation: &Explanation<'_>) -> Option<String> {
    let kinds = explanation.minor.iter().map(|it| it.detail.name()).unique().join(", ");
    (!kinds.is_empty())
        .then(|| format!("{}: {kinds}", counted(explanation.minor.len(), "minor finding")))
}

pub fn describe(report: Report<'_>, finding: &Finding<'_>) -> Words {
    let mut words = describe_alone(report, finding);
    if let Some(cause) = finding.caused_by {
        words.advice = format!("mend {cause} first, as this is likely to follow from it");
    }
    words
}

fn describe_alone(report: Report<'_>, finding: &Finding<'_>) -> Words {
    let (kernel, occupancy) = (report.subject.kernel, report.explanation.occupancy.as_ref());
    let in_words = || Vec::from_iter(occupancy.map(|it| sentence(kernel, it)));
    let (title, evidence, advice) = match &finding.detail {
        Detail::CannotLaunch => (
            "The kernel cannot launch".to_owned(),
            in_words().iter().map(|it| it.trim_start_matches("cannot launch: ").to_owned()).collect(),
            match occupancy.and_then(|it| it.cannot_launch) {
                Some(CannotLaunch::SharedMemory { .. }) => for_tools(kernel, [
                    "lower num_stages, or use smaller blocks",
                    "use smaller tiles or fewer stages in shared memory",
                    "use smaller tiles or fewer stages in LDS",
                ]),
                Some(CannotLaunch::Registers { .. }) => "launch smaller blocks, or give the block size in __launch_bounds__ so that the compiler keeps to it",
                _ => "launch it with a block size that it allows",
            },
        ),
        Detail::MissingWait(hazards) if hazards.iter().any(|it| !it.is_certain) => (
            format!("On some path no wait covers {}", tally(finding, "use")),
            vec!["the old value can still be there, unless the branches on the way rule that path out".to_owned()],
            "check whether that path can run, and if so put the wait that each use needs on it",
        ),
        Detail::MissingWait(_) => (
            format!("No wait covers {}", tally(finding, "use")),
            vec![match finding.severity {
                Severity::Error => "the load may not have finished, so the register can still hold its old value".to_owned(),
                _ => "the old value can still be there, though each load is so far back that it is often done".to_owned(),
            }],
            "insert the wait that is named, just before each use",
        ),
        Detail::Spills(spills) => return of_spills(kernel, spills),
        Detail::LocalArray { may_be_spills: true } => (
            format!("Spills or an array in {} memory: {}", kernel.vendor().terms().local, tally(finding, "read")),
            vec!["this input does not mark its spills, so the two cannot be told apart".to_owned()],
            "explain the binary, which tells them apart; an array stays in registers if only constants index it",
        ),
        Detail::LocalArray { .. } => (
            format!("An array is in {} memory: {}", kernel.vendor().terms().local, tally(finding, "read")),
            vec![match kernel.resources.stack_bytes.or(kernel.resources.scratch_bytes) {
                Some(bytes) => format!("these are not spills; the stack has {} bytes for each thread", grouped(bytes)),
                None => "these are not spills".to_owned(),
            }],
            "index it only by constants (unroll the loops over it) so that it can stay in registers, or move it to shared memory",
        ),
        Detail::OccupancyStep => {
            let cuts = occupancy.and_then(|it| it.next_step.as_ref()).into_iter().flat_map(|it| &it.reductions);
            let advice = match cuts.map(|cut| cut.limiter).next() {
                Some(Limiter::Registers | Limiter::ScalarRegisters) => for_tools(kernel, [
                    "set maxnreg (NVIDIA) or waves_per_eu (AMD), and check that it does not spill",
                    "ask for it with __launch_bounds__ or __maxnreg__, and check that it does not spill",
                    "ask for it with __launch_bounds__ or amdgpu_waves_per_eu, and check that it does not spill",
                ]),
                Some(Limiter::SharedMemory) => "trim the padding of shared arrays, or let two of them share memory",
                Some(Limiter::TensorMemory) => "allocate fewer columns of tensor memory",
                _ => "use fewer of what limits it",
            };
            ("A higher occupancy is within reach".to_owned(), in_words(), advice)
        }
        Detail::EarlyWait(_) => (
            format!("A load is awaited as soon as it is issued: {}", tally(finding, "wait")),
            vec!["the warp has no other load under way and next to nothing to do until the data arrives".to_owned()],
            for_tools(kernel, [
                // The launch's num_stages only pipelines the loads that feed tl.dot.
                match report.explanation.inner_loop.as_ref().is_some_and(|it| it.matrix > 0) {
                    true => "raise num_stages, or load more elements in each iteration",
                    false => "write the loop with tl.range(..., num_stages=3), or load more elements in each iteration",
                },
                "unroll the loop, or load the next iteration's data before working on this one's",
                "unroll the loop, or load the next iteration's data before working on this one's",
            ]),
        ),
        Detail::DoublePrecision => (
            format!("Double precision on single-precision values: {}", tally(finding, "instruction")),
            vec!["floats are widened to doubles, and the result is narrowed again or compared".to_owned()],
            for_tools(kernel, [
                "check for fp64 arguments and casts",
                "write constants as 0.5f and call sinf, expf and the like, unless the precision is wanted",
                "write constants as 0.5f and call sinf, expf and the like, unless the precision is wanted",
            ]),
        ),
        Detail::SlowPath { path, doubles } => return of_slow_path(kernel, finding, *path, *doubles),
        Detail::Calls(_) => (
            format!("Not inlined: {}", tally(finding, "call")),
            vec!["registers are set aside for the callee, and nothing is scheduled across a call".to_owned()],
            "make the callee visible and __forceinline__, or link with link-time optimisation; remove any printf",
        ),
        Detail::NarrowLoads(_) => (
            format!("Narrow loads from adjacent addresses: {}", tally(finding, "run")),
            vec!["one wide load could fetch each run, or each 16 bytes of it".to_owned()],
            for_tools(kernel, [
                "let the compiler know the alignment, with tl.multiple_of and tl.max_contiguous",
                "load a vector type such as float4 from an aligned address, and mark pointers __restrict__",
                "load a vector type such as float4, and mark pointers __restrict__",
            ]),
        ),
        Detail::Uncoalesced { accesses, swap_mends } => {
            return of_uncoalesced(report, finding, accesses, *swap_mends).unwrap_or_default();
        }
        Detail::BankConflicts { accesses, array } => {
            return of_conflicts(report, finding, accesses, array).unwrap_or_default();
        }
        Detail::SerializedProducts { call } => return products::serialized(report, finding, *call),
        Detail::NotPipelined => return products::not_pipelined(report, finding),
        Detail::LostAlignment { bytes } => return products::lost_alignment(report, finding, *bytes),
        Detail::NoMatrixUnit(factor) => return products::no_matrix_unit(report, finding, *factor),
        Detail::LoadHeavyLoop if let Some(bounds) = report.bounds => return products::load_heavy(bounds),
        Detail::LoadHeavyLoop => (
            "The inner loop loads more than it computes".to_owned(),
            Vec::from_iter(report.explanation.inner_loop.as_ref().map(|inner| {
                format!("{} for {} of floating-point or matrix work", counted(inner.loads, "load"), counted(inner.matrix + inner.float, "instruction"))
            })),
            "if several results share operands, let each thread work on a tile of them, so that a loaded value is used more than once",
        ),
    };
    Words { title, evidence, advice: advice.to_owned() }
}

fn of_uncoalesced(
    report: Report<'_>,
    finding: &Finding<'_>,
    accesses: &[usize],
    swap_mends: Option<bool>,
) -> Option<Words> {
    let found = report.explanation.accesses()?;
    Some(Words {
        title: format!("Uncoalesced global memory: {}", tally(finding, "instruction")),
        evidence: memory::evidence(found, accesses),
        advice: memory::coalescing_advice(
            report.subject.kernel,
            found.access(accesses[0]),
            swap_mends,
        ),
    })
}

fn of_conflicts(
    report: Report<'_>,
    finding: &Finding<'_>,
    accesses: &[usize],
    array: &Array,
) -> Option<Words> {
    let found = report.explanation.accesses()?;
    let all_ways = accesses.iter().map(|&it| found.access(it).excess());
    let ways = all_ways.clone().flatten().max().unwrap_or(1);
    let up_to = if all_ways.clone().all(|it| it == Some(ways)) { "" } else { "up to " };
    let conflicts = if finding.sites.len() == 1 { "conflict" } else { "conflicts" };
    Some(Words {
        title: format!("Bank {conflicts}, {up_to}{ways}-way: {}", tally(finding, "instruction")),
        evidence: memory::evidence(found, accesses),
        advice: memory::conflict_advice(report.subject.kernel, found, array),
    })
}

fn of_slow_path(kernel: &Kernel, finding: &Finding<'_>, path: SlowPath, doubles: usize) -> Words {
    let nvidia = "if a few units of error in the last place are acceptable, use the intrinsic (__fdividef, rsqrtf, __sinf) or --use_fast_math";
    let amd = "if a few units of error in the last place are acceptable, use the native function or -ffast-math";
    let fast_maths = |triton| match (doubles, path) {
        (0, _) => for_tools(kernel, [triton, nvidia, amd]),
        (_, SlowPath::FloatDivision) => {
            "multiply by a reciprocal that is worked out once, or compute in single precision with the fast intrinsic"
        }
        _ => "if its precision is enough, compute in single precision with the fast intrinsic",
    };
    let (name, evidence, advice) = match path {
        SlowPath::IntegerDivision => (
            "Integer division in software",
            "the GPU has no divider, so each takes tens of instructions, and one of 64 bits far more",
            "make the divisor a constant or a power of two, use 32 bits, or work out a multiplier once on the host",
        ),
        SlowPath::FloatDivision => (
            "Correctly rounded division",
            "each is a reciprocal with steps of refinement and a check for extreme values",
            fast_maths("multiply by a reciprocal that is worked out once"),
        ),
        SlowPath::SquareRoot => (
            "Correctly rounded square root",
            "each is an approximation with steps of refinement and a check for extreme values",
            fast_maths("use tl.sqrt or tl.rsqrt and not tl.sqrt_rn"),
        ),
        SlowPath::Trigonometry => (
            "Sine or cosine for any argument",
            "a large argument takes a long reduction, whose code and registers the kernel carries",
            fast_maths("use a fast approximation if the arguments are small"),
        ),
        SlowPath::AtomicLoop => (
            "An atomic update by compare-and-swap",
            "it repeats whenever another thread got there first",
            "use a type and operation that the hardware has an atomic for (on AMD, see -munsafe-fp-atomics), or reduce within the warp first",
        ),
    };
    let mut evidence = vec![evidence.to_owned()];
    evidence.extend(
        (doubles > 0).then(|| format!("in double precision: {}", counted(doubles, "place"))),
    );
    let title = format!("{name}: {}", tally(finding, "place"));
    Words { title, evidence, advice: advice.to_owned() }
}

fn of_spills(kernel: &Kernel, spills: &Spills<'_>) -> Words {
    let inside = spills.kinds.iter().map(|(_, inside, _)| inside.instructions()).sum();
    let outside = spills.kinds.iter().map(|(.., outside)| outside.instructions()).sum();
    let title = match (inside, outside) {
        (0, 0) if spills.are_of_callees => "A function that it calls spills".to_owned(),
        (0, 0) => "The compiler reports spills, but no instruction shows them".to_owned(),
        (0, _) => format!("Spills: {}, all outside loops", counted(outside, "instruction")),
        _ => {
            let inside = counted(inside, "instruction");
            format!("Spills: {inside} in loops, {} outside", grouped(outside as u64))
        }
    };
    let count = |count: SpillCount, is_memory| match is_memory {
        true => format!(
            "{} ({} B) and {} ({} B)",
            counted(count.stores, "store"),
            grouped(count.store_bytes),
            counted(count.loads, "load"),
            grouped(count.load_bytes)
        ),
        false => format!("{} and {}", counted(count.stores, "write"), counted(count.loads, "read")),
    };
    let of_kind = |&(kind, inside, outside): &(SpillKind, SpillCount, SpillCount)| {
        let place = match kind {
            SpillKind::Memory => "to memory",
            SpillKind::Shared => "to shared memory",
            SpillKind::Accumulator => "to AGPRs",
            SpillKind::Lane => "from SGPRs to lanes of VGPRs",
            SpillKind::Register => "from uniform to general registers",
        };
        let is_memory = matches!(kind, SpillKind::Memory | SpillKind::Shared);
        let parts = [(inside, "in loops"), (outside, "outside")].into_iter();
        let parts = parts.filter(|(part, _)| part.instructions() > 0);
        let mut parts = parts.map(|(part, name)| format!("{} {name}", count(part, is_memory)));
        format!("{place}: {}", parts.join("; "))
    };
    let mut evidence = Vec::from_iter(spills.kinds.iter().map(of_kind));
    let inferred = "the file does not mark its spills, so they were recognised by their pattern";
    evidence.extend(spills.are_inferred.then(|| inferred.to_owned()));
    let file = spills.demand.as_ref().map(|it| it.file);
    let is_scalar = matches!(file, Some(RegisterFile::Sgpr | RegisterFile::UR));
    let has_budget = spills.demand.as_ref().is_some_and(|it| it.budget.is_some());
    let advice = match is_scalar {
        _ if spills.are_of_callees => {
            "inline the callee, or keep fewer values alive in it and across its calls"
        }
        _ if has_budget => {
            "give these warps more registers with setmaxnreg and the others fewer, or keep fewer of those values alive at once"
        }
        true => {
            "keep fewer pointers, strides and masks alive at once, or load arguments nearer to their use"
        }
        false => for_tools(
            kernel,
            [
                "raise num_warps so that more threads share those values, or use smaller blocks",
                "keep fewer of those values alive at once (smaller tiles, less unrolling), or relax __launch_bounds__, __maxnreg__ or -maxrregcount",
                "keep fewer of those values alive at once (smaller tiles, less unrolling), or allow more registers with a lower __launch_bounds__",
            ],
        ),
    };
    Words { title, evidence, advice: advice.to_owned() }
}

/// Why a kernel spills.
pub fn cause(report: Report<'_>, demand: &Demand<'_>) -> String {
    let resources = report.subject.kernel.resources;
    let (noun, has) = match demand.file {
        RegisterFile::Sgpr => ("SGPR", resources.sgprs),
        RegisterFile::UR => ("uniform register", None),
        RegisterFile::Vgpr => ("vector register", resources.registers),
        _ => ("register", resources.registers),
    };
    let has = match (demand.budget, has) {
        (Some(budget), _) => format!(", and setmaxnreg gives these warps {budget}"),
        (None, Some(count @ 1..)) => format!(", and the kernel has {count}"),
        _ => String::new(),
    };
    let in_loop = if demand.loop_depth > 0 { " in a loop" } else { "" };
    let place = report.places.brief(demand.index);
    let need = counted(demand.registers() as usize, noun);
    format!("the values that are live at {place}{in_loop} need {need}{has}")
}

/// What there is to add about one of a finding's sites.
pub fn remark(report: Report<'_>, finding: &Finding<'_>, site: usize) -> Option<String> {
    let code = report.places.code;
    Some(match &finding.detail {
        Detail::MissingWait(hazards) => describe_hazard(code, &hazards[site]),
        Detail::EarlyWait(waits) => {
            let (load, distance) = (waits[site].load, waits[site].distance);
            format!("for {}, {distance} back", position(code, load))
        }
        Detail::Calls(callees) => match &callees[site] {
            Some(symbol) => format!("calls {}", without_signature(&(report.demangle)(symbol))),
            None => "calls an address that is not known".to_owned(),
        },
        Detail::NarrowLoads(runs) => {
            format!("{} loads of {}", runs[site].count, counted(runs[site].bytes as usize, "byte"))
        }
        Detail::Uncoalesced { accesses, .. } | Detail::BankConflicts { accesses, .. } => {
            let found = report.explanation.accesses()?;
            memory::excess(found, found.access(accesses[site]))
        }
        _ => return None,
    })
}

/// Such as `global`, or `copy to shared`.
pub fn memory_name((space, is_copy): (Space, bool)) -> String {
    format!("{}{}", if is_copy { "copy to " } else { "" }, space.name())
}

/// The work and traffic of the inner loop, and its least cycles.
pub fn of_loop(inner: &InnerLoop) -> Vec<String> {
    let work =
        [(inner.matrix, "matrix"), (inner.float, "floating-point"), (inner.integer, "integer")];
    let traffic = inner.traffic.iter().map(|(&memory, traffic)| {
        let bytes =
            traffic.bytes.map_or(String::new(), |it| format!(" ({} B a thread)", grouped(it)));
        format!("{} {}{bytes}", grouped(traffic.instructions as u64), memory_name(memory))
    });
    let list =
        |parts: Vec<String>| if parts.is_empty() { "none".to_owned() } else { parts.join(", ") };
    let mut lines = vec![
        format!("work: {}", list(tallies(work))),
        format!("memory accesses: {}", list(traffic.collect())),
    ];
    if let Some(ratio) = inner.work_per_access() {
        lines.push(format!("{ratio:.2} matrix and floating-point instructions for each access"));
    }
    lines.extend(inner.least_cycles.map(|cycles| {
        let cycles = counted(cycles as usize, "cycle");
        format!("at least {cycles} to issue one iteration, by the stall counts and without waits")
    }));
    lines
}
