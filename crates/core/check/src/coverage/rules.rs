//! Which forms of code a GPU loads.
//!
//! The rules are those of "Binary Compatibility" and "Feature Set Compiler Targets" in the CUDA
//! Programming Guide, and of "Target ID" and "Generic Processors" in LLVM's guide to AMDGPU.

use std::collections::BTreeSet;

use isascope_analysis::occupancy::is_known_gpu;
use isascope_model::{Arch, Gfx, Kind, SmSuffix};

use super::Support;

/// The guide promises no binary compatibility to or from Tegra's GPUs.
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

/// Why no GPU has this name, if none has.
pub fn refuse_gpu(arch: Arch) -> Option<&'static str> {
    let is_family = arch.gfx().is_some_and(|gfx| gfx.processor().ends_with("generic"));
    match is_known_gpu(arch) {
        _ if is_family => Some("names a family of targets, not a GPU"),
        false => Some("is not a GPU that this isascope knows"),
        true => None,
    }
}

pub(super) fn is_amd(kind: Kind, arch: Option<Arch>) -> bool {
    arch.map_or(matches!(kind, Kind::Hsaco | Kind::Assembly | Kind::Bitcode | Kind::Spirv), |it| {
        it.gfx().is_some()
    })
}

pub(super) fn is_opaque(kind: Kind) -> bool {
    matches!(kind, Kind::Lto | Kind::Bitcode | Kind::Spirv)
}

/// The first CUDA release that reads a version of PTX, and its driver's branch where that is known.
/// They are from the PTX guide's release history and the toolkit's release notes.
pub fn driver_for_ptx((major, minor): (u8, u8)) -> Option<((u8, u8), Option<u16>)> {
    let (cuda, branches): (_, &[u16]) = match (major, minor) {
        (6, 0..=2) => ((9, minor), &[384, 390, 396]),
        (6, 3..=5) => ((10, minor - 3), &[0, 0, 0, 410, 418, 440]),
        (7, _) => ((11, minor), &[450, 455, 460, 465, 470, 495, 510, 515, 520]),
        (8, _) => (
            (12, minor.saturating_add(u8::from(minor > 5))),
            &[525, 530, 535, 545, 550, 555, 565, 570, 575],
        ),
        (9, _) => ((13, minor), &[580, 590, 595]),
        _ => return None,
    };
    Some((cuda, branches.get(usize::from(minor)).copied()))
}

/// What code of one form does for a GPU.
pub fn support(gpu: Arch, kind: Kind, code: Option<Arch>) -> Support {
    let fitting = match kind {
        Kind::Ptx => Support::Jit,
        _ if is_opaque(kind) => Support::Unsure,
        _ => Support::Native,
    };
    match (gpu, code) {
        _ if is_amd(kind, code) != gpu.gfx().is_some() => Support::None,
        (Arch::Sm { number: own, .. }, Some(Arch::Sm { number, suffix })) => {
            // Thor's number changed from 101 to 110.
            let is_renamed = matches!((own, number), (101, 110) | (110, 101));
            let is_same_family =
                own / 10 == number / 10 && own > number && !TEGRA.contains(&number);
            match suffix {
                _ if own == number || (is_renamed && kind == Kind::Ptx) => fitting,
                _ if is_renamed => Support::Unsure,
                SmSuffix::None if fitting != Support::Native && own > number => fitting,
                SmSuffix::Specific => Support::None,
                _ if !is_same_family || own == 101 => Support::None,
                _ if TEGRA.contains(&own) => Support::Unsure,
                _ => fitting,
            }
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
pub(super) fn covers_every_mode(gpu: Gfx, available: &BTreeSet<(Kind, Option<Arch>)>) -> bool {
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
            "sm_87 cubin sm_80 unsure",
            "sm_110 ptx sm_101a jit",
            "sm_110 cubin sm_101 unsure",
            "sm_101 cubin sm_100 none",
            "sm_90 bitcode sm_90 unsure",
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
