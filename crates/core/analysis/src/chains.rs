//! Def-use chains: where a register's value was made.
//!
//! Reaching definitions are found on demand, for one register at a time, and remembered for every
//! block that the search passes. All the questions about a register together therefore cost one walk
//! of the blocks in which it is live.

use std::ops::{Deref, Range};

use isascope_model::{BlockId, InstId, Register};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dataflow::bits::each_bit;
use crate::flow::Blocks;
use crate::lists::Lists;
use crate::liveness::{Liveness, UseDef};
use crate::spans::Spans;

/// A long run of guarded writes would otherwise make the chains quadratic.
const MAX_DEFINITIONS: usize = 64;

/// Neighbouring blocks are remembered together, as a search that meets one meets the next.
const PAGE_BLOCKS: u32 = 16;

/// Past about 150 MB, most of what is remembered is dropped.
const MAX_PAGES: usize = 1 << 19;

/// The writes whose value a register can hold at some point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Definitions {
    /// The instructions, in order.
    pub writers: Vec<InstId>,
    /// Whether it can also still be as it was at the function's start.
    pub from_entry: bool,
    /// Whether there are more writers than are listed.
    pub is_cut: bool,
}

impl Definitions {
    pub(crate) fn add(&mut self, more: &Self) {
        self.writers.extend(&more.writers);
        self.from_entry |= more.from_entry;
        self.is_cut |= more.is_cut;
    }

    pub(crate) fn tidy(&mut self) {
        // Its parts are in order already, which this sort makes use of.
        self.writers.sort();
        self.writers.dedup();
        let spare = self.writers.len().saturating_sub(MAX_DEFINITIONS);
        self.is_cut |= self.writers.drain(..spare).len() > 0;
    }
}

/// A register, or a half of one in a file that is written in halves: the number of its bit.
type Cell = u32;

fn cells(word: u32, bits: u64) -> impl Iterator<Item = Cell> {
    each_bit(bits).map(move |bit| 64 * word + bit as u32)
}

/// The instructions that write one cell, in order.
#[derive(Clone, Copy)]
struct History<'a> {
    /// Each with whether nothing of the earlier value is left.
    writes: &'a [(InstId, bool)],
}

impl History<'_> {
    /// Adds the writes of a range, last first. Returns whether the search ends there.
    fn add_writes(&self, range: Range<usize>, found: &mut Definitions) -> bool {
        let before =
            &self.writes[..self.writes.partition_point(|(at, _)| at.as_usize() < range.end)];
        let inside = before.iter().rev().take_while(|(at, _)| at.as_usize() >= range.start);
        inside.enumerate().any(|(count, &(inst, is_whole))| {
            found.writers.push(inst);
            is_whole || count >= MAX_DEFINITIONS
        })
    }
}

/// What is known of one cell at the start of one block.
#[derive(Clone, Copy, Debug, Default)]
enum Mark {
    #[default]
    Unseen,
    /// The search is in it, and has it at this place among the open blocks.
    Open(u32),
    /// This one of [`Reaching::sets`] gets there.
    Done(u32),
}

/// The definitions that reach the starts of blocks. Most blocks share theirs with a neighbour.
#[derive(Debug, Default)]
struct Reaching {
    marks: FxHashMap<(Cell, u32), [Mark; PAGE_BLOCKS as usize]>,
    sets: Vec<Definitions>,
    /// The pages in which searches have started, and those before them.
    asked: FxHashSet<(Cell, u32)>,
}

impl Reaching {
    fn mark(&mut self, cell: Cell, block: BlockId) -> &mut Mark {
        let page = self.marks.entry((cell, block.0 / PAGE_BLOCKS)).or_default();
        &mut page[(block.0 % PAGE_BLOCKS) as usize]
    }

    /// Keeps the pages that stop most later searches, which would otherwise all go back to the start.
    fn thin_out(&mut self) {
        self.marks.retain(|page, _| self.asked.contains(page));
        if self.marks.len() > MAX_PAGES / 2 || self.sets.len() > 2 * MAX_PAGES {
            *self = Self::default();
        }
    }

    fn add(&mut self, set: Definitions) -> u32 {
        self.sets.push(set);
        self.sets.len() as u32 - 1
    }

    fn union(&mut self, parts: &[u32]) -> u32 {
        if let [first, rest @ ..] = parts
            && rest.iter().all(|part| part == first)
        {
            return *first;
        }
        let mut all = Definitions::default();
        parts.iter().for_each(|&part| all.add(&self.sets[part as usize]));
        all.tidy();
        all.writers.shrink_to_fit();
        self.add(all)
    }

    /// Searches backwards until writes end the value. The same definitions reach all the blocks of
    /// a cycle that it gets round, so this is Gabow's search for strongly connected components.
    fn at(
        &mut self,
        (blocks, spans): (&Blocks, &Spans),
        start: BlockId,
        cell: Cell,
        history: History<'_>,
    ) -> &Definitions {
        if self.marks.len() > MAX_PAGES {
            self.thin_out();
        }
        let page = start.0 / PAGE_BLOCKS;
        self.asked.extend([(cell, page), (cell, page.saturating_sub(1))]);
        let first_write = history.writes.first().map(|(inst, _)| blocks.block_at(*inst));
        let first_write = first_write.unwrap_or(BlockId::new(blocks.len()));
        // A component is where its blocks start in `open`, and where its sets start in `parts`.
        let (mut open, mut parts, mut components) = (Vec::new(), Vec::new(), Vec::new());
        let (mut path, mut next) = (Vec::new(), Some(start));
        loop {
            match next.map(|block| (block, *self.mark(cell, block))) {
                Some((_, Mark::Done(set))) if path.is_empty() => return &self.sets[set as usize],
                Some((_, Mark::Done(set))) => parts.push(set),
                Some((_, Mark::Open(place))) => {
                    while components.pop_if(|(first, _)| *first > place as usize).is_some() {}
                }
                Some((block, Mark::Unseen)) => {
                    let before = blocks.predecessors(block);
                    components.push((open.len(), parts.len()));
                    let is_unwritten = spans.is_on_way_to(block, first_write);
                    let is_entry = || blocks.entries().binary_search(&block).is_ok();
                    if is_unwritten || before.is_empty() || is_entry() {
                        let start = Definitions { from_entry: true, ..Default::default() };
                        parts.push(self.add(start));
                    }
                    *self.mark(cell, block) = Mark::Open(open.len() as u32);
                    path.push((
                        open.len(),
                        if is_unwritten { &[] } else { before }.iter().copied(),
                    ));
                    open.push(block);
                }
                None => {
                    let place = path.pop().map(|(place, _)| place);
                    if let Some((first, from)) = components.pop_if(|it| Some(it.0) == place) {
                        let set = self.union(&parts[from..]);
                        open.drain(first..).for_each(|it| *self.mark(cell, it) = Mark::Done(set));
                        parts.splice(from.., [set]);
                    }
                }
            }
            next = path.last_mut().map_or(Some(start), |(_, before)| {
                before.find(|&earlier| {
                    let mut own = Definitions::default();
                    let ends = history.add_writes(blocks.instructions(earlier), &mut own);
                    parts.extend((!own.writers.is_empty()).then(|| self.add(own)));
                    !ends
                })
            });
        }
    }
}

/// Answers questions about one kernel, and remembers what it has found.
#[derive(Debug)]
pub struct Chains<L> {
    liveness: L,
    /// By cell.
    writes: Lists<(InstId, bool)>,
    spans: Spans,
    reaching: Reaching,
}

impl<L: Deref<Target = Liveness>> Chains<L> {
    /// Indexes the writes.
    pub fn new(liveness: L) -> Self {
        let mut writes = Vec::new();
        for (index, &UseDef { word, written, killed, .. }) in liveness.use_defs.pairs() {
            for cell in cells(word, written) {
                let is_whole = killed >> (cell % 64) & 1 == 1;
                writes.push((cell, (InstId(index), is_whole)));
            }
        }
        let count = 64 * liveness.layout.words() + 1;
        Self {
            spans: Spans::new(&liveness.blocks.graph),
            liveness,
            writes: Lists::grouped(count, writes.iter().copied()),
            reaching: Reaching::default(),
        }
    }

    /// The registers whose values an instruction uses, in order. A call's arguments are among them.
    pub fn inputs(&self, index: InstId) -> Vec<Register> {
        self.registers(index, |use_def| use_def.read)
    }

    /// Those that it writes, in order. What a call can overwrite is among them.
    pub fn outputs(&self, index: InstId) -> Vec<Register> {
        self.registers(index, |use_def| use_def.written)
    }

    fn registers(&self, index: InstId, bits: fn(&UseDef) -> u64) -> Vec<Register> {
        let Liveness { use_defs, layout, .. } = &*self.liveness;
        let own = |use_def: &UseDef| layout.registers(use_def.word as usize, bits(use_def));
        let mut all = Vec::from_iter(use_defs.of(index).iter().flat_map(own));
        all.sort_unstable();
        all
    }

    /// The writes whose value a register can hold just before an instruction.
    pub fn definitions(&mut self, index: InstId, register: Register) -> Definitions {
        let (blocks, mut found) = (&self.liveness.blocks, Definitions::default());
        let block = blocks.block_at(index);
        for cell in self.cells_of(register) {
            let history = History { writes: self.writes.of(cell as usize) };
            if !history.add_writes(blocks.instructions(block).start..index.as_usize(), &mut found) {
                found.add(self.reaching.at((blocks, &self.spans), block, cell, history));
            }
        }
        found.tidy();
        found
    }

    fn cells_of(&self, register: Register) -> impl Iterator<Item = Cell> + use<L> {
        let (word, bits) = self.liveness.layout.bits_or_spare(register);
        cells(word, bits)
    }
}
