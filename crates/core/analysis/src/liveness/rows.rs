//! Replays the solution in the code's order, for those who want registers and not only counts.

use std::collections::BTreeSet;
use std::ops::Range;

use isascope_model::{Register, RegisterFile};

use super::solution::Liveness;
use super::use_def::UseDef;

/// What an instruction is to a register that counts at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It is needed later.
    Live,
    /// It is read.
    Read,
    /// It is written.
    Written,
    /// It is read and written.
    Both,
}

/// A run of instructions at which a register counts. A write that does not read it starts another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveRange {
    /// That of the register.
    pub number: u32,
    /// Their indexes.
    pub instructions: Range<usize>,
    /// Whether it starts with such a write.
    pub is_written: bool,
}

/// A cursor over the instructions. Stepping to the next is quick, and any other is a block's work.
#[derive(Debug)]
pub struct Rows<'liveness> {
    liveness: &'liveness Liveness,
    /// The instruction that `live` is before, and the end of its block.
    index: usize,
    block_end: usize,
    live: Vec<u64>,
    /// The words of `live` that are not empty.
    words: BTreeSet<u32>,
}

impl Liveness {
    /// A cursor before the first instruction.
    pub fn rows(&self) -> Rows<'_> {
        let live = vec![0; self.layout.words()];
        Rows { liveness: self, index: 0, block_end: 0, live, words: BTreeSet::new() }
    }

    /// When each register of a file counts, in order of the first instruction and then of number.
    pub fn ranges(&self, file: RegisterFile) -> Vec<LiveRange> {
        let (layout, words, mut rows) = (&self.layout, self.layout.words_of(file), self.rows());
        let (mut ranges, mut open) = (Vec::<LiveRange>::new(), vec![0; self.extent(file) as usize]);
        let mut before = vec![0; words.len()];
        for index in 0..self.use_defs.len() {
            let row = rows.at(index);
            for (word, before) in words.clone().zip(&mut before) {
                let own = row.use_defs.iter().find(|it| it.word as usize == word);
                let UseDef { read, written, .. } = own.copied().unwrap_or_default();
                let now = layout.whole(word, row.rows.live[word] | read | written);
                let fresh = layout.whole(word, written) & !layout.whole(word, read);
                for Register { number, .. } in layout.registers(word, *before & (!now | fresh)) {
                    ranges[open[number as usize]].instructions.end = index;
                }
                for register in layout.registers(word, now & (!*before | fresh)) {
                    let is_written = layout.bits_of(register).is_some_and(|it| it.1 & fresh != 0);
                    open[register.number as usize] = ranges.len();
                    let instructions = index..self.use_defs.len();
                    ranges.push(LiveRange { number: register.number, instructions, is_written });
                }
                *before = now;
            }
        }
        ranges
    }
}

impl Rows<'_> {
    /// The registers at an instruction.
    pub fn at(&mut self, index: usize) -> Row<'_> {
        let liveness = self.liveness;
        if !(self.index..self.block_end).contains(&index) {
            std::mem::take(&mut self.words).iter().for_each(|&word| self.live[word as usize] = 0);
            let block = liveness.blocks.block_at(index);
            liveness.live_in.of(block).iter().for_each(|each| self.set(each.word, each.bits));
            let range = liveness.blocks.instructions(block);
            (self.index, self.block_end) = (range.start, range.end);
        }
        for use_def in liveness.use_defs.of_all(self.index..index) {
            self.set(use_def.word, use_def.live_after);
        }
        self.index = index;
        Row { rows: self, use_defs: liveness.use_defs.of(index) }
    }

    fn set(&mut self, word: u32, bits: u64) {
        match (std::mem::replace(&mut self.live[word as usize], bits), bits) {
            (0, 1..) => _ = self.words.insert(word),
            (1.., 0) => _ = self.words.remove(&word),
            _ => {}
        }
    }
}

/// The registers at one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Row<'rows> {
    rows: &'rows Rows<'rows>,
    use_defs: &'rows [UseDef],
}

impl<'rows> Row<'rows> {
    /// Those that are live before it, in order.
    pub fn live_in(self) -> impl Iterator<Item = Register> + 'rows {
        let Rows { liveness, live, words, .. } = self.rows;
        words.iter().flat_map(|&word| liveness.layout.registers(word as usize, live[word as usize]))
    }

    /// Calls `visit` with the number of each register of a file that counts here, in order.
    pub fn visit(self, file: RegisterFile, mut visit: impl FnMut(u32, State)) {
        let Rows { liveness, live, words, .. } = self.rows;
        let (layout, range) = (&liveness.layout, liveness.layout.words_of(file));
        let range = range.start as u32..range.end as u32;
        let touched =
            self.use_defs.iter().map(|use_def| use_def.word).filter(|it| range.contains(it));
        let mut all = Vec::from_iter(touched.chain(words.range(range.clone()).copied()));
        all.sort_unstable();
        all.dedup();
        for word in all {
            let use_def = self.use_defs.iter().find(|use_def| use_def.word == word);
            let UseDef { read, written, .. } = use_def.copied().unwrap_or_default();
            for register in layout.registers(word as usize, live[word as usize] | read | written) {
                let bits =
                    use_def.and_then(|_| layout.bits_of(register)).map_or(0, |(_, bits)| bits);
                let state = match (read & bits != 0, written & bits != 0) {
                    (false, false) => State::Live,
                    (true, false) => State::Read,
                    (false, true) => State::Written,
                    (true, true) => State::Both,
                };
                visit(register.number, state);
            }
        }
    }
}
