//! An occupancy in words and as JSON.

use isascope_analysis::occupancy::{CannotLaunch, Limiter, Occupancy, Reduction};
use isascope_model::{DynamicShared, Kernel};
use serde::Serialize;

use crate::inventory::is_amd;
use crate::number::grouped;

/// Such as `16 of 64 warps per SM at 256 threads (assumed), limited by registers; 20 fewer
/// registers (80) would give 24`.
pub fn sentence(kernel: &Kernel, occupancy: &Occupancy) -> String {
    let Occupancy { waves, max_waves, threads, .. } = *occupancy;
    let is_amd = is_amd(kernel);
    if let Some(reason) = occupancy.cannot_launch {
        return format!("cannot launch: {}", refusal(reason, is_amd));
    }
    let unit = if is_amd { "waves per SIMD" } else { "warps per SM" };
    let assumed = if occupancy.threads_from.is_assumed() { " (assumed)" } else { "" };
    let mut text = format!("{waves} of {max_waves} {unit} at {threads} threads{assumed}");
    if lacks_dynamic_shared(kernel, occupancy) {
        text += " and no dynamic shared memory (assumed)";
    }
    if kernel.gaps.lacks_callees {
        text += ", before its callees are linked";
    }
    if waves < max_waves {
        let names = Vec::from_iter(occupancy.limiters.iter().map(|&each| noun(each, is_amd)));
        text += &format!(", limited by {}", names.join(" and "));
    }
    if occupancy.is_padded {
        text += " (more are allocated than used)";
    }
    if let Some(step) = &occupancy.next_step {
        let cuts = Vec::from_iter(step.reductions.iter().map(|&each| cut(each, is_amd)));
        text += &format!("; {} would give {}", cuts.join(" and "), step.waves);
    }
    text
}

/// Whether the kernel may well take shared memory at launch, and nothing says how much.
pub(crate) fn lacks_dynamic_shared(kernel: &Kernel, occupancy: &Occupancy) -> bool {
    // AMD's headers leave it open for nearly every kernel, and NVIDIA's only beside one that has some.
    let is_likely = match kernel.gaps.dynamic_shared {
        DynamicShared::Open => !is_amd(kernel),
        known => known == DynamicShared::Likely,
    };
    is_likely && occupancy.dynamic_shared_from.is_assumed()
}

fn noun(limiter: Limiter, is_amd: bool) -> &'static str {
    match limiter {
        Limiter::Registers if is_amd => "VGPRs",
        Limiter::Registers => "registers",
        Limiter::ScalarRegisters => "SGPRs",
        Limiter::SharedMemory if is_amd => "LDS",
        Limiter::SharedMemory => "shared memory",
        Limiter::Barriers => "barriers",
        Limiter::TensorMemory => "tensor memory",
        Limiter::BlockSlots => "the number of blocks",
        Limiter::BlockSize => "the block size",
        Limiter::Maximum => "the hardware",
    }
}

fn cut(reduction: Reduction, is_amd: bool) -> String {
    let (fewer, to) = (grouped(reduction.fewer()), grouped(reduction.to));
    let plural = if reduction.fewer() == 1 { "" } else { "s" };
    match (reduction.limiter, noun(reduction.limiter, is_amd)) {
        (Limiter::SharedMemory, noun) => format!("{fewer} fewer byte{plural} of {noun} ({to})"),
        (Limiter::TensorMemory, noun) => format!("{fewer} fewer columns of {noun} ({to})"),
        (_, noun) => format!("{fewer} fewer {}{plural} ({to})", noun.trim_end_matches('s')),
    }
}

pub(crate) fn refusal(reason: CannotLaunch, is_amd: bool) -> String {
    match reason {
        CannotLaunch::SharedMemory { bytes, limit } => {
            let (bytes, limit) = (grouped(bytes), grouped(limit));
            let memory = noun(Limiter::SharedMemory, is_amd);
            format!("a block needs {bytes} bytes of {memory} and can have {limit}")
        }
        CannotLaunch::Registers { registers, threads, limit } => {
            let noun = noun(Limiter::Registers, is_amd);
            format!(
                "a thread needs {registers} {noun} and in a block of {threads} can have {limit}"
            )
        }
        CannotLaunch::BlockTooLarge { threads, limit } => {
            format!("a block of {threads} threads is above the GPU's limit of {limit}")
        }
        CannotLaunch::AboveBound { threads, bound } => {
            format!("a block of {threads} threads is above the kernel's bound of {bound}")
        }
        CannotLaunch::NotRequiredSize { threads, required } => {
            format!("the kernel requires blocks of {required} threads, not {threads}")
        }
    }
}

/// The JSON object `occupancy`. Where that is not known, each of its fields is `null`.
#[derive(Default, Serialize)]
pub(crate) struct Item {
    waves: Option<u32>,
    max_waves: Option<u32>,
    blocks: Option<u32>,
    limiters: Option<Vec<&'static str>>,
    next_step: Option<StepItem>,
    threads: Option<u32>,
    threads_from: Option<&'static str>,
    dynamic_shared_bytes: Option<u64>,
    dynamic_shared_from: Option<&'static str>,
    cannot_launch: Option<String>,
    needs_opt_in: Option<bool>,
    padded: Option<bool>,
}

#[derive(Serialize)]
struct StepItem {
    waves: u32,
    reductions: Vec<ReductionItem>,
}

#[derive(Serialize)]
struct ReductionItem {
    limiter: &'static str,
    from: u64,
    to: u64,
    fewer: u64,
}

impl Item {
    pub(crate) fn new(kernel: &Kernel, occupancy: Option<&Occupancy>) -> Self {
        let Some(occupancy) = occupancy else { return Self::default() };
        let reduction = |each: &Reduction| ReductionItem {
            limiter: each.limiter.name(),
            from: each.from,
            to: each.to,
            fewer: each.fewer(),
        };
        Self {
            waves: Some(occupancy.waves),
            max_waves: Some(occupancy.max_waves),
            blocks: Some(occupancy.blocks),
            limiters: Some(occupancy.limiters.iter().map(|each| each.name()).collect()),
            next_step: occupancy.next_step.as_ref().map(|step| StepItem {
                waves: step.waves,
                reductions: step.reductions.iter().map(reduction).collect(),
            }),
            threads: Some(occupancy.threads),
            threads_from: Some(occupancy.threads_from.name()),
            dynamic_shared_bytes: Some(occupancy.dynamic_shared_bytes),
            dynamic_shared_from: Some(occupancy.dynamic_shared_from.name()),
            cannot_launch: occupancy.cannot_launch.map(|reason| refusal(reason, is_amd(kernel))),
            needs_opt_in: Some(occupancy.needs_opt_in),
            padded: Some(occupancy.is_padded),
        }
    }
}

#[cfg(test)]
mod tests {
    use isascope_analysis::occupancy::{GivenLaunch, occupancy};
    use isascope_model::{Kernel, Kind};

    #[test]
    fn a_sentence_has_the_limiter_and_the_next_step_in_the_vendors_words() {
        let sentence = |arch: &str, registers, shared_bytes, threads| {
            let mut kernel = Kernel::new("k".into(), Kind::Cubin, arch.parse().ok());
            kernel.is_entry = Some(true);
            kernel.resources.registers = Some(registers);
            kernel.resources.shared_bytes = Some(shared_bytes);
            let given = GivenLaunch { threads, dynamic_shared_bytes: None };
            super::sentence(&kernel, &occupancy(&kernel, &given).unwrap())
        };
        assert_eq!(sentence("sm_90", 32, 0, Some(128)), "64 of 64 warps per SM at 128 threads");
        assert_eq!(
            sentence("sm_90", 100, 0, None),
            "16 of 64 warps per SM at 256 threads (assumed), limited by registers; \
             20 fewer registers (80) would give 24"
        );
        assert_eq!(
            sentence("gfx942", 257, 40_000, Some(256)),
            "1 of 8 waves per SIMD at 256 threads, limited by VGPRs and LDS; \
             1 fewer VGPR (256) and 7,232 fewer bytes of LDS (32,768) would give 2"
        );
    }
}
