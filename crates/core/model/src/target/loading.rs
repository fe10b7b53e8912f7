//! Which forms of code a GPU loads.
//!
//! The rules are those of "Binary Compatibility" and "Feature Set Compiler Targets" in the CUDA
//! Programming Guide, and of "Target ID" and "Generic Processors" in LLVM's guide to AMDGPU.

use super::Feature;
use crate::{Arch, Kind, SmSuffix};

/// How a kernel comes to run on a GPU, from the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Support {
    /// It has machine code that the GPU loads.
    Native,
    /// The driver compiles its PTX at start-up.
    Jit,
    /// That cannot be told.
    Unsure,
    /// It does not.
    None,
}

impl Support {
    /// From the best.
    pub const ALL: [Self; 4] = [Self::Native, Self::Jit, Self::Unsure, Self::None];

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }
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
        _ if kind.is_opaque() => Support::Unsure,
        _ => Support::Native,
    };
    let alias = gpu.gpu().and_then(|it| it.alias);
    let is_alias = alias.is_some() && alias == code.and_then(Arch::gpu).map(|it| it.name);
    match (gpu, code) {
        _ if code.map_or(kind.vendor(), Arch::vendor) != gpu.vendor() => Support::None,
        (Arch::Sm { number: own, .. }, Some(code @ Arch::Sm { number, suffix })) => {
            let is_tegra = |arch: Arch| arch.gpu().is_some_and(|it| it.has(Feature::Tegra));
            let is_same_family = own / 10 == number / 10 && own > number && !is_tegra(code);
            match suffix {
                _ if own == number || (is_alias && kind == Kind::Ptx) => fitting,
                _ if is_alias => Support::Unsure,
                SmSuffix::None if fitting != Support::Native && own > number => fitting,
                SmSuffix::Specific => Support::None,
                // Thor's old number, 101, does not put it in the family of sm_100.
                _ if !is_same_family || alias.is_some() => Support::None,
                _ if is_tegra(gpu) => Support::Unsure,
                _ => fitting,
            }
        }
        (Arch::Gfx(own), Some(Arch::Gfx(code))) => {
            if own.base() != code.base() && !is_alias {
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
