//! The description of one GPU.

use super::{MemoryRules, Rates, Vendor};

/// A GPU, or one of AMD's generic targets, which stands for several.
#[derive(Clone, Copy, Debug)]
pub struct Gpu {
    /// Such as `sm_90` or `gfx90a`.
    pub name: &'static str,
    /// Who makes it.
    pub vendor: Vendor,
    /// Its number in an ELF header: the SM number, or `EF_AMDGPU_MACH`.
    pub number: u16,
    /// Its major version.
    pub generation: u8,
    /// What sets it apart.
    pub features: &'static [Feature],
    /// Another target whose code is meant for it: its generic target, or its other name.
    pub alias: Option<&'static str>,
    /// `None` for Fermi and Kepler, whose code nothing here reads.
    pub limits: Option<Limits>,
    /// Its banks and cache lines.
    pub memory: &'static MemoryRules,
    /// How fast it is. `None` before sm_70 and gfx908.
    pub rates: Option<&'static Rates>,
}

/// Something that only some GPUs have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// It is part of a Tegra, to and from which NVIDIA promises no binary compatibility.
    Tegra,
    /// It is gfx9 or older and can replay page faults, for which it reserves two SGPRs.
    XnackMask,
    /// A bug makes every wave take the same number of SGPRs.
    FixedSgprs,
    /// VGPRs and AGPRs share one file.
    UnifiedRegisters,
    /// All three numbers of a work-item arrive in `v0`.
    PackedIds,
    /// It sets up scratch memory itself, so no SGPR holds a wave's offset.
    ArchitectedScratch,
    /// A wave has 32 or 64 lanes, as the kernel chooses.
    TwoWaveSizes,
    /// A block can spread over the two compute units of a workgroup processor.
    WgpMode,
    /// A descriptor counts VGPRs in sixteens, and user SGPRs in six bits.
    WideDescriptor,
}

/// What an SM or a CU has to share out among blocks, at its smallest wave size.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The lanes of a wave.
    pub wave_size: u32,
    /// The parts that have a register file of their own.
    pub simds: u32,
    /// The most waves in each.
    pub waves_per_simd: u32,
    /// For each lane.
    pub registers_per_simd: u32,
    /// A thread's registers are rounded up to a multiple of this.
    pub register_granule: u32,
    /// The most that a thread can have.
    pub registers_per_thread: u32,
    /// For each lane. NVIDIA checks it as if a block's warps came in fours.
    pub registers_per_block: Option<u32>,
    /// The most SGPRs that allow each number of waves. Empty where they are no limit.
    pub scalar_steps: &'static [(u32, u32)],
    /// The bytes of shared memory or LDS.
    pub shared_per_unit: u64,
    /// The most of them that a block can have.
    pub shared_per_block: u64,
    /// A block's bytes are rounded up to a multiple of this.
    pub shared_granule: u64,
    /// What the driver adds to each block's shared memory.
    pub reserved_shared: u64,
    /// The most blocks. On AMD these are the barriers, which a block of one wave does without.
    pub block_slots: u32,
    /// NVIDIA's barriers, where they are a limit.
    pub barriers: Option<u32>,
}

impl Gpu {
    /// Whether it has a feature.
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// Whether it stands for several GPUs.
    pub fn is_generic(&self) -> bool {
        self.alias == Some(self.name)
    }
}
