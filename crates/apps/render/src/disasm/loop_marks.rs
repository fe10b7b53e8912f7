//! The loops in the listing for people: a line where each starts and ends, and a bar beside it.

use std::ops::Range;

use isascope_library::loops::{Loop, Loops};
use isascope_model::{Listing, LoopId};
use isascope_results::places::position_in;
use isascope_results::words::counted;

use crate::paint::{Paint, Tone, pad};

/// Deeper loops are shown as a part of the one around them.
const MAX_DEPTH: u32 = 8;

const BAR: &str = "│";
const BARS: &str = "││││││││";

/// Follows a listing. A loop need not lie in one piece, so it may be opened more than once.
pub(super) struct LoopMarks<'a> {
    loops: &'a Loops,
    listing: &'a Listing,
    paint: Paint,
    /// The columns before the bars.
    indent: usize,
    /// The most bars that a line has.
    pub(super) width: usize,
    /// For each loop, the innermost around it that is marked, which is mostly itself.
    marked: Vec<LoopId>,
    /// Those that have not been passed.
    blocks: &'a [(Range<usize>, LoopId)],
    /// The loops around the last instruction, the outermost first.
    open: Vec<LoopId>,
    /// The index after that instruction.
    next: usize,
    /// The index up to which the loops stay the same.
    steady_until: usize,
}

impl<'a> LoopMarks<'a> {
    pub(super) fn new(loops: &'a Loops, listing: &'a Listing, paint: Paint, indent: usize) -> Self {
        let mut marked = Vec::from_iter(LoopId::up_to(loops.all.len()));
        for id in loops.outermost_first().into_iter().filter(|&id| loops.all[id].depth > MAX_DEPTH)
        {
            marked[id] = loops.all[id].parent.map_or(id, |parent| marked[parent]);
        }
        let width = loops.all.iter().map(|it| it.depth.min(MAX_DEPTH)).max().unwrap_or(0) as usize;
        Self {
            loops,
            listing,
            paint,
            indent,
            width,
            marked,
            blocks: &loops.blocks,
            open: Vec::new(),
            next: 0,
            steady_until: 0,
        }
    }

    /// The loops around an instruction, unless they are those that are open.
    fn change_at(&mut self, index: usize) -> Option<Vec<LoopId>> {
        while self.blocks.first().is_some_and(|(range, _)| range.end <= index) {
            self.blocks = &self.blocks[1..];
        }
        let block = self.blocks.first().filter(|(range, _)| range.start <= index);
        self.steady_until = match block {
            Some((range, _)) => range.end,
            None => self.blocks.first().map_or(usize::MAX, |(range, _)| range.start),
        };
        let inner = block.map(|(_, inner)| self.marked[*inner]);
        (inner != self.open.last().copied()).then(|| {
            let mut around =
                Vec::from_iter(std::iter::successors(inner, |&it| self.loops.all[it].parent));
            around.reverse();
            around
        })
    }

    /// Ends the loops that an instruction is not in, lets `between` write, and starts its others.
    pub(super) fn step(
        &mut self,
        out: &mut Vec<u8>,
        index: usize,
        between: impl FnOnce(&mut Vec<u8>),
    ) {
        let change = if index < self.steady_until { None } else { self.change_at(index) };
        let Some(around) = change else {
            self.next = index + 1;
            return between(out);
        };
        self.close_to(out, &around);
        between(out);
        for &id in around.iter().skip(self.open.len()) {
            let Loop { header, start, depth, instructions, ref extent, .. } = self.loops.all[id];
            let place = position_in(self.listing, start);
            let size = counted(instructions, "instruction");
            let text = match index == extent.start || index == start {
                true => format!("┌ loop bb{header} at {place}, depth {depth}, {size}"),
                false => format!("┌ more of loop bb{header} at {place}, depth {depth}"),
            };
            self.write_mark(out, &text);
            self.open.push(id);
        }
        self.next = index + 1;
    }

    pub(super) fn finish(&mut self, out: &mut Vec<u8>) {
        self.close_to(out, &[]);
    }

    fn close_to(&mut self, out: &mut Vec<u8>, around: &[LoopId]) {
        while let Some(id) = self.open.pop_if(|it| !around.contains(it)) {
            let Loop { header, extent, .. } = &self.loops.all[id];
            match extent.end <= self.next {
                true => self.write_mark(out, &format!("└ end of loop bb{header}")),
                false => self.write_mark(out, &format!("└ loop bb{header} has more further on")),
            }
        }
    }

    fn write_mark(&self, out: &mut Vec<u8>, text: &str) {
        pad(out, self.indent);
        self.paint.line(out, Tone::Label, &(BAR.repeat(self.open.len()) + text));
    }

    /// A bar for each open loop, in [`Self::width`] columns.
    pub(super) fn write_bars(&self, out: &mut Vec<u8>) {
        if !self.open.is_empty() {
            self.paint.trusted(out, Tone::Label, &BARS.as_bytes()[..BAR.len() * self.open.len()]);
        }
        pad(out, self.width - self.open.len());
    }
}
