//! The block size and the dynamic shared memory, which a binary seldom fixes.

use isascope_model::target::Vendor;
use isascope_model::{BlockShape, Kernel};

use super::demand::Demand;
use super::limits::{self, MAX_BARRIERS, MAX_THREADS, TENSOR_COLUMNS};
use super::outcome::{CannotLaunch, GivenLaunch, Limiter, Source};
use super::registers::Registers;

/// A common choice, and the largest that leaves a thread all of its registers on most GPUs.
const ASSUMED_THREADS: u32 = 256;

/// A kernel with its launch settled.
pub(super) struct Launched {
    /// With the registers that it uses.
    pub(super) used: Demand,
    /// With those that the hardware is told to set aside.
    pub(super) allocated: Demand,
    pub(super) threads: u32,
    pub(super) threads_from: Source,
}

impl Launched {
    pub(super) fn new(kernel: &Kernel, given: &GivenLaunch) -> Option<Self> {
        let limits = limits::of(kernel).filter(|_| kernel.is_entry == Some(true))?;
        let (used, allocated) = (Registers::used(kernel)?, Registers::allocated(kernel)?);
        let fixed = kernel.resources.shared_bytes?.saturating_sub(kernel.reserved_shared_bytes);
        let demand = |threads: u32, registers: Registers| Demand {
            vendor: kernel.vendor(),
            limits,
            splits_blocks: false,
            threads: threads.min(MAX_THREADS),
            registers: registers.vector.into(),
            scalar_registers: registers.scalar.into(),
            shared_bytes: fixed.saturating_add(given.dynamic_shared(kernel).0),
            barriers: kernel.barriers.unwrap_or(0).min(MAX_BARRIERS).into(),
            // While a block keeps the permit, no other gets any.
            tensor_columns: kernel.tensor_memory.map_or(0, |own| match own.keeps_permit {
                true => TENSOR_COLUMNS,
                false => own.columns.into(),
            }),
        };
        let (threads, threads_from) = threads(kernel, given, demand(1, allocated));
        let (used, allocated) = (demand(threads, used), demand(threads, allocated));
        Some(Self { used, allocated, threads, threads_from })
    }
}

impl GivenLaunch {
    /// One with only these two.
    pub fn new(threads: Option<u32>, dynamic_shared_bytes: Option<u64>) -> Self {
        Self { threads, dynamic_shared_bytes, ..Self::default() }
    }

    /// The same with a block's shape, and so its threads.
    pub fn with_block(self, block: Option<BlockShape>) -> Self {
        Self { threads: block.map(BlockShape::threads).or(self.threads), block, ..self }
    }

    /// The bytes of shared memory that a kernel is launched with, and who says so.
    pub fn dynamic_shared(&self, kernel: &Kernel) -> (u64, Source) {
        let known = [
            (self.dynamic_shared_bytes, Source::Flag),
            (
                kernel.launches.as_ref().and_then(|it| it.shape().dynamic_shared_bytes),
                Source::Profile,
            ),
            (kernel.launch.as_ref().and_then(|it| it.dynamic_shared_bytes), Source::Framework),
        ];
        known
            .into_iter()
            .find_map(|(bytes, source)| Some((bytes?, source)))
            .unwrap_or((0, Source::Assumed))
    }
}

fn threads(kernel: &Kernel, given: &GivenLaunch, demand: Demand) -> (u32, Source) {
    let known = [
        (given.threads, Source::Flag),
        (kernel.launches.as_ref().and_then(|it| it.shape().threads()), Source::Profile),
        (kernel.launch.as_ref().and_then(|launch| launch.threads), Source::Framework),
        (kernel.required_threads, Source::Required),
    ];
    let mut known = known.into_iter().filter_map(|(threads, source)| Some((threads?, source)));
    known.find(|&(threads, _)| threads > 0).unwrap_or_else(|| assume_threads(kernel, demand))
}

fn assume_threads(kernel: &Kernel, demand: Demand) -> (u32, Source) {
    let wave_size = demand.limits.wave_size;
    let bound = kernel.max_threads.filter(|&threads| threads > 0);
    let mut threads = bound.unwrap_or(ASSUMED_THREADS).min(MAX_THREADS);
    // AMD's compiler reports the better of the largest block and one of a single wave.
    let without_registers =
        |threads| Demand { threads, registers: 0, scalar_registers: 0, ..demand }.nominal().waves();
    if demand.vendor == Vendor::Amd
        && bound > Some(wave_size)
        && without_registers(wave_size) > without_registers(threads)
    {
        threads = wave_size;
    }
    // A size that is only assumed must not be what stops the launch.
    while threads > wave_size && !(Demand { threads, ..demand }).fits(Limiter::Registers) {
        threads = (threads - 1) / wave_size * wave_size;
    }
    (threads, if Some(threads) == bound { Source::UpperBound } else { Source::Assumed })
}

/// Why the kernel or the GPU refuses blocks of this size, if it does.
pub(super) fn refuse_size(kernel: &Kernel, threads: u32) -> Option<CannotLaunch> {
    match (kernel.required_threads, kernel.max_threads) {
        _ if threads > MAX_THREADS => {
            Some(CannotLaunch::BlockTooLarge { threads, limit: MAX_THREADS })
        }
        (Some(required), _) if threads != required => {
            Some(CannotLaunch::NotRequiredSize { threads, required })
        }
        (_, Some(bound)) if threads > bound => Some(CannotLaunch::AboveBound { threads, bound }),
        _ => None,
    }
}

/// The resource that has no room for even one block, if there is one.
pub(super) fn refuse_resources(demand: &Demand) -> Option<CannotLaunch> {
    let limit = |limiter| demand.most_with_room_above(limiter, 0).filter(|_| !demand.fits(limiter));
    let shared = limit(Limiter::SharedMemory)
        .map(|limit| CannotLaunch::SharedMemory { bytes: demand.shared_bytes, limit });
    shared.or_else(|| {
        let (registers, threads) = (demand.registers, demand.threads);
        Some(CannotLaunch::Registers { registers, threads, limit: limit(Limiter::Registers)? })
    })
}
