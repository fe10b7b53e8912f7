//! Which bits decide which piece of the text, as flipping them shows.

use fastrand::Rng;
use isascope_amdgpu_decode::Words;

use crate::oracle::Oracle;
use crate::reading::{Key, Reading};
use crate::words::{self, blend, combine, flipped, ones};

/// A piece of the text, with all that is known about it.
#[derive(Clone)]
pub struct Slot {
    pub key: Key,
    /// Empty for an operand.
    pub modifier: String,
    pub separator: String,
    pub bits: Words,
    pub reads: bool,
    pub writes: bool,
}

#[derive(Default)]
pub struct Dependence {
    /// In the order of the text.
    pub slots: Vec<Slot>,
    /// The bits whose flip has kept the identity at least once.
    pub variable: Words,
    /// A bit for each of LLVM's operands that has named more than one register.
    pub varying_operands: u64,
    /// Pairs of slots that have been seen in this order.
    orders: Vec<(Key, Key)>,
}

/// Other words with the identity of `base`, and as unlike it as the `free` bits allow.
pub fn wander(oracle: &Oracle, base: Words, identity: u64, free: Words, random: &mut Rng) -> Words {
    let free = Vec::from_iter(ones(free));
    free.chunks(3).fold(base, |words, bits| {
        let other =
            bits.iter().filter(|_| random.bool()).fold(words, |words, &bit| flipped(words, bit));
        let is_alike = other != words
            && oracle.read_as(&other, identity).is_some_and(|reading| reading.is_legal);
        if is_alike { other } else { words }
    })
}

impl Dependence {
    /// Flips each `free` bit of a sample. Words of another identity go to `strangers`.
    pub fn observe(
        &mut self,
        oracle: &Oracle,
        sample: Words,
        free: Words,
        strangers: &mut Vec<Words>,
    ) {
        let Some(before) = oracle.read(&sample) else { return };
        self.note_pieces(&before);
        for bit in ones(free) {
            let other = flipped(sample, bit);
            let Some(after) = oracle.read(&other) else { continue };
            if after.identity != before.identity {
                strangers.extend(after.is_legal.then_some(other));
                continue;
            }
            words::set(&mut self.variable, bit);
            if after.pieces.len() != before.pieces.len() {
                self.note_pieces(&after);
            }
            let changed = Vec::from_iter(before.differences(&after));
            for slot in self.slots.iter_mut().filter(|slot| changed.contains(&slot.key)) {
                words::set(&mut slot.bits, bit);
            }
            self.note_roles(&before, &after, &changed);
        }
    }

    /// Turns on as many modifiers at once as it can, to see their order.
    pub fn observe_order(&mut self, oracle: &Oracle, mut words: Words) {
        let Some(mut fullest) = oracle.read(&words) else { return };
        let modifiers = self.slots.iter().filter(|slot| !slot.modifier.is_empty());
        for bit in Vec::from_iter(modifiers.flat_map(|slot| ones(slot.bits).take(3))) {
            let other = oracle.read_as(&flipped(words, bit), fullest.identity);
            if let Some(other) = other.filter(|other| other.pieces.len() > fullest.pieces.len()) {
                (words, fullest) = (flipped(words, bit), other);
            }
        }
        self.note_pieces(&fullest);
    }

    fn note_pieces(&mut self, reading: &Reading) {
        for (index, piece) in reading.pieces.iter().enumerate() {
            if self.slots.iter().all(|slot| slot.key != piece.key) {
                let (modifier, separator) = reading.describe(index);
                let (modifier, separator) = (modifier.to_owned(), separator.to_owned());
                let bits = Words::default();
                self.slots.push(Slot {
                    key: piece.key,
                    modifier,
                    separator,
                    bits,
                    reads: false,
                    writes: false,
                });
            }
        }
        for pair in reading.pieces.windows(2) {
            if !self.orders.contains(&(pair[0].key, pair[1].key)) {
                self.orders.push((pair[0].key, pair[1].key));
            }
        }
        let mut unplaced = std::mem::take(&mut self.slots);
        while !unplaced.is_empty() {
            let is_next = |slot: &Slot| {
                !unplaced.iter().any(|other| self.orders.contains(&(other.key, slot.key)))
            };
            self.slots.push(unplaced.remove(unplaced.iter().position(is_next).unwrap_or(0)));
        }
    }

    /// The operands of LLVM's that change with one of ours give it its role.
    fn note_roles(&mut self, before: &Reading, after: &Reading, changed: &[Key]) {
        let [old, new] = [before, after].map(|reading| reading.answer.registers());
        let moved = old
            .iter()
            .filter(|each| !new.contains(each))
            .chain(new.iter().filter(|each| !old.contains(each)));
        let is_comparable = before.answer.opcode == after.answer.opcode && after.is_legal;
        let mut operands = self
            .slots
            .iter_mut()
            .filter(|slot| slot.modifier.is_empty() && changed.contains(&slot.key));
        let mut only = operands.next().filter(|_| is_comparable && operands.next().is_none());
        for register in moved.filter(|register| !register.is_implicit()) {
            self.varying_operands |= 1 << register.operand;
            if let Some(slot) = &mut only {
                slot.writes |= register.is_written();
                slot.reads |= !register.is_written();
            }
        }
    }

    /// The bits that any slot depends on.
    pub fn used(&self) -> Words {
        self.slots.iter().fold(Words::default(), |all, slot| combine(all, slot.bits, |a, b| a | b))
    }

    /// LLVM drops the low bits of a wide scalar register, but `null` and others are odd. Flips seldom
    /// meet those, so an operand takes in the idle bits just below it.
    pub fn widen_operands(&mut self) {
        let idle = combine(self.variable, self.used(), |variable, used| variable & !used);
        for slot in self.slots.iter_mut().filter(|slot| slot.modifier.is_empty()) {
            let Some(&(first, count @ 5..=6)) = words::runs(slot.bits).first() else { continue };
            let below = (first - first % 32..first).rev().take(7 - count);
            below
                .take_while(|&bit| words::has(&idle, bit))
                .for_each(|bit| words::set(&mut slot.bits, bit));
        }
    }

    /// Forgets some bits, which the form is to fix.
    pub fn fix(&mut self, bits: Words) {
        self.variable = blend(self.variable, Words::default(), bits);
        self.slots.iter_mut().for_each(|slot| slot.bits = blend(slot.bits, Words::default(), bits));
    }
}
