//! Which registers hold a value that may still be read.
//!
//! - A guarded or partial write does not end the earlier value.
//! - Nor does a write while lanes are switched off, if those lanes need the value. Where a branch
//!   skips such code, the branch carries their values, as in LLVM.
//! - An instruction whose registers are not known is taken to touch none, and is counted in
//!   [`Uncertainty`](crate::Uncertainty).

mod calls;
mod layout;
mod problem;
mod rows;
mod spread;
mod touches;
mod unset;
mod walker;

use std::fmt;

use isascope_model::{Effects, Flow, Peak, RegisterFile};

pub(crate) use self::layout::Layout;
use self::problem::Problem;
pub use self::rows::{Row, Rows, State};
use self::spread::{Bits, Passage, bits_in};
pub(crate) use self::touches::Touch;
pub use self::unset::UnsetRead;
use self::walker::Walker;
use crate::Uncertainty;
use crate::flow::Blocks;
use crate::lists::Lists;

/// The answer would not fit into a reasonable amount of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("too many registers are live across too many blocks to be worked out")
    }
}

impl std::error::Error for TooLarge {}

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
    pub(crate) touches: Lists<Touch>,
    live_in: Lists<Bits>,
    /// By file, a count for each instruction. Empty for a file that does not occur.
    counts: [Vec<u32>; RegisterFile::ALL.len()],
}

impl Liveness {
    /// Solves a kernel, in time that grows with its instructions and with the size of the answer.
    pub fn new(effects: &Effects, flow: &Flow) -> Result<Self, TooLarge> {
        let accesses = effects.iter().flat_map(|effect| effect.accesses);
        let layout = Layout::new(accesses.chain(&flow.convention.reserved));
        let touches = touches::build(effects, flow, &layout);
        let mut problem = Problem::new(flow, layout, touches);
        let calls = calls::resolve(&mut problem)?;

        let mut passages = problem.passages(0..problem.blocks.len());
        for (word, given) in flow.convention.reserved.iter().flat_map(|it| problem.layout.bits(it))
        {
            let blocks = 0..problem.blocks.len() as u32;
            passages.extend(blocks.map(|block| Passage {
                block,
                word,
                given,
                ..Passage::default()
            }));
        }
        let mut live_out = problem.live_out(&passages, &calls.return_edges)?;
        let unset_reads = match &flow.convention.supplied {
            Some(supplied) if !problem.blocks.is_empty() => {
                let words = 0..problem.layout.words() as u32;
                let mut at_start = Vec::from_iter(words.map(|word| bits_in(live_out.of(0), word)));
                for passage in problem.passages(0..1) {
                    let bits = &mut at_start[passage.word as usize];
                    *bits = *bits & !passage.stopped | passage.made;
                }
                let supplied = [&supplied[..], &flow.convention.reserved].concat();
                unset::trim(&mut problem, &mut live_out, at_start, &supplied)?
            }
            _ => Vec::new(),
        };
        calls.hide_changes(&mut problem.touches);
        let (live_in, counts) = fill(&mut problem, &live_out);
        calls.show_results(&mut problem.touches);
        let Problem { blocks, layout, touches, .. } = problem;
        let uncertainty =
            Uncertainty { inferred_calls: calls.inferred, ..Uncertainty::new(effects, flow) };
        Ok(Self { uncertainty, unset_reads, blocks, layout, touches, live_in, counts })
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
        let mut sums = vec![0; self.touches.len()];
        for &file in files {
            sums.iter_mut().zip(self.counts(file)).for_each(|(sum, count)| *sum += count);
        }
        Peak::of(&sums)
    }

    /// A cursor before the first instruction.
    pub fn rows(&self) -> Rows<'_> {
        Rows::new(self)
    }
}

type Counts = [Vec<u32>; RegisterFile::ALL.len()];

/// Walks each block from what is live after it. Returns what is live before each, and the counts.
fn fill(problem: &mut Problem<'_>, live_out: &Lists<Bits>) -> (Lists<Bits>, Counts) {
    let (layout, len) = (&problem.layout, problem.flow.overwrites.len());
    let files = Vec::from_iter(RegisterFile::ALL.into_iter().filter(|&it| layout.extent(it) > 0));
    let mut counts = Counts::default();
    files.iter().for_each(|&file| counts[file as usize] = vec![0; len]);
    let mut live_in = Lists::with_capacity(problem.blocks.len(), 3 * problem.blocks.len());
    let (mut walker, reserved) =
        (Walker::new(layout), layout.set_of(&problem.flow.convention.reserved));
    for block in 0..problem.blocks.len() {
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
            for touch in problem.touches.of_mut(index) {
                let (word, after) = (touch.word as usize, walker.live(touch.word));
                // Even a call that never returns starts the values that are read after it.
                touch.written |= touch.killed & after;
                // A reserved register stays live above any write but the one that opens the code.
                let kept = if index == 0 { 0 } else { reserved[word] };
                walker.step_over(&Touch { read: touch.read | kept, ..*touch });
                touch.killed = touch.killed & !walker.held(touch.word) | touch.first_written;
                if touch.first_written != 0 {
                    walker.forget(touch.word, touch.first_written);
                }
                touch.live_after = after;
                let (file, were) = (layout.file_of(word) as usize, layout.count(word, after));
                counts[file][index] +=
                    layout.count(word, after | touch.read | touch.written) - were;
                live[file] = live[file] - were + layout.count(word, walker.live(touch.word));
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
