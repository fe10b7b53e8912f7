//! Where the loops lie in a listing.
//!
//! Working out what every instruction does would cost more than to print it. Most kernels have the
//! same blocks without the instructions inside those, so the loops are found in such an outline.

use std::ops::Range;

use isascope_analysis::ControlFlow;
use isascope_model::{BlockId, Instruction, Listing, LoopId, Steering};

use crate::error::Error;
use crate::module::Module;

/// The loops of a kernel. Instructions are given by their index in its listing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loops {
    /// In order of their headers.
    pub all: Vec<Loop>,
    /// The instructions of each block that is in a loop, with the innermost of those.
    pub blocks: Vec<(Range<usize>, LoopId)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    /// The block at which each iteration starts, which the loop is named by.
    pub header: BlockId,
    /// The first instruction of that.
    pub start: usize,
    /// From its first instruction to its last. Others can lie between.
    pub extent: Range<usize>,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// With those of inner loops.
    pub instructions: usize,
}

impl Loops {
    /// Those of a kernel, whose listing has been annotated.
    pub fn find(module: &Module, index: usize, listing: &Listing) -> Result<Self, Error> {
        let Some(kept) = module.steering().and_then(|steering| outline(listing, steering)) else {
            return Ok(Self::placed(
                &ControlFlow::new(&module.code(index, listing.clone())?.flow),
                |at| at,
            ));
        };
        let instructions = || kept.iter().map(|&at| &listing.code()[at]);
        if !instructions().any(|it| it.target.is_some_and(|target| target <= it.offset)) {
            return Ok(Self::default());
        }
        let mut short = Listing::new(|_, _| {}, kept.len());
        instructions().for_each(|it| short.push(*it, |text| text.extend(listing.text_bytes(it))));
        let flow = ControlFlow::new(&module.code(index, short)?.flow);
        Ok(Self::placed(&flow, |at| kept.get(at).copied().unwrap_or(listing.code().len())))
    }

    /// The same for a listing that has not been, and is to stay so.
    pub fn find_in_plain(module: &Module, index: usize, listing: &Listing) -> Result<Self, Error> {
        let mut listing = listing.clone();
        module.annotate(index, &mut listing, "")?;
        Self::find(module, index, &listing)
    }

    /// `place` turns the index at which a block starts or ends into that in the whole listing.
    fn placed(flow: &ControlFlow, place: impl Fn(usize) -> usize) -> Self {
        let range = |block| {
            let own = flow.blocks.instructions(block);
            place(own.start)..place(own.end)
        };
        let mut all = Vec::from_iter(flow.loops.iter().map(|it| {
            let (&isascope_analysis::Loop { header, parent, depth, .. }, extent) =
                (it, range(it.header));
            Loop { header, start: extent.start, extent, parent, depth, instructions: 0 }
        }));
        let blocks = flow.blocks.iter().filter_map(|it| Some((range(it), flow.loop_of(it)?)));
        let blocks = Vec::from_iter(blocks);
        for (range, inner) in &blocks {
            all[*inner].take_in(range.clone(), range.len());
        }
        for inner in outermost_first(&all).into_iter().rev() {
            if let Loop { parent: Some(parent), extent, instructions, .. } = all[inner].clone() {
                all[parent].take_in(extent, instructions);
            }
        }
        Self { all, blocks }
    }

    /// Each loop after the one around it.
    pub fn outermost_first(&self) -> Vec<LoopId> {
        outermost_first(&self.all)
    }

    /// The instructions of a loop, with those of inner loops, in order.
    pub fn instructions(&self, wanted: LoopId) -> Vec<usize> {
        let mut is_inside = vec![false; self.all.len()];
        for id in self.outermost_first() {
            is_inside[id] = id == wanted || self.all[id].parent.is_some_and(|it| is_inside[it]);
        }
        let blocks = self.blocks.iter().filter(|(_, inner)| is_inside[*inner]);
        blocks.flat_map(|(range, _)| range.clone()).collect()
    }
}

impl Loop {
    fn take_in(&mut self, extent: Range<usize>, instructions: usize) {
        self.extent = self.extent.start.min(extent.start)..self.extent.end.max(extent.end);
        self.instructions += instructions;
    }
}

fn outermost_first(all: &[Loop]) -> Vec<LoopId> {
    let mut order = Vec::from_iter(LoopId::up_to(all.len()));
    order.sort_by_key(|&id| all[id].depth);
    order
}

/// The instructions that can start or end a block. `None` if others decide where control goes.
fn outline(listing: &Listing, steering: fn(&[u8]) -> Steering) -> Option<Vec<usize>> {
    let calls_function = |it: &Instruction| {
        it.target.is_none_or(|to| listing.label_at(to).is_some_and(|it| it.is_function))
    };
    let mut kept = vec![0];
    for (at, instruction) in listing.code().iter().enumerate() {
        match steering(listing.text_bytes(instruction)) {
            Steering::Straight if instruction.target.is_none() => continue,
            Steering::Computed => return None,
            Steering::Call if !calls_function(instruction) => return None,
            _ => kept.extend([at, at + 1]),
        }
        kept.extend(instruction.target.and_then(|to| listing.index_of(to)).map(usize::from));
    }
    kept.sort_unstable();
    kept.dedup();
    kept.retain(|&at| at < listing.code().len());
    Some(kept)
}
