//! The cost of one request, by a GPU's rules.

use std::ops::AddAssign;

use isascope_model::semantics::Form;
use isascope_model::target::{BANK_BYTES, BankRule, SECTOR_BYTES};

use super::EXCESSIVE_TENTHS;
use crate::lanes::{Lanes, each_lane};

/// What either vendor's first cache looks up at a time.
pub(crate) const LINE_BYTES: u32 = 128;

/// What some requests cost, and the least that their lanes could.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Wavefronts of shared memory; sectors or cache lines of global memory.
    pub actual: u32,
    /// The same with no conflict, or with the lanes side by side.
    pub ideal: u32,
    /// The most wavefronts that one group of lanes takes, for each that it should.
    pub ways: u32,
    /// Whether its lanes go one by one, because an address is no multiple of their width.
    pub is_misaligned: bool,
    /// The first two in sectors. A cache line that is half used fetches no more than that half.
    pub(crate) sectors: [u32; 2],
    /// The lines of 128 bytes that it touches in global memory.
    pub(crate) lines: u32,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        (self.actual, self.ideal) =
            (self.actual.saturating_add(other.actual), self.ideal.saturating_add(other.ideal));
        self.lines = self.lines.saturating_add(other.lines);
        self.sectors = [0, 1].map(|at| self.sectors[at].saturating_add(other.sectors[at]));
        (self.ways, self.is_misaligned) =
            (self.ways.max(other.ways), self.is_misaligned || other.is_misaligned);
    }
}

impl Cost {
    /// Whether a cost is so far from its ideal that it is a finding.
    pub(crate) fn exceeds(actual: u64, ideal: u64) -> bool {
        10 * u128::from(actual) > u128::from(EXCESSIVE_TENTHS) * u128::from(ideal)
    }

    pub(super) fn is_excessive(self) -> bool {
        let exceeds = |[actual, ideal]: [u32; 2]| Self::exceeds(actual.into(), ideal.into());
        exceeds([self.actual, self.ideal]) && (self.sectors[0] == 0 || exceeds(self.sectors))
    }

    /// Whether it is further from its ideal than another is.
    pub(super) fn is_worse_than(self, other: Self) -> bool {
        (self.actual * other.ideal, self.actual) > (other.actual * self.ideal, other.actual)
    }

    /// As Nsight Compute counts: lanes with one address do not lower the ideal below the cost.
    pub(super) fn of_global(addresses: &Lanes, lanes: u64, bytes: u32, line_bytes: u32) -> Self {
        let (mut sorted, mut count) = ([0; 64], 0);
        for lane in each_lane(lanes) {
            (sorted[count], count) = (addresses[lane], count + 1);
        }
        let sorted = &mut sorted[..count];
        sorted.sort_unstable();
        let in_pieces = |size: u32| {
            let (shift, mut pieces, mut next) = (size.ilog2(), 0, 0);
            for &address in sorted.iter() {
                let [first, last] =
                    [0, bytes - 1].map(|inside| (u64::from(address) + u64::from(inside)) >> shift);
                (pieces, next) = (pieces + (last + 1 - first.max(next)) as u32, last + 1);
            }
            [pieces, pieces.min((count as u32 * bytes).div_ceil(size))]
        };
        let sectors = in_pieces(SECTOR_BYTES);
        let [actual, ideal] =
            if line_bytes == SECTOR_BYTES { sectors } else { in_pieces(line_bytes) };
        Self { actual, ideal, sectors, lines: in_pieces(LINE_BYTES)[0], ..Self::default() }
    }

    pub(super) fn of_shared(
        addresses: &Lanes,
        lanes: u64,
        (form, bytes): (Form, u32),
        rule: &BankRule,
    ) -> Self {
        let has_twins = |bit: usize| {
            each_lane(lanes).all(|lane| {
                lanes >> (lane ^ bit) & 1 == 0 || addresses[lane] == addresses[lane ^ bit]
            })
        };
        let together = if rule.merges_twins && (has_twins(1) || has_twins(2)) { 2 } else { 1 };
        let groups = rule
            .groups
            .chunks(together)
            .map(|all| all.iter().fold(0, |group, it| group | it) & lanes);
        let mut cost = Self::default();
        for group in groups.filter(|&it| it != 0) {
            let [actual, ideal] = wavefronts(addresses, group, (form, bytes), rule.banks);
            cost += Self { actual, ideal, ways: actual.div_ceil(ideal), ..Self::default() };
        }
        if rule.needs_alignment
            && each_lane(lanes).any(|lane| !addresses[lane].is_multiple_of(bytes))
        {
            let actual = lanes.count_ones().max(cost.actual);
            cost = Self { actual, ways: actual / cost.ideal, is_misaligned: true, ..cost };
        }
        cost
    }
}

/// A bank serves one word at a time, to all who read it. Atomics on one word take turns in any layout.
fn wavefronts(addresses: &Lanes, group: u64, (form, bytes): (Form, u32), banks: u32) -> [u32; 2] {
    const MAX_WORDS: usize = 64 * 4;
    let (mut words, mut count, mut used, mut is_shared) = ([0; MAX_WORDS], 0, 0_u64, false);
    for first in each_lane(group).map(|lane| addresses[lane] / BANK_BYTES) {
        for word in first..first + bytes.div_ceil(BANK_BYTES) {
            let bank = 1 << (word & (banks - 1));
            (words[count], count, is_shared, used) =
                (word, count + 1, is_shared || used & bank != 0, used | bank);
        }
    }
    if !is_shared {
        return [1, 1];
    }
    words[..count].sort_unstable();
    let (mut in_bank, mut ideal) = ([0; 64], 1);
    for same in words[..count].chunk_by(|a, b| a == b) {
        let turns = if form == Form::Atomic { same.len() as u32 } else { 1 };
        in_bank[(same[0] & (banks - 1)) as usize] += turns;
        ideal = turns.max(ideal);
    }
    [in_bank.into_iter().max().unwrap_or(1), ideal]
}
