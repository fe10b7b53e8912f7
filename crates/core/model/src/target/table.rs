//! Every GPU that is known.
//!
//! NVIDIA's limits agree with `cuda_occupancy.h` and `<cuda/devices>` of CUDA 13.5, and AMD's with
//! LLVM 22. `cargo xtask verify occupancy` holds them to that. The granules of LDS are those of
//! AMD's ISA guides. AMD's numbers, features and generic targets are from LLVM's guide to AMDGPU.

use super::Feature::*;
use super::memory::{GCN, MAXWELL, MI300, MI350, MI400, NAVI, NAVI3, NAVI4, VOLTA};
use super::{Feature, Gpu, Limits, MemoryRules, Rates, Vendor, rates};

/// Each vendor's, oldest first.
#[rustfmt::skip]
pub static GPUS: &[Gpu] = &[
    sm("sm_20", 20), sm("sm_21", 21),
    sm("sm_30", 30), sm("sm_32", 32).with(&[Tegra]), sm("sm_35", 35), sm("sm_37", 37),
    // Warps, blocks and barriers per SM; then KiB of shared memory per SM and per block.
    sm("sm_50",   50).holds([64, 32,  0], [ 64,  48]),
    sm("sm_52",   52).holds([64, 32,  0], [ 96,  48]),
    sm("sm_53",   53).holds([64, 32,  0], [ 64,  48]).with(&[Tegra]),
    sm("sm_60",   60).holds([64, 32,  0], [ 64,  48]),
    sm("sm_61",   61).holds([64, 32,  0], [ 96,  48]),
    sm("sm_62",   62).holds([64, 32,  0], [ 64,  48]).with(&[Tegra]),
    sm("sm_70",   70).holds([64, 32,  0], [ 96,  96]).rated(&rates::SM_70),
    sm("sm_72",   72).holds([64, 32,  0], [ 96,  96]).rated(&rates::SM_72).with(&[Tegra]),
    sm("sm_75",   75).holds([32, 16,  0], [ 64,  64]).rated(&rates::SM_75),
    sm("sm_80",   80).holds([64, 32,  0], [164, 163]).rated(&rates::SM_80),
    sm("sm_86",   86).holds([48, 16,  0], [100,  99]).rated(&rates::SM_86),
    sm("sm_87",   87).holds([48, 16,  0], [164, 163]).rated(&rates::SM_87).with(&[Tegra]),
    sm("sm_88",   88).holds([48, 16,  0], [100,  99]).rated(&rates::SM_88),
    sm("sm_89",   89).holds([48, 24,  0], [100,  99]).rated(&rates::SM_89),
    sm("sm_90",   90).holds([64, 32, 64], [228, 227]).rated(&rates::SM_90),
    sm("sm_100", 100).holds([64, 32, 64], [228, 227]).rated(&rates::SM_100),
    sm("sm_101", 101).holds([48, 24, 24], [228, 227]).rated(&rates::SM_110).with(&[Tegra]).alias("sm_110"),
    sm("sm_103", 103).holds([64, 32, 32], [228, 227]).rated(&rates::SM_103),
    sm("sm_107", 107).holds([32, 16, 16], [328, 327]).rated(&rates::SM_107),
    sm("sm_110", 110).holds([48, 24, 24], [228, 227]).rated(&rates::SM_110).alias("sm_101"),
    sm("sm_120", 120).holds([48, 24, 24], [100,  99]).rated(&rates::SM_120),
    sm("sm_121", 121).holds([48, 24, 24], [100,  99]).rated(&rates::SM_120),

    GFX6.named("gfx600", 0x20), GFX6.named("gfx601", 0x21), GFX6.named("gfx602", 0x3a),
    GFX7.named("gfx700", 0x22), GFX7.named("gfx701", 0x23), GFX7.named("gfx702", 0x24),
    GFX7.named("gfx703", 0x25), GFX7.named("gfx704", 0x26), GFX7.named("gfx705", 0x3b),
    GFX8.named("gfx801", 0x28).with(&[XnackMask]), GFX8.named("gfx802", 0x29).with(&[FixedSgprs]),
    GFX8.named("gfx803", 0x2a), GFX8.named("gfx805", 0x3c).with(&[FixedSgprs]),
    GFX8.named("gfx810", 0x2b).with(&[XnackMask]),
    GFX9.named("gfx900", 0x2c), GFX9.named("gfx902", 0x2d), GFX9.named("gfx904", 0x2e),
    GFX9.named("gfx906", 0x2f), CDNA1.named("gfx908", 0x30), GFX9.named("gfx909", 0x31),
    CDNA2.named("gfx90a", 0x3f), GFX9.named("gfx90c", 0x32), GFX9.named("gfx9-generic", 0x51),
    CDNA3.named("gfx940", 0x40), CDNA3.named("gfx941", 0x4b), CDNA3.named("gfx942", 0x4c),
    CDNA4.named("gfx950", 0x4f), CDNA3.named("gfx9-4-generic", 0x5f),
    RDNA1.named("gfx1010", 0x33), RDNA1.named("gfx1011", 0x34), RDNA1.named("gfx1012", 0x35),
    RDNA1.named("gfx1013", 0x42), RDNA1.named("gfx10-1-generic", 0x52),
    RDNA2.named("gfx1030", 0x36), RDNA2.named("gfx1031", 0x37), RDNA2.named("gfx1032", 0x38),
    RDNA2.named("gfx1033", 0x39), RDNA2.named("gfx1034", 0x3e), RDNA2.named("gfx1035", 0x3d),
    RDNA2.named("gfx1036", 0x45), RDNA2.named("gfx10-3-generic", 0x53),
    RDNA3_LARGE.named("gfx1100", 0x41), RDNA3_LARGE.named("gfx1101", 0x46),
    RDNA3.named("gfx1102", 0x47), RDNA3.named("gfx1103", 0x44), RDNA3.named("gfx1150", 0x43),
    RDNA3_LARGE.named("gfx1151", 0x4a), RDNA3.named("gfx1152", 0x55), RDNA3.named("gfx1153", 0x58),
    RDNA3.named("gfx11-generic", 0x54),
    RDNA4.named("gfx1200", 0x48), RDNA4.named("gfx1201", 0x4e), RDNA4.named("gfx12-generic", 0x59),
    GFX125.named("gfx1250", 0x49), GFX125.named("gfx1251", 0x5a),
];

// The generation; waves per SIMD, and VGPRs per SIMD, per granule and per thread; then KiB of LDS
// per CU, and the bytes of its granule.
const GFX6: Gpu = gfx(6, [10, 256, 4, 256], [32, 256], &[]);
const GFX7: Gpu = gfx(7, [10, 256, 4, 256], [64, 512], &[]);
const GFX8: Gpu = gfx(8, [10, 256, 4, 256], [64, 512], &[]);
const GFX9: Gpu = Gpu { rates: None, ..CDNA1 }.alias("gfx9-generic");
const CDNA1: Gpu = gfx(9, [10, 256, 4, 256], [64, 512], &[XnackMask]).rated(&rates::GFX908);
const CDNA2: Gpu = gfx(9, [8, 512, 8, 512], [64, 512], &[XnackMask, UnifiedRegisters, PackedIds])
    .rated(&rates::GFX90A);
const CDNA3: Gpu = gfx(9, [8, 512, 8, 512], [64, 512], FROM_CDNA3)
    .alias("gfx9-4-generic")
    .serving(&MI300)
    .rated(&rates::GFX942);
const CDNA4: Gpu = gfx(9, [8, 512, 8, 512], [160, 1280], FROM_CDNA3)
    .alias("gfx9-4-generic")
    .serving(&MI350)
    .rated(&rates::GFX950);
const RDNA1: Gpu =
    gfx(10, [20, 1024, 8, 256], [64, 512], RDNA).alias("gfx10-1-generic").rated(&rates::GFX10);
const RDNA2: Gpu =
    gfx(10, [16, 1024, 16, 256], [64, 1024], RDNA).alias("gfx10-3-generic").rated(&rates::GFX10);
const RDNA3: Gpu = gfx(11, [16, 1024, 16, 256], [64, 1024], FROM_RDNA3)
    .alias("gfx11-generic")
    .serving(&NAVI3)
    .rated(&rates::GFX11);
const RDNA3_LARGE: Gpu = Gpu { limits: RDNA4.limits, ..RDNA3 };
const RDNA4: Gpu = gfx(12, [16, 1536, 24, 256], [64, 1024], FROM_RDNA3)
    .alias("gfx12-generic")
    .serving(&NAVI4)
    .rated(&rates::GFX12);
const GFX125: Gpu =
    gfx(12, [16, 1024, 16, 1024], [320, 2048], &[PackedIds, ArchitectedScratch, WideDescriptor])
        .serving(&MI400)
        .rated(&rates::GFX125);

const FROM_CDNA3: &[Feature] = &[XnackMask, UnifiedRegisters, PackedIds, ArchitectedScratch];
const RDNA: &[Feature] = &[WgpMode, TwoWaveSizes];
const FROM_RDNA3: &[Feature] = &[WgpMode, TwoWaveSizes, PackedIds, ArchitectedScratch];

const fn sm(name: &'static str, number: u16) -> Gpu {
    let (vendor, generation) = (Vendor::Nvidia, (number / 10) as u8);
    let memory = if generation < 7 { &MAXWELL } else { &VOLTA };
    Gpu {
        name,
        vendor,
        number,
        generation,
        features: &[],
        alias: None,
        limits: None,
        memory,
        rates: None,
    }
}

const fn gfx(generation: u8, simd: [u32; 4], lds: [u64; 2], features: &'static [Feature]) -> Gpu {
    let [waves_per_simd, registers_per_simd, register_granule, registers_per_thread] = simd;
    let limits = Some(Limits {
        wave_size: if generation < 10 { 64 } else { 32 },
        // Where there are workgroup processors, their four SIMDs make two CUs.
        simds: if matches!(features, [WgpMode, ..]) { 2 } else { 4 },
        waves_per_simd,
        registers_per_simd,
        register_granule,
        registers_per_thread,
        registers_per_block: None,
        scalar_steps: match generation {
            ..8 => &[(48, 10), (56, 9), (64, 8), (72, 7), (80, 6), (u32::MAX, 5)],
            8 | 9 => &[(80, 10), (88, 9), (100, 8), (u32::MAX, 7)],
            _ => &[],
        },
        shared_per_unit: lds[0] << 10,
        shared_per_block: lds[0] << 10,
        shared_granule: lds[1],
        reserved_shared: 0,
        block_slots: 16,
        barriers: None,
    });
    let (vendor, memory) = (Vendor::Amd, if generation < 10 { &GCN } else { &NAVI });
    Gpu {
        name: "",
        vendor,
        number: 0,
        generation,
        features,
        alias: None,
        limits,
        memory,
        rates: None,
    }
}

impl Gpu {
    const fn named(self, name: &'static str, number: u16) -> Self {
        Self { name, number, ..self }
    }

    const fn with(self, features: &'static [Feature]) -> Self {
        Self { features, ..self }
    }

    const fn alias(self, name: &'static str) -> Self {
        Self { alias: Some(name), ..self }
    }

    const fn serving(self, memory: &'static MemoryRules) -> Self {
        Self { memory, ..self }
    }

    const fn rated(self, rates: &'static Rates) -> Self {
        Self { rates: Some(rates), ..self }
    }

    const fn holds(self, [warps, block_slots, barriers]: [u32; 3], shared: [u64; 2]) -> Self {
        let simds = if self.number == 60 { 2 } else { 4 };
        let limits = Limits {
            wave_size: 32,
            simds,
            waves_per_simd: warps / simds,
            registers_per_simd: 2048 / simds,
            register_granule: 8,
            registers_per_thread: 255,
            registers_per_block: Some(if matches!(self.number, 53 | 62) { 1024 } else { 2048 }),
            scalar_steps: &[],
            shared_per_unit: shared[0] << 10,
            shared_per_block: shared[1] << 10,
            shared_granule: if self.generation < 8 { 256 } else { 128 },
            reserved_shared: if self.generation < 8 { 0 } else { 1024 },
            block_slots,
            barriers: if barriers > 0 { Some(barriers) } else { None },
        };
        Self { limits: Some(limits), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Arch;

    #[test]
    fn each_gpu_is_found_by_its_name_and_has_a_number_of_its_own() {
        for gpu in GPUS {
            let arch: Arch = gpu.name.parse().unwrap();
            assert!(std::ptr::eq(arch.gpu().unwrap(), gpu), "{arch}");
            assert_eq!((arch.to_string().as_str(), arch.vendor()), (gpu.name, gpu.vendor));
            let namesakes =
                GPUS.iter().filter(|it| (it.vendor, it.number) == (gpu.vendor, gpu.number));
            assert_eq!(namesakes.count(), 1, "{arch}");
        }
    }

    #[test]
    fn generations_and_aliases_agree_with_names() {
        for gpu in GPUS {
            let version = gpu.name.trim_start_matches(|it: char| !it.is_ascii_digit());
            assert!(version.starts_with(&gpu.generation.to_string()), "{}", gpu.name);
            let Some(alias) = gpu.alias else { continue };
            let other = GPUS.iter().find(|it| it.name == alias).unwrap();
            assert!(other.is_generic() || other.alias == Some(gpu.name), "{}", gpu.name);
            assert_eq!(gpu.is_generic(), gpu.name.ends_with("-generic"));
        }
    }

    /// The RDNA guides give a workgroup processor four SIMDs, and the others give them to a CU.
    #[test]
    fn a_compute_unit_has_half_the_simds_of_a_workgroup_processor() {
        for gpu in GPUS.iter().filter(|it| it.vendor == Vendor::Amd) {
            let units = if gpu.has(WgpMode) { 2 } else { 1 };
            assert_eq!(gpu.limits.unwrap().simds * units, 4, "{}", gpu.name);
        }
    }
}
