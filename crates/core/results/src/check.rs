//! How a check came out.

use std::collections::BTreeSet;

use isascope_check::coverage::{self, Covered, Obstacle};
use isascope_check::{self as check, Gap, Measures, Metric};
use isascope_model::{Arch, Kind};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::Fault;
use crate::places::SourceLine;
use crate::subject::{Identity, Subject, form};

/// The outcome of a check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[must_use]
pub struct Check {
    /// `passed`, `failed`, or `unsure` if nothing failed but something could not be judged.
    pub verdict: &'static str,
    /// The problems that concern no kernel of the build, such as a rule that matches nothing.
    pub problems: Vec<Problem>,
    /// An item for each GPU that `--runs-on` names.
    pub runs_on: Vec<Coverage>,
    /// The outcome for each kernel.
    pub kernels: Vec<KernelCheck>,
    /// The parts of the input that could not be read.
    pub errors: Vec<Fault>,
}

impl Check {
    /// Whether the whole build was read, and all holds.
    pub fn passed(&self) -> bool {
        self.verdict == check::Verdict::Passed.name()
    }
}

/// The outcome of a check for one kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct KernelCheck {
    #[serde(flatten)]
    pub identity: Identity,
    /// `passed`, `failed` or `unsure`. It is null if no check applied to the kernel.
    pub verdict: Option<&'static str>,
    #[serde(flatten)]
    pub figures: Figures,
    /// The limits that failed or could not be judged.
    pub problems: Vec<Problem>,
}

/// The numbers by which kernels are compared, in the same terms for both vendors.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Figures {
    /// Whether the kernel or a function that it calls spills. An array on the stack is not a spill.
    pub spills: Option<bool>,
    /// The bytes that spills store, with those of callees. On AMD, 4 for each spilled VGPR or SGPR.
    pub spill_bytes: Option<u64>,
    /// The occupancy, in warps per SM or waves per SIMD.
    pub waves: Option<u64>,
    /// The stack or scratch of a thread. It is not known under recursion.
    pub stack_bytes: Option<u64>,
    /// The registers of a thread. On AMD, its VGPRs.
    pub registers: Option<u64>,
    /// AMD's scalar registers.
    pub sgprs: Option<u64>,
    /// The shared memory or LDS of a block, static and dynamic.
    pub shared_bytes: Option<u64>,
    /// The size of the machine code.
    pub code_bytes: Option<u64>,
    /// The fields above that are only the best case, so that the real value can be worse.
    pub at_best: Vec<&'static str>,
}

impl Figures {
    pub fn new(measures: &Measures) -> Self {
        Self {
            spills: measures.get(Metric::Spills).map(|it| it != 0),
            spill_bytes: measures.get(Metric::SpillBytes),
            waves: measures.get(Metric::Occupancy),
            stack_bytes: measures.get(Metric::Stack),
            registers: measures.get(Metric::Registers),
            sgprs: measures.get(Metric::Sgprs),
            shared_bytes: measures.get(Metric::Shared),
            code_bytes: measures.get(Metric::Code),
            at_best: measures.at_best().map(Metric::field).collect(),
        }
    }
}

/// A limit that failed, or that could not be judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Problem {
    /// The limit, such as `max-registers`, or else `baseline`, `runs-on`, `rule` or `input`.
    pub check: &'static str,
    /// What is wrong, in words.
    pub message: String,
    /// The field that it concerns, such as `spill_bytes`.
    pub metric: Option<&'static str>,
    /// The source line to look at.
    pub source: Option<SourceLine>,
    /// `failed` or `unsure`.
    pub verdict: &'static str,
}

impl Problem {
    pub fn all(problems: &[check::Problem]) -> Vec<Self> {
        Vec::from_iter(problems.iter().map(|it| Self {
            check: it.check,
            message: it.message.clone(),
            metric: it.metric.map(Metric::field),
            source: it.source.clone().map(|(file, line)| SourceLine { file, line }),
            verdict: it.verdict.name(),
        }))
    }
}

/// What one GPU can run of a build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Coverage {
    /// The oldest CUDA version whose driver compiles the PTX, if any PTX is needed.
    pub driver: Option<String>,
    /// The GPU that was asked about.
    pub gpu: String,
    /// The answer for each kernel.
    pub kernels: Vec<Support>,
    /// How many kernels are left out because they are data for linking at run time.
    pub link_inputs: usize,
    /// How many are left out because their files are named for other GPUs.
    pub other_gpus: usize,
    /// How many are left out because they are for the other vendor.
    pub other_vendor: usize,
    /// The newest PTX version that the driver must compile.
    pub ptx_version: Option<String>,
}

/// Whether a GPU can run a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Support {
    /// The forms in which the build has the kernel.
    pub available: Vec<Form>,
    /// The kernel's id.
    pub id: String,
    /// The kernel's symbol.
    pub name: String,
    /// Why it does not run, or may not.
    pub reason: Option<String>,
    /// `native`, `jit`, `unsure` or `none`.
    pub runs: &'static str,
}

/// A form in which a build has a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Form {
    /// The architecture, such as `sm_90`.
    pub arch: Option<String>,
    /// The form of the code, such as `cubin` or `ptx`.
    pub kind: &'static str,
}

impl Coverage {
    /// `subject` gives the kernel at a position of the build.
    pub fn new<'a>(coverage: &coverage::Coverage, subject: impl Fn(usize) -> Subject<'a>) -> Self {
        let form = |(kind, arch): &(Kind, Option<Arch>)| Form {
            arch: arch.map(|it| it.to_string()),
            kind: kind.name(),
        };
        let support = |covered: &Covered| Support {
            available: covered.available.iter().map(form).collect(),
            id: subject(covered.kernel).id.to_owned(),
            name: subject(covered.kernel).kernel.name.clone(),
            reason: obstacle(coverage.gpu, covered),
            runs: covered.support.name(),
        };
        Self {
            driver: driver(coverage),
            gpu: coverage.gpu.to_string(),
            kernels: coverage.kernels.iter().map(support).collect(),
            link_inputs: coverage.link_inputs,
            other_gpus: coverage.for_other_gpus,
            other_vendor: coverage.foreign,
            ptx_version: coverage.ptx_version.map(|(major, minor)| format!("{major}.{minor}")),
        }
    }
}

/// What is wrong with a kernel on a GPU, unless it runs there in a way that is allowed.
pub fn coverage_problem(gpu: Arch, covered: &Covered, allows_jit: bool) -> Option<check::Problem> {
    use check::Problem;
    use coverage::Support;
    let has = || describe_forms(&covered.available);
    let failed = |message| Some(Problem::failed(coverage::CHECK, message));
    let unsure = |message| Some(Problem::unsure(coverage::CHECK, message));
    match (covered.support, obstacle(gpu, covered)) {
        (Support::Jit, _) if !allows_jit => failed(format!("has only PTX for {gpu}: {}", has())),
        (Support::Native | Support::Jit, _) => None,
        (Support::None, None) => failed(format!("has no code for {gpu}, only {}", has())),
        (Support::None, Some(why)) => failed(format!("does not run on {gpu}: {why}")),
        (Support::Unsure, why) => {
            unsure(format!("may not run on {gpu}: {}", why.unwrap_or_else(has)))
        }
    }
}

pub fn obstacle(gpu: Arch, covered: &Covered) -> Option<String> {
    Some(match covered.obstacle? {
        Obstacle::Limit => crate::occupancy::refusal(covered.refusal?, gpu.vendor()),
        Obstacle::OtherImage => "the loader takes an image of its fatbin that lacks it".to_owned(),
        Obstacle::Mode => format!(
            "it needs a mode, so give the GPU as rocminfo prints it, such as {}:sramecc+:xnack-",
            gpu.base()
        ),
        Obstacle::Unlinked => "its code is yet to be linked".to_owned(),
        Obstacle::Tie => {
            "its fatbin has several images for this GPU, and the loader may take one that lacks it"
                .to_owned()
        }
        Obstacle::NoPromise => {
            format!("NVIDIA does not promise that {gpu} loads machine code for another GPU")
        }
        Obstacle::Launch => Gap::Launch.describe().to_owned(),
        Obstacle::NoTarget => "the input does not name its GPU".to_owned(),
    })
}

/// Such as `CUDA 12.8 (R570)`: the oldest driver that compiles the PTX.
pub fn driver(coverage: &coverage::Coverage) -> Option<String> {
    let ((major, minor), branch) = coverage::driver_for_ptx(coverage.ptx_version?)?;
    let branch = branch.map(|it| format!(" (R{it})")).unwrap_or_default();
    Some(format!("CUDA {major}.{minor}{branch}"))
}

/// Such as `sm_80, sm_90, sm_90 ptx`.
pub fn describe_forms(forms: &BTreeSet<(Kind, Option<Arch>)>) -> String {
    forms.iter().map(|&(kind, arch)| form(kind, arch)).join(", ")
}
