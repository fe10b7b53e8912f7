//! A kernel's blocks and loops.

use std::ops::Range;

use isascope_analysis::{self as analysis, Liveness};
use isascope_model::{BlockId, Destination, LoopId, RegisterFile, Transfer};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::liveness::PerFile;
use crate::places::{Places, short, text_line};
use crate::subject::Subject;
use crate::uncertainty::Uncertainty;

/// A kernel's control flow. Blocks and loops refer to each other by their positions in these lists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ControlFlow {
    /// What the analysis had to assume. It is null if nothing was assumed.
    pub uncertain: Option<Uncertainty>,
    /// The basic blocks, in the order of the code.
    pub blocks: Vec<Block>,
    /// The loops. Cycles that share a header are one loop.
    pub loops: Vec<Loop>,
}

/// A basic block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Block {
    /// The offset of its first instruction.
    pub offset: u32,
    /// That instruction's line, if the input is PTX or assembly.
    pub line: Option<u32>,
    /// How many instructions it has.
    pub instructions: usize,
    /// The blocks that can follow it.
    pub successors: Vec<u32>,
    /// `exit`, `return` or `unknown`, if control can leave the function from it.
    pub ends: Option<&'static str>,
    /// The blocks that it calls.
    pub calls: Vec<usize>,
    /// The blocks at which its threads meet again, if it sets up a convergence barrier.
    pub reconverges_at: Vec<usize>,
    /// Whether any path leads to it.
    pub reachable: bool,
    /// The nearest block that every path to this one passes.
    pub dominator: Option<usize>,
    /// The innermost loop that it is in.
    #[serde(rename = "loop")]
    pub inner_loop: Option<usize>,
    /// How many loops it is in.
    pub loop_depth: u32,
    /// For each register file, the most registers that are live in it.
    pub live: Option<PerFile<u32>>,
}

/// A loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Loop {
    /// The block at which it starts.
    pub header: usize,
    /// The loop around it.
    pub parent: Option<usize>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// How many instructions it has, with those of inner loops.
    pub instructions: usize,
    /// Whether it can be entered at several blocks.
    pub irreducible: bool,
}

impl ControlFlow {
    pub fn new(graph: FlowGraph<'_>) -> Self {
        let (flow, code) = (graph.flow, graph.places.code);
        let block = |block: BlockId| {
            let range = graph.instructions(block);
            let live = graph.pressure(block).map(|(file, peak)| (file.name(), peak));
            Block {
                offset: code.offset(range.start),
                line: text_line(code, range.start),
                instructions: range.len(),
                successors: flow.blocks.successors(block).iter().map(|it| it.0).collect(),
                ends: graph.ending(block),
                calls: graph.callees(block).into_iter().map_into().collect(),
                reconverges_at: graph.reconvergence(block).into_iter().map_into().collect(),
                reachable: flow.is_reachable(block),
                dominator: flow.dominator(block).map(BlockId::as_usize),
                inner_loop: flow.loop_of(block).map(LoopId::as_usize),
                loop_depth: flow.depth_at(range.start),
                live: graph.liveness.map(|_| live.collect()),
            }
        };
        let loops = flow.loops.iter().map(|it| Loop {
            header: it.header.as_usize(),
            parent: it.parent.map(LoopId::as_usize),
            depth: it.depth,
            instructions: it.instructions,
            irreducible: it.is_irreducible,
        });
        Self {
            uncertain: Uncertainty::new(graph.uncertainty),
            blocks: flow.blocks.iter().map(block).collect(),
            loops: loops.collect(),
        }
    }
}

/// The graph of one kernel.
#[derive(Clone, Copy, Debug)]
pub struct FlowGraph<'kernel> {
    pub subject: Subject<'kernel>,
    pub places: Places<'kernel>,
    pub flow: &'kernel analysis::ControlFlow,
    /// `None` if no instruction's registers are known.
    pub liveness: Option<&'kernel Liveness>,
    pub uncertainty: analysis::Uncertainty,
}

impl<'kernel> FlowGraph<'kernel> {
    pub fn instructions(self, block: BlockId) -> Range<usize> {
        self.flow.blocks.instructions(block)
    }

    /// For each register file, the most that is live in a block.
    pub fn pressure(self, block: BlockId) -> impl Iterator<Item = (RegisterFile, u32)> + 'kernel {
        self.subject.kernel.kind.register_files().iter().filter_map(move |&file| {
            let counts = self.liveness?.counts(file).get(self.instructions(block));
            Some((file, counts.and_then(|counts| counts.iter().max()).copied().unwrap_or(0)))
        })
    }

    /// The most of some register files together that is live in any of some blocks.
    pub fn peak(self, files: &[RegisterFile], blocks: impl IntoIterator<Item = BlockId>) -> u32 {
        let live = |row| files.iter().filter_map(|&it| self.liveness?.counts(it).get(row)).sum();
        blocks.into_iter().flat_map(|block| self.instructions(block)).map(live).max().unwrap_or(0)
    }

    /// From the innermost outwards.
    pub fn loops_around(self, block: BlockId) -> impl Iterator<Item = LoopId> + 'kernel {
        self.flow.loops_around(block)
    }

    fn transfers(self, block: BlockId) -> &'kernel [Transfer] {
        let (all, range) = (&self.places.code.flow.transfers, self.instructions(block));
        let position = |index| all.partition_point(|transfer| transfer.index.as_usize() < index);
        &all[position(range.start)..position(range.end)]
    }

    /// The blocks that a block calls.
    pub fn callees(self, block: BlockId) -> Vec<BlockId> {
        let entries = self.transfers(block).iter().filter_map(|it| match it.destination {
            Destination::Call(entry) => Some(self.flow.blocks.block_at(entry)),
            _ => None,
        });
        entries.sorted().dedup().collect()
    }

    /// The blocks in which the threads meet for which a block sets up a barrier.
    pub fn reconvergence(self, block: BlockId) -> Vec<BlockId> {
        let (all, range) = (&self.places.code.flow.reconvergence, self.instructions(block));
        let later = &all[all.partition_point(|(start, _)| start.as_usize() < range.start)..];
        let own = later.iter().take_while(|(start, _)| start.as_usize() < range.end);
        own.map(|(_, meeting)| self.flow.blocks.block_at(*meeting)).collect()
    }

    /// How a block ends, if not by going to other blocks.
    pub fn ending(self, block: BlockId) -> Option<&'static str> {
        match self.transfers(block).last()?.destination {
            Destination::Exit => Some("exit"),
            Destination::Return => Some("return"),
            Destination::Unknown => Some("unknown"),
            _ => None,
        }
    }

    /// The branch to itself that closes NVIDIA's code is no part of the picture.
    pub fn shown_blocks(self) -> impl Iterator<Item = BlockId> + Clone + 'kernel {
        let is_stop = move |block: BlockId| {
            !self.flow.is_reachable(block) && self.flow.blocks.successors(block) == [block]
        };
        self.flow.blocks.iter().filter(move |&block| !is_stop(block))
    }

    /// Such as `gemm.cu:12-15`: the lines of a block that are in the file of its first.
    pub fn lines(self, block: BlockId) -> Option<String> {
        let mut lines = self.instructions(block).filter_map(|index| self.places.own_line(index));
        let first = lines.next()?;
        let others = lines.filter(|line| line.file == first.file);
        let (least, most) =
            others.fold((first, first), |(least, most), it| (least.min(it), most.max(it)));
        Some(if least == most { short(least) } else { format!("{}-{}", short(least), most.line) })
    }
}
