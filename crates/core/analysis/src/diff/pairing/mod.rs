//! Guesses which step of the new build each old step became.
//!
//! Steps that are one of a kind are paired first: by all that goes into them, or else by all that
//! comes of them. Each pair then suggests the makers of its inputs and the readers of its results.

mod graph;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use self::graph::Graph;
use super::align::Partners;
use super::build::{NONE, mix};
use super::values::Side;

/// Of a web with more makers than this, the rest are not looked at for each reader.
const MAX_MAKERS: usize = 8;

/// For each step of the old build and of the new, its partner in the other.
pub(super) struct Pairing(pub(super) Partners);

impl Pairing {
    /// Each with the one at its own place, if that has its shape.
    pub(super) fn in_order([old, new]: [Side<'_>; 2]) -> Option<Self> {
        let same = || Vec::from_iter(0..old.outline.len() as u32);
        (old.outline.shapes == new.outline.shapes).then(|| Self([same(), same()]))
    }

    pub(super) fn trace(sides: [Side<'_>; 2], blocks: &Partners) -> Self {
        let mut tracer = Tracer {
            graphs: [0, 1].map(|side| Graph::new(sides[side], side, blocks)),
            partners: sides.map(|side| vec![NONE; side.outline.len()]),
            webs: sides.map(|side| vec![false; side.values.len()]),
            upwards: Vec::new(),
            downwards: Vec::new(),
            candidates: Vec::new(),
            keeps_to_blocks: true,
        };
        tracer
            .pair_unique(|it, step| mix(mix(it.ancestry[step], it.progeny[step]), it.block[step]));
        tracer.pair_unique(|it, step| mix(it.ancestry[step], it.block[step]));
        tracer.pair_unique(|it, step| mix(it.progeny[step], it.block[step]));
        tracer.pair_unique(|it, step| it.ancestry[step]);
        tracer.pair_replaced(true);
        tracer.pair_ties(|it, step| mix(it.ancestry[step], it.block[step]));
        tracer.pair_ties(|it, step| mix(it.progeny[step], it.block[step]));
        tracer.pair_ties(|it, step| mix(it.shape(step), it.block[step]));
        tracer.cross_blocks();
        tracer.pair_replaced(false);
        tracer.pair_by_inputs();
        tracer.pair_ties(|it, step| it.ancestry[step]);
        Self(tracer.partners)
    }

    /// The old step and the new of each pair, in the old order.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        pairs(&self.0)
    }
}

fn pairs(partners: &Partners) -> impl Iterator<Item = (usize, usize)> + Clone {
    let paired = partners[0].iter().enumerate().filter(|(_, new)| **new != NONE);
    paired.map(|(old, &new)| (old, new as usize))
}

struct Tracer<'a> {
    graphs: [Graph<'a>; 2],
    partners: Partners,
    /// For each value, whether it is a web that has been followed.
    webs: [Vec<bool>; 2],
    /// Pairs whose inputs are yet to be followed, and pairs of values whose readers are.
    upwards: Vec<[usize; 2]>,
    downwards: Vec<[u32; 2]>,
    /// A key, a side and a step.
    candidates: Vec<(u64, u8, u32)>,
    /// Whether the readers of a value are paired only within blocks that are partners.
    keeps_to_blocks: bool,
}

impl Tracer<'_> {
    fn is_free(&self, side: usize, step: usize) -> bool {
        self.partners[side][step] == NONE
    }

    fn free(&self, side: usize) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.partners[side].len()).filter(move |&step| self.is_free(side, step))
    }

    fn pair(&mut self, old: usize, new: usize) {
        if self.is_free(0, old) && self.is_free(1, new) {
            (self.partners[0][old], self.partners[1][new]) = (new as u32, old as u32);
            self.upwards.push([old, new]);
        }
    }

    fn offer(&mut self, side: usize, step: usize, key: u64) {
        if self.is_free(side, step) {
            self.candidates.push((key, side as u8, step as u32));
        }
    }

    /// Pairs the candidates whose key is on one step of each side.
    fn pair_candidates(&mut self) {
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.sort_unstable();
        candidates.dedup();
        for group in candidates.chunk_by(|a, b| a.0 == b.0) {
            if let [(_, 0, old), (_, 1, new)] = *group {
                self.pair(old as usize, new as usize);
            }
        }
        candidates.clear();
        self.candidates = candidates;
    }

    fn pair_unique(&mut self, key: impl Fn(&Graph<'_>, usize) -> u64) {
        for side in 0..2 {
            (0..self.partners[side].len())
                .for_each(|step| self.offer(side, step, key(&self.graphs[side], step)));
        }
        self.pair_candidates();
        self.spread();
    }

    /// Takes steps with equal keys in order, from the last, whose inputs then decide for many.
    fn pair_ties(&mut self, key: impl Fn(&Graph<'_>, usize) -> u64) {
        let mut waiting = FxHashMap::<u64, Vec<usize>>::default();
        self.free(1)
            .for_each(|step| waiting.entry(key(&self.graphs[1], step)).or_default().push(step));
        for old in (0..self.partners[0].len()).rev() {
            if self.is_free(0, old)
                && let Some(others) = waiting.get_mut(&key(&self.graphs[0], old))
                && let Some(new) =
                    std::iter::from_fn(|| others.pop()).find(|&new| self.is_free(1, new))
            {
                self.pair(old, new);
                self.spread();
            }
        }
    }

    /// Follows every pair again, to the steps that went into another block.
    fn cross_blocks(&mut self) {
        self.keeps_to_blocks = false;
        self.webs.iter_mut().for_each(|followed| followed.fill(false));
        if (0..2).all(|side| self.free(side).next().is_some()) {
            self.upwards.extend(pairs(&self.partners).map(<[usize; 2]>::from));
            self.spread();
        }
    }

    /// Pairs unlike steps whose results a pair reads in the same place.
    fn pair_replaced(&mut self, only_in_surplus: bool) {
        let mut surplus = FxHashMap::<u64, i32>::default();
        for (side, sign) in [(0, 1), (1, -1)] {
            self.free(side).for_each(|step| {
                *surplus.entry(self.graphs[side].shape(step)).or_default() += sign
            });
        }
        let [before, after] = self.graphs.each_ref().map(|graph| graph.side.values);
        for old in (0..self.partners[0].len()).rev() {
            let new = self.partners[0][old];
            if new == NONE {
                continue;
            }
            for (&a, &b) in before.inputs.of(old).iter().zip(after.inputs.of(new as usize)) {
                let free = [(0, before.makers(a)), (1, after.makers(b))].map(|(side, makers)| {
                    let mut free = makers.take(MAX_MAKERS).filter(|&it| self.is_free(side, it));
                    free.next().filter(|_| free.next().is_none())
                });
                if let [Some(a), Some(b)] = free
                    && self.graphs[0].block[a] == self.graphs[1].block[b]
                    && (!only_in_surplus
                        || surplus[&self.graphs[0].shape(a)] > 0
                            && surplus[&self.graphs[1].shape(b)] < 0)
                {
                    self.pair(a, b);
                    self.spread();
                }
            }
        }
    }

    /// Pairs steps of one opcode that read the same, such as stores with another offset.
    fn pair_by_inputs(&mut self) {
        for counts_inputs in [true, false] {
            for side in 0..2 {
                let Side { outline, values } = self.graphs[side].side;
                for step in Vec::from_iter(self.free(side)) {
                    let inputs = values.inputs.of(step).iter().filter(|_| counts_inputs);
                    let makers =
                        inputs.filter_map(|&it| values.maker(it)).map(|(maker, _)| match side {
                            0 if !self.is_free(0, maker) => maker as u32,
                            _ => self.partners[side][maker],
                        });
                    let opcode = FxBuildHasher.hash_one(&outline.effect(step).operation.opcode);
                    let start = mix(opcode, self.graphs[side].block[step]);
                    self.offer(side, step, makers.map(u64::from).fold(start, mix));
                }
            }
            self.pair_candidates();
            self.spread();
        }
    }

    /// Inputs come first, as each has one maker, while a result has any number of readers.
    fn spread(&mut self) {
        loop {
            if let Some(steps) = self.upwards.pop() {
                self.follow_step(steps);
            } else if let Some(values) = self.downwards.pop() {
                self.follow_readers(values);
            } else {
                return;
            }
        }
    }

    fn follow_step(&mut self, [old, new]: [usize; 2]) {
        let [before, after] = self.graphs.each_ref().map(|graph| graph.side.values);
        let inputs = [before.inputs.of(old), after.inputs.of(new)];
        let is_alike = self.graphs[0].shape(old) == self.graphs[1].shape(new);
        // Operands may have changed places, so makers that can be told apart go by that.
        for by_ancestry in [true, false].into_iter().filter(|&it| it || !is_alike) {
            for (side, values) in [before, after].into_iter().enumerate() {
                for (maker, _) in inputs[side].iter().filter_map(|&input| values.maker(input)) {
                    let graph = &self.graphs[side];
                    let key = if by_ancestry { graph.ancestry[maker] } else { graph.shape(maker) };
                    self.offer(side, maker, key);
                }
            }
            self.pair_candidates();
        }
        for (&a, &b) in inputs[0].iter().zip(inputs[1]).filter(|_| is_alike) {
            self.follow_makers([a, b]);
        }
        for (a, b) in before.results(old..old + 1).zip(after.results(new..new + 1)) {
            self.downwards.push([a, b]);
            let (a, b) = (a as usize, b as usize);
            for linked in [[before.kept[a], after.kept[b]], [before.web_of[a], after.web_of[b]]] {
                if !linked.contains(&NONE) {
                    self.follow_makers(linked);
                }
            }
        }
    }

    fn follow_makers(&mut self, [a, b]: [u32; 2]) {
        let [before, after] = self.graphs.each_ref().map(|graph| graph.side.values);
        match (before.maker(a), after.maker(b)) {
            (Some((old, _)), Some((new, _)))
                if self.graphs[0].shape(old) == self.graphs[1].shape(new) =>
            {
                self.pair(old, new)
            }
            (None, None) if !self.webs[0][a as usize] && !self.webs[1][b as usize] => {
                (self.webs[0][a as usize], self.webs[1][b as usize]) = (true, true);
                for (side, makers) in [before.makers(a), after.makers(b)].into_iter().enumerate() {
                    for step in makers {
                        let graph = &self.graphs[side];
                        self.offer(side, step, mix(graph.shape(step), graph.block[step]));
                    }
                }
                self.pair_candidates();
                self.downwards.push([a, b]);
            }
            _ => {}
        }
    }

    fn follow_readers(&mut self, values: [u32; 2]) {
        for (side, value) in values.into_iter().enumerate() {
            for at in 0..self.graphs[side].readers.of(value as usize).len() {
                let graph = &self.graphs[side];
                let (step, position) = graph.readers.of(value as usize)[at];
                let step = step as usize;
                let block = if self.keeps_to_blocks { graph.block[step] } else { 0 };
                self.offer(side, step, mix(graph.shape(step), block << 16 ^ u64::from(position)));
            }
        }
        self.pair_candidates();
    }
}
