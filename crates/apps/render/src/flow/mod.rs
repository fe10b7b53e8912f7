//! A kernel's control-flow graph: as a table, as JSON, and as DOT to be drawn.

mod dot;
mod json;
mod regions;

use std::ops::Range;

use isascope_analysis::{ControlFlow, Liveness, Uncertainty};
use isascope_model::{Destination, RegisterFile, Transfer};

pub use self::dot::dot;
pub use self::json::write_json;
pub use self::regions::Region;
use crate::inventory::Layout;
use crate::number::counted;
use crate::places::{position, short};
use crate::table::{Align, Table};
use crate::{Places, Subject, Tone, heading};

/// The graph of one kernel.
#[derive(Clone, Copy, Debug)]
pub struct FlowGraph<'kernel> {
    /// The kernel.
    pub subject: Subject<'kernel>,
    /// Its code and lines.
    pub places: Places<'kernel>,
    /// Its blocks and loops.
    pub flow: &'kernel ControlFlow,
    /// `None` if no instruction's registers are known.
    pub liveness: Option<&'kernel Liveness>,
    /// What those are not sure of.
    pub uncertainty: Uncertainty,
}

impl<'kernel> FlowGraph<'kernel> {
    fn instructions(self, block: usize) -> Range<usize> {
        self.flow.blocks.instructions(block)
    }

    /// For each register file, the most that is live in a block.
    fn pressure(self, block: usize) -> impl Iterator<Item = (RegisterFile, u32)> + 'kernel {
        self.subject.kernel.kind.register_files().iter().filter_map(move |&file| {
            let counts = self.liveness?.counts(file).get(self.instructions(block));
            Some((file, counts.and_then(|counts| counts.iter().max()).copied().unwrap_or(0)))
        })
    }

    fn transfers(self, block: usize) -> &'kernel [Transfer] {
        let (all, range) = (&self.places.code.flow.transfers, self.instructions(block));
        let position = |index| all.partition_point(|transfer| (transfer.index as usize) < index);
        &all[position(range.start)..position(range.end)]
    }

    /// The blocks that a block calls.
    fn callees(self, block: usize) -> Vec<usize> {
        let entries = self.transfers(block).iter().filter_map(|it| match it.destination {
            Destination::Call(entry) => Some(self.flow.blocks.block_at(entry as usize)),
            _ => None,
        });
        std::collections::BTreeSet::from_iter(entries).into_iter().collect()
    }

    /// The blocks in which the threads meet for which a block sets up a barrier.
    fn reconvergence(self, block: usize) -> Vec<usize> {
        let (all, range) = (&self.places.code.flow.reconvergence, self.instructions(block));
        let later = &all[all.partition_point(|(start, _)| (*start as usize) < range.start)..];
        let own = later.iter().take_while(|(start, _)| (*start as usize) < range.end);
        own.map(|(_, meeting)| self.flow.blocks.block_at(*meeting as usize)).collect()
    }

    /// How a block ends, if not by going to other blocks.
    fn ending(self, block: usize) -> Option<&'static str> {
        match self.transfers(block).last()?.destination {
            Destination::Exit => Some("exit"),
            Destination::Return => Some("return"),
            Destination::Unknown => Some("unknown"),
            _ => None,
        }
    }

    /// The branch to itself that closes NVIDIA's code is no part of the picture.
    fn shown_blocks(self) -> impl Iterator<Item = usize> + Clone + 'kernel {
        let is_stop = move |block: usize| {
            !self.flow.is_reachable(block) && self.flow.blocks.successors(block) == [block as u32]
        };
        (0..self.flow.blocks.len()).filter(move |&block| !is_stop(block))
    }

    /// Such as `gemm.cu:12-15`: the lines of a block that are in the file of its first.
    fn lines(self, block: usize) -> Option<String> {
        let mut lines = self.instructions(block).filter_map(|index| self.places.own_line(index));
        let first = lines.next()?;
        let others = lines.filter(|line| line.file == first.file);
        let (least, most) =
            others.fold((first, first), |(least, most), it| (least.min(it), most.max(it)));
        Some(if least == most { short(least) } else { format!("{}-{}", short(least), most.line) })
    }
}

/// Writes a heading and a row for each block.
pub fn write_text(out: &mut Vec<u8>, layout: Layout, graph: FlowGraph<'_>) {
    let (flow, blocks) = (graph.flow, graph.shown_blocks());
    heading::write_with_uncertainty(out, layout.paint, &graph.subject, graph.uncertainty);
    let counts = format!(
        "  {}, {}",
        counted(blocks.clone().count(), "block"),
        counted(flow.loops.len(), "loop")
    );
    layout.paint.line(out, Tone::Plain, &counts);
    out.push(b'\n');
    let mut table = Table::indented(2);
    let mut add = |heading, align, cell: &dyn Fn(usize) -> Option<String>| {
        table.plain(heading, align, blocks.clone().map(|block| cell(block).unwrap_or_default()));
    };
    add("BLOCK", Align::Right, &|block| Some(format!("bb{block}")));
    add("AT", Align::Left, &|block| {
        Some(position(graph.places.code, graph.instructions(block).start))
    });
    add("SIZE", Align::Right, &|block| Some(graph.instructions(block).len().to_string()));
    add("LOOP", Align::Left, &|block| {
        let inner = flow.loops[flow.loop_of(block)?];
        Some(format!("{}bb{}", "·".repeat((inner.depth as usize - 1).min(16)), inner.header))
    });
    for (at, file) in graph.subject.kernel.kind.register_files().iter().enumerate() {
        add(file.name(), Align::Right, &|block| {
            Some(graph.pressure(block).nth(at).filter(|it| it.1 > 0)?.1.to_string())
        });
    }
    add("SOURCE", Align::Left, &|block| graph.lines(block));
    let next = Vec::from_iter(blocks.map(|block| {
        let mut next =
            Vec::from_iter(flow.blocks.successors(block).iter().map(|it| format!("bb{it}")));
        next.extend(graph.ending(block).map(str::to_owned));
        next.extend(graph.callees(block).iter().map(|callee| format!("(calls bb{callee})")));
        next.extend((!flow.is_reachable(block)).then(|| "(never runs)".to_owned()));
        next.join(" ")
    }));
    table.write_under(out, layout.paint, layout.width, "NEXT", next.iter().map(String::as_str));
    out.push(b'\n');
}
