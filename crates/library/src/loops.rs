//! Where the loops lie in a listing.
//!
//! Working out what every instruction does would cost more than to print it. In most kernels the
//! text of each branch tells where it goes, which is all that loops need.

use std::ops::Range;

use isascope_analysis::ControlFlow;
use isascope_model::{
    BlockId, Destination, Flow, InstId, Listing, LoopId, Overwrite, Steering, Transfer,
};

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
        let flow = match module.steering().and_then(|steering| outline(listing, steering)) {
            Some(flow) => flow,
            None => module.code(index, listing.clone())?.flow,
        };
        Ok(Self::new(&ControlFlow::new(&flow)))
    }

    /// The same for a listing that has not been, and is to stay so.
    pub fn find_in_plain(module: &Module, index: usize, listing: &Listing) -> Result<Self, Error> {
        let mut listing = listing.clone();
        module.annotate(index, &mut listing, "")?;
        Self::find(module, index, &listing)
    }

    fn new(flow: &ControlFlow) -> Self {
        let range = |block| flow.blocks.instructions(block);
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

/// The transfers alone. `None` if the texts of some do not tell where they go.
fn outline(listing: &Listing, steering: fn(&[u8]) -> Steering) -> Option<Flow> {
    let mut transfers = Vec::new();
    for (instruction, index) in listing.code().iter().zip(InstId::all()) {
        let (destination, is_conditional) = match steering(listing.text_bytes(instruction)) {
            Steering::Straight => continue,
            Steering::Computed => return None,
            Steering::Jump { is_conditional } => {
                (Destination::Jump(vec![listing.index_of(instruction.target?)?]), is_conditional)
            }
            Steering::Leave { returns, is_conditional } => {
                (if returns { Destination::Return } else { Destination::Exit }, is_conditional)
            }
            Steering::Call => {
                let Some(target) = instruction.target else { continue };
                let is_linked = !listing.links_at(instruction.offset).is_empty();
                listing.label_at(target).filter(|it| it.is_function && !is_linked)?;
                (Destination::Call(listing.index_of(target)?), false)
            }
        };
        transfers.push(Transfer { index, destination, is_conditional });
    }
    let overwrites = vec![Overwrite::Whole; listing.code().len()];
    Some(Flow { transfers, overwrites, ..Flow::default() })
}
