//! How many waves of a kernel a GPU can hold at once, what limits them, and what would allow more.
//!
//! The figures are what the hardware can hold: whole blocks, with each resource in its granules.

mod demand;
mod launch;
mod limits;
mod outcome;
mod registers;
#[cfg(test)]
mod tests;

use isascope_model::target::Vendor;
use isascope_model::{Arch, Kernel};

use self::demand::Demand;
use self::launch::Launched;
pub(crate) use self::limits::MAX_THREADS;
use self::limits::SHARED_WITHOUT_OPT_IN;
pub use self::outcome::{
    CannotLaunch, GivenLaunch, Limiter, NextStep, Occupancy, Reduction, Source,
};

/// A kernel's occupancy. `None` for a device function, for PTX, and where the GPU or the kernel's
/// resources are not known.
pub fn occupancy(kernel: &Kernel, given: &GivenLaunch) -> Option<Occupancy> {
    let (dynamic_shared_bytes, dynamic_shared_from) = given.dynamic_shared(kernel);
    let Launched { used, allocated, threads, threads_from } = Launched::new(kernel, given)?;
    let follows = dynamic_shared_bytes == 0
        && used.waves() == allocated.waves()
        && padding_follows(&used.nominal(), &allocated.nominal());
    let demand = if follows { used } else { allocated };
    let limiters = demand.limiters();
    let is_padded = |limiter: &Limiter| match limiter {
        Limiter::Registers => demand.registers > used.registers,
        Limiter::ScalarRegisters => demand.scalar_registers > used.scalar_registers,
        _ => false,
    };
    let can_give_way = |limiter: &Limiter| match limiter {
        Limiter::Registers => !kernel.shares_registers,
        Limiter::TensorMemory => kernel.tensor_memory.is_none_or(|own| !own.keeps_permit),
        _ => true,
    };
    let occupancy = Occupancy {
        waves: demand.waves(),
        max_waves: demand.max_waves(),
        blocks: allocated.blocks(),
        threads,
        threads_from,
        dynamic_shared_bytes,
        dynamic_shared_from,
        next_step: demand.next_step(&limiters).filter(|_| limiters.iter().all(can_give_way)),
        cannot_launch: launch::refuse_resources(&demand),
        needs_opt_in: demand.vendor == Vendor::Nvidia
            && dynamic_shared_bytes > 0
            && demand.shared_bytes > SHARED_WITHOUT_OPT_IN
            && demand.fits(Limiter::SharedMemory),
        is_padded: limiters.iter().any(is_padded),
        limiters,
    };
    Some(match launch::refuse_size(kernel, threads) {
        None => occupancy,
        cannot_launch => Occupancy {
            waves: 0,
            blocks: 0,
            limiters: vec![Limiter::BlockSize],
            next_step: None,
            cannot_launch,
            is_padded: false,
            ..occupancy
        },
    })
}

/// Why a kernel that `gpu` can load would not launch there, by as much as is known of it.
pub fn refusal_on(gpu: Arch, kernel: &Kernel, given: &GivenLaunch) -> Option<CannotLaunch> {
    let mut moved = kernel.clone();
    (moved.arch, moved.is_entry) = (Some(gpu), Some(true));
    moved.resources.registers.get_or_insert(0);
    moved.resources.shared_bytes.get_or_insert(0);
    occupancy(&moved, given)?.cannot_launch
}

/// The waves as the vendor's tools give them: clang's remark, or `cuda_occupancy.h` with its default
/// carveout. They can be more than the hardware holds.
pub fn nominal_waves(kernel: &Kernel, given: &GivenLaunch) -> Option<u32> {
    let Launched { allocated, threads, .. } = Launched::new(kernel, given)?;
    Some(launch::refuse_size(kernel, threads).map_or_else(|| allocated.nominal().waves(), |_| 0))
}

/// A compiler pads registers just enough to rule out the waves that static LDS or the block size
/// rule out anyway. Such padding goes away with its cause, so it is no limiter.
fn padding_follows(used: &Demand, allocated: &Demand) -> bool {
    let waves = used.waves();
    let least = || allocated.most_with_room_above(Limiter::Registers, waves).map(|most| most + 1);
    allocated.waves() == waves
        && (allocated.registers == used.registers || least() == Some(allocated.registers))
}

/// The register counts at which occupancy steps, with all else as in [`occupancy`]: the most
/// registers for each number of waves, as `(registers, waves)` with the fewest registers first.
pub fn register_steps(kernel: &Kernel, given: &GivenLaunch) -> Vec<(u32, u32)> {
    let launched = Launched::new(kernel, given);
    let launched = launched.filter(|own| {
        launch::refuse_size(kernel, own.threads).is_none() && !kernel.shares_registers
    });
    let Some(Launched { used, .. }) = launched else { return Vec::new() };
    let waves = |registers: u32| Demand { registers: registers.into(), ..used }.waves();
    let steps = (1..=used.limits.registers_per_thread).map(|count| (count, waves(count)));
    steps.filter(|&(count, reached)| reached > waves(count + 1)).collect()
}
