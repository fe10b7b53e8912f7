//! The solved kernel: what is live before each block, and the counts at each instruction.

use std::sync::OnceLock;

use isascope_model::{Destination, Effects, Flow, InstId, Peak, RegisterFile};

use super::calls;
use super::guards::{self, Calls};
use super::layout::Layout;
use super::problem::Problem;
use super::unset::{self, UnsetRead};
use super::use_def::{self, UseDef};
use super::walker::Walker;
use crate::Uncertainty;
use crate::dataflow::bits::{Bits, GenKill, TooLarge};
use crate::flow::Blocks;
use crate::lists::Lists;

/// The live registers at every instruction of a kernel.
#[derive(Clone, Debug)]
pub struct Liveness {
    /// What the result is not sure of.
    pub uncertainty: Uncertainty,
    /// Empty unless it is known what the kernel's start supplies.
    pub unset_reads: Vec<UnsetRead>,
    /// A call ends each of these.
    pub(crate) blocks: Blocks,
    pub(crate) layout: Layout,
    pub(crate) use_defs: Lists<UseDef>,
    /// For each word, the instructions that touch it, once a search has needed them.
    pub(crate) by_word: OnceLock<Lists<InstId>>,
    pub(super) live_in: Lists<Bits>,
    /// By file, a count for each instruction. Empty for a file that does not occur.
    counts: Counts,
}

impl Liveness {
    /// Solves a kernel, in time that grows with its instructions and with the size of the answer.
    pub fn new(effects: &Effects, flow: &Flow) -> Result<Self, TooLarge> {
        let layout = Layout::new(effects.accesses().iter().chain(&flow.convention.reserved));
        let use_defs = use_def::build(effects, flow, &layout);
        let mut problem = Problem::new(flow, layout, use_defs);
        // Callees are summed up with the guards that hold whatever their callers need.
        if flow.transfers.iter().any(|it| matches!(it.destination, Destination::Call(_))) {
            guards::add_kills(&mut problem, effects, Calls::NeedAll);
        }
        let calls = calls::resolve(&mut problem)?;
        problem.add_edges(&calls.return_edges);
        guards::add_kills(&mut problem, effects, Calls::AreResolved);

        let mut gen_kills = problem.gen_kills(problem.blocks.iter());
        for (word, boundary) in
            flow.convention.reserved.iter().flat_map(|it| problem.layout.bits(it))
        {
            let blocks = problem.blocks.iter();
            gen_kills.extend(blocks.map(|block| GenKill::at_boundary(block, word, boundary)));
        }
        let (live_out, unset_reads) = match &flow.convention.supplied {
            Some(supplied) if !problem.blocks.is_empty() => {
                let supplied = [&supplied[..], &flow.convention.reserved].concat();
                unset::live_out(&mut problem, &gen_kills, &supplied)?
            }
            _ => (problem.live_out(&gen_kills, &[])?, Vec::new()),
        };
        calls.hide_changes(&mut problem.use_defs);
        let (live_in, counts) = fill(&mut problem, &live_out);
        calls.show_results(&mut problem.use_defs);
        let Problem { blocks, layout, use_defs, .. } = problem;
        let uncertainty =
            Uncertainty { inferred_calls: calls.inferred, ..Uncertainty::new(effects, flow) };
        Ok(Self {
            by_word: OnceLock::new(),
            uncertainty,
            unset_reads,
            blocks,
            layout,
            use_defs,
            live_in,
            counts,
        })
    }

    /// For each instruction, the registers that it reads or writes or that are needed after it.
    /// Empty if the kernel uses none of the file.
    pub fn counts(&self, file: RegisterFile) -> &[u32] {
        &self.counts[file as usize]
    }

    /// One more than the highest number of the file that the kernel names.
    pub fn extent(&self, file: RegisterFile) -> u32 {
        self.layout.extent(file)
    }

    /// The first instruction with the most registers of some files together, if any is ever in use.
    pub fn peak(&self, files: &[RegisterFile]) -> Option<Peak> {
        let mut sums = vec![0; self.use_defs.len()];
        for &file in files {
            sums.iter_mut().zip(self.counts(file)).for_each(|(sum, count)| *sum += count);
        }
        Peak::of(&sums)
    }
}

type Counts = [Vec<u32>; RegisterFile::ALL.len()];

/// Walks each block from what is live after it. Returns what is live before each, and the counts.
fn fill(problem: &mut Problem<'_>, live_out: &Lists<Bits>) -> (Lists<Bits>, Counts) {
    let (layout, len) = (&problem.layout, problem.flow.overwrites.len());
    let files =
        Vec::from_iter(RegisterFile::ALL.iter().copied().filter(|&it| layout.extent(it) > 0));
    let mut counts = Counts::default();
    files.iter().for_each(|&file| counts[file as usize] = vec![0; len]);
    let mut live_in = Lists::with_capacity(problem.blocks.len(), 3 * problem.blocks.len());
    let (mut walker, reserved) =
        (Walker::new(layout), layout.set_of(&problem.flow.convention.reserved));
    for block in problem.blocks.iter() {
        let mut live = [0; RegisterFile::ALL.len()];
        for &Bits { word, bits } in live_out.of(block) {
            walker.set(word, bits);
            live[layout.file_of(word as usize) as usize] += layout.count(word as usize, bits);
        }
        let mut changes = problem.lane_changes(block).peekable();
        for index in problem.blocks.instructions(block).rev() {
            while let Some((_, change)) = changes.next_if(|(at, _)| *at == index) {
                walker.change_lanes(change);
            }
            files.iter().for_each(|&file| counts[file as usize][index] = live[file as usize]);
            for use_def in problem.use_defs.of_mut(index) {
                let (word, after) = (use_def.word as usize, walker.live(use_def.word));
                // Even a call that never returns starts the values that are read after it.
                use_def.written |= use_def.killed & after;
                // A reserved register stays live above any write but the one that opens the code.
                let kept = if index == 0 { 0 } else { reserved[word] };
                walker.step_over(&UseDef { read: use_def.read | kept, ..*use_def });
                use_def.killed =
                    use_def.killed & !walker.held(use_def.word) | use_def.first_written;
                if use_def.first_written != 0 {
                    walker.forget(use_def.word, use_def.first_written);
                }
                use_def.live_after = after;
                let (file, were) = (layout.file_of(word) as usize, layout.count(word, after));
                counts[file][index] +=
                    layout.count(word, after | use_def.read | use_def.written) - were;
                live[file] = live[file] - were + layout.count(word, walker.live(use_def.word));
            }
        }
        let words = live_out.of(block).iter().map(|each| &each.word).chain(problem.words.of(block));
        for bits in words.map(|&word| Bits { word, bits: walker.take(word) }) {
            if bits.bits != 0 {
                live_in.push(bits);
            }
        }
        live_in.close();
    }
    (live_in, counts)
}
