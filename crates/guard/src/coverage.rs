//! Which kernels have code that a GPU can load.
//!
//! The rules are those of "Binary Compatibility" and "Feature Set Compiler Targets" in the CUDA
//! Programming Guide, and of "Target ID" and "Generic Processors" in LLVM's guide to AMDGPU.

use std::collections::{BTreeMap, BTreeSet};

use isascope_model::{Arch, Gfx, Kernel, Kind, Origin, SmSuffix, Step, stable_name};

/// What messages call this check.
pub const CHECK: &str = "runs-on";

/// Tegra's GPUs load only the machine code that was made for them, and no other GPU loads that.
const TEGRA: [u16; 6] = [32, 53, 62, 72, 87, 101];

const GENERIC: [(&str, &[&str]); 6] = [
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx940", "gfx941", "gfx942", "gfx950"]),
    ("gfx10-1-generic", &["gfx1010", "gfx1011", "gfx1012", "gfx1013"]),
    (
        "gfx10-3-generic",
        &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"],
    ),
    (
        "gfx11-generic",
        &["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"],
    ),
    ("gfx12-generic", &["gfx1200", "gfx1201"]),
];

/// How a kernel comes to run on a GPU, from the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// It has machine code that the GPU loads.
    Native,
    /// The driver compiles its PTX at start-up.
    Jit,
    /// That depends on a mode of the GPU, or on code whose kernels cannot be listed.
    Unsure,
    /// It does not.
    None,
}

impl Support {
    /// From the best.
    pub const ALL: [Self; 4] = [Self::Native, Self::Jit, Self::Unsure, Self::None];

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Jit => "jit",
            Self::Unsure => "unsure",
            Self::None => "none",
        }
    }
}

/// One kernel, with all the code that it has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Covered {
    /// The index of the code that would be used, or of any if none would.
    pub kernel: usize,
    /// Whether and how it runs.
    pub support: Support,
    /// The forms that it has.
    pub available: BTreeSet<(Kind, Option<Arch>)>,
}

/// What a build has for one GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// The GPU.
    pub gpu: Arch,
    /// The worst first.
    pub kernels: Vec<Covered>,
    /// The kernels that are for the other vendor's GPUs alone, which are left out.
    pub foreign: usize,
}

/// Whether a GPU of this name can exist.
pub fn is_gpu(arch: Arch) -> bool {
    arch.gfx().is_none_or(|gfx| !GENERIC.iter().any(|(name, _)| *name == gfx.processor()))
}

/// The library or fatbin that an image is a part of. Images in files of their own stand in for each other.
fn container(origin: &Origin) -> Option<(&std::path::Path, Vec<&str>)> {
    let members = origin.steps().iter().filter_map(|step| match step {
        Step::Member(name) => Some(name.as_str()),
        _ => None,
    });
    let is_inside = origin.steps().last().is_some_and(|step| !matches!(step, Step::Member(_)));
    is_inside.then(|| (origin.file(), members.collect()))
}

fn is_amd(kind: Kind) -> bool {
    matches!(kind, Kind::Hsaco | Kind::Assembly | Kind::Bitcode | Kind::Spirv)
}

fn is_opaque(kind: Kind) -> bool {
    matches!(kind, Kind::Lto | Kind::Bitcode | Kind::Spirv)
}

impl Coverage {
    /// That of some kernels. Device functions run wherever their callers do.
    pub fn new(gpu: Arch, kernels: &[(&Kernel, &Origin)]) -> Self {
        let is_own = |kernel: &Kernel| is_amd(kernel.kind) == gpu.gfx().is_some();
        let has_own = kernels.iter().any(|(kernel, _)| is_own(kernel));
        let (mut groups, mut opaque) =
            (BTreeMap::<_, Vec<usize>>::new(), BTreeMap::<_, Vec<usize>>::new());
        for (index, (kernel, origin)) in
            kernels.iter().enumerate().filter(|it| it.1.0.is_entry != Some(false))
        {
            let variant = kernel.launch.as_ref().map(|launch| &launch.variant);
            let list = match is_opaque(kernel.kind) {
                true => opaque.entry(container(origin)).or_default(),
                false => groups
                    .entry((container(origin), stable_name(&kernel.name), variant))
                    .or_default(),
            };
            list.push(index);
        }
        let named = BTreeSet::from_iter(groups.keys().map(|key| key.0.clone()));
        let unnamed = opaque
            .iter()
            .filter(|(container, _)| !named.contains(*container))
            .map(|it| it.1.clone());
        let with_opaque = groups.into_iter().map(|((container, ..), mut group)| {
            group.extend(opaque.get(&container).into_iter().flatten().take(MAX_OPAQUE));
            group
        });
        let mut coverage = Self { gpu, kernels: Vec::new(), foreign: 0 };
        for group in with_opaque.chain(unnamed) {
            if has_own && !group.iter().any(|&index| is_own(kernels[index].0)) {
                coverage.foreign += 1;
                continue;
            }
            let available = BTreeSet::from_iter(
                group.iter().map(|&it| (kernels[it].0.kind, kernels[it].0.arch)),
            );
            // The driver takes the newest code that fits.
            let rank = |&index: &usize| {
                let Kernel { kind, arch, .. } = *kernels[index].0;
                (support(gpu, kind, arch), std::cmp::Reverse(arch.map(Arch::sm_number)))
            };
            let Some((best, at)) = group.iter().map(|at| (rank(at), *at)).min() else { continue };
            let support = match gpu.gfx() {
                Some(gfx) if best.0 == Support::Unsure && covers_every_mode(gfx, &available) => {
                    Support::Native
                }
                _ => best.0,
            };
            let kernel = if is_opaque(kernels[at].0.kind) { group[0] } else { at };
            coverage.kernels.push(Covered { kernel, support, available });
        }
        coverage.kernels.sort_by_key(|it| (std::cmp::Reverse(it.support), it.kernel));
        coverage
    }
}

/// A library has one for each architecture of each source file.
const MAX_OPAQUE: usize = 64;

/// What code of one form does for a GPU.
pub fn support(gpu: Arch, kind: Kind, code: Option<Arch>) -> Support {
    let fitting = match kind {
        Kind::Ptx => Support::Jit,
        _ if is_opaque(kind) => Support::Unsure,
        _ => Support::Native,
    };
    match (gpu, code) {
        _ if is_amd(kind) != gpu.gfx().is_some() => Support::None,
        (Arch::Sm { number: own, .. }, Some(Arch::Sm { number, suffix })) => {
            let is_same_family = own / 10 == number / 10
                && own > number
                && !TEGRA.contains(&own)
                && !TEGRA.contains(&number);
            let fits = match suffix {
                SmSuffix::Specific => false,
                SmSuffix::None if fitting != Support::Native => own > number,
                _ => is_same_family,
            };
            if own == number || fits { fitting } else { Support::None }
        }
        (Arch::Gfx(own), Some(Arch::Gfx(code))) => {
            let members = GENERIC
                .iter()
                .find(|(name, _)| *name == code.processor())
                .map_or(&[][..], |it| it.1);
            if own.base() != code.base() && !members.contains(&own.processor()) {
                return Support::None;
            }
            let by_feature = |(has, needs): (Option<bool>, Option<bool>)| match (has, needs) {
                (None, Some(_)) => Support::Unsure,
                _ if needs.is_none() || has == needs => fitting,
                _ => Support::None,
            };
            by_feature((own.xnack, code.xnack)).max(by_feature((own.sramecc, code.sramecc)))
        }
        _ => Support::Unsure,
    }
}

/// Whether there is machine code for each setting of the features that `gpu` leaves open.
fn covers_every_mode(gpu: Gfx, available: &BTreeSet<(Kind, Option<Arch>)>) -> bool {
    [(false, false), (false, true), (true, false), (true, true)].into_iter().all(
        |(xnack, sramecc)| {
            let mut set = gpu;
            (set.xnack, set.sramecc) = (gpu.xnack.or(Some(xnack)), gpu.sramecc.or(Some(sramecc)));
            available
                .iter()
                .any(|&(kind, arch)| support(Arch::Gfx(set), kind, arch) == Support::Native)
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is a GPU, some code, and what the vendor's guide says of the two.
    #[test]
    fn code_runs_where_the_guides_say() {
        for row in [
            "sm_86 cubin sm_80 native",
            "sm_80 cubin sm_86 none",
            "sm_90 cubin sm_89 none",
            "sm_89 cubin sm_86 native",
            "sm_87 cubin sm_80 none",
            "sm_89 cubin sm_87 none",
            "sm_87 cubin sm_87 native",
            "sm_87 ptx sm_80 jit",
            "sm_120 ptx sm_80 jit",
            "sm_80 ptx sm_90 none",
            "sm_90 cubin sm_90a native",
            "sm_100 ptx sm_90a none",
            "sm_90 ptx sm_90a jit",
            "sm_103 cubin sm_100a none",
            "sm_103 cubin sm_100f native",
            "sm_103 ptx sm_100f jit",
            "sm_100 cubin sm_103f none",
            "sm_120 ptx sm_100f none",
            "sm_121 cubin sm_120f native",
            "sm_90 lto sm_80 unsure",
            "gfx942 hsaco gfx942 native",
            "gfx942 hsaco gfx90a none",
            "gfx950 hsaco gfx9-4-generic native",
            "gfx908 hsaco gfx9-generic none",
            "gfx1151 hsaco gfx11-generic native",
            "gfx1250 hsaco gfx12-generic none",
            "gfx90a:xnack- hsaco gfx90a native",
            "gfx90a:xnack- hsaco gfx90a:xnack+ none",
            "gfx90a hsaco gfx90a:xnack+ unsure",
            "gfx90a:xnack+ hsaco gfx90a:sramecc+:xnack- none",
            "gfx942 cubin sm_90 none",
            "sm_90 hsaco gfx942 none",
        ] {
            let [gpu, kind, code, expected] = Vec::from_iter(row.split(' '))[..] else { panic!() };
            let kind = *Kind::ALL.iter().find(|it| it.name() == kind).unwrap();
            assert_eq!(
                support(gpu.parse().unwrap(), kind, code.parse().ok()).name(),
                expected,
                "{row}"
            );
        }
    }
}
