//! What a block asks of a unit, and how many blocks each resource then has room for.

use isascope_model::target::{Limits, Vendor};

use super::limits::{self, MIN_TENSOR_COLUMNS, TENSOR_COLUMNS};
use super::outcome::{Limiter, NextStep, Reduction};

#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub(super) vendor: Vendor,
    pub(super) limits: Limits,
    /// Whether to count as AMD's compiler does, with parts of blocks.
    pub(super) splits_blocks: bool,
    /// From 1 to the most that a block can have.
    pub(super) threads: u32,
    pub(super) registers: u64,
    pub(super) scalar_registers: u64,
    /// Static and dynamic, without what the driver reserves.
    pub(super) shared_bytes: u64,
    pub(super) barriers: u64,
    pub(super) tensor_columns: u64,
}

/// What one resource has room for.
#[derive(Clone, Copy)]
struct Room {
    waves: u32,
    blocks: u32,
}

const RESOURCES: [Limiter; 7] = [
    Limiter::Registers,
    Limiter::ScalarRegisters,
    Limiter::SharedMemory,
    Limiter::Barriers,
    Limiter::TensorMemory,
    Limiter::BlockSlots,
    Limiter::BlockSize,
];

impl Demand {
    /// As the vendor's tools count it.
    pub(super) fn nominal(self) -> Self {
        let limits = limits::nominal(self.vendor, self.limits);
        Self { limits, splits_blocks: self.vendor == Vendor::Amd, tensor_columns: 0, ..self }
    }

    /// Warps per SM, or waves per SIMD.
    pub(super) fn max_waves(&self) -> u32 {
        self.limits.waves_per_simd * self.limits.simds / self.parts()
    }

    /// Into how many a unit is split when its waves are counted.
    fn parts(&self) -> u32 {
        if self.vendor == Vendor::Amd { self.limits.simds } else { 1 }
    }

    pub(super) fn waves(&self) -> u32 {
        self.rooms().map(|(_, room)| room.waves).min().unwrap_or(0)
    }

    pub(super) fn blocks(&self) -> u32 {
        self.rooms().map(|(_, room)| room.blocks).min().unwrap_or(0)
    }

    pub(super) fn limiters(&self) -> Vec<Limiter> {
        let waves = self.waves();
        if waves == self.max_waves() {
            return vec![Limiter::Maximum];
        }
        self.rooms().filter(|(_, room)| room.waves == waves).map(|(limiter, _)| limiter).collect()
    }

    /// Every limiter has to give way, so there is no step if one of them cannot.
    pub(super) fn next_step(&self, limiters: &[Limiter]) -> Option<NextStep> {
        let (waves, mut reduced) = (self.waves(), *self);
        let reduce = |&limiter| {
            let from = *reduced.amount(limiter)?;
            let to = self.most_with_room_above(limiter, waves)?;
            *reduced.amount(limiter)? = to;
            let can_be = limiter != Limiter::TensorMemory || to >= MIN_TENSOR_COLUMNS;
            can_be.then_some(Reduction { limiter, from, to })
        };
        let reductions = limiters.iter().map(reduce).collect::<Option<_>>()?;
        Some(NextStep { waves: reduced.waves(), reductions })
    }

    /// The most of a resource that leaves room for more than `waves`, if less of it ever does.
    pub(super) fn most_with_room_above(mut self, limiter: Limiter, waves: u32) -> Option<u64> {
        let (mut fitting, mut too_much) = (0, *self.amount(limiter)?);
        let mut fits = |amount| {
            self.amount(limiter).into_iter().for_each(|slot| *slot = amount);
            self.room(limiter).is_none_or(|room| room.waves > waves)
        };
        if !fits(fitting) {
            return None;
        }
        while too_much - fitting > 1 {
            let middle = fitting.midpoint(too_much);
            *(if fits(middle) { &mut fitting } else { &mut too_much }) = middle;
        }
        Some(fitting)
    }

    /// Whether a resource has room for one block.
    pub(super) fn fits(&self, limiter: Limiter) -> bool {
        self.room(limiter).is_none_or(|room| room.blocks > 0)
    }

    fn amount(&mut self, limiter: Limiter) -> Option<&mut u64> {
        match limiter {
            Limiter::Registers => Some(&mut self.registers),
            Limiter::ScalarRegisters => Some(&mut self.scalar_registers),
            Limiter::SharedMemory => Some(&mut self.shared_bytes),
            Limiter::Barriers => Some(&mut self.barriers),
            Limiter::TensorMemory => Some(&mut self.tensor_columns),
            Limiter::BlockSlots | Limiter::BlockSize | Limiter::Maximum => None,
        }
    }

    fn rooms(&self) -> impl Iterator<Item = (Limiter, Room)> {
        RESOURCES.into_iter().filter_map(|limiter| Some((limiter, self.room(limiter)?)))
    }

    fn waves_per_block(&self) -> u32 {
        self.threads.div_ceil(self.limits.wave_size)
    }

    /// `None` if the resource sets no limit.
    fn room(&self, limiter: Limiter) -> Option<Room> {
        let limits = &self.limits;
        Some(match limiter {
            Limiter::Registers => self.room_for_waves(self.waves_by_registers()),
            Limiter::ScalarRegisters => {
                let mut steps = limits.scalar_steps.iter();
                self.room_for_waves(steps.find(|step| self.scalar_registers <= step.0.into())?.1)
            }
            Limiter::SharedMemory if self.shared_bytes > limits.shared_per_block => {
                self.room_for_blocks(0)
            }
            Limiter::SharedMemory => {
                let bytes = self.shared_bytes + limits.reserved_shared;
                let allocated = bytes.next_multiple_of(limits.shared_granule);
                self.room_for_blocks(limits.shared_per_unit.checked_div(allocated)? as u32)
            }
            Limiter::Barriers => {
                self.room_for_blocks(u64::from(limits.barriers?).checked_div(self.barriers)? as u32)
            }
            Limiter::TensorMemory if self.tensor_columns == 0 => return None,
            Limiter::TensorMemory => {
                let columns = self.tensor_columns.clamp(MIN_TENSOR_COLUMNS, TENSOR_COLUMNS);
                self.room_for_blocks((TENSOR_COLUMNS / columns.next_power_of_two()) as u32)
            }
            Limiter::BlockSlots if self.vendor == Vendor::Amd && self.waves_per_block() == 1 => {
                return None;
            }
            Limiter::BlockSlots => self.room_for_blocks(limits.block_slots),
            Limiter::BlockSize | Limiter::Maximum => {
                self.room_for_blocks(limits.waves_per_simd * limits.simds / self.waves_per_block())
            }
        })
    }

    /// For each SIMD.
    fn waves_by_registers(&self) -> u32 {
        let limits = &self.limits;
        if self.registers > limits.registers_per_thread.into() {
            return 0;
        }
        let allocated = (self.registers as u32).max(1).next_multiple_of(limits.register_granule);
        let for_block = allocated * self.waves_per_block().next_multiple_of(4);
        let is_too_many = limits.registers_per_block.is_some_and(|most| for_block > most);
        if is_too_many { 0 } else { limits.registers_per_simd / allocated }
    }

    fn room_for_blocks(&self, blocks: u32) -> Room {
        Room { waves: (blocks * self.waves_per_block()).div_ceil(self.parts()), blocks }
    }

    fn room_for_waves(&self, per_simd: u32) -> Room {
        let blocks = per_simd * self.limits.simds / self.waves_per_block();
        match self.splits_blocks && blocks > 0 {
            true => Room { waves: per_simd, blocks },
            false => self.room_for_blocks(blocks),
        }
    }
}
