//! The definitions and the next uses of many registers at one instruction.
//!
//! A search carries the bits of a whole word, so that 64 registers share one walk of the code.
//! [`Chains`](crate::Chains) is for the opposite case: few registers, at many instructions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use isascope_model::{InstId, Register};
use rustc_hash::FxHashMap;

use crate::dataflow::bits::each_bit;
use crate::lists::Lists;
use crate::liveness::UseDef;
use crate::{Definitions, Liveness};

/// A read, after its distance.
type Read = (usize, usize);

impl Liveness {
    /// For each register, the writes whose value it can hold just before an instruction.
    pub fn definitions_at(&self, index: InstId, registers: &[Register]) -> Vec<Definitions> {
        let search = |word, wanted| self.reaching(index, word, wanted);
        self.search_words(registers, search, |of_bits, bits| {
            let mut all = Definitions::default();
            each_bit(bits).for_each(|bit| all.add(&of_bits[bit]));
            all.tidy();
            all
        })
    }

    /// For each register, the read of its value that is the fewest instructions after `index`.
    pub fn next_uses_after(&self, index: InstId, registers: &[Register]) -> Vec<Option<InstId>> {
        let search = |word, wanted| self.nearest_reads(index, word, wanted);
        self.search_words(registers, search, |of_bits, bits| {
            each_bit(bits).filter_map(|bit| of_bits[bit]).min().map(|(_, read)| read.into())
        })
    }

    /// Searches once for each run of registers in one word, and picks out each one's bits.
    fn search_words<Found, Answer>(
        &self,
        registers: &[Register],
        search: impl Fn(u32, u64) -> Found,
        pick: impl Fn(&Found, u64) -> Answer,
    ) -> Vec<Answer> {
        let place = |&it| self.layout.bits_or_spare(it);
        let (places, mut answers) = (Vec::from_iter(registers.iter().map(place)), Vec::new());
        for run in places.chunk_by(|a, b| a.0 == b.0) {
            let found = search(run[0].0, run.iter().fold(0, |all, it| all | it.1));
            answers.extend(run.iter().map(|it| pick(&found, it.1)));
        }
        answers
    }

    /// The instructions of a range that touch a word. PTX has too many words to look at all for each.
    fn touching(
        &self,
        word: u32,
        range: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = (usize, &UseDef)> {
        let index = self.by_word.get_or_init(|| {
            let pairs = self.use_defs.pairs().map(|(at, own)| (own.word, InstId(at)));
            Lists::grouped(self.layout.words() + 1, pairs)
        });
        let all = index.of(word as usize);
        let all = &all[all.partition_point(|at| at.as_usize() < range.start)..];
        let inside = &all[..all.partition_point(|at| at.as_usize() < range.end)];
        inside.iter().filter_map(move |&at| {
            Some((at.as_usize(), self.use_defs.of(at).iter().find(|it| it.word == word)?))
        })
    }

    /// Searches backwards until writes have ended each value.
    fn reaching(&self, index: InstId, word: u32, wanted: u64) -> [Definitions; 64] {
        let blocks = &self.blocks;
        let mut found: [Definitions; 64] = std::array::from_fn(|_| Definitions::default());
        let mut seen = FxHashMap::default();
        let mut stack = vec![(blocks.block_at(index), index.as_usize(), wanted)];
        while let Some((block, end, mut open)) = stack.pop() {
            let range = blocks.instructions(block).start..end;
            for (at, &UseDef { written, killed, .. }) in self.touching(word, range).rev() {
                each_bit(open & written).for_each(|bit| found[bit].writers.push(at.into()));
                open &= !(written & killed);
                if open == 0 {
                    break;
                }
            }
            let before = blocks.predecessors(block);
            if before.is_empty() || blocks.entries().binary_search(&block).is_ok() {
                each_bit(open).for_each(|bit| found[bit].from_entry = true);
            }
            for &earlier in before {
                let new = add_bits(seen.entry(earlier).or_default(), open);
                stack.extend((new != 0).then(|| (earlier, blocks.instructions(earlier).end, new)));
            }
        }
        found
    }

    /// Dijkstra's search, in which a path loses the bits that are read or overwritten on it.
    fn nearest_reads(&self, index: InstId, word: u32, mut wanted: u64) -> [Option<Read>; 64] {
        let blocks = &self.blocks;
        let (mut found, mut seen) = ([None; 64], FxHashMap::default());
        // Each entry is a distance, an instruction, whether that reads the bits, and those.
        let mut queue = BinaryHeap::new();
        let leave = |block, distance, bits| {
            let next = blocks.successors(block).iter();
            next.map(move |&it| Reverse((distance, blocks.instructions(it).start, false, bits)))
        };
        match (blocks.block_at(index), index.as_usize() + 1) {
            (block, next) if next == blocks.instructions(block).end => {
                queue.extend(leave(block, 0, wanted))
            }
            (_, next) => queue.push(Reverse((0, next, false, wanted))),
        }
        while let Some(Reverse((distance, start, is_read, bits))) = queue.pop() {
            if is_read {
                each_bit(bits & wanted).for_each(|bit| found[bit] = Some((distance, start)));
                wanted &= !bits;
                continue;
            }
            let mut open = add_bits(seen.entry(start).or_default(), bits & wanted);
            if open == 0 {
                continue;
            }
            let block = blocks.block_at(start);
            let end = blocks.instructions(block).end;
            for (at, &UseDef { read, written, killed, .. }) in self.touching(word, start..end) {
                if open & read != 0 {
                    queue.push(Reverse((distance + at - start, at, true, open & read)));
                }
                open &= !(read | written & killed);
                if open == 0 {
                    break;
                }
            }
            if open != 0 {
                queue.extend(leave(block, distance + end - start, open));
            }
        }
        found
    }
}

/// Adds bits to a set, and returns those that are new to it.
fn add_bits(set: &mut u64, bits: u64) -> u64 {
    bits & !std::mem::replace(set, *set | bits)
}
