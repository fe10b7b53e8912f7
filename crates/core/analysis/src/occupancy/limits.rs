//! What each GPU has to share out among blocks.
//!
//! NVIDIA's rows agree with `cuda_occupancy.h` and `<cuda/devices>` of CUDA 13.5, and AMD's with
//! LLVM 22. `cargo xtask verify occupancy` holds them to that. The granules of LDS are those of
//! AMD's ISA guides, and tensor memory is as the PTX guide describes it.

use isascope_model::{Arch, Gfx, Kernel};

const KIB: u64 = 1024;

/// The most threads in a block, on every GPU.
pub(super) const MAX_THREADS: u32 = 1024;

/// The most barriers that a block can name.
pub(super) const MAX_BARRIERS: u32 = 16;

/// On NVIDIA, a block gets more shared memory than this only if the host asks for it.
pub(super) const SHARED_WITHOUT_OPT_IN: u64 = 48 * KIB;

/// The columns of tensor memory in an SM, and the fewest that a block can allocate.
pub(super) const TENSOR_COLUMNS: u64 = 512;
pub(super) const MIN_TENSOR_COLUMNS: u64 = 32;

/// SM numbers; then warps, blocks and barriers per SM; KiB of shared memory per SM and per block.
/// Barriers are a limit from sm_90 on.
#[rustfmt::skip]
const SMS: [(&[u16], [u32; 3], [u64; 2]); 13] = [
    (&[50, 53, 60, 62], [64, 32,  0], [ 64,  48]),
    (&[52, 61],         [64, 32,  0], [ 96,  48]),
    (&[70, 72],         [64, 32,  0], [ 96,  96]),
    (&[75],             [32, 16,  0], [ 64,  64]),
    (&[80],             [64, 32,  0], [164, 163]),
    (&[86, 88],         [48, 16,  0], [100,  99]),
    (&[87],             [48, 16,  0], [164, 163]),
    (&[89],             [48, 24,  0], [100,  99]),
    (&[90, 100],        [64, 32, 64], [228, 227]),
    (&[103],            [64, 32, 32], [228, 227]),
    (&[107],            [32, 16, 16], [328, 327]),
    (&[101, 110],       [48, 24, 24], [228, 227]),
    (&[120, 121],       [48, 24, 24], [100,  99]),
];

/// The starts of processors' names, of which the first match counts; then waves per SIMD, and VGPRs
/// per SIMD, per granule and per thread, at the smallest wave size; then KiB of LDS per block.
#[rustfmt::skip]
const GFXS: [(&[&str], [u32; 4], u64); 8] = [
    (&["gfx6"],                                   [10,  256,  4,  256],  32),
    (&["gfx950"],                                 [ 8,  512,  8,  512], 160),
    (&["gfx90a", "gfx94", "gfx9-4"],              [ 8,  512,  8,  512],  64),
    (&["gfx7", "gfx8", "gfx9"],                   [10,  256,  4,  256],  64),
    (&["gfx101", "gfx10-1"],                      [20, 1024,  8,  256],  64),
    (&["gfx125"],                                 [16, 1024, 16, 1024], 320),
    (&["gfx1100", "gfx1101", "gfx1151", "gfx12"], [16, 1536, 24,  256],  64),
    (&["gfx10", "gfx11"],                         [16, 1024, 16,  256],  64),
];

/// The most SGPRs that allow each number of waves, by generation. From gfx10 they are no limit.
const SCALAR_STEPS_GFX6: [(u32, u32); 6] =
    [(48, 10), (56, 9), (64, 8), (72, 7), (80, 6), (u32::MAX, 5)];
const SCALAR_STEPS_GFX8: [(u32, u32); 4] = [(80, 10), (88, 9), (100, 8), (u32::MAX, 7)];

/// The limits of a unit, which is what runs a whole block: an SM, a CU or a WGP.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub(super) is_amd: bool,
    /// Whether to count as AMD's compiler does, with parts of blocks.
    pub(super) splits_blocks: bool,
    pub(super) wave_size: u32,
    /// The parts of the unit that have a register file of their own.
    pub(super) simds: u32,
    pub(super) waves_per_simd: u32,
    /// For each lane.
    pub(super) registers_per_simd: u32,
    pub(super) register_granule: u32,
    pub(super) registers_per_thread: u32,
    /// For each lane. NVIDIA checks it as if a block's warps came in fours.
    pub(super) registers_per_block: Option<u32>,
    pub(super) scalar_steps: &'static [(u32, u32)],
    pub(super) shared_per_unit: u64,
    pub(super) shared_per_block: u64,
    pub(super) shared_granule: u64,
    /// What the driver adds to each block's shared memory.
    pub(super) reserved_shared: u64,
    /// On AMD these are the barriers, which a block of one wave does without.
    pub(super) block_slots: u32,
    pub(super) barriers: Option<u32>,
}

/// Whether a GPU of this name is known.
pub fn is_known_gpu(arch: Arch) -> bool {
    // Fermi and Kepler have no row, as nothing here reads their code.
    let is_sm = |number| {
        SMS.iter().any(|row| row.0.contains(&number))
            || matches!(number, 20 | 21 | 30 | 32 | 35 | 37)
    };
    arch.gfx().is_some_and(|gfx| gfx.is_known()) || arch.sm_number().is_some_and(is_sm)
}

impl Limits {
    pub(super) fn of(kernel: &Kernel) -> Option<Self> {
        match kernel.arch? {
            Arch::Gfx(gfx) => Self::of_gfx(gfx, kernel),
            arch => Self::of_sm(arch.sm_number()?),
        }
    }

    fn of_sm(number: u16) -> Option<Self> {
        let &(_, [warps, block_slots, barriers], [per_unit, per_block]) =
            SMS.iter().find(|row| row.0.contains(&number))?;
        let simds = if number == 60 { 2 } else { 4 };
        Some(Self {
            is_amd: false,
            splits_blocks: false,
            wave_size: 32,
            simds,
            waves_per_simd: warps / simds,
            registers_per_simd: 2048 / simds,
            register_granule: 8,
            registers_per_thread: 255,
            registers_per_block: Some(if matches!(number, 53 | 62) { 1024 } else { 2048 }),
            scalar_steps: &[],
            shared_per_unit: per_unit * KIB,
            shared_per_block: per_block * KIB,
            shared_granule: if number < 80 { 256 } else { 128 },
            reserved_shared: if number < 80 { 0 } else { KIB },
            block_slots,
            barriers: (barriers > 0).then_some(barriers),
        })
    }

    fn of_gfx(gfx: Gfx, kernel: &Kernel) -> Option<Self> {
        let (name, generation) = (gfx.processor(), gfx.generation()?);
        let &(_, [waves_per_simd, registers, granule, registers_per_thread], lds) =
            GFXS.iter().find(|row| row.0.iter().any(|start| name.starts_with(start)))?;
        let wave_size = u32::from(gfx.fixed_wave_size().or(kernel.wave_size)?);
        // Where waves can have 32 lanes, one of 64 takes two registers for each.
        let halves = if generation >= 10 && wave_size == 64 { 2 } else { 1 };
        let is_wgp = gfx.has_wgp_mode() && kernel.descriptor.is_none_or(|own| own.is_wgp_mode);
        let compute_units = if is_wgp { 2 } else { 1 };
        Some(Self {
            is_amd: true,
            splits_blocks: false,
            wave_size,
            simds: if gfx.has_wgp_mode() { 2 * compute_units } else { 4 },
            waves_per_simd,
            registers_per_simd: registers / halves,
            register_granule: granule / halves,
            registers_per_thread,
            registers_per_block: None,
            scalar_steps: match generation {
                ..8 => &SCALAR_STEPS_GFX6,
                8 | 9 => &SCALAR_STEPS_GFX8,
                _ => &[],
            },
            shared_per_unit: lds * KIB * u64::from(compute_units),
            shared_per_block: lds * KIB,
            shared_granule: match generation {
                ..7 => 256,
                _ if name.starts_with("gfx950") => 1280,
                _ if name.starts_with("gfx125") => 2048,
                _ if generation < 10
                    || name.starts_with("gfx101")
                    || name.starts_with("gfx10-1") =>
                {
                    512
                }
                _ => 1024,
            },
            reserved_shared: 0,
            block_slots: 16 * compute_units,
            barriers: None,
        })
    }

    /// As the vendor's tools take them by default.
    pub(super) fn nominal(self) -> Self {
        match self.is_amd {
            true => Self { splits_blocks: true, shared_granule: 1, ..self },
            false => Self {
                shared_per_unit: self.shared_per_unit.min(228 * KIB),
                shared_per_block: self.shared_per_block.min(227 * KIB),
                ..self
            },
        }
    }

    /// Warps per SM, or waves per SIMD.
    pub(super) fn max_waves(&self) -> u32 {
        if self.is_amd { self.waves_per_simd } else { self.waves_per_simd * self.simds }
    }
}
