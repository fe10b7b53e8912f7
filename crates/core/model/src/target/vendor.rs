//! The makers of GPUs, and their words for the same things.

/// Who makes a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Vendor {
    /// Its code is SASS or PTX.
    Nvidia,
    /// Its code is AMDGPU.
    Amd,
}

/// A vendor's words.
#[derive(Debug)]
pub struct Terms {
    /// Threads that run in step.
    pub wave: &'static str,
    /// What occupancy is counted for.
    pub unit: &'static str,
    /// What rates are counted for.
    pub multiprocessor: &'static str,
    /// A thread's general register.
    pub register: &'static str,
    /// The memory of a block.
    pub shared_memory: &'static str,
    /// The same, after a size.
    pub shared: &'static str,
    /// The memory of a thread, before the word "memory".
    pub local: &'static str,
}

impl Vendor {
    /// Its words.
    pub fn terms(self) -> Terms {
        let [wave, unit, register, shared_memory, shared, local] = match self {
            Self::Nvidia => ["warp", "SM", "register", "shared memory", "shared", "local"],
            Self::Amd => ["wave", "SIMD", "VGPR", "LDS", "LDS", "scratch"],
        };
        let multiprocessor = if self == Self::Amd { "CU" } else { unit };
        Terms { wave, unit, multiprocessor, register, shared_memory, shared, local }
    }
}
