//! Def-use chains: where a register's value was made, and where it is next used.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Deref;

use isascope_model::Register;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::liveness::{Liveness, Touch};

/// A long run of guarded writes would otherwise make the chains quadratic.
const MAX_DEFINITIONS: usize = 64;

/// After a search of more blocks than this, so many before its start are remembered too.
const MAX_SHORT_SEARCH: usize = 2000;
const FENCE_BLOCKS: u32 = 8;

/// The writes whose value a register can hold at some point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Definitions {
    /// The instructions, in order.
    pub writers: Vec<u32>,
    /// Whether it can also still be as it was at the function's start.
    pub from_entry: bool,
    /// Whether there are more writers than are listed.
    pub is_cut: bool,
}

impl Definitions {
    fn add(&mut self, more: &Self) {
        self.writers.extend(&more.writers);
        self.from_entry |= more.from_entry;
        self.is_cut |= more.is_cut;
    }

    fn tidy(&mut self) {
        self.writers.sort_unstable();
        self.writers.dedup();
        let spare = self.writers.len().saturating_sub(MAX_DEFINITIONS);
        self.is_cut |= self.writers.drain(..spare).len() > 0;
    }
}

/// A register, or a half of one in a file that is written in halves: the number of its bit.
type Cell = u32;

fn cells(word: u32, mut bits: u64) -> impl Iterator<Item = Cell> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(64 * word + bit)
    })
}

/// The instructions that touch one cell, in order.
#[derive(Debug, Default)]
struct History {
    /// Each with whether nothing of the earlier value is left.
    writes: Vec<(u32, bool)>,
    reads: Vec<u32>,
}

/// Answers questions about one kernel, and remembers what it has found.
#[derive(Debug)]
pub struct Chains<L> {
    liveness: L,
    histories: FxHashMap<Cell, History>,
    /// For the starts of blocks.
    known: FxHashMap<(u32, Cell), Definitions>,
}

impl<L: Deref<Target = Liveness>> Chains<L> {
    /// Indexes the reads and writes.
    pub fn new(liveness: L) -> Self {
        let mut histories = FxHashMap::<_, History>::default();
        for (index, &Touch { word, read, written, killed, .. }) in liveness.touches.pairs() {
            for cell in cells(word, read) {
                histories.entry(cell).or_default().reads.push(index);
            }
            for cell in cells(word, written) {
                let is_whole = killed >> (cell % 64) & 1 == 1;
                histories.entry(cell).or_default().writes.push((index, is_whole));
            }
        }
        Self { liveness, histories, known: FxHashMap::default() }
    }

    /// The registers whose values an instruction uses, in order. A call's arguments are among them.
    pub fn inputs(&self, index: usize) -> Vec<Register> {
        let Liveness { touches, layout, .. } = &*self.liveness;
        let read = |touch: &Touch| layout.registers(touch.word as usize, touch.read);
        let mut inputs = Vec::from_iter(touches.of(index).iter().flat_map(read));
        inputs.sort_unstable();
        inputs
    }

    /// The writes whose value a register can hold just before an instruction.
    pub fn definitions(&mut self, index: usize, register: Register) -> Definitions {
        let (block, mut found) = (self.liveness.blocks.block_at(index), Definitions::default());
        let start = self.liveness.blocks.instructions(block).start;
        for cell in self.cells_of(register) {
            if !self.add_writes(start..index, cell, &mut found) {
                found.add(self.before_block(block as u32, cell));
            }
        }
        found.tidy();
        found
    }

    fn cells_of(&self, register: Register) -> impl Iterator<Item = Cell> + use<L> {
        // A register that nothing names gets a cell that nothing touches.
        let layout = &self.liveness.layout;
        let (word, bits) = layout.bits_of(register).unwrap_or((layout.words() as u32, 1));
        cells(word, bits)
    }

    /// Adds the writes of a range, last first. Returns whether the search ends there.
    fn add_writes(
        &self,
        range: std::ops::Range<usize>,
        cell: Cell,
        found: &mut Definitions,
    ) -> bool {
        let writes = self.histories.get(&cell).map_or(&[][..], |history| &history.writes);
        let before = &writes[..writes.partition_point(|(at, _)| (*at as usize) < range.end)];
        let inside = before.iter().rev().take_while(|(at, _)| *at as usize >= range.start);
        inside.enumerate().any(|(count, &(index, is_whole))| {
            found.writers.push(index);
            is_whole || count >= MAX_DEFINITIONS
        })
    }

    fn before_block(&mut self, start: u32, cell: Cell) -> &Definitions {
        if !self.known.contains_key(&(start, cell)) {
            let found = self.search(start, cell, MAX_SHORT_SEARCH).unwrap_or_else(|| {
                // One known block is easily passed by. A row of them stops most later searches.
                for block in start.saturating_sub(FENCE_BLOCKS)..start {
                    let found = self.search(block, cell, usize::MAX).unwrap_or_default();
                    self.known.insert((block, cell), found);
                }
                self.search(start, cell, usize::MAX).unwrap_or_default()
            });
            self.known.insert((start, cell), found);
        }
        &self.known[&(start, cell)]
    }

    /// What reaches the start of a block. `None` if that takes a look at more than `max_blocks`.
    fn search(&self, start: u32, cell: Cell, max_blocks: usize) -> Option<Definitions> {
        let blocks = &self.liveness.blocks;
        let (mut found, mut seen, mut stack) =
            (Definitions::default(), FxHashSet::default(), vec![start]);
        while let Some(block) = stack.pop() {
            if let Some(known) = self.known.get(&(block, cell)) {
                found.add(known);
                continue;
            } else if seen.len() > max_blocks {
                return None;
            }
            let before = blocks.predecessors(block as usize);
            found.from_entry |= before.is_empty() || blocks.entries().binary_search(&block).is_ok();
            for &earlier in before.iter().filter(|&&earlier| seen.insert(earlier)) {
                if !self.add_writes(blocks.instructions(earlier as usize), cell, &mut found) {
                    stack.push(earlier);
                }
            }
        }
        found.tidy();
        Some(found)
    }

    /// The read of a register's value that is the fewest instructions after `index`.
    pub fn next_use_after(&self, index: usize, register: Register) -> Option<usize> {
        let reads = self.cells_of(register).filter_map(|cell| self.nearest_read(index, cell));
        reads.min().map(|(_, read)| read)
    }

    /// Its distance, and the instruction.
    fn nearest_read(&self, index: usize, cell: Cell) -> Option<(usize, usize)> {
        let (blocks, history) = (&self.liveness.blocks, self.histories.get(&cell)?);
        let mut seen = FxHashSet::default();
        // Each entry is a distance, an instruction, and whether that is a read.
        let mut queue = BinaryHeap::new();
        let leave = |block: usize, distance: usize| {
            let next = blocks.successors(block).iter();
            next.map(move |&next| {
                Reverse((distance, blocks.instructions(next as usize).start, false))
            })
        };
        match blocks.block_at(index) {
            block if blocks.instructions(block).end == index + 1 => queue.extend(leave(block, 0)),
            _ => queue.push(Reverse((0, index + 1, false))),
        }
        while let Some(Reverse((distance, start, is_read))) = queue.pop() {
            if is_read {
                return Some((distance, start));
            } else if !seen.insert(start) {
                continue;
            }
            let block = blocks.block_at(start);
            let end = blocks.instructions(block).end;
            let read =
                history.reads[history.reads.partition_point(|&at| (at as usize) < start)..].first();
            let read = read.map(|&at| at as usize).filter(|&at| at < end);
            let writes =
                &history.writes[history.writes.partition_point(|(at, _)| (*at as usize) < start)..];
            let mut before_read =
                writes.iter().take_while(|(at, _)| (*at as usize) < read.unwrap_or(end));
            if before_read.any(|(_, is_whole)| *is_whole) {
                continue;
            }
            match read {
                Some(read) => queue.push(Reverse((distance + read - start, read, true))),
                None => queue.extend(leave(block, distance + end - start)),
            }
        }
        None
    }
}
