//! How alike two kernels are, for pairing those whose names do not tell.

use std::cmp::Ordering;

use super::build::{Build, mix};
use super::shapes;

/// The shapes of a kernel's instructions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    sorted: Vec<u32>,
    /// Of the shapes and the registers, in order.
    exact: u64,
}

impl Fingerprint {
    /// That of one build.
    pub fn new(build: Build<'_>) -> Self {
        let hashes = shapes::hash_all(build, false);
        let mut sorted = Vec::from_iter(hashes.iter().map(|each| each.shape as u32));
        sorted.sort_unstable();
        let exact = hashes.iter().fold(0, |hash, each| mix(hash, each.shape ^ each.registers));
        Self { sorted, exact }
    }

    /// The number of instructions.
    pub fn instructions(&self) -> usize {
        self.sorted.len()
    }

    /// Equal for kernels with the same instructions in the same order.
    pub fn exact(&self) -> u64 {
        self.exact
    }

    /// The share of their instructions that both have, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f64 {
        let all = self.sorted.len() + other.sorted.len();
        if all == 0 { 1.0 } else { (2 * shared(&self.sorted, &other.sorted)) as f64 / all as f64 }
    }
}

/// How many items two sorted lists have in common.
pub(super) fn shared<Item: Ord>(first: &[Item], second: &[Item]) -> usize {
    let (mut a, mut b, mut count) = (0, 0, 0);
    while a < first.len() && b < second.len() {
        let order = first[a].cmp(&second[b]);
        count += usize::from(order == Ordering::Equal);
        a += usize::from(order != Ordering::Greater);
        b += usize::from(order != Ordering::Less);
    }
    count
}
