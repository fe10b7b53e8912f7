//! Which block of the new build each old block became. Their order is kept.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::build::NONE;
use super::likeness::shared;
use super::outline::{Outline, sum};

/// A shorter block can equal an unrelated one by chance.
const MIN_ANCHOR_STEPS: usize = 4;

/// A larger gap between anchors is halved until its table has no more cells than this.
const MAX_CELLS: usize = 1 << 14;

/// For each block of the old build and of the new, its partner in the other.
pub(super) type Partners = [Vec<u32>; 2];

pub(super) fn blocks(outlines: &[Outline<'_>; 2]) -> Partners {
    let sorted = outlines.each_ref().map(|outline| {
        let mut shapes = outline.shapes.clone();
        outline
            .blocks
            .iter()
            .for_each(|block| shapes[outline.blocks.instructions(block)].sort_unstable());
        shapes
    });
    let contents = [0, 1].map(|side| {
        let blocks = &outlines[side].blocks;
        Vec::from_iter(blocks.iter().map(|block| &sorted[side][blocks.instructions(block)]))
    });
    let mut aligner = Aligner {
        sums: contents.each_ref().map(|all| all.iter().map(|shapes| sum(shapes)).collect()),
        partners: contents.each_ref().map(|all| vec![NONE; all.len()]),
        contents,
    };
    let mut gaps = vec![[0, 1].map(|side| 0..aligner.sums[side].len())];
    while let Some(gap) = gaps.pop() {
        aligner.close(gap, &mut gaps);
    }
    aligner.partners
}

struct Aligner<'a> {
    /// The shapes of each block, sorted.
    contents: [Vec<&'a [u64]>; 2],
    sums: [Vec<u64>; 2],
    partners: Partners,
}

type Gap = [Range<usize>; 2];

impl Aligner<'_> {
    fn pair(&mut self, old: usize, new: usize) {
        (self.partners[0][old], self.partners[1][new]) = (new as u32, old as u32);
    }

    /// Pairs what it can, and leaves any smaller gaps in `gaps`.
    fn close(&mut self, [mut old, mut new]: Gap, gaps: &mut Vec<Gap>) {
        while !old.is_empty() && !new.is_empty() {
            if self.sums[0][old.start] == self.sums[1][new.start] {
                self.pair(old.start, new.start);
                (old.start, new.start) = (old.start + 1, new.start + 1);
            } else if self.sums[0][old.end - 1] == self.sums[1][new.end - 1] {
                (old.end, new.end) = (old.end - 1, new.end - 1);
                self.pair(old.end, new.end);
            } else if old.len() * new.len() <= MAX_CELLS {
                return self.pair_by_likeness(old, new);
            } else {
                let middles = (old.start + old.len() / 2, new.start + new.len() / 2);
                let anchors = self.anchors([old.clone(), new.clone()]);
                let cuts = if anchors.is_empty() { vec![middles] } else { anchors };
                for (old_cut, new_cut) in cuts {
                    gaps.push([old.start..old_cut, new.start..new_cut]);
                    (old.start, new.start) = (old_cut, new_cut);
                }
                return gaps.push([old, new]);
            }
        }
    }

    /// Blocks that occur once on each side, as far as they are in the same order.
    fn anchors(&self, gap: Gap) -> Vec<(usize, usize)> {
        let mut places = FxHashMap::<u64, [(usize, u32); 2]>::default();
        for (side, range) in gap.into_iter().enumerate() {
            for block in range.filter(|&block| self.contents[side][block].len() >= MIN_ANCHOR_STEPS)
            {
                let (place, count) = &mut places.entry(self.sums[side][block]).or_default()[side];
                (*place, *count) = (block, *count + 1);
            }
        }
        let unique = places.into_values().filter(|[old, new]| (old.1, new.1) == (1, 1));
        let mut pairs = Vec::from_iter(unique.map(|[old, new]| (old.0, new.0)));
        pairs.sort_unstable();
        longest_ascending(&pairs)
    }

    /// The pairs in order that share the most shapes.
    fn pair_by_likeness(&mut self, old: Range<usize>, new: Range<usize>) {
        let width = new.len() + 1;
        let mut best = vec![0; (old.len() + 1) * width];
        for (row, before) in self.contents[0][old.clone()].iter().enumerate().rev() {
            for (column, after) in self.contents[1][new.clone()].iter().enumerate().rev() {
                let at = row * width + column;
                let (apart, rest) = (best[at + 1].max(best[at + width]), best[at + width + 1]);
                // Blocks that share nothing are still paired, if that costs nothing.
                let score = |shared: usize| {
                    rest + 1 + 4 * shared + usize::from(before.len() == after.len())
                };
                let could_win = score(before.len().min(after.len())) > apart;
                best[at] = if could_win { apart.max(score(shared(before, after))) } else { apart };
            }
        }
        let (mut row, mut column) = (0, 0);
        while row < old.len() && column < new.len() {
            let at = row * width + column;
            if best[at] == best[at + width] {
                row += 1;
            } else if best[at] == best[at + 1] {
                column += 1;
            } else {
                self.pair(old.start + row, new.start + column);
                (row, column) = (row + 1, column + 1);
            }
        }
    }
}

/// The most of these pairs whose second numbers ascend.
pub(super) fn longest_ascending(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::with_capacity(pairs.len()));
    for (at, &(_, number)) in pairs.iter().enumerate() {
        let len = match ends.last() {
            Some(&last) if pairs[last].1 < number => ends.len(),
            _ => ends.partition_point(|&end| pairs[end].1 < number),
        };
        before.push(len.checked_sub(1).map(|shorter| ends[shorter]));
        ends.resize(ends.len().max(len + 1), at);
        ends[len] = at;
    }
    let kept = Vec::from_iter(std::iter::successors(ends.last().copied(), |&at| before[at]));
    kept.into_iter().rev().map(|at| pairs[at]).collect()
}
