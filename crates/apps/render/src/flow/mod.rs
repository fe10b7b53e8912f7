//! A kernel's control-flow graph: as a table, as JSON, and as DOT to be drawn.

mod dot;

use std::io;

use isascope_library::analysis::{Analysis, Detail};
use isascope_library::{Log, Scan};
use isascope_results::flow::FlowGraph;
use isascope_results::places::position;
use isascope_results::words::counted;

pub use self::dot::dot;
pub(crate) use self::dot::repeats;
use crate::document::{Document, Format};
use crate::paint::{Layout, Tone};
use crate::table::{Align, Table};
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
            _ => write_text(&mut out, layout, analysis.flow_graph()?),
        }
        Ok(out)
    };
    scan.analyse(Detail::Named, log, work, |out| document.write(&out))
}

/// Writes a heading and a row for each block.
fn write_text(out: &mut Vec<u8>, layout: Layout, graph: FlowGraph<'_>) {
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
