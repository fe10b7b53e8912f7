//! Dense numbers for the registers that a slice has, and sets of those.

use isascope_model::{Access, Register, RegisterFile};

use super::value::each_lane;

/// A register past so many counts as unknown.
const MAX_SLOTS: usize = 512;

/// Past the registers of any GPU.
const MAX_NUMBER: u32 = 1 << 16;

pub(super) type Slot = u16;

/// What a slot can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A number for each lane.
    Vector,
    /// One number, or a mask.
    Scalar,
    /// A mask, of which each lane writes its own bit.
    Predicate,
    /// A mask that is written whole: EXEC or SCC.
    Flags,
}

#[derive(Default)]
pub(super) struct Slots {
    /// For each file and number, the slot plus 1.
    by_file: [Vec<Slot>; RegisterFile::ALL.len()],
    pub(super) classes: Vec<Class>,
}

impl Slots {
    #[inline]
    pub(super) fn find(&self, register: Register) -> Option<Slot> {
        self.by_file[register.file as usize].get(register.number as usize)?.checked_sub(1)
    }

    /// Whether any of some registers has a slot that is in a set.
    #[inline]
    pub(super) fn has_any(&self, registers: Access, set: &SlotSet) -> bool {
        let all = self.by_file[registers.file as usize].iter().skip(registers.first as usize);
        all.take(registers.count as usize).any(|&slot| slot > 0 && set.has(slot - 1))
    }

    /// `None` if there is no room for it.
    #[inline]
    pub(super) fn add(&mut self, register: Register) -> Option<Slot> {
        self.find(register).or_else(|| self.insert(register))
    }

    fn insert(&mut self, register: Register) -> Option<Slot> {
        use RegisterFile::*;
        (self.classes.len() < MAX_SLOTS && register.number < MAX_NUMBER).then_some(())?;
        self.classes.push(match register.file {
            R | Vgpr | Agpr | SpillSlot => Class::Vector,
            P | UP => Class::Predicate,
            Exec | Scc => Class::Flags,
            _ => Class::Scalar,
        });
        let (file, number) = (&mut self.by_file[register.file as usize], register.number as usize);
        file.resize(file.len().max(number + 1), 0);
        file[number] = self.classes.len() as Slot;
        Some(file[number] - 1)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct SlotSet([u64; MAX_SLOTS / 64]);

impl SlotSet {
    #[inline]
    pub(super) fn has(&self, slot: Slot) -> bool {
        self.0[usize::from(slot / 64)] >> (slot % 64) & 1 == 1
    }

    #[inline]
    pub(super) fn add(&mut self, slot: Slot) {
        self.0[usize::from(slot / 64)] |= 1 << (slot % 64);
    }

    #[inline]
    pub(super) fn remove(&mut self, slot: Slot) {
        self.0[usize::from(slot / 64)] &= !(1 << (slot % 64));
    }

    /// Returns whether that added any.
    #[inline]
    pub(super) fn unite(&mut self, other: &Self) -> bool {
        let mut added = 0;
        for (own, other) in self.0.iter_mut().zip(other.0) {
            (added, *own) = (added | other & !*own, *own | other);
        }
        added != 0
    }

    pub(super) fn common(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        let words = self.0.iter().enumerate().filter(|it| *it.1 != 0);
        words.flat_map(|(at, &word)| each_lane(word).map(move |bit| 64 * at + bit))
    }
}
