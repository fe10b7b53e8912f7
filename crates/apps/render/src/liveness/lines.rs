//! A row for each source line: its instructions, spills and register pressure.

use isascope_analysis::LineUse;
use isascope_library::analysis::Analysis;
use isascope_results::types as results;
use serde::Serialize;

use crate::document::Format;
use crate::paint::{Layout, Tone};
use crate::table::{Align, Table};
use crate::{csv, heading, json};

#[derive(Serialize)]
struct Item {
    uncertain: Option<results::Uncertainty>,
    lines: Vec<results::LineUse>,
}

pub(super) fn write(
    out: &mut Vec<u8>,
    (format, layout): (Format, Layout),
    analysis: &Analysis<'_>,
    lines: &[LineUse<'_>],
) {
    let (subject, uncertain) =
        (analysis.subject, results::Uncertainty::new(analysis.uncertainty()));
    let files = subject.kernel.kind.register_files();
    let data = || Vec::from_iter(lines.iter().map(|line| results::LineUse::new(line, files)));
    match format {
        Format::Text => write_text(out, layout, analysis, lines),
        Format::Json => json::write_kernel(out, subject, &Item { uncertain, lines: data() }),
        _ => csv::write_rows(out, &results::LineUse::table(subject.id, &data(), files)),
    }
}

fn write_text(out: &mut Vec<u8>, layout: Layout, analysis: &Analysis<'_>, lines: &[LineUse<'_>]) {
    let (subject, places) = (&analysis.subject, analysis.places());
    heading::write_with_uncertainty(out, layout.paint, subject, analysis.uncertainty());
    out.push(b'\n');
    let mut table = Table::indented(2);
    let unless_zero = |count: usize| if count == 0 { String::new() } else { count.to_string() };
    let mut add = |heading, count: fn(&LineUse<'_>) -> usize| {
        table.plain(heading, Align::Right, lines.iter().map(count).map(unless_zero));
    };
    add("INSTRUCTIONS", |line| line.instructions);
    add("LOOPS", |line| line.loop_depth as usize);
    add("SPILLS", |line| line.spills);
    add("RELOADS", |line| line.reloads);
    for (position, file) in subject.kernel.kind.register_files().iter().enumerate() {
        let peaks = lines.iter().map(|line| line.peaks[position]);
        let Some(top @ 1..) = peaks.clone().max() else { continue };
        let tone = |peak| if peak == top { Tone::Label } else { Tone::Plain };
        table.column(file.name(), Align::Right, peaks.map(|peak| (tone(peak), peak.to_string())));
    }
    let texts = Vec::from_iter(lines.iter().map(|line| places.quoted(line.line)));
    table.write_under(out, layout.paint, layout.width, "SOURCE", texts.iter().map(String::as_str));
    out.push(b'\n');
}
