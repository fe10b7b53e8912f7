//! How many instructions there are of each sort.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use isascope_model::{Class, Effects, Operation};
use rustc_hash::FxHashMap;

use crate::Producer;

/// A count for each key that occurs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts<Key = String>(BTreeMap<Key, u64>);

impl<Key: Ord> Counts<Key> {
    fn add<Query>(&mut self, key: &Query, count: u64)
    where
        Query: Ord + ToOwned<Owned = Key> + ?Sized,
        Key: Borrow<Query>,
    {
        match self.0.get_mut(key) {
            Some(sum) => *sum += count,
            None if count > 0 => drop(self.0.insert(key.to_owned(), count)),
            None => {}
        }
    }

    /// The keys in their own order, with their counts.
    pub fn iter(&self) -> impl Iterator<Item = (&Key, u64)> {
        self.0.iter().map(|(key, count)| (key, *count))
    }

    /// The keys with their counts, the most frequent first.
    pub fn ranked(&self) -> Vec<(&Key, u64)> {
        let mut all = Vec::from_iter(self.iter());
        all.sort_by_key(|&(_, count)| Reverse(count));
        all
    }
}

/// The instruction mix of one kernel, or of several.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mix {
    /// All instructions, without padding.
    pub instructions: u64,
    /// Those whose class is not known.
    pub unknown: u64,
    /// By [opcode](isascope_model::Operation::opcode).
    pub opcodes: Counts,
    /// By the [name of the operation](isascope_model::Operation::name).
    pub operations: Counts,
    /// By class.
    pub classes: Counts,
    /// By type, for those that have one.
    pub types: Counts,
    /// By memory space, for those that access memory.
    pub spaces: Counts,
    /// By the kind of their producer.
    pub producers: Counts,
    /// By the distance to their producer, where it is known. 0 stands for none.
    pub distances: Counts<u32>,
}

impl Mix {
    /// The mix of one kernel.
    pub fn new(effects: &Effects, producers: &[Producer]) -> Self {
        Self::count(effects.uses(), producers.iter().copied())
    }

    /// That of the instructions at some indexes. Their producers may lie outside those.
    pub fn of_some(effects: &Effects, producers: &[Producer], chosen: &[usize]) -> Self {
        let uses = chosen.iter().map(|&at| (effects.at(at).operation, 1));
        Self::count(uses, chosen.iter().map(|&at| producers[at]))
    }

    fn count<'a>(
        uses: impl Iterator<Item = (&'a Operation, u64)>,
        producers: impl Iterator<Item = Producer>,
    ) -> Self {
        let mut mix = Self::default();
        for (operation, count) in uses {
            mix.instructions += count;
            mix.unknown += if operation.class == Class::Unknown { count } else { 0 };
            mix.opcodes.add(operation.opcode.as_str(), count);
            mix.operations.add(operation.name.as_str(), count);
            mix.classes.add(operation.class.name(), count);
            operation.result_type.iter().for_each(|it| mix.types.add(it.name(), count));
            operation.space.iter().for_each(|space| mix.spaces.add(space.name(), count));
        }
        let mut alike = FxHashMap::<Producer, u64>::default();
        producers.for_each(|producer| *alike.entry(producer).or_default() += 1);
        for (producer, count) in alike {
            mix.producers.add(producer.kind_name(), count);
            producer.distance().iter().for_each(|distance| mix.distances.add(distance, count));
        }
        mix
    }

    /// Adds another mix to this one.
    pub fn add(&mut self, other: &Self) {
        self.instructions += other.instructions;
        self.unknown += other.unknown;
        for (sum, part) in [
            (&mut self.opcodes, &other.opcodes),
            (&mut self.operations, &other.operations),
            (&mut self.classes, &other.classes),
            (&mut self.types, &other.types),
            (&mut self.spaces, &other.spaces),
            (&mut self.producers, &other.producers),
        ] {
            part.iter().for_each(|(key, count)| sum.add(key.as_str(), count));
        }
        other.distances.iter().for_each(|(distance, count)| self.distances.add(distance, count));
    }
}
