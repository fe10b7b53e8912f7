//! Hashes that tell a build's steps apart by what goes into them and what comes of them.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::diff::align::Partners;
use crate::diff::build::{NONE, mix};
use crate::diff::values::Side;
use crate::lists::Lists;

/// One build, with what tells its steps apart.
pub(super) struct Graph<'a> {
    pub(super) side: Side<'a>,
    /// For each step, a number that the steps of its block and of that block's partner share.
    pub(super) block: Vec<u64>,
    /// For each step, a hash of its shape and of all that leads to its inputs.
    pub(super) ancestry: Vec<u64>,
    /// Likewise, of all that its results lead to.
    pub(super) progeny: Vec<u64>,
    /// For each value, the steps that read it, each with the position among its inputs.
    pub(super) readers: Lists<(u32, u32)>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(side: Side<'a>, which: usize, blocks: &Partners) -> Self {
        let Side { outline, values } = side;
        let block =
            outline.block_of.iter().map(|&own| match (which, blocks[which][own as usize]) {
                (0, _) => u64::from(own),
                (_, NONE) => u64::from(own) | 1 << 32,
                (_, old) => u64::from(old),
            });
        let reads = (0..outline.len()).flat_map(|step| {
            let inputs = values.inputs.of(step).iter().zip(0..);
            inputs.map(move |(&value, at)| (value, (step as u32, at)))
        });
        let readers = Lists::grouped(values.len(), reads);
        let (mut ancestry, mut progeny) = (outline.shapes.clone(), outline.shapes.clone());
        // A web is told by what its makers and readers were in the round before.
        let (mut made, mut used) = (vec![0; values.len()], vec![0; values.len()]);
        let webs = values.results(0..outline.len()).end..values.len() as u32;
        let uses = |value: u32, progeny: &[u64]| {
            let all = readers.of(value as usize).iter();
            all.fold(0u64, |sum, &(step, at)| {
                sum.wrapping_add(mix(progeny[step as usize], at.into()))
            })
        };
        for _ in 0..if webs.is_empty() { 1 } else { 2 } {
            for web in webs.clone() {
                let start = FxBuildHasher.hash_one(values.supplied(web));
                made[web as usize] =
                    values.makers(web).fold(start, |sum, it| sum.wrapping_add(ancestry[it]));
                used[web as usize] = uses(web, &progeny);
            }
            for step in 0..outline.len() {
                let source = |&input: &u32| match values.maker(input) {
                    Some((maker, slot)) => ancestry[maker] ^ u64::from(slot),
                    None => made[input as usize],
                };
                let sources = values.inputs.of(step).iter().map(source);
                ancestry[step] = sources.fold(outline.shapes[step], mix);
            }
            for step in (0..outline.len()).rev() {
                progeny[step] =
                    values.results(step..step + 1).fold(outline.shapes[step], |hash, result| {
                        let later = used.get(values.web_of[result as usize] as usize).unwrap_or(&0);
                        mix(hash, uses(result, &progeny) ^ later)
                    });
            }
        }
        Self { side, block: block.collect(), ancestry, progeny, readers }
    }

    pub(super) fn shape(&self, step: usize) -> u64 {
        self.side.outline.shapes[step]
    }
}
