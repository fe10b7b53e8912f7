//! What the analyses of a [`Kernel`](crate::Kernel) give. Names are those of the command's JSON.

use isascope_analysis::{self as analysis, Liveness};
use isascope_model::{Code, RegisterFile, SourceMap};

/// How full a kernel can make a GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occupancy {
    /// Warps per SM, or waves per SIMD. 0 if it cannot launch.
    pub waves: u32,
    /// The most that the GPU holds of any kernel.
    pub max_waves: u32,
    /// Whole blocks per SM, CU or WGP.
    pub blocks: u32,
    /// What keeps more waves out, such as `registers` or `shared_memory`.
    pub limiters: Vec<&'static str>,
    /// The threads per block that this rests on.
    pub threads: u32,
    /// Whether the real launch may well have another number of them.
    pub assumes_threads: bool,
}

impl Occupancy {
    pub fn new(whole: analysis::occupancy::Occupancy) -> Self {
        Self {
            waves: whole.waves,
            max_waves: whole.max_waves,
            blocks: whole.blocks,
            limiters: whole.limiters.iter().map(|limiter| limiter.name()).collect(),
            threads: whole.threads,
            assumes_threads: whole.threads_from.is_assumed(),
        }
    }
}

/// How many registers of one file are in use along a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pressure {
    /// The vendor's name for the file, such as `R` or `VGPR`.
    pub file: &'static str,
    /// For each instruction, those that it reads or writes or that are needed after it. The
    /// padding after a kernel's end has no count.
    pub counts: Vec<u32>,
    /// The greatest of the counts.
    pub peak: u32,
    /// False if the kernel has an unknown instruction, a jump to an unknown place, or a call whose
    /// arguments were inferred.
    pub is_certain: bool,
}

impl Pressure {
    pub fn new(liveness: &Liveness, file: RegisterFile, instructions: usize) -> Self {
        let mut counts = liveness.counts(file).to_vec();
        counts.resize(instructions, 0);
        let peak = counts.iter().copied().max().unwrap_or(0);
        Self { file: file.name(), counts, peak, is_certain: liveness.uncertainty.is_empty() }
    }
}

/// Something that is likely to cost time, or to be wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Such as `spills` or `missing-wait`.
    pub kind: &'static str,
    /// `low`, `medium`, `high` or `error`.
    pub severity: &'static str,
    /// Where it shows, the deepest in loops first. Empty if it is about the whole kernel.
    pub sites: Vec<Site>,
    /// As [`Pressure::is_certain`].
    pub is_certain: bool,
}

/// An instruction that shows a [`Finding`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// The instruction's offset.
    pub offset: u32,
    /// The number of loops that it is in.
    pub loop_depth: u32,
    /// The path and line in the kernel's own source file, if the input records them.
    pub source: Option<(String, u32)>,
}

impl Finding {
    pub fn all(
        explanation: &analysis::findings::Explanation<'_>,
        code: &Code,
        map: &SourceMap,
    ) -> Vec<Self> {
        let site = |site: &analysis::findings::Site| {
            let offset = code.offset(site.index);
            let source = map.own_line_at(offset).map(|own| (own.file.to_owned(), own.line));
            Site { offset, loop_depth: site.loop_depth, source }
        };
        let finding = |whole: &analysis::findings::Finding<'_>| Self {
            kind: whole.detail.name(),
            severity: whole.severity.name(),
            sites: whole.sites.iter().map(site).collect(),
            is_certain: explanation.uncertainty.is_empty(),
        };
        explanation.findings.iter().map(finding).collect()
    }
}
