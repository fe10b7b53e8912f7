//! A kernel's control-flow graph: as a table, as JSON, and as DOT to be drawn.

mod dot;

use std::io;

use isascope_library::analysis::{Analysis, Detail};
use isascope_library::{Log, Scan};
use isascope_results::flow::FlowGraph;
use isascope_results::places::position;
use isascope_results::words::counted;

pub use self::dot::dot;
pub(crate) use self::dot::{repeats, unknown_ending};
use crate::document::{Document, Format};
use crate::paint::{Screen, Tone};
use crate::table::Align::{Left, Right};
use crate::table::Table;
use crate::{heading, json};

/// Writes each kernel's blocks as a table or as JSON.
pub fn write(document: &mut Document<'_>, scan: Scan, log: &mut Log) -> io::Result<()> {
    document.begin("kernels", None)?;
    let (format, layout) = (document.format, document.layout);
    let work = move |analysis: &Analysis<'_>| {
        let mut out = Vec::new();
        match format {
            Format::Json => {
                json::write_kernel(&mut out, analysis.subject, &analysis.control_flow()?)
            }
            _ => write_text(&mut layout.on(&mut out), analysis.flow_graph()?),
        }
        Ok(out)
    };
    scan.analyse(Detail::Named, log, work, |out| document.write(&out))
}

/// Writes a heading and a row for each block.
fn write_text(screen: &mut Screen<'_>, graph: FlowGraph<'_>) {
    let (flow, blocks) = (graph.flow, Vec::from_iter(graph.shown_blocks()));
    heading::write(screen, graph.subject, None, graph.uncertainty);
    let loops = counted(flow.loops.len(), "loop");
    screen.line(Tone::Plain, &format!("  {}, {loops}", counted(blocks.len(), "block")));
    screen.blank();
    let mut table = Table::new(&blocks, 2);
    table.plain("BLOCK", Right, |block| format!("bb{block}"));
    table.plain("AT", Left, |&block| position(graph.places.code, graph.instructions(block).start));
    table.plain("SIZE", Right, |&block| graph.instructions(block).len());
    table.plain("LOOP", Left, |&block| {
        let inner = flow.loops[flow.loop_of(block)?];
        Some(format!("{}bb{}", "·".repeat((inner.depth as usize - 1).min(16)), inner.header))
    });
    for (at, file) in graph.subject.kernel.kind.register_files().iter().enumerate() {
        let peak = |&block| Some(graph.pressure(block).nth(at)?.1).filter(|&peak| peak > 0);
        table.plain(file.name(), Right, peak);
    }
    table.plain("SOURCE", Left, |&block| graph.lines(block));
    table.write(screen, "NEXT", |&block| {
        let mut next =
            Vec::from_iter(flow.blocks.successors(block).iter().map(|it| format!("bb{it}")));
        next.extend(graph.ending(block).map(str::to_owned));
        next.extend(graph.callees(block).iter().map(|callee| format!("(calls bb{callee})")));
        next.extend((!flow.is_reachable(block)).then(|| "(never runs)".to_owned()));
        next.join(" ")
    });
    screen.blank();
}
