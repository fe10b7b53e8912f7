//! An occupancy as data and in words.

use isascope_analysis::occupancy::{self as analysis, CannotLaunch, Limiter};
use isascope_model::target::Vendor;
use isascope_model::{DynamicShared, Kernel};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::words::grouped;

/// Such as `16 of 64 warps per SM at 256 threads (assumed), limited by registers; 20 fewer
/// registers (80) would give 24`.
pub fn sentence(kernel: &Kernel, occupancy: &analysis::Occupancy) -> String {
    let analysis::Occupancy { waves, max_waves, threads, .. } = *occupancy;
    let (vendor, terms) = (kernel.vendor(), kernel.vendor().terms());
    if let Some(reason) = occupancy.cannot_launch {
        return format!("cannot launch: {}", refusal(reason, vendor));
    }
    let unit = format!("{}s per {}", terms.wave, terms.unit);
    let varies = kernel.launches.as_ref().is_some_and(|it| it.have_other_blocks());
    let assumed = match occupancy.threads_from {
        source if source.is_assumed() => " (assumed)",
        analysis::Source::Profile if varies => " (in the launches that took the longest)",
        _ => "",
    };
    let mut text = format!("{waves} of {max_waves} {unit} at {threads} threads{assumed}");
    if lacks_dynamic_shared(kernel, occupancy) {
        text += " and no dynamic shared memory (assumed)";
    }
    if kernel.gaps.lacks_callees {
        text += ", before its callees are linked";
    }
    if waves < max_waves {
        let names = Vec::from_iter(occupancy.limiters.iter().map(|&each| noun(each, vendor)));
        text += &format!(", limited by {}", names.join(" and "));
    }
    if occupancy.is_padded {
        text += " (more are allocated than used)";
    }
    if let Some(step) = &occupancy.next_step {
        let cuts = Vec::from_iter(step.reductions.iter().map(|&each| cut(each, vendor)));
        text += &format!("; {} would give {}", cuts.join(" and "), step.waves);
    }
    text
}

/// Whether the kernel may well take shared memory at launch, and nothing says how much.
pub fn lacks_dynamic_shared(kernel: &Kernel, occupancy: &analysis::Occupancy) -> bool {
    // AMD's headers leave it open for nearly every kernel, and NVIDIA's only beside one that has some.
    let is_likely = match kernel.gaps.dynamic_shared {
        DynamicShared::Open => kernel.vendor() == Vendor::Nvidia,
        known => known == DynamicShared::Likely,
    };
    is_likely && occupancy.dynamic_shared_from.is_assumed()
}

fn noun(limiter: Limiter, vendor: Vendor) -> String {
    String::from(match limiter {
        Limiter::Registers => return format!("{}s", vendor.terms().register),
        Limiter::ScalarRegisters => "SGPRs",
        Limiter::SharedMemory => vendor.terms().shared_memory,
        Limiter::Barriers => "barriers",
        Limiter::TensorMemory => "tensor memory",
        Limiter::BlockSlots => "the number of blocks",
        Limiter::BlockSize => "the block size",
        Limiter::Maximum => "the hardware",
    })
}

fn cut(reduction: analysis::Reduction, vendor: Vendor) -> String {
    let (fewer, to) = (grouped(reduction.fewer()), grouped(reduction.to));
    let plural = if reduction.fewer() == 1 { "" } else { "s" };
    match (reduction.limiter, noun(reduction.limiter, vendor)) {
        (Limiter::SharedMemory, noun) => format!("{fewer} fewer byte{plural} of {noun} ({to})"),
        (Limiter::TensorMemory, noun) => format!("{fewer} fewer columns of {noun} ({to})"),
        (_, noun) => format!("{fewer} fewer {}{plural} ({to})", noun.trim_end_matches('s')),
    }
}

pub(crate) fn refusal(reason: CannotLaunch, vendor: Vendor) -> String {
    match reason {
        CannotLaunch::SharedMemory { bytes, limit } => {
            let (bytes, limit) = (grouped(bytes), grouped(limit));
            let memory = noun(Limiter::SharedMemory, vendor);
            format!("a block needs {bytes} bytes of {memory} and can have {limit}")
        }
        CannotLaunch::Registers { registers, threads, limit } => {
            let noun = noun(Limiter::Registers, vendor);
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

/// How full a kernel can make a GPU.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Occupancy {
    /// Warps per SM, or waves per SIMD. It is 0 if the kernel cannot launch.
    pub waves: u32,
    /// The most warps or waves that the GPU holds of any kernel.
    pub max_waves: u32,
    /// Whole blocks per SM, CU or WGP.
    pub blocks: u32,
    /// What keeps more waves out: `registers`, `scalar_registers`, `shared_memory`, `barriers`,
    /// `tensor_memory`, `block_slots`, `block_size` or `maximum`.
    pub limiters: Vec<&'static str>,
    /// The least change that gives more waves. It is null if using less would not help, or if
    /// `setmaxnreg` hands on the registers that set the limit.
    pub next_step: Option<NextStep>,
    /// The threads per block that this rests on.
    pub threads: u32,
    /// Where `threads` comes from: `flag`, `profile`, `framework`, `required`, `upper_bound` or
    /// `assumed`. With the last two, the real launch may well differ.
    pub threads_from: &'static str,
    /// Whether it is one of those two.
    #[serde(skip)]
    pub assumes_threads: bool,
    /// The dynamic shared memory that this rests on.
    pub dynamic_shared_bytes: u64,
    /// Where that comes from: `flag`, `profile`, `framework` or `assumed`.
    pub dynamic_shared_from: &'static str,
    /// Why the kernel cannot launch. It never rests on an assumed size.
    pub cannot_launch: Option<String>,
    /// Whether the host must first raise `cudaFuncAttributeMaxDynamicSharedMemorySize`, which is
    /// taken as done.
    pub needs_opt_in: bool,
    /// Whether the limit comes from registers that AMD's descriptor allocates and the code does not
    /// use, as with `amdgpu-waves-per-eu`.
    pub padded: bool,
}

/// The least change that gives more waves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct NextStep {
    /// The waves that it gives, at the same block size.
    pub waves: u32,
    /// The resources that must all come down.
    pub reductions: Vec<Reduction>,
}

/// How far a resource has to come down.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Reduction {
    /// The resource.
    pub limiter: &'static str,
    /// How much of it is used now.
    pub from: u64,
    /// How much may be used.
    pub to: u64,
    /// The difference.
    pub fewer: u64,
}

impl Occupancy {
    #[doc(hidden)]
    pub fn new(kernel: &Kernel, occupancy: &analysis::Occupancy) -> Self {
        let reduction = |it: &analysis::Reduction| Reduction {
            limiter: it.limiter.name(),
            from: it.from,
            to: it.to,
            fewer: it.fewer(),
        };
        Self {
            waves: occupancy.waves,
            max_waves: occupancy.max_waves,
            blocks: occupancy.blocks,
            limiters: occupancy.limiters.iter().map(|each| each.name()).collect(),
            next_step: occupancy.next_step.as_ref().map(|step| NextStep {
                waves: step.waves,
                reductions: step.reductions.iter().map(reduction).collect(),
            }),
            threads: occupancy.threads,
            threads_from: occupancy.threads_from.name(),
            assumes_threads: occupancy.threads_from.is_assumed(),
            dynamic_shared_bytes: occupancy.dynamic_shared_bytes,
            dynamic_shared_from: occupancy.dynamic_shared_from.name(),
            cannot_launch: occupancy.cannot_launch.map(|reason| refusal(reason, kernel.vendor())),
            needs_opt_in: occupancy.needs_opt_in,
            padded: occupancy.is_padded,
        }
    }
}

/// An occupancy that is not known has every field as `null`, so that scripts can index into it.
pub(crate) fn or_nulls<S: Serializer>(it: &Option<Occupancy>, out: S) -> Result<S::Ok, S::Error> {
    const FIELDS: &str = "waves max_waves blocks limiters next_step threads threads_from \
                          dynamic_shared_bytes dynamic_shared_from cannot_launch needs_opt_in padded";
    match it {
        Some(known) => known.serialize(out),
        None => out.collect_map(FIELDS.split(' ').map(|name| (name, ()))),
    }
}

#[cfg(test)]
mod tests {
    use isascope_analysis::occupancy::{GivenLaunch, occupancy};
    use isascope_model::{Kernel, Kind};

    #[test]
    fn an_unknown_occupancy_has_the_fields_of_a_known_one() {
        let schema = schemars::schema_for!(super::Occupancy);
        let nulls = super::or_nulls(&None, serde_json::value::Serializer).unwrap();
        let fields = schema.get("properties").unwrap().as_object().unwrap().keys();
        assert_eq!(nulls, fields.map(|name| (name, ())).collect::<serde_json::Value>());
    }

    #[test]
    fn a_sentence_has_the_limiter_and_the_next_step_in_the_vendors_words() {
        let sentence = |arch: &str, registers, shared_bytes, threads| {
            let mut kernel = Kernel::new("k".into(), Kind::Cubin, arch.parse().ok());
            kernel.is_entry = Some(true);
            kernel.resources.registers = Some(registers);
            kernel.resources.shared_bytes = Some(shared_bytes);
            let given = GivenLaunch::new(threads, None);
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
