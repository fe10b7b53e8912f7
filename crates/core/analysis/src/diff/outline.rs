//! A kernel as *steps* in blocks. A step is an instruction that does more than schedule.

use isascope_model::{Certainty, Destination, Effect, Flow, InstId, Overwrite, Referent, Transfer};

use super::build::{Build, mix};
use super::shapes::{self, Hashes};
use crate::Blocks;
use crate::lists::Lists;

pub(super) struct Outline<'kernel> {
    pub(super) build: Build<'kernel>,
    /// Whether registers are compared as text, and their values are not followed.
    pub(super) is_literal: bool,
    /// For each instruction.
    pub(super) hashes: Vec<Hashes>,
    /// For each instruction, whether any other names its place.
    pub(super) is_named: Vec<bool>,
    /// The instruction of each step.
    pub(super) steps: Vec<u32>,
    /// The shape of each step.
    pub(super) shapes: Vec<u64>,
    /// The transfers, in steps.
    pub(super) flow: Flow,
    /// Each place that is named starts a block, and each call ends one.
    pub(super) blocks: Blocks,
    /// For each step.
    pub(super) block_of: Vec<u32>,
    /// For each step, the blocks that it names.
    pub(super) places: Lists<u32>,
}

impl<'kernel> Outline<'kernel> {
    pub(super) fn new(build: Build<'kernel>, is_literal: bool) -> Self {
        let code = build.code;
        let is_step = |&index: &u32| !code.effects.at(index as usize).operation.only_schedules;
        let steps = Vec::from_iter((0..code.len() as u32).filter(is_step));
        // What names an instruction that only schedules is taken to name the next step.
        let step_at = |index: InstId| {
            let at = steps.partition_point(|&step| step < index.0);
            (at < steps.len()).then_some(InstId::new(at))
        };
        let named = named_places(build);
        let mut is_named = vec![false; code.len()];
        named.iter().for_each(|&(_, place)| is_named[place] = true);
        let named =
            Vec::from_iter(named.iter().filter_map(|&(from, to)| step_at(from).zip(step_at(to))));

        let mut flow = Flow { overwrites: vec![Overwrite::Whole; steps.len()], ..Flow::default() };
        flow.transfers.extend(code.flow.transfers.iter().filter_map(|transfer| {
            let destination = match &transfer.destination {
                Destination::Jump(all) => {
                    Destination::Jump(all.iter().copied().filter_map(step_at).collect())
                }
                Destination::Call(entry) => Destination::Call(step_at(*entry)?),
                other => other.clone(),
            };
            Some(Transfer { index: step_at(transfer.index)?, destination, ..*transfer })
        }));
        let blocks = Blocks::cut_at_calls(&flow, named.iter().map(|&(_, to)| to));
        let block_of =
            blocks.iter().flat_map(|block| blocks.instructions(block).map(move |_| block.0));
        let block_of = Vec::from_iter(block_of);
        let places = named.iter().map(|&(from, to)| (from.0, block_of[to]));
        let places = Lists::grouped(steps.len(), places);
        let hashes = shapes::hash_all(build, is_literal);
        let shapes = steps.iter().map(|&index| hashes[index as usize].shape).collect();
        Self { build, is_literal, hashes, is_named, steps, shapes, flow, blocks, block_of, places }
    }

    pub(super) fn len(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn effect(&self, step: usize) -> Effect<'kernel> {
        self.build.code.effects.at(self.steps[step] as usize)
    }

    /// Whether it may use a register, or lead to a use, that cannot be followed.
    pub(super) fn is_opaque(&self, step: usize) -> bool {
        self.is_literal
            || self.effect(step).certainty == Certainty::Unknown
            || self.leads_to(step, &Destination::Unknown)
    }

    pub(super) fn leads_to(&self, step: usize, destination: &Destination) -> bool {
        self.flow.transfer_at(step).is_some_and(|it| it.destination == *destination)
    }
}

/// A hash of shapes in any order.
pub(super) fn sum(shapes: &[u64]) -> u64 {
    shapes.iter().fold(0, |sum, &shape| sum.wrapping_add(mix(shape, 1)))
}

/// Each instruction with each instruction that it names.
fn named_places(Build { code, symbol_refs, .. }: Build<'_>) -> Vec<(InstId, InstId)> {
    let mut named = Vec::new();
    for Transfer { index, destination, .. } in &code.flow.transfers {
        match destination {
            Destination::Jump(targets) => named.extend(targets.iter().map(|&to| (*index, to))),
            Destination::Call(entry) => named.push((*index, *entry)),
            _ => {}
        }
    }
    for (instruction, index) in code.listing.code().iter().zip(InstId::all()) {
        named.extend(instruction.target.and_then(|to| Some((index, code.listing.index_of(to)?))));
    }
    for reference in &symbol_refs.references {
        if let Referent::Place(place) = reference.referent {
            named.push((reference.index, place));
        }
    }
    named.retain(|&(_, place)| place.as_usize() < code.len());
    named
}
