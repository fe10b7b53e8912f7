//! Checks a pairing. What it calls the same does the same, however the pairs were found.

use std::cmp::Reverse;

use isascope_model::BlockId;

use super::align::Partners;
use super::build::NONE;
use super::change::Change;
use super::pairing::Pairing;
use super::values::{Side, Values};

/// How many steps that only one build has are followed, to see whether they lie between two values.
const MAX_INSERTED_STEPS: usize = 64;

/// For each step of the old build. Whether it has moved within its block is left open.
pub(super) fn judge(sides: [Side<'_>; 2], blocks: &Partners, pairing: &Pairing) -> Vec<Change> {
    let judge = Judge::new(sides, pairing);
    let [before, after] = sides.map(|side| side.outline);
    // A label that has passed a step would otherwise show only as that step having moved.
    let starts_with_stranger = |side: usize, block: u32| {
        let partner =
            pairing.0[side][sides[side].outline.blocks.instructions(BlockId(block)).start];
        let there = sides[1 - side].outline.block_of.get(partner as usize);
        there.is_some_and(|&there| there != blocks[side][block as usize])
    };
    let mut changes = vec![Change::Removed; before.len()];
    for (old, new) in pairing.pairs() {
        let (targets, others) = (before.places.of(old), after.places.of(new));
        let is_same_place = |(&a, &b): (&u32, &u32)| match blocks[0][a as usize] {
            NONE => blocks[1][b as usize] == NONE,
            partner => partner == b && !starts_with_stranger(0, a) && !starts_with_stranger(1, b),
        };
        let hashes =
            (before.hashes[before.steps[old] as usize], after.hashes[after.steps[new] as usize]);
        changes[old] = if before.shapes[old] != after.shapes[new] {
            Change::Replaced
        } else if targets.len() != others.len() || !targets.iter().zip(others).all(is_same_place) {
            Change::Retargeted
        } else if let Some(change) = judge.data_flow(old, new) {
            change
        } else if blocks[0][before.block_of[old] as usize] != after.block_of[new] {
            Change::Relocated
        } else if hashes.0.registers != hashes.1.registers {
            Change::Renamed
        } else {
            Change::Same
        };
    }
    if changes.contains(&Change::Renamed) {
        let is_opaque = |&(old, new): &_| before.is_opaque(old) || after.is_opaque(new);
        for (old, _) in pairing.pairs().filter(is_opaque) {
            changes[old] = changes[old].max(Change::Unproven);
        }
    }
    for &(first, second) in &sides[0].values.order {
        let places = [first, second].map(|step| pairing.0[0][step as usize]);
        let is_known = |step: u32| changes[step as usize] >= Change::Relocated;
        if places[0] > places[1] && !is_known(first) && !is_known(second) {
            // Of an access and a barrier, it is the access that has moved.
            let has_space = before.effect(second as usize).operation.space.is_some();
            changes[if has_space { second } else { first } as usize] = Change::Relocated;
        }
    }
    changes
}

struct Judge<'a> {
    sides: [Side<'a>; 2],
    pairing: &'a Pairing,
    /// For each value of each build, the one that is the same in the other.
    same: Partners,
    /// For each value, whether a step without a partner can have made it.
    is_fresh: [Vec<bool>; 2],
}

impl<'a> Judge<'a> {
    fn new(sides: [Side<'a>; 2], pairing: &'a Pairing) -> Self {
        let [before, after] = sides.map(|side| side.values);
        let mut same = [vec![NONE; before.len()], vec![NONE; after.len()]];
        // Each place where a pair meets a web in both builds speaks for those webs being the same.
        let (mut votes, mut fed) = (Vec::new(), Vec::new());
        for (old, new) in pairing.pairs() {
            let is_alike = sides[0].outline.shapes[old] == sides[1].outline.shapes[new];
            let inputs = before.inputs.of(old).iter().zip(after.inputs.of(new));
            votes.extend(inputs.filter(|_| is_alike).map(|(&a, &b)| (a, b)));
            for (a, b) in before.results(old..old + 1).zip(after.results(new..new + 1)) {
                (same[0][a as usize], same[1][b as usize]) = (b, a);
                let (a, b) = (a as usize, b as usize);
                fed.push((before.web_of[a], after.web_of[b]));
                votes.push((before.kept[a], after.kept[b]));
            }
        }
        votes.extend(fed.iter().chain(&fed));
        fed.sort_unstable();
        let is_web = |values: &Values, value| value != NONE && values.maker(value).is_none();
        votes.retain(|&(a, b)| {
            is_web(before, a) && is_web(after, b) && before.supplied(a) == after.supplied(b)
        });
        votes.sort_unstable();
        let mut ranked = Vec::from_iter(votes.chunk_by(|a, b| a == b));
        ranked.sort_by_key(|group| Reverse(group.len()));
        for (a, b) in ranked.into_iter().map(|group| group[0]) {
            // Where two webs share no maker, it is their reader that has changed.
            let is_unpaired = |side: usize, web| {
                sides[side].values.makers(web).all(|step| pairing.0[side][step] == NONE)
            };
            let is_open = same[0][a as usize] == NONE && same[1][b as usize] == NONE;
            if is_open
                && (fed.binary_search(&(a, b)).is_ok() || is_unpaired(0, a) && is_unpaired(1, b))
            {
                (same[0][a as usize], same[1][b as usize]) = (b, a);
            }
        }
        let is_fresh = [0, 1].map(|side| {
            let values = sides[side].values;
            let is_fresh = |value| values.makers(value).any(|step| pairing.0[side][step] == NONE);
            (0..values.len() as u32).map(is_fresh).collect()
        });
        Self { sides, pairing, same, is_fresh }
    }

    /// How the values of two steps of one shape differ, if they do.
    fn data_flow(&self, old: usize, new: usize) -> Option<Change> {
        let [before, after] = self.sides.map(|side| side.values);
        let (inputs, others) = (before.inputs.of(old), after.inputs.of(new));
        if before.passed.get(&(old as u32)) != after.passed.get(&(new as u32)) {
            return Some(Change::Rewired);
        }
        let is_result_same = |(a, b): (u32, u32)| {
            let (a, b) = (a as usize, b as usize);
            let (kept, other) = (before.kept[a], after.kept[b]);
            (kept == NONE || other == NONE || self.agree(kept, other))
                && self.feeds_same([before.web_of[a], after.web_of[b]])
        };
        if !before.results(old..old + 1).zip(after.results(new..new + 1)).all(is_result_same) {
            return Some(Change::Rewired);
        } else if inputs.iter().zip(others).all(|(&a, &b)| self.agree(a, b)) {
            return None;
        }
        let mut sorted =
            [Vec::from_iter(inputs.iter().map(|&it| self.same[0][it as usize])), others.to_vec()];
        sorted.iter_mut().for_each(|values| values.sort_unstable());
        Some(if sorted[0] == sorted[1] { Change::Swapped } else { Change::Rewired })
    }

    /// Whether two values are the same, or differ by no more than steps that show as changes.
    fn agree(&self, a: u32, b: u32) -> bool {
        self.same[0][a as usize] == b
            || match (self.is_fresh[0][a as usize], self.is_fresh[1][b as usize]) {
                (true, true) => true,
                (true, false) => self.comes_from(0, a, self.same[1][b as usize]),
                (false, true) => self.comes_from(1, b, self.same[0][a as usize]),
                (false, false) => false,
            }
    }

    /// A web without a partner shows where it is read.
    fn feeds_same(&self, webs: [u32; 2]) -> bool {
        (0..2).all(|side| {
            let partner = self.same[side].get(webs[side] as usize).copied().unwrap_or(NONE);
            partner == NONE
                || partner == webs[1 - side]
                || self.is_fresh[1 - side][partner as usize]
        })
    }

    /// Whether steps without a partner lead from `source` to `value`.
    fn comes_from(&self, side: usize, value: u32, source: u32) -> bool {
        let (values, mut seen) = (self.sides[side].values, Vec::new());
        let is_maker_of_source =
            |step| values.maker(source).is_some_and(|(maker, _)| maker == step);
        let mut stack = vec![value];
        while let Some(value) =
            stack.pop().filter(|_| source != NONE && seen.len() < MAX_INSERTED_STEPS)
        {
            for step in values.makers(value).take(MAX_INSERTED_STEPS) {
                if values.maker(value).is_none() && is_maker_of_source(step) {
                    return true;
                } else if self.pairing.0[side][step] == NONE && !seen.contains(&step) {
                    seen.push(step);
                    stack.extend(values.inputs.of(step));
                    let kept = values.results(step..step + 1).map(|it| values.kept[it as usize]);
                    stack.extend(kept.filter(|it| *it != NONE));
                }
            }
            if value == source {
                return true;
            }
        }
        false
    }
}
